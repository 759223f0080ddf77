"""A number that could mean two things is refused, and the message says which two."""

from decimal import Decimal
from fractions import Fraction

import pytest

import analyzer
from analyzer.support.numbers import parse_fraction, parse_money, whole_number


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("session baccarat --rounds 9 --bankroll $500", "the size of a bet is not given"),
        ("session baccarat --rounds 9 --goal 50€", "the size of a bet is not given"),
        ("session baccarat --rounds 9 --goal 50%", "percentage"),
        ("session baccarat --rounds 1.000", "Write 1000 or 1."),
        ("session baccarat --rounds 1.000.000", "no points: 1000000"),
        ("session baccarat --rounds 900%", "percentage"),
        ("session baccarat --rounds 9 --bankroll 1.500", "Write 1500 or 1.5."),
        ("session baccarat --rounds 9 --bankroll 2.125", "Write 2125 or 2.1250."),
        ("session baccarat --rounds 9 --bankroll 3:2", "odds"),
        ("session baccarat --rounds 9 --ruin 1:20", "1 in 20 or 1 in 21"),
        ("session baccarat --rounds 9 --ruin 5", "5%"),
        ("simulate duel --rounds 10.000", "Write 10000 or 10."),
        ("solve duel --stakes 5,$1.000", "thousands or decimals"),
        ("solve duel --wager 2up=10%", "percentage"),
        ("report duel --rounds-per-hour 60 --average-bet 2.500", "thousands or decimals"),
        ("solve blackjack --rule max_hands=200%", "max_hands cannot be"),
    ],
)
def test_a_refusal(command, line, message):
    status, _, err = command(line)
    assert (status, message in " ".join(err.split())) == (2, True)


def test_what_is_plain_is_read():
    amounts = ["0.750", "1.50", "$1,500", "1,500.000", "2.1250", "1/2", 1.125, Decimal("1.500")]
    assert list(map(parse_money, amounts)) == [0.75, 1.5, 1500, 1500, 2.125, 0.5, 1.125, 1.5]
    assert [whole_number("count", each, 1, 10**6) for each in ("1,000", "1e3", "1_000", "1000.000", 1e3)] == [1000] * 5
    assert parse_fraction("1.500") == parse_fraction("1.500 to 1") == Fraction(3, 2)
    assert analyzer.session(analyzer.game("baccarat"), 2, stakes="$5", bankroll="$500").bankroll == 500
