"""Several bets and boxes on the same cards, against dealing out small shoes."""

import csv
import pickle
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

import analyzer
from analyzer import (
    Bet,
    Bonus,
    Card,
    Choose,
    Deal,
    DealDown,
    Game,
    GameError,
    Kinds,
    Pay,
    Peek,
    RuleError,
    RunOutError,
    Shoe,
    Showdown,
    Situation,
)
from analyzer.cards.notation import parse_cards
from analyzer.games.twenty_one.blackjack import Blackjack
from analyzer.rounds import sample
from tests.conftest import exactly, example, thorough
from tests.oracles import count, dealing, mean, rounds, variance

SIDE_BETS = {
    "21+3": rounds.poker_hand,
    "perfect-pairs": rounds.perfect_pairs,
    "lucky-ladies": rounds.lucky_ladies,
    "buster": rounds.buster,
}
ROUNDS = 200_000
STAKES = [5, 1, Fraction(1, 2), 3, 2]


@pytest.fixture(autouse=True)
def _fewer_rounds(monkeypatch):
    monkeypatch.setattr(sample, "ROUNDS", ROUNDS)
    monkeypatch.setattr(sample, "MORE_ROUNDS", ROUNDS)


def cards_of(text):
    """Such as "8s*3 Qh"."""
    words = (word.partition("*") for word in text.split())
    return [tuple(parse_cards(card)[0]) for card, _, copies in words for _ in range(int(copies or 1))]


def shoe_of(cards):
    return Shoe.from_counts([cards.count(tuple(card)) for card in Kinds.CARDS.cards])


def twenty_one(game, cards, **settings):
    kind = dealing.Pontoon if "pontoon" in game.name else dealing.Blackjack
    return rounds.twenty_one(cards, kind(rounds.values(cards), game.rules), **settings)


def check(round_, dealt, *, exact):
    """`dealt` has a net for each bet at each box. `exact` names the figures that must not be simulated."""
    bets = list(round_.boxes[0])
    chances = rounds.in_money(dealt, [stake for box in round_.boxes for stake in box.values()])
    assert round_.ev == mean(chances)
    if "variance" in exact:
        assert round_.variance == variance(chances)
    else:
        assert isinstance(round_.variance, float)
        assert 0 < abs(round_.variance - variance(chances)) < 4 * round_.simulation.variance_error
    for each in round_.correlations:
        first, second = bets.index(each.bets[0]), bets.index(each.bets[1]) + (0 if each.same_box else len(bets))
        error, true = each.standard_error, rounds.covariance(dealt, first, second)
        assert each.covariance == true if error is None else abs(each.covariance - true) < 4 * error
        deviations = (rounds.covariance(dealt, first, first) * rounds.covariance(dealt, second, second)) ** 0.5
        assert each.correlation == pytest.approx(each.covariance / deviations)
    if "distribution" in exact:
        assert (round_.distribution, round_.simulation) == (chances, None)
        return
    assert set(round_.distribution) <= set(chances)
    assert (sum(round_.distribution.values()), mean(round_.distribution)) == pytest.approx((1, round_.ev))
    for net, chance in chances.items():
        error = round_.simulation.standard_errors.get(net, 0)
        assert round_.distribution.get(net, 0) == pytest.approx(chance, abs=5 * error + 5 / ROUNDS)


ALL = ("variance", "distribution")
SUITED = "As*2 6h*2 8s*2 8h*2 Qh*4 Ks*5"


@pytest.mark.parametrize(
    ("cards", "rules", "exact"),
    [
        ("As 6h 8s 8h*2 Qh*3 Ks*7", {"max_hands": 2, "surrender": "late"}, ALL),
        thorough(SUITED, {"max_hands": 2, "surrender": "late"}, ALL),
        thorough("As 6h*2 8h*4 Qh*4 Ks*9", {"max_hands": 3}, ["variance"]),
        thorough(SUITED, {"max_hands": 2, "peek": False}, ALL),
        thorough("As*2 2h*3 7s*2 Qh*4 Ks*5", {"max_hands": 1}, ALL),
    ],
    ids=str,
)
def test_blackjack_with_every_side_bet(cards, rules, exact):
    game, cards = analyzer.game("blackjack", **rules), cards_of(cards)
    wager = dict(zip(["main", *SIDE_BETS], STAKES, strict=True))
    round_ = analyzer.solve_round(game, shoe=shoe_of(cards), wager=wager, splits="cdz")
    assert analyzer.solve(game, shoe_of(cards)).splits == (game.max_hands > 1)
    assert [each.bets for each in round_.correlations] == list(combinations(wager, 2))
    check(round_, twenty_one(game, cards, side_bets=SIDE_BETS.values()), exact=exact)


