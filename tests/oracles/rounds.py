"""Whole rounds, dealt from physical cards in a real table's order. A card is (rank, suit)."""

from collections import Counter
from fractions import Fraction
from functools import cache

from tests.oracles import RanOutError, count
from tests.oracles.dealing import Hand
from tests.oracles.permutations import duel_net, duel_strategy


def every_deal(cards, play):
    """The chance of each result of play(draw), which is run once for each order of the cards that it takes."""
    ways, pending, shoe = Counter(), [()], Counter(cards)
    while pending:
        forced, left, drawn, orders = pending.pop(), dict(shoe), [], [1]

        def draw(forced=forced, left=left, drawn=drawn, orders=orders):
            if len(drawn) < len(forced):
                card = forced[len(drawn)]
            elif len(drawn) < len(cards):
                card, *others = (card for card, copies in left.items() if copies)
                pending.extend((*drawn, other) for other in others)
            else:
                raise RanOutError
            orders[0] *= left[card]
            left[card] -= 1
            drawn.append(card)
            return card

        result = play(draw)
        ways[result, len(drawn)] += orders[0]
    chances = Counter()
    for (result, used), orders in ways.items():
        chance = Fraction(orders)
        for gone in range(used):
            chance /= len(cards) - gone
        chances[result] += chance
    return dict(chances)


def in_money(chances, stakes):
    """From results that have a net for each stake."""
    totals = Counter()
    for nets, chance in chances.items():
        totals[sum(stake * net for stake, net in zip(stakes, nets, strict=True))] += chance
    return dict(totals)


def covariance(chances, first, second):
    def mean(figure):
        return sum(figure(nets) * chance for nets, chance in chances.items())

    return mean(lambda n: n[first] * n[second]) - mean(lambda n: n[first]) * mean(lambda n: n[second])


def values(cards):
    return tuple(sorted(min(rank, 10) for rank, _ in cards))


def best_play(table):
    """`table` is one of `dealing`."""

    @cache
    def choose(hand, up, actions):
        worth = table.unsplit_values(up, hand, None)
        return max((action for action in actions if action in worth), key=worth.get)

    return choose


def play_box(table, choose, dealt, up, draw):
    """What each hand came to. Every card drawn is added to `dealt`."""

    def card():
        dealt.append(draw())
        return min(dealt[-1][0], 10)

    def next_action(hand):
        actions = tuple(table.actions(hand, up))
        return actions[0] if len(actions) == 1 else choose(hand, up, actions)

    hands, done = [Hand(values(dealt))], []
    while hands:
        hand = hands.pop(0)
        while len(hand.cards) == 1:
            (pair,), second = hand.cards, card()
            if second == pair != 1 and len(done) + len(hands) + 1 < table.max_hands:
                hands.append(hand)
            else:
                hand = Hand(tuple(sorted((pair, second))), split=True, state="over" if pair == 1 else "open")
        while (action := next_action(hand)) in ("hit", "double"):
            if action == "double":
                hand = hand._replace(stake=hand.stake + 1, state=table.after_double)
            hand = hand._replace(cards=tuple(sorted((*hand.cards, card()))))
        if action == "split":
            hands = [Hand(hand.cards[:1], split=True)] * 2
        else:
            done.append(table.summary(hand, action, up))
    return done


