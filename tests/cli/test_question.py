"""Every command answers the question that it was asked.

For each two of the flags that commands share, the answer is refused, or its figures depend on both flags, or the case
is one of the few in RIGHTLY_IDLE. What the output repeats of the question is no figure, and is not compared.
"""

import json
from fractions import Fraction
from itertools import combinations

import pytest

import analyzer
from analyzer.cli.commands import cli
from tests.conftest import exactly, thorough

#: Blackjack with few kinds of card, so that hundreds of questions take seconds.
GAME = """
from analyzer import Bet, Bonus, Dealer, Deal, Deck, Flag, Pay, RuleSheet, Splits, TwentyOne

def pair(*cards):
    if len(cards) < 2:
        return Deal("player", pair, *cards)
    return Pay("win" if cards[0].value == cards[1].value == 10 else "lose")

class Small(TwentyOne):
    deck = Deck("4 6 8 T J")
    decks = 3
    ties_lose = Flag(False, "The dealer wins ties")

    def sheet(self):
        # CDZ- plays a split hand for the bonus that it has lost, so the ways to play splits always differ.
        bonus = Bonus("three cards", "5:4", cards=3, after_split=False)
        dealer = Dealer(wins_ties=self.ties_lose, peeks=False)
        return RuleSheet(dealer=dealer, splits=Splits(hands=3, free="4 6 8"), bonuses=[bonus])

    def side_bets(self):
        return [Bet("tens", "Two tens", pair(), {"win": 4, "lose": -1})]

"""
FLAGS = {
    "--decks": "4",
    "--shoe": "0,0,0,14,0,11,0,13,0,27",
    "--seen": "8,8,T",
    "--rule": "ties_lose=true",
    "--bet": "tens",
    "--wager": "tens=3",
    "--stakes": "2,5",
    "--seats": "2",
    "--strategy": "timid.csv",
    "--tags": "4=1,6=1,T=-1",
    "--rounding": "nearest",
    "--start": "2",
    "--left": "41",
    "--running-count": "2",
    "--penetration": "0.3",
    "--ramp": "1:3",
    "--flat": "2",
    "--splits": "cdz",
    "--fast": None,
}
COUNT = "--tags 4=1,6=1,T=-1"
PAIR = "--player 6,6 --dealer 8"
#: With what each needs besides. Those that take a count come again with one, so that its flags are tried too.
COMMANDS = [
    "games",
    "solve",
    f"hand {PAIR}",
    f"hand {PAIR} {COUNT} --left 41 --running-count 2",
    f"explain {PAIR}",
    f"explain {COUNT} --left 41 --running-count 2 --depth 1",
    "chart",
    f"chart {COUNT}",
    "grade timid.csv",
    "grade indices.csv",
    "report --rounds 200",
    "verify --rounds 100000 --mean 1%",
    "verify --rounds 100000 --mean 1% --strategy indices.csv --penetration 0.3",
    "simulate --rounds 2000 --summary",
    f"simulate --rounds 2000 --summary {COUNT} --penetration 0.3",
    "vectors",
    "dealer",
    "formula",
    "formula --in main.win",
    "session --rounds 3 --bankroll 20",
    f"session --rounds 30 --bankroll 20 {COUNT} --penetration 0.3 --ramp 1:3",
    "removal",
    f"count {COUNT}",
    f"count {COUNT} --penetration 0.3",
    "sweep --vary main.win=1,2",
]
ANY = None
OF_THE_MAIN_BET = ("--strategy", "--splits", "--rule", "--rounding", "--start")
#: Each is a flag, and the command or other flag with which it rightly changes no figure.
RIGHTLY_IDLE = [
    # The side bet has no decisions and no dealer, so neither the play nor the dealer's rules come into it.
    *((flag, other) for flag in OF_THE_MAIN_BET for other in ("--bet", "--wager")),
    # These are the tags that the chart names itself.
    ("--tags", "indices.csv"),
    # A chart plays split hands by its own rows. A formula in the number of decks is for a chart, and for any number.
    ("--splits", "--strategy"),
    ("--splits", "formula"),
    ("--decks", "formula"),
    # Figures over whole shoes are estimates, in floats either way.
    *(("--fast", other) for other in ("--penetration", "--rounding", "--ramp", "--flat", "--seats", "--tags")),
    # Who wins a tie changes neither the dealer's hands nor the rules' own listing, which is not compared.
    ("--rule", "dealer"),
    (ANY, "games"),
    # Two stakes are two seats already.
    ("--seats", "--stakes"),
    # Vectors are stacked deals, which any shoe that holds their cards can give.
    *((flag, "vectors") for flag in ("--decks", "--shoe", "--seen")),
]
SAID_OF_THE_QUESTION = {"game", "rules", "shoe", "splits", "tags", "rounding", "start", "left", "ramp", "notes"}
SAID_OF_THE_QUESTION |= {"digest", "description", "reading", "assumptions", "penetration", "stakes", "boxes", "seats"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    (folder / "small.py").write_text(GAME)
    game = analyzer.game(folder / "small.py")
    timid = analyzer.read_chart(game, lambda spot: "hit" if spot.total < 12 else "stand")
    analyzer.save(timid, folder / "timid.csv")
    analyzer.save(analyzer.chart(game, tags="4=1,6=1,T=-1"), folder / "indices.csv")
    return folder


@pytest.fixture(autouse=True)
def _with_small_samples(folder, monkeypatch):
    monkeypatch.chdir(folder)
    for name in ("_ROUNDS_FOR_FREQUENCIES", "_ROUNDS_FOR_RESULTS"):
        monkeypatch.setattr(f"analyzer.simulation.by_count.{name}", 32_000)
    for name in ("_MOST_CARDS", "_CARDS_IN_A_BATCH"):
        monkeypatch.setattr(f"analyzer.simulation.long_run.{name}", 40_000)
    for name in ("ROUNDS", "MORE_ROUNDS"):
        monkeypatch.setattr(f"analyzer.rounds.sample.{name}", 5_000)
    monkeypatch.setattr("analyzer.sessions.counted._MOST_TRIPS", 100)
    monkeypatch.setattr("analyzer.verification.cut_card._MOST_ROUNDS", 20_000)


def figures(data):
    if isinstance(data, dict):
        return {key: figures(value) for key, value in data.items() if key not in SAID_OF_THE_QUESTION}
    return list(map(figures, data)) if isinstance(data, list) else data


def shared_flags(line):
    offered = {name for option in cli.commands[line.split()[0]].params for name in option.opts}
    return [flag for flag in FLAGS if flag in offered and flag not in line.split()]


def is_rightly_idle(flag, line, other):
    return any(idle in (ANY, flag) and beside in (other, *line.split()) for idle, beside in RIGHTLY_IDLE)


@pytest.mark.thorough
@pytest.mark.parametrize("line", COMMANDS)
def test_an_answer_depends_on_both_of_any_two_flags_or_is_refused(line, command):
    name, _, rest = line.partition(" ")

    def answer(*flags):
        given = [word for flag in flags for word in (flag, FLAGS[flag]) if word]
        result = command(f"{name} small.py {rest} --format json", *given)
        assert result.status == 2 or result.out, result.err
        return None if result.status == 2 else figures(json.loads(result.out))

    alone = {flag: answer(flag) for flag in shared_flags(line)} | {None: answer()}
    assert alone[None] is not None
    ignored = []
    for pair in combinations(alone, 2):
        if (both := answer(*pair) if pair[1] else alone[pair[0]]) is not None:
            tried = (pair, pair[::-1]) if pair[1] else (pair,)
            ignored += [(flag, other) for flag, other in tried if both == alone[other]]
    wrongly = [f"{flag} beside {other}" for flag, other in ignored if not is_rightly_idle(flag, line, other)]
    assert not wrongly, ", ".join(wrongly)


def test_every_command_and_shared_flag_is_tried():
    assert {line.split()[0] for line in COMMANDS} == set(cli.commands)
    flags = [option.opts[0] for each in cli.commands.values() for option in each.params if option.opts[0][0] == "-"]
    shared = {flag for flag in flags if flags.count(flag) > 2}
    not_of_the_question = {"--format", "-o", "--fractions", "--jobs", "--only"}
    other_spellings = {"--table"}  # Of --decks and --rule.
    of_one_situation = {"--player", "--dealer", "--community", "--cards", "--after"}
    assert shared - not_of_the_question - other_spellings - of_one_situation - {"--rounds"} <= set(FLAGS)


@pytest.mark.parametrize("table", [thorough(""), "--decks 4 --seen 8,8,T --rule ties_lose=true"])
@pytest.mark.parametrize("play", [thorough(""), "--strategy timid.csv", "--bet tens", thorough("--splits cdp1")])
def test_commands_that_give_the_same_figure_agree(table, play, document):
    def ask(line):
        name, _, rest = line.partition(" ")
        return document(f"{name} small.py {rest} {table} {play}")

    bet = "tens" if "--bet" in play else "main"
    found = {
        "solve": ask("solve")["bets"][bet]["ev"],
        "round": ask("solve --stakes 1")["round"]["ev"],
        "session": ask("session --rounds 1")["mean"],
        "simulate": ask("simulate --rounds 10 --summary")["ev"],
        "count": ask(f"count {COUNT}")["bets"][bet]["ev"],
        "sweep": ask("sweep --vary main.win=1")["rows"][0]["bets"][bet]["ev"],
    }
    if "--strategy" in play:
        found["grade"] = document(f"grade small.py timid.csv {table}")["ev"]
    else:
        found |= {name: ask(name)["bets"][bet]["ev"] for name in ("removal", "report --rounds 0")}
        found["explain"] = ask("explain")["ev"]
    if bet == "tens":  # Two of the 24 ten-valued cards among 60; or of 31 among 77.
        chance = Fraction(31 * 30, 77 * 76) if table else Fraction(24 * 23, 60 * 59)
        assert exactly(found["solve"]) == 5 * chance - 1
    assert {name: exactly(ev) for name, ev in found.items()} == dict.fromkeys(found, exactly(found["solve"]))