@pytest.mark.one_quick_case
@pytest.mark.parametrize(
    ("name", "cards", "rules", "stakes", "exact"),
    [
        ("blackjack", "As*2 6s*3 Ks*11", {"max_hands": 1, "surrender": "late"}, [2, 3], ALL),
        thorough("pontoon", "As*2 5s*4 Ks*11", {"even_money": False}, [1, Fraction(5, 2)], ALL),
        ("pontoon", "5s*4 Ks*14", {}, [1, 2, 5], ["variance"]),
        ("blackjack", "6s*2 8s*4 Ks*18", {"max_hands": 2}, [2, 3], []),
        thorough("blackjack", "As*2 4s*2 7s*2 Ks*11", {"max_hands": 1, "peek": False}, [1, 1], ALL),
    ],
    ids=str,
)
def test_boxes_against_one_dealer(name, cards, rules, stakes, exact):
    game, cards = analyzer.game(name, **rules), cards_of(cards)
    round_ = analyzer.solve_round(game, stakes, shoe_of(cards))
    check(round_, twenty_one(game, cards, boxes=len(stakes)), exact=exact)


@pytest.mark.parametrize(("bet", "exact"), [("buster", ["variance"]), thorough("21+3", [])])
def test_boxes_with_side_bets(bet, exact):
    game, cards = analyzer.game("blackjack", max_hands=1), cards_of("6h*3 Qh*5 Ks*7")
    round_ = analyzer.solve_round(game, [5, 10], shoe_of(cards), wager={bet: 2})
    assert round_.boxes == ({"main": 5, bet: 2}, {"main": 10, bet: 2})
    check(round_, twenty_one(game, cards, boxes=2, side_bets=[SIDE_BETS[bet]]), exact=exact)


def test_a_chart_is_played_at_every_box_and_beside_side_bets():
    def as_the_dealer(hand, up, actions):
        return "hit" if count(hand.cards)[0] < 17 else "stand"

    def strategy(total, up, soft):
        return "hit" if total < 17 else "stand"

    game, cards = analyzer.game("blackjack", max_hands=1, insurance=False), cards_of("4s*3 6h*2 Ks*12")
    boxes = analyzer.solve_round(game, [1, 2], shoe_of(cards), strategy=strategy)
    check(boxes, twenty_one(game, cards, boxes=2, choose=as_the_dealer), exact=ALL)
    bets = analyzer.solve_round(game, shoe=shoe_of(cards), wager={"main": 2, "buster": 1}, strategy=strategy)
    check(bets, twenty_one(game, cards, side_bets=[rounds.buster], choose=as_the_dealer), exact=ALL)
    assert boxes.ev < analyzer.solve_round(game, [1, 2], shoe_of(cards)).ev


@pytest.mark.thorough
def test_2_up_is_on_the_up_card_though_the_down_card_is_dealt_first():
    game, cards = analyzer.game("duel"), cards_of("As 5s*2 Qs*2 Ks*3")
    wager = {"main": 5, "2up": 1}
    check(analyzer.solve_round(game, shoe=shoe_of(cards), wager=wager), rounds.duel(cards), exact=ALL)
    two_hands = analyzer.solve_round(game, [1, 2], shoe_of(cards), wager=wager)
    assert two_hands.boxes == (wager, {"main": 10, "2up": 2})
    check(two_hands, rounds.duel(cards, hands=2), exact=["variance"])