def twenty_one(cards, table, boxes=1, side_bets=(), choose=None):
    """By box, the main bet's net and then each side bet's.

    A side bet is a function of the box's cards in the order dealt and of the dealer's, who always plays out.
    """
    choose = choose or best_play(table)

    def insures(dealt):
        return table.insurance and 3 * (values(cards).count(10) - values(dealt).count(10)) > len(cards) - 3

    def play(draw):
        players, dealer = [[draw()] for _ in range(boxes)], [draw()]
        for dealt in players:
            dealt.append(draw())
        (up,), peeks = values(dealer), getattr(table, "peek", False)
        if peeks:
            dealer.append(draw())
        insured = [up == 1 and insures(dealt) for dealt in players]
        if peeks and values(dealer) == (1, 10):
            done = [[table.summary(Hand(values(dealt)), "stand", None)] for dealt in players]
        else:
            done = [play_box(table, choose, dealt, up, draw) for dealt in players]
        while count(values(dealer))[0] < 17:
            dealer.append(draw())
        his, natural, nets = count(values(dealer))[0], values(dealer) == (1, 10), []
        for dealt, hands, has_insured in zip(players, done, insured, strict=True):
            net = sum(table.net(*hand, his, natural, not at) for at, hand in enumerate(hands))
            nets.append(net + ((1 if natural else Fraction(-1, 2)) if has_insured else 0))
            nets += [bet(dealt, dealer) for bet in side_bets]
        return tuple(nets)

    return every_deal(cards, play)


def poker_hand(player, dealer):
    ranks, suits = zip(*sorted([*player[:2], dealer[0]]), strict=True)
    is_straight = ranks in ((ranks[0], ranks[0] + 1, ranks[0] + 2), (1, 12, 13))
    return 9 if is_straight or len(set(ranks)) == 1 or len(set(suits)) == 1 else -1


def perfect_pairs(player, dealer):
    (rank, suit), (other_rank, other_suit) = player[:2]
    if rank != other_rank:
        return -1
    return 25 if suit == other_suit else 12 if {suit, other_suit} in ({"d", "h"}, {"c", "s"}) else 6


def lucky_ladies(player, dealer):
    first, second = player[:2]
    if first == second == (12, "h"):
        return 1000 if values(dealer) == (1, 10) else 125
    if count(values(player[:2]))[0] != 20:
        return -1
    return 19 if first == second else 9 if first[1] == second[1] else 4


def buster(player, dealer):
    return {3: 2, 4: 2, 5: 4, 6: 12, 7: 50}.get(len(dealer), 250) if count(values(dealer))[0] > 21 else -1


def duel(cards, hands=1):
    """By hand: the ante's net, and that of 2 Up."""

    def deal(draw, hands):
        return (draw(), draw()), (draw(), draw()), [(draw(), draw()) for _ in range(hands)]

    def value(cards):
        return tuple(min(rank, 10) for rank, _ in cards)

    def one_hand(draw):
        community, dealer, (hand,) = deal(draw, 1)
        up, down = value(hand)
        return (up, value(community)), up, down, value(community), value(dealer)

    strategy = duel_strategy(every_deal(cards, one_hand), 13)

    def play(draw):
        community, dealer, dealt = deal(draw, hands)
        nets = []
        for hand in dealt:
            up, down = value(hand)
            nets.append(duel_net(strategy[up, value(community)], up, down, value(community), value(dealer), 13))
            nets.append({1: 20, 2: 3, 3: -1}[len({rank for rank, _ in (hand[0], *community)})])
        return tuple(nets)

    return every_deal(cards, play)


def baccarat(cards):
    """The nets of Banker, Tie, Player Pair, Perfect Pair and Dragon 7."""

    def points(hand):
        return sum(values(hand)) % 10

    def play(draw):
        first = [draw() for _ in range(4)]
        player, banker = first[::2], first[1::2]
        pair, perfect = player[0][0] == player[1][0], player[0] == player[1] or banker[0] == banker[1]
        if points(player) < 8 and points(banker) < 8:
            draws = points(banker) <= 5
            if points(player) <= 5:
                player.append(draw())
                against = {3: "012345679", 4: "234567", 5: "4567", 6: "67", 7: ""}
                draws = points(banker) <= 2 or str(points(player[2:])) in against[points(banker)]
            if draws:
                banker.append(draw())
        lead = points(banker) - points(player)
        dragon = lead > 0 and (points(banker), len(banker)) == (7, 3)
        on_banker = Fraction(19, 20) if lead > 0 else -(lead < 0)
        return on_banker, *(
            pays if won else -1 for pays, won in ((8, not lead), (11, pair), (25, perfect), (40, dragon))
        )

    return every_deal(cards, play)
