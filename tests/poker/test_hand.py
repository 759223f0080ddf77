"""A question about a poker hand that cannot be answered names its cause."""

import pytest

import analyzer


@pytest.mark.parametrize(
    ("name", "asked", "cause"),
    [
        ("jacks-or-better", {"player": "A K Q J T"}, "needs the suit of A"),
        ("jacks-or-better", {"player": "As Ks Qs Js"}, "no decision with 4 cards.*one with 5"),
        ("jacks-or-better", {"player": "As As Qs Js Ts"}, "As"),
        ("jacks-or-better", {"player": "As Ks Qs Js joker"}, "(?i)joker"),
        ("jacks-or-better", {"player": "As Ks Qs Js Ts", "dealer": "2c"}, "no cards to 'dealer'"),
        ("three-card-poker", {"player": "As Ks Qs Js"}, "at most 3 cards"),
        ("caribbean-stud", {"player": "As Ks Qs Js 2c"}, "dealer shows 1 card"),
        ("mississippi-stud", {"player": "As Ks", "community": "2c"}, "earlier decisions.*bet 1 or bet 2 or bet 3"),
        ("mississippi-stud", {"player": "As Ks", "community": "2c", "after": "bet 7"}, "no earlier action 'bet 7'"),
        ("ultimate-holdem", {"player": "As Ks", "community": "2c 3c 4c", "after": "bet 4"}, "After bet 4 there is no"),
    ],
)
def test_the_cause_is_named(name, asked, cause):
    with pytest.raises(analyzer.AnalyzerError, match=cause):
        analyzer.hand(analyzer.game(name), **asked)