def test_baccarat_with_bets_on_values_ranks_and_suits():
    cards = cards_of("2s*2 2h 5s*2 Qh*2 Ks")
    wager = dict(zip(["banker", "tie", "player-pair", "perfect-pair", "dragon-7"], STAKES, strict=True))
    round_ = analyzer.solve_round(analyzer.game("baccarat"), shoe=shoe_of(cards), wager=wager)
    check(round_, rounds.baccarat(cards), exact=ALL)


def high(card):
    return 14 if card[0] == 1 else card[0]


def test_a_designers_boxes_share_the_dealers_card():
    """In Red Dog the dealer's card comes within the player's part, and only on some lines."""
    cards = cards_of("2s*2 3s 7s*2 9s As*2")

    def net(first, second, third):
        low, top = sorted(map(high, (first, second)))
        if top - low < 2:
            return 11 if low == top == high(third) else 0
        pays = {1: 5, 2: 4, 3: 2}.get(top - low - 1, 1)
        between = sum(low < high(card) < top for card in cards)
        stake = 2 if pays * between > len(cards) - 2 - between else 1
        return stake * (pays if low < high(third) < top else -1)

    def play(draw):
        hands, third = [(draw(), draw()), (draw(), draw())], draw()
        return tuple(net(*hand, third) for hand in hands)

    round_ = analyzer.solve_round(example("red_dog").RedDog(), [1, 3], shoe_of(cards))
    check(round_, rounds.every_deal(cards, play), exact=ALL)


def test_a_designers_bets_that_wait_for_the_same_card():
    round_ = analyzer.solve_round(example("andar_bahar").AndarBahar(), wager={"andar": 3, "bahar": 1})
    assert round_.distribution == {-2: Fraction(404, 833), 2: Fraction(429, 833)}
    assert round_.correlations[0].correlation == pytest.approx(-1)


def dealer_flush(*cards):
    if len(cards) < 2:
        return Deal("dealer", dealer_flush, *cards)
    return Pay("win" if cards[0].suit == cards[1].suit else "lose")


def third_card(*cards):
    return Deal("player", third_card, *cards) if len(cards) < 3 else Pay("win" if cards[2].value == 10 else "lose")


class Designed(Blackjack):
    def side_bets(self):
        paytable = {"win": 2, "lose": -1}
        return [
            Bet("flush", "Flush", dealer_flush(), paytable, Kinds.CARDS),
            Bet("third", "Third", third_card(), paytable),
        ]


@pytest.mark.parametrize(
    ("cards", "max_hands", "exact"), [thorough("As 6h*2 8s*3 Kh*4 Ks*5", 2, ALL), ("6h*2 8s*4 Ks*15", 4, ["variance"])]
)
def test_a_side_bet_on_the_suit_of_the_hole_card(cards, max_hands, exact):
    def flush(player, dealer):
        return 2 if dealer[0][1] == dealer[1][1] else -1

    game, cards = Designed(max_hands=max_hands), cards_of(cards)
    round_ = analyzer.solve_round(game, shoe=shoe_of(cards), wager={"main": 3, "flush": 1}, splits="cdz")
    check(round_, twenty_one(game, cards, side_bets=[flush]), exact=exact)


@pytest.mark.parametrize(("max_hands", "exact"), [(1, ALL), thorough(2, [])])
def test_a_side_bet_on_a_card_that_the_hand_may_not_take(max_hands, exact):
    """It is then dealt for the side bet alone. After a split it is the first hand's second card."""
    game, cards = Designed(max_hands=max_hands), cards_of("6s*3 8s*3 Ks*10")
    dealt = {}
    for (net, held), chance in twenty_one(game, cards, side_bets=[lambda *seats: tuple(map(tuple, seats))]).items():
        player, tens = held[0], 10 - sum(seat.count((13, "s")) for seat in held)
        wins = Fraction(tens, len(cards) - sum(map(len, held))) if len(player) < 3 else player[2] == (13, "s")
        for side, share in ((2, wins), (-1, 1 - wins)):
            if share:
                dealt[net, side] = dealt.get((net, side), 0) + chance * share
    check(
        analyzer.solve_round(game, shoe=shoe_of(cards), wager={"main": 3, "third": 1}, splits="cdz"), dealt, exact=exact
    )


