"""Write tables/: the chart and odds of every built-in game, and of blackjack's usual shoes; and two pages
with a picker.

Those pages take minutes to work out, so only a few of each one's tables are checked. If they are as stored, the others
are taken to be. `--all` works out every one.
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import analyzer
from analyzer import Game, Shoe
from analyzer.charts.picker import Option, Picker, Shown, shown_chart, stored_table
from analyzer.charts.varied_view import picker_of
from analyzer.charts.view import chart_view
from analyzer.output import numbers
from analyzer.output.formats import render
from analyzer.output.sections import Data
from analyzer.solving.view import solutions_view

FOLDER = Path(__file__).resolve().parents[1] / "tables"
INDEX = """# Charts and odds

Written by `python3 scripts/run.py python scripts/make_tables.py`. Edges are those of the default bet under perfect
play, per initial bet; a negative edge favours the player.

Two pages have a picker, for [blackjack's usual tables](blackjack.html) and [video poker's usual
paytables](video-poker.html). Save one and open it in a browser: it needs nothing else.

| Game | Shoe | House edge | Return on all staked | Chart | Odds |
|:--|:--|--:|--:|:--|:--|
"""
BLACKJACK_TABLES = {
    "decks": [1, 2, 4, 6, 8],
    "dealer_hits_soft_17": [False, True],
    "double_on": ["any", "9-11", "10-11"],
    "double_after_split": [True, False],
    "surrender": ["none", "late", "early-ten"],
    "peek": [True, False],
    "blackjack_pays": ["3:2", "6:5"],
}
FULL_HOUSE_AND_FLUSH = ("full house", "flush")
#: By machine: the lines by whose pays players know it, and the usual pays. The first are the game's own.
PAYTABLES = {
    "jacks-or-better": (FULL_HOUSE_AND_FLUSH, ["9/6", "9/5", "8/6", "8/5", "7/5", "6/5"]),
    "bonus-poker": (FULL_HOUSE_AND_FLUSH, ["8/5", "7/5", "6/5"]),
    "double-bonus": (FULL_HOUSE_AND_FLUSH, ["10/7", "9/7", "9/6"]),
    "double-double-bonus": (FULL_HOUSE_AND_FLUSH, ["9/6", "10/6", "9/5", "8/5"]),
    "deuces-wild": (
        ("wild royal", "five of a kind", "straight flush", "four of a kind", *FULL_HOUSE_AND_FLUSH),
        ["25/15/9/5/3/2", "25/16/10/4/4/3", "25/15/9/4/4/3", "25/16/13/4/3/2"],
    ),
    "joker-poker": (("four of a kind", *FULL_HOUSE_AND_FLUSH), ["20/7/5", "17/7/5"]),
}


def tables() -> Iterator[tuple[str, str, Game, Shoe]]:
    for game in analyzer.list_games():
        yield game.name, game.title, game, game.shoe
    for decks, hits in product((1, 2, 6, 8), (False, True)):
        name, title = f"blackjack-{decks}d-{'h' if hits else 's'}17", "hits" if hits else "stands on"
        game = analyzer.game("blackjack", dealer_hits_soft_17=hits)
        yield name, f"Blackjack, dealer {title} soft 17", game, Shoe.decks(decks)


def video_poker() -> Picker:
    machines = [(analyzer.game(name), pays) for name, (_, usual) in PAYTABLES.items() for pays in usual]

    def by_line(game: Game, pays: str) -> dict[str, str]:
        return dict(zip(PAYTABLES[game.name][0], pays.split("/"), strict=True))

    def shown_at(number: int) -> Shown:
        game, pays = machines[number]
        rules = {f"main.{line}": each for line, each in by_line(game, pays).items()}
        return shown_chart(analyzer.chart(game.with_rules(**rules)), pays)

    def options(game: Game, pays: str) -> list[Option]:
        return [Option(game.name, game.title), Option(pays, f"{pays} ({', '.join(by_line(game, pays))})")]

    axes = {"game": "Machine", "pays": "Paytable"}
    return Picker("Video poker", axes, [options(*each) for each in machines], 0, shown_at)


def current_charts(picker: Picker, path: Path, sample: Sequence[int]) -> Data | None:
    """The charts that a page holds, if it has the picker's tables and those of the `sample` are as they should be."""
    found = path.exists() and re.search(r'<script id="data"[^>]*>(.*?)</script>', path.read_text("utf-8"))
    stored = json.loads(found[1]) if found else {}
    if any(stored.get(key) != value for key, value in picker.choices().items()):
        return None
    fresh = json.loads(json.dumps(picker.charts(sample)))
    is_current = all(stored_table(stored, number) == stored_table(fresh, at) for at, number in enumerate(sample))
    return {key: stored[key] for key in fresh} if is_current else None


def pages(*, check: bool, everything: bool) -> dict[str, str]:
    """With `check`, a page that is not current is left empty."""
    blackjack = analyzer.chart(analyzer.game("blackjack"), vary=BLACKJACK_TABLES)
    # Between them these tables have every value of every rule.
    each_value = ({name: values[at % len(values)] for name, values in blackjack.varied.items()} for at in range(5))
    pickers = {
        "blackjack.html": (picker_of(blackjack), list(map(blackjack.tables.index, each_value))),
        "video-poker.html": (video_poker(), [3, -3]),
    }
    made = {}
    for name, (picker, sample) in pickers.items():
        charts = None if everything else current_charts(picker, FOLDER / name, sample)
        if charts is None and (everything or not check):
            charts = picker.charts(range(len(picker.tables)))
        made[name] = picker.page(charts) if charts else ""
    return made


def contents() -> dict[str, str]:
    files = {"README.md": INDEX}
    for name, title, game, shoe in tables():
        odds = analyzer.solve_all(game, shoe)
        files[f"{name}/odds.md"] = str(render(solutions_view(odds, distribution=True), "markdown"))
        optimal, chart = odds.bets[game.bet().name], chart_view(analyzer.chart(game, shoe))
        for extension, format_ in (("md", "markdown"), ("csv", "csv"), ("svg", "svg")):
            files[f"{name}/chart.{extension}"] = str(render(chart, format_))
        links = f"[picture]({name}/chart.svg), [text]({name}/chart.md), [CSV]({name}/chart.csv)"
        figures = f"{numbers.percent(optimal.house_edge)} | {numbers.percent(optimal.rtp, 2)}"
        files["README.md"] += f"| {title} | {shoe} | {figures} | {links} | [odds]({name}/odds.md) |\n"
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if tables/ is not current")
    parser.add_argument("--all", action="store_true", help="work out every table of the pages with a picker")
    flags = parser.parse_args()
    check, files = flags.check, contents() | pages(check=flags.check, everything=flags.all)
    wanted = {FOLDER / name: text.encode() for name, text in files.items()}
    present = {path: path.read_bytes() for path in FOLDER.rglob("*") if path.is_file()}
    stale = sorted(path for path in {*wanted, *present} if wanted.get(path) != present.get(path))
    if check and stale:
        names = ", ".join(str(path.relative_to(FOLDER)) for path in stale)
        sys.exit(f"tables/ is not current: {names}. Run scripts/make_tables.py, and remove what it does not write.")
    for path in wanted.keys() & stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wanted[path])
    print(f"tables/ is current: {len(wanted)} files.")


if __name__ == "__main__":
    main()
