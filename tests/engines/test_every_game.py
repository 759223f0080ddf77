"""What must hold for every bet of every registered game, on any shoe."""

import random
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import analyzer
from analyzer import Kinds, Shoe, ShoeError
from analyzer.engines import engine_for
from analyzer.games.poker.kit import Poker
from analyzer.solving.solution import Solution
from tests.conftest import EXAMPLES, marks_for

DECLARES_A_GAME = re.compile(r"\((Game|TwentyOne|Poker)\)")
GAME_FILES = [path for path in sorted(EXAMPLES.glob("*.py")) if DECLARES_A_GAME.search(path.read_text())]
# Andar Bahar deals nearly a whole deck, so these shoes cannot last. tests/games/test_decks.py has it.
GAME_FILES.remove(EXAMPLES / "andar_bahar.py")
GAMES = [*analyzer.list_games(), *map(analyzer.game, GAME_FILES)]
BETS = [
    pytest.param(game, bet.name, id=f"{game.name} {bet.name}", marks=marks_for(game))
    for game in GAMES
    for bet in (*game.bets(), *game.side_bets())
]
every_game = pytest.mark.parametrize(
    "game", [pytest.param(game, id=game.name, marks=marks_for(game)) for game in GAMES]
)


def in_suits(ranks):
    """Each rank's cards, dealt round the suits from a different one. So they serve a bet on any kinds of card."""
    return [(count + (suit + rank) % 4) // 4 for suit in range(4) for rank, count in enumerate(ranks)]


# Twenty cards of 8 or more outlast any round. Insurance needs an ace; the other low ranks may be missing altogether.
counts = st.tuples(st.integers(1, 5), *[st.integers(0, 5)] * 6, *[st.integers(4, 12)] * 6).map(in_suits)


SHORT_DECK = 14


def shoe_of(game, counts):
    """Without the cards that its deck lacks, which go to the kings; and with a joker if it has them."""
    counts, deck = list(counts), game.shoe.deck
    if not engine_for(game).has("many_shoes"):  # It takes only some cards of one deck.
        return game.shoe.without(random.Random(str(counts)).sample(deck.cards, len(deck.cards) - SHORT_DECK))
    for place, card in enumerate(Kinds.CARDS.cards):
        if card not in deck.cards:
            counts[place - card.rank + 13] += counts[place]
            counts[place] = 0
    return Shoe.from_counts([*counts, 1] if deck.has_jokers else counts, deck)


def counts_of(shoe):
    return shoe.counts(Kinds.CARDS) if shoe.seen else shoe.before_seen


seeds = st.integers(0, 2**32)
few = settings(max_examples=4)


def with_at_most(game, hands):
    return game.with_rules(max_hands=min(game.max_hands, hands)) if "max_hands" in game.rules else game


def random_strategy(game, seed):
    """It takes no raise that needs a good hand, since the other hands would then be played as suits each shoe."""
    draw, streets = np.random.default_rng(seed), game.sheet().streets if isinstance(game, Poker) else ()
    restricted = {each.name for street in streets for each in street.actions if getattr(each, "needs", None)}
    places = {
        key: [place for place, action in enumerate(each.actions) if action not in restricted]
        for key, each in engine_for(game).decisions.items()
    }
    return {key: allowed[draw.integers(len(allowed))] for key, allowed in places.items()}


def played(game, shoe, strategy):
    return Solution(engine_for(game).solve(shoe, exact=True, policy=strategy))


@pytest.mark.one_quick_case
@pytest.mark.parametrize(("game", "bet"), BETS)
@few
@given(counts=counts)
def test_the_distribution_sums_to_one_and_has_the_stated_moments(game, bet, counts):
    solution = analyzer.solve(with_at_most(game, 2), shoe_of(game, counts), bet=bet)
    chances = solution.distribution
    assert all(isinstance(chance, Fraction) and chance > 0 for chance in chances.values())
    assert sum(chances.values()) == solution.win + solution.push + solution.lose == 1
    assert sum(net * chance for net, chance in chances.items()) == solution.ev
    assert sum(net * net * chance for net, chance in chances.items()) - solution.ev**2 == solution.variance
    assert sum(paid.net * paid.frequency for paid in solution.settlements) == solution.ev


@pytest.mark.one_quick_case
@pytest.mark.parametrize(("game", "bet"), BETS)
@few
@given(counts=counts)
def test_floats_agree_with_fractions(game, bet, counts):
    exact, fast = (analyzer.solve(game, shoe_of(game, counts), bet=bet, exact=exact) for exact in (True, False))
    for figure in ("ev", "average_stake", "variance"):
        assert type(getattr(fast, figure)) is float
        assert getattr(fast, figure) == pytest.approx(getattr(exact, figure), abs=1e-12)
    assert analyzer.solve_many(game, [counts_of(shoe_of(game, counts))], bet=bet)[0] == pytest.approx(
        exact.ev, abs=1e-12
    )


@pytest.mark.one_quick_case
@every_game
@few
@given(counts=counts, seed=seeds)
def test_without_splitting_no_strategy_beats_the_optimal_one(game, counts, seed):
    game, shoe = with_at_most(game, 1), shoe_of(game, counts)
    optimal = analyzer.solve(game, shoe).ev
    assert played(game, shoe, random_strategy(game, seed)).ev <= optimal
    assert analyzer.chart(game, shoe).ev <= optimal


@every_game
@settings(max_examples=2)
@given(counts=counts, seed=seeds)
def test_under_a_fixed_strategy_burning_an_unseen_card_changes_nothing(game, counts, seed):
    bet, strategy, shoe = game.bet(), random_strategy(game, seed), shoe_of(game, counts)
    unseen = bet.dealt_from(shoe)
    burnt = sum(
        Fraction(count, unseen.size) * played(game, shoe.less_of_kind(bet.partition, kind, 1), strategy).ev
        for kind, count in enumerate(unseen.counts(bet.partition))
        if count
    )
    assert burnt == played(game, shoe, strategy).ev


@every_game
@settings(max_examples=1, phases=[Phase.generate])
@given(rows=st.lists(counts, min_size=3, max_size=3, unique_by=tuple), seed=seeds)
def test_a_fixed_strategy_is_worth_as_much_in_many_shoes_as_in_each(game, rows, seed):
    game = with_at_most(game, 2)
    strategy = random_strategy(game, seed)
    shoes = [shoe_of(game, row) for row in rows]
    rows, expected = list(map(counts_of, shoes)), [played(game, shoe, strategy).ev for shoe in shoes]
    solution = played(game, game.shoe, strategy)
    assert analyzer.solve_many(game, rows, strategy=solution) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(("game", "bet"), BETS)
def test_the_infinite_deck_is_the_limit_of_large_shoes(game, bet):
    if not engine_for(game, bet).has("many_shoes"):
        for decks in (2, "inf"):
            with pytest.raises(ShoeError, match="is dealt from one deck"):
                analyzer.solve(game, Shoe.decks(decks), bet=bet)
        return
    infinite, large, larger = (analyzer.solve(game, Shoe.decks(n), bet=bet).ev for n in ("inf", 10_000, 100_000))
    # The effect of removing cards falls as 1 / decks, which extrapolates to the limit.
    assert abs(larger + (larger - large) / 9 - infinite) < 1e-10 < abs(larger - infinite)


BEARS_ONLY_WITH = {"double_soft": {"double_on": "10-11"}, "original_bet_only": {"peek": False}}


@pytest.mark.parametrize("game", analyzer.list_games(), ids=lambda game: game.name)
def test_every_option_changes_the_rules_in_words(game):
    for name, option in game.options().items() if game.name == type(game).name else ():
        table = game.with_rules(
            **{key: rule for key, rule in BEARS_ONLY_WITH.get(name, {}).items() if key in game.rules}
        )
        words = option.values() or [0, 1]
        other = next(word for word in words if option.parse(word) != game.rules[name])
        assert table.with_rules(**{name: other}).describe() != table.describe(), name
    assert game.describe()