@pytest.mark.thorough
def test_boxes_that_draw_on_the_same_suits():
    class Diamonds(Blackjack):
        def sheet(self):
            return replace(
                super().sheet(), bonuses=[Bonus("diamonds", 3, made_of="A T", suit="d", beaten_by="natural")]
            )

    def extra(player, dealer):
        is_paid = sorted(player) == [(1, "d"), (13, "d")] and rounds.values(dealer) != (1, 10)
        return Fraction(3, 2) if is_paid else 0

    game, cards = Diamonds(max_hands=1), cards_of("Ad*2 As 7s*2 Kd*3 Ks*5")
    dealt = Counter()
    plain = twenty_one(Blackjack(max_hands=1), cards, boxes=2, side_bets=[extra])
    for (first, bonus, second, other), chance in plain.items():
        dealt[first + bonus, second + other] += chance
    check(analyzer.solve_round(game, [1, 2], shoe_of(cards)), dealt, exact=ALL)


class TwoChoices(Game):
    """On seeing his card the player may double either bet: that it beats the dealer's, or is of the same colour."""

    def bets(self):
        def bet(name, kinds, wins):
            def settle(mine, stake, his):
                return Pay("win" if wins(mine, his) else "lose", stake)

            def decide(card):
                stay, double = (Showdown(Deal("dealer", lambda his: his), settle, card, stake) for stake in (1, 2))
                return Choose(Situation(name, str(card), "Action"), {"stay": stay, "double": double})

            return Bet(name, name, Deal("player", decide), {"win": 1, "lose": -1}, kinds)

        colours = Kinds.by(lambda card: card.suit in "dh")
        return [bet("high", Kinds.RANKS, beats), bet("colour", colours, is_of_one_colour)]


def beats(mine, his):
    return mine[0] > his[0]


def is_of_one_colour(mine, his):
    return (mine[1] in "dh") == (his[1] in "dh")


def test_two_bets_that_each_have_a_choice():
    cards = cards_of("2s 2h 5h*2 9h*2 9s Kh")

    def net(wins, mine, his):
        winning = sum(wins(mine, card) for card in cards) - wins(mine, mine)
        return (2 if 2 * winning > len(cards) - 1 else 1) * (1 if wins(mine, his) else -1)

    def dealt(boxes):
        def play(draw):
            mine, his = [draw() for _ in range(boxes)], draw()
            return tuple(net(wins, card, his) for card in mine for wins in (beats, is_of_one_colour))

        return rounds.every_deal(cards, play)

    wager = {"high": 3, "colour": 1}
    check(analyzer.solve_round(TwoChoices(), shoe=shoe_of(cards), wager=wager), dealt(1), exact=ALL)
    check(analyzer.solve_round(TwoChoices(), [1, 2], shoe_of(cards), wager=wager), dealt(2), exact=["variance"])


@pytest.mark.thorough
def test_floats_and_an_infinite_deck():
    """Two cards of an infinite deck have one suit with chance 1/4, whatever their values. So the bets are unrelated."""
    game, wager = Designed(max_hands=1), {"main": 2, "flush": 1}
    exact, fast = (
        analyzer.solve_round(game, shoe=Shoe.decks("inf"), wager=wager, exact=each) for each in (True, False)
    )
    assert exact.correlations[0].covariance == 0
    assert exact.variance == 4 * analyzer.solve(game, Shoe.decks("inf")).variance + Fraction(27, 16)
    assert fast.distribution == pytest.approx(exact.distribution, abs=1e-13)
    assert {type(figure) for figure in (fast.ev, fast.variance, *fast.distribution.values())} == {float}


@pytest.mark.thorough
def test_the_published_covariance_of_two_spots(monkeypatch, command, tmp_path):
    """0.479 (wizardofodds.com, simulated). It needs the usual chart, which hits a 16 that it cannot surrender."""
    monkeypatch.undo()
    ours = command("chart blackjack --rule surrender=late --rule resplit_aces=true --format csv").out
    (usual := tmp_path / "usual.csv").write_text(ours.replace("16,S,S,S,S,S,H,H,Rh,Rs,Rh", "16,S,S,S,S,S,H,H,Rh,Rh,Rh"))
    game = analyzer.game("blackjack", surrender="late", resplit_aces=True)
    (spots,) = analyzer.solve_round(game, [1, 1], strategy=usual).correlations
    assert spots.covariance == pytest.approx(0.479, abs=0.002)


