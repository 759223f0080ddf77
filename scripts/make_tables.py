"""Write tables/: the chart and odds of every built-in game, and of blackjack's usual shoes."""

import argparse
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import analyzer
from analyzer import Game, Shoe
from analyzer.charts.view import chart_view
from analyzer.output import numbers
from analyzer.output.formats import render
from analyzer.solving.view import solutions_view

FOLDER = Path(__file__).resolve().parents[1] / "tables"
INDEX = """# Charts and odds

Written by `python3 scripts/run.py python scripts/make_tables.py`. Edges are those of the default bet under perfect
play, per initial bet; a negative edge favours the player.

| Game | Shoe | House edge | Return on all staked | Chart | Odds |
|:--|:--|--:|--:|:--|:--|
"""


def tables() -> Iterator[tuple[str, str, Game, Shoe]]:
    for game in analyzer.list_games():
        yield game.name, game.title, game, game.shoe
    for decks, hits in product((1, 2, 6, 8), (False, True)):
        name, title = f"blackjack-{decks}d-{'h' if hits else 's'}17", "hits" if hits else "stands on"
        game = analyzer.game("blackjack", dealer_hits_soft_17=hits)
        yield name, f"Blackjack, dealer {title} soft 17", game, Shoe.decks(decks)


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
    check = parser.parse_args().check
    wanted = {FOLDER / name: text.encode() for name, text in contents().items()}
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
