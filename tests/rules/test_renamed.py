"""A copy of blackjack with every action, line and shared seat renamed gives the same figures from every command."""

import re

import pytest

import analyzer
from analyzer.cli.commands import cli
from analyzer.engines import engine_for
from tests.conftest import ROOT, thorough

# No new name means anything in any game, and they sort as the old ones do, since names break some ties.
ACTIONS = {
    "double": "gorp", "hit": "jink", "insurance": "lorn", "split": "mux", "stand": "vell", "surrender": "wob",
}  # fmt: skip
LINES = {
    "Charlie": "Alp", "blackjack": "brip", "bust": "crun", "insurance loses": "lorn fails",
    "insurance wins": "lorn holds", "lose": "nerk", "push": "quon", "even money": "plim", "win": "zab",
}  # fmt: skip
NAMES = {**ACTIONS, **LINES, "dealer": "fenn"}
TABLE = "--decks 1 --rule max_hands=2 --rule surrender=late"
COMMANDS = [
    "solve {game} --fast",
    "hand {game} --player 8,8 --dealer A",
    "hand {game} --player 2,3,4 --cards {dealer}=6",
    "hand {game} --player 8,3 --dealer 6 --after {split}",
    "hand {game} --player 5,6,9 --dealer 6 --after {double}",
    "chart {game} --fast",
    "grade {game} {chart} --fast",
    "simulate {game} --rounds 3000 --summary",
    "verify {game} {log}",
    "vectors {game}",
    "explain {game} --player T,6 --dealer T",
    "dealer {game}",
    "count {game} --tags hi-lo",
    "hand {game} --player 8,8 --dealer A --tags hi-lo --left 40 --running-count 3",
    "session {game} --rounds 5 --fast",
    "removal {game} --player T,6 --dealer A --fast",
    "sweep {game} --vary main.{win}=1,2 --fast",
    "formula {game} --in main.{win}",
    "report {game} --fast",
]


def renamed_source(declares_roles):
    """Blackjack's own modules, as one game file."""
    kit = ["parts", "dealer", "settling", "conventions", "play", "words", "game"]
    folder, modules = (
        ROOT / "analyzer/games/twenty_one",
        ["names", *(f"kit.{name}" for name in kit), "blackjack_side_bets"],
    )
    source = "\n".join((folder / f"{module.replace('.', '/')}.py").read_text() for module in [*modules, "blackjack"])
    source = re.sub(rf"from analyzer.games.twenty_one(\.({'|'.join(modules)}))? import (\([^)]*\)|.*)", "", source)
    source = source.replace("blackjack_side_bets.", "").replace('name = "blackjack"', 'name = "copy"')
    source = re.sub(rf'"({"|".join(NAMES)})"', lambda name: f'"{NAMES[name[1]]}"', source)
    return source if declares_roles else re.sub(r'\w+Role\.\w+\.named\(("[^"]*")\)', r"\1", source)


@pytest.fixture(scope="module", params=["roles declared", thorough("plain names")])
def renamed(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("renamed") / "copy.py"
    path.write_text(renamed_source(request.param == "roles declared"))
    return path


def figures(data):
    """Every number, truth value and verdict in a document, in order."""
    if isinstance(data, dict):
        exact = [data[key] for key in ("fraction", "verdict", "expression") if key in data]
        return exact + figures([value for key, value in data.items() if key not in ("layout", "rules")])
    if isinstance(data, list):
        return [figure for each in data for figure in figures(each)]
    return [] if isinstance(data, str) else [data]


def test_every_command_is_tried():
    assert {line.split()[0] for line in COMMANDS} == set(cli.commands) - {"games"}


@pytest.mark.thorough
@pytest.mark.parametrize("declares_roles", [True, thorough(False)])
def test_the_copy_has_the_same_roles_under_its_own_names(declares_roles, tmp_path):
    (path := tmp_path / "copy.py").write_text(renamed_source(declares_roles))
    rules = {"max_hands": 2, "surrender": "early"}
    ours, its = (engine_for(analyzer.game(game, **rules)).roles for game in ("blackjack", path))
    assert its.actions == {new: old for old, new in ACTIONS.items()}
    assert its.seats == {"player": "player", "fenn": "dealer"}
    assert its.lines == {"wob": "surrender", "lorn holds": "side-wager", "lorn fails": "side-wager"} | (
        {"plim": "even-money"} if declares_roles else {}
    )
    assert ours.lines.keys() == {"surrender", "insurance wins", "insurance loses", "even money"}


@pytest.mark.thorough
@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: re.sub(r" \{game\}|[{}]", "", line))
def test_a_command_gives_the_same_figures(line, renamed, command, document, tmp_path):
    found = []
    for game, names in (("blackjack", {name: name for name in NAMES}), (renamed, NAMES)):
        log = tmp_path / f"{names['hit']}.csv"
        if "{log}" in line:
            assert command(f"simulate {game} {TABLE} --rounds 3000 -o", log).status == 0
        chart = ROOT / "tests/inputs/charts/chart-double-down-slash.csv"
        found.append(figures(document(f"{line.format(game=game, log=log, chart=chart, **names)} {TABLE}")))
    assert len(found[0]) > 3
    assert found[1] == found[0]