def test_what_is_simulated_says_so_in_every_format(command, document):
    line = "solve blackjack --shoe 0,0,0,0,0,3,0,4,0,18 --rule max_hands=2 --stakes 2,3"
    data, alone = (solved := document(line))["round"], solved["bets"]["main"]
    assert exactly(data["ev"]) == 5 * exactly(alone["ev"])
    estimates = [data["variance"], data["correlations"][0]["covariance"], data["distribution"][0]["probability"]]
    assert all(each["fraction"] is None and each["standard_error"] > 0 for each in estimates)
    rows = {row[1]: row for row in csv.reader(command(f"{line} --format csv").out.splitlines()) if row[0] == "round"}
    assert (rows["variance"][2:4], rows["variance"][4][:9]) == ([str(data["variance"]["value"]), ""], "simulated")
    assert "variance and the chances are not exact" in command(line).out


def test_one_bet_is_its_own_figures_in_money():
    round_ = analyzer.solve_round(analyzer.game("duel"), shoe=Shoe.decks(1), wager={"2UP": "2.5"})
    three, pair = Fraction(3 * 2, 51 * 50), Fraction(3 * 3 * 48, 51 * 50)
    assert round_.distribution == {Fraction(-5, 2): 1 - three - pair, Fraction(15, 2): pair, 50: three}
    assert pickle.loads(pickle.dumps(round_)) == round_


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("duel --wager main", "is not NAME=VALUE"),
        ("duel --wager 2down=1", "has no bet '2down'"),
        ("duel --wager main=0", "The stake on main cannot be '0'"),
        ("duel --wager main=1 --wager main=2", "two values"),
        ("duel --wager main=1 --bet 2up", "Leave out --bet"),
        ("baccarat --wager main=1 --wager banker=2", "names banker twice"),
        ("baccarat --wager tie=1 --stakes 1,2", "has no boxes"),
        ("blackjack --wager main=2 --wager insurance=1", "as part of main"),
        ("duel --shoe 4,4,4,4,4,4,4,4,4,16 --wager main=1 --wager 2up=1", "needs the shoe's ranks"),
        ("pontoon --shoe 0,0,0,0,4,0,0,0,0,6 --stakes 1,1,1,1", "too few to be sure of a round of 4 hands"),
    ],
)
def test_refusals(command, line, message):
    status, out, err = command(f"solve {line}")
    assert (status, out, message in err) == (2, "", True), err


def test_refusals_in_the_library():
    with pytest.raises(RuleError, match="mapping from each bet's name"):
        analyzer.solve_round(analyzer.game("duel"), wager=["main", 5])


@pytest.mark.thorough
def test_a_shoe_is_accepted_only_if_the_round_cannot_run_out():
    game, random, verdicts = analyzer.game("blackjack", max_hands=1), Random(16), Counter()
    for _ in range(12):
        cards = [(random.choice([5, 6, 9, 10, 10]), "s") for _ in range(random.randint(7, 10))]
        try:
            round_ = analyzer.solve_round(game, [1, 2], shoe_of(cards))
        except RunOutError:
            verdicts["refused"] += 1
        else:
            verdicts["solved"] += 1
            assert round_.distribution == rounds.in_money(twenty_one(game, cards, boxes=2), [1, 2])
    assert min(verdicts["refused"], verdicts["solved"]) >= 3


def test_a_peek_at_a_card_that_is_not_the_next_to_show():
    class Early(Game):
        def bets(self):
            found, other = (Deal("dealer", lambda _, line=line: Deal("player", lambda _: Pay(line))) for line in "ab")
            start = DealDown("dealer", Peek("an ace", "dealer", (Card(1),), found, other))
            return [Bet("main", "Main", start, {"a": 1, "b": -1})]

    assert analyzer.solve_round(Early(), [1, 2]).distribution == {-3: Fraction(12, 13), 3: Fraction(1, 13)}
    with pytest.raises(GameError, match="between a peek there and the turn"):
        analyzer.solve_round(Early(), [1, 2, 3])
