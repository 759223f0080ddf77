"""What users ran and stored with a release still gives the figures that it gave.

Each folder is named for a release's commit. It holds calls.txt, the files that those calls name, and answers.json.gz,
which is what that release answered. Keys may be added and wording may change. An estimate may move within
its error, and no other figure may move at all.
"""

import gzip
import json
import runpy
import shutil
from pathlib import Path

import pytest

import analyzer
from tests.conftest import Result

#: These keys must still be there, but what they hold may improve.
WORDING = {"description", "details", "label", "leads_to", "legend", "message", "notes", "reading", "reason", "why"}
MAY_IMPROVE = WORDING | {"version", "tables", "other_readings", "histogram"}
MAY_IMPROVE |= {"tests", "diagnosis", "smallest_error", "rounds_needed", "splits", "split_values", "layout", "digest"}
MAY_IMPROVE |= {"simulation"}
CALLS = [
    pytest.param(calls.parent, call, id=f"{calls.parent.name} {call}")
    for calls in sorted(Path(__file__).parent.glob("*/calls.txt"))
    for call in calls.read_text().splitlines()
]


def changes(then, now, at="answer"):
    if isinstance(then, str) and isinstance(now, str) and then.count(" ") > 4:  # A sentence.
        return
    if isinstance(then, dict) and then.get("standard_error") and "value" in then:
        if abs(then["value"] - now["value"]) > 6 * then["standard_error"]:
            yield f"{at} has moved past its error"
    elif isinstance(then, dict) and isinstance(now, dict):
        yield from (f"{at}.{key} is gone" for key in then.keys() - now.keys())
        for key in (then.keys() & now.keys()) - MAY_IMPROVE:
            yield from changes(then[key], now[key], f"{at}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from changes(*pair, f"{at}[{place}]")
    elif then is not None and now != (pytest.approx(then, rel=1e-9, abs=1e-12) if isinstance(then, float) else then):
        yield f"{at} was {then!r:.60}, and is {now!r:.60}"


@pytest.mark.thorough
@pytest.mark.parametrize(("release", "call"), CALLS)
def test_a_call_gives_what_it_gave(release, call, command, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "stored"))
    program, arguments = call.split(maxsplit=1)
    if program == "python":
        runpy.run_path(arguments, run_name="__main__")
        result = Result(0, *capsys.readouterr())
    else:
        result = command(arguments, "--format", "json")
    recorded = json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))[call]
    assert result.status == recorded["exit"], result.err
    assert list(changes(recorded["output"], json.loads(result.out))) == []


def test_a_changed_figure_and_a_lost_key_are_noticed():
    then = {"ev": {"fraction": "1/3", "value": 1 / 3}, "rows": [1, 2], "why": "old words", "unknown": None}
    assert list(changes(then, then | {"why": "new words", "unknown": 1, "added": 2})) == []
    assert len(list(changes(then, {"ev": {"fraction": "1/4", "value": 0.25}, "rows": [1], "unknown": None}))) == 4


def test_a_stored_chart_is_played_by_the_rules_that_it_states_in_older_words():
    chart = analyzer.read_chart(
        analyzer.game("pontoon"), Path(__file__).parent / "5fbf860/original-bet.md", exact=False
    )
    assert (chart.game.rules["original_bet_only"], chart.shoe.deck_count) == (True, 2)


def test_a_stored_layout_may_say_that_a_stake_is_the_first_bet(tmp_path):
    stored = (Path(__file__).parent / "5fbf860/log-layout.toml").read_text()
    (layout := tmp_path / "layout.toml").write_text(
        stored.replace('stake_covers = "hand"', 'stake_covers = "first bet"')
    )
    log = Path(__file__).parent / "5fbf860/gross.csv"
    result = analyzer.verify(analyzer.game("blackjack"), log, layout=layout, diagnose=False)
    assert 'stake_covers = "first bet"' in str(result.layout)


def test_the_kit_takes_the_words_that_its_page_shows():
    assert analyzer.Doubles(adds="first bet").adds == analyzer.Bonus("x", 2, cards=5, doubled="first bet").doubled
