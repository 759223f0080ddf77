"""The value of a flat bet when shoes are dealt to a cut card."""

from fractions import Fraction
from functools import cache

import pytest

import analyzer
from analyzer import Bet, Deal, Game, Pay, Shoe
from analyzer.simulation import long_run


class HighAtOnce(Game):
    """A ten wins at once. An ace takes two more cards, and wins only if both are tens."""

    def bets(self):
        def last(second, third):
            return Pay("win" if second.value == third.value == 10 else "lose")

        def first(card):
            return Pay("win") if card.value == 10 else Deal("player", lambda second: Deal("player", last, second))

        return [Bet("main", "Main", Deal("player", first), {"win": 1, "lose": -1})]


def dealt_out(aces, tens, cut):
    fresh = aces, tens

    @cache
    def from_here(aces, tens, held=()):
        """The net and the rounds that are still to come in the shoe, as the two parts of a complex number."""
        if held == (10,) or len(held) == 3:
            return (1 if held in ((10,), (1, 10, 10)) else -1) + 1j + from_here(aces, tens)
        if not held and aces + tens <= cut:
            return 0
        if not aces + tens:  # The round is finished from the discards, and ends the shoe.
            ten = (fresh[1] - held.count(10)) / (sum(fresh) - len(held))
            wins = ten * (fresh[1] - 1) / (sum(fresh) - 2) if held == (1,) else ten * (held == (1, 10))
            return 2 * wins - 1 + 1j
        with_ace = aces and aces * from_here(aces - 1, tens, (*held, 1))
        with_ten = tens and tens * from_here(aces, tens - 1, (*held, 10))
        return (with_ace + with_ten) / (aces + tens)

    return from_here(aces, tens).real / from_here(aces, tens).imag, from_here(aces, tens).imag


@pytest.mark.parametrize(
    ("size", "cut"), [(20, 10), (20, 2), (6, 2), (6, 0)], ids=["early", "middle", "few early", "late"]
)
def test_against_dealing_out_every_shoe(size, cut, monkeypatch):
    monkeypatch.setattr(long_run, "_MOST_CARDS", 40_000_000)
    shoe = Shoe.from_counts([size // 2, *[0] * 8, size // 2])
    found, (ev, rounds) = (
        analyzer.long_run(HighAtOnce(), 1 - Fraction(cut, size), shoe),
        dealt_out(size // 2, size // 2, cut),
    )
    assert abs(found.ev - ev) < 4 * found.standard_error < abs(ev - found.solution.ev) / 3
    assert found.rounds_in_a_shoe == pytest.approx(rounds, rel=0.01)


@pytest.mark.thorough
def test_the_published_effect_on_blackjack(document):
    """The Wizard of Odds gives about 0.020 points for six decks."""
    solved = document("solve blackjack --decks 6 --penetration 0.75 --fast")
    estimate = solved["long_run"]["ev"]
    assert estimate["fraction"] is None
    assert estimate["standard_error"] < 0.003 / 400
    assert 100 * (solved["bets"]["main"]["ev"]["value"] - estimate["value"]) == pytest.approx(0.020, abs=0.003)


def test_verify_expects_it():
    game, shoe = HighAtOnce(), Shoe.from_counts([10, *[0] * 8, 10])
    means = {"consistent": dealt_out(10, 10, 10)[0], "fail": float(analyzer.solve(game, shoe).ev)}
    for verdict, mean in means.items():
        assert analyzer.verify_totals(game, shoe, rounds=10**8, mean=mean, penetration=0.5).verdict == verdict


def test_verify_expects_it_of_a_log():
    game, shoe = HighAtOnce(), Shoe.from_counts([10, *[0] * 8, 10])
    result = analyzer.verify(game, [1, -1, 1, 1] * 50, shoe, penetration=0.5, diagnose=False)
    assert result.checks[0].expected == pytest.approx(dealt_out(10, 10, 10)[0], abs=0.002)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve baccarat --penetration 75", "like 0.75 or 75%"),
        ("solve baccarat --penetration 0.75 --decks inf", "finite shoe"),
        ("solve baccarat --penetration 0.75 --bet player-pair", "does not deal the whole round"),
        ("verify baccarat --rounds 100 --mean 0 --shuffle fresh --penetration 0.75", "Leave out one of them"),
    ],
)
def test_refusals(command, line, message):
    result = command(line)
    assert result.status == 2
    assert message in result.err


def test_it_is_labelled_in_every_format(command):
    for format_, label in (("text", "These are not exact"), ("csv", "simulated, standard error")):
        assert label in command("solve baccarat --penetration 80% --format", format_).out
