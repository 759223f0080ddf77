"""Every kind of sheet, on short decks, against a plain recursion that shares no code with the engine."""

import random
from dataclasses import replace

import pytest

import analyzer
from analyzer import Check, Deck, Draw, Fold, Line, PokerSheet, Raise, Shoe, Street, Wager
from analyzer.support.threads import sharing_work
from tests.oracles.poker import BruteForce, Point, mean
from tests.poker.sheets import SHEETS, game_of, short_deck

#: By seed: the wild cards, and the number of jokers.
WILD = {4: ("Q", 0), 5: ("", 1), 6: ("As", 0), 7: ("2", 2)}
QUICK = {("stud", 2), ("machine", 5), ("high cards", 2)}
#: Each sheet gets three of the eight decks, and each deck several sheets.
CASES = [
    pytest.param(name, seed, marks=[] if (name, seed) in QUICK else [pytest.mark.thorough])
    for place, name in enumerate(SHEETS)
    for seed in range(8)
    if (seed + place) % 3 == 0 or (name, seed) in QUICK
]


def typed(cards):
    return " ".join("Joker" if "joker" in card else card for card in sorted(cards))


def table(name, seed):
    """The game, a shoe from which all but a few cards have been seen, and the oracle for those."""
    (size, sheet), (wild, jokers) = SHEETS[name], WILD.get(seed, ("", 0))
    sheet, cards = replace(sheet, wild=wild), short_deck(size - jokers, seed)
    game = game_of(sheet, Deck.STANDARD.with_jokers(jokers) if jokers else Deck.STANDARD)
    seen = [card for card in map(str, Deck.STANDARD.cards) if card not in cards]
    oracle = BruteForce(sheet, cards + [f"joker{number}" for number in range(jokers)])
    return game, Shoe.decks(1, game.deck).without(seen), oracle


def check_hands(game, shoe, oracle, chance):
    """Play one round at random, and compare every action's value at each decision."""
    sheet, deck = oracle.sheet, chance.sample(sorted(oracle.deck), len(oracle.deck))
    point, stakes, after, is_final = Point(), tuple(wager.stake for wager in sheet.wagers), [], False

    def asked(point):
        seats = {"player": point.own, "community": point.community, "dealer": point.up | point.glimpsed}
        return analyzer.hand(game, shoe, after=after, **{seat: typed(held) for seat, held in seats.items() if held})

    for at, stage in enumerate(sheet.stages):
        if isinstance(stage, Draw):
            holds = oracle.holds(point, stakes).items()
            right = {(f"hold {typed(held)}" if held else "discard all", mean(nets)) for held, nets in holds}
            assert set(asked(point).actions.items()) == right
            return
        counts = (stage.player, stage.community, stage.dealer_up, 0)
        point = Point(*(held | {deck.pop() for _ in range(count)} for held, count in zip(point, counts, strict=True)))
        if is_final or not stage.actions:
            continue
        # While up cards are still to come, a further card of the dealer's is taken for one of those.
        can_glimpse = oracle.face_down and len(point.up) == sheet.dealt("dealer_up")
        for each in [point, point._replace(glimpsed=frozenset(deck[:1]))] if can_glimpse else [point]:
            right = {name: mean(nets) for name, nets in oracle.actions(at, each, stakes).items()}
            assert dict(asked(each).actions) == right, (each, after)
        action = chance.choice([each for each in stage.actions if each.name in right and not isinstance(each, Fold)])
        stakes, is_final = oracle.staked(action, stakes), getattr(action, "final", False)
        after.append(action.name)


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_a_sheet_is_solved_and_advised_as_by_brute_force(name, seed):
    game, shoe, oracle = table(name, seed)
    right, solution = oracle.distribution(), analyzer.solve(game, shoe)
    assert solution.ev == mean(right)
    assert dict(solution.distribution) == right
    chance = random.Random(seed)
    for _ in range(3):
        check_hands(game, shoe, oracle, chance)


@pytest.mark.parametrize("name", ["two hole cards", "own cards later", "streets"])
def test_work_that_is_cut_small_and_shared_among_threads_gives_the_same(name, monkeypatch):
    for constant, size in {
        "levels._POSITIONS_IN_A_BATCH": 50,
        "levels._JOINS_IN_A_PART": 7,
        "levels._LEAST_SHARED_WORK": 0,
        "sets._ROWS_AT_ONCE": 3,
        "play._ENTRIES_AT_ONCE": 5,
    }.items():
        monkeypatch.setattr(f"analyzer.engines.poker.{constant}", size)
    game, shoe, oracle = table(name, 9)
    with sharing_work(3):
        assert dict(analyzer.solve(game, shoe).distribution) == oracle.distribution()


@pytest.mark.thorough
def test_texas_holdem_bonus_has_its_published_edge():
    """Wizard of Odds gives 2.037% under the Las Vegas rules. Its sixteen million turns are the kit's hardest case."""
    sheet = PokerSheet(
        stages=[
            Street(player=2, dealer=2, actions=[Fold(), Raise(2)]),
            Street(community=3, actions=[Check(), Raise(1)]),
            Street(community=1, actions=[Check(), Raise(1)]),
            Street(community=1),
        ],
        wagers=[Wager("ante", {Line("straight or better", at_least="straight"): 1}, wins=0), Wager("play", stake=0)],
    )
    assert f"{float(analyzer.solve(game_of(sheet, Deck.STANDARD)).house_edge):.3%}" == "2.037%"
