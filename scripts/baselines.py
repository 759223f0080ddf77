"""The plain solvers that the benchmark times the product against, and a peer's caller. Default rules only."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

Counts = tuple[int, ...]
Total = tuple[int, bool]
_EMPTY: Total = (0, False)


def draws(counts: Counts) -> Iterator[tuple[int, Fraction, Counts]]:
    size = sum(counts)
    for index, count in enumerate(counts):
        if count:
            yield index + 1, Fraction(count, size), (*counts[:index], count - 1, *counts[index + 1 :])


def plus(hand: Total, card: int) -> Total:
    total, was_soft = hand
    hard = (total - 10 if was_soft else total) + card
    soft = (was_soft or card == 1) and hard <= 11
    return (hard + 10 if soft else hard), soft


@cache
def _pontoon_dealer(hand: Total, counts: Counts) -> tuple[Fraction, ...]:
    """The chances of 17 to 21, and of a bust."""
    if hand[0] >= 17:
        return tuple(Fraction(min(hand[0], 22) == total) for total in range(17, 23))
    chances = [Fraction(0)] * 6
    for card, chance, rest in draws(counts):
        for index, part in enumerate(_pontoon_dealer(plus(hand, card), rest)):
            if part:
                chances[index] += chance * part
    return tuple(chances)


def pontoon(shoe: Counts) -> Fraction:
    _pontoon_dealer.cache_clear()

    @cache
    def play(hand: Total, cards: int, stake: int, up: int, counts: Counts) -> Fraction:
        if hand[0] > 21 or cards == 5:
            return Fraction(-stake) if hand[0] > 21 else Fraction(3 * stake, 2)
        finals = _pontoon_dealer(plus(_EMPTY, up), counts)
        values = [stake * (2 * (finals[5] + sum(finals[: max(hand[0] - 17, 0)])) - 1)]
        stakes = [stake, stake + 1] if cards == stake + 1 <= 3 else [stake]
        for staked in stakes if hand[0] < 21 else []:
            following = (p * play(plus(hand, card), cards + 1, staked, up, rest) for card, p, rest in draws(counts))
            values.append(sum(following, Fraction(0)))
        return max(values)

    def opening(hand: Total, up: int, counts: Counts) -> Fraction:
        natural = Fraction({1: counts[9], 10: counts[0]}.get(up, 0), sum(counts))
        value = 2 - 3 * natural if hand[0] == 21 else play(hand, 2, 1, up, counts)
        if up != 1:
            return value
        return max(value, value + (3 * natural - 1) / 2, Fraction(1) if hand[0] == 21 else value)

    return sum(
        (
            p1 * p2 * p3 * opening(plus(plus(_EMPTY, first), second), up, rest3)
            for first, p1, rest1 in draws(shoe)
            for second, p2, rest2 in draws(rest1)
            for up, p3, rest3 in draws(rest2)
        ),
        Fraction(0),
    )


_HOUSE_WAY = (21, 20, 19, 11, 10, 9, 18, 17, -16, -15, -14, -13, -12, 8, 7, 6, 5, 12, 13, 14, 15, 16, 4)


def showdown(total: int, his: int) -> int:
    return 2 if total > his else -2 if total < his else 0


def duel(shoe: Counts) -> Fraction:
    @cache
    def dealer(community: tuple[int, ...], counts: Counts) -> dict[int, Fraction]:
        finals: dict[int, Fraction] = {}
        for first, chance, rest in draws(counts):
            hands = [plus(plus(_EMPTY, first), card) for card in community]
            hand = min(hands, key=lambda hand: _HOUSE_WAY.index(-hand[0] if hand[1] and hand[0] < 17 else hand[0]))
            ends = [(plus(hand, card), chance * p) for card, p, _ in draws(rest)] if hand[0] < 17 else [(hand, chance)]
            for (total, _), part in ends:
                finals[total] = finals.get(total, 0) + part
        return finals

    @cache
    def stand(total: int, community: tuple[int, ...], counts: Counts) -> Fraction:
        if total > 21:
            return Fraction(-2)
        finals = dealer(community, counts).items()
        wins = (p * (2 if his > 21 else 1 if his < 13 else showdown(total, his)) for his, p in finals)
        return sum(wins, Fraction(0))

    @cache
    def opening(up: int, community: tuple[int, ...], counts: Counts) -> Fraction:
        values = [Fraction(-1)]
        for hand in (plus(plus(_EMPTY, up), card) for card in community):
            values.append(stand(hand[0], community, counts))
            if hand[0] < 21:
                hits = (p * stand(plus(hand, card)[0], community, rest) for card, p, rest in draws(counts))
                values.append(sum(hits, Fraction(0)))
        return max(values)

    return sum(
        (
            p1 * p2 * p3 * opening(up, tuple(sorted((left, right))), rest3)
            for up, p1, rest1 in draws(shoe)
            for left, p2, rest2 in draws(rest1)
            for right, p3, rest3 in draws(rest2)
        ),
        Fraction(0),
    )


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def _banker_net(banker: int, player: int) -> float:
    return 0.95 if banker > player else -1.0 if banker < player else 0.0


def _baccarat(shoe: NDArray[np.int64]) -> float:
    """Banker's expected value, by nested loops over each hand's unordered first cards and the third cards."""
    left = np.roll(shoe, 1).astype(np.float64)  # By points: tens first.
    size, limits, value = left.sum(), (3, 3, 4, 4, 5, 5, 6, 6, 2, 3), 0.0
    for first in range(100):
        a, b = divmod(first, 10)
        for second in range(100 if a <= b else 0):
            c, d = divmod(second, 10)
            if c > d:
                continue
            ways = (1.0 if a == b else 2.0) * (1.0 if c == d else 2.0)
            for card in (a, b, c, d):
                ways *= left[card]
                left[card] -= 1
            player, banker = (a + b) % 10, (c + d) % 10
            natural, player_draws = max(player, banker) >= 8, max(player, banker) < 8 and player <= 5
            for third in range(10 if player_draws else 1):
                mine, orders, cards = player, ways, size - 4
                if player_draws:
                    mine, orders, cards = (player + third) % 10, ways * left[third] / cards, cards - 1
                if natural or banker > (limits[third] if player_draws else 5):
                    value += orders * _banker_net(banker, mine)
                    continue
                left[third] -= player_draws
                gain = 0.0
                for card in range(10):
                    his = banker + card - 10 if banker + card >= 10 else banker + card
                    gain += left[card] * _banker_net(his, mine)
                value += orders * gain / cards
                left[third] += player_draws
            for card in (a, b, c, d):
                left[card] += 1
    return float(value / (size * (size - 1) * (size - 2) * (size - 3)))


baccarat = numba.njit(_baccarat)

#: `blackjack_split` asks for the size of its hash table, as a power of 2. This one holds any split to two hands.
AMPLE_TABLE = 24


class PeerRun(NamedTuple):
    #: Given no dealer's blackjack.
    value: float
    #: Of CPU, as it reports them, which leaves out its start-up.
    seconds: float
    #: Resident, at its peak.
    bytes: int
    #: The smallest table that it can do this in. It gives up at 98% full.
    least_table: int


def perfect_split(program: str, shoe: Sequence[int], pair: int, up: int, table: int) -> PeerRun:
    """Run `blackjack_split` for two hands, with a peek, standing on soft 17 and doubling on anything."""
    with subprocess.Popen(
        [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as peer:
        assert peer.stdin
        assert peer.stdout
        print(table, "0 0 1 1 1", *shoe, pair, up, "0 0", file=peer.stdin, flush=True)
        said = ""
        while not (value := re.search(r"E\(split\)= (\S+)", said)):
            said += next(peer.stdout)
        # While it waits for another shoe. The peak that `wait4` gives would count this process's memory too.
        kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{peer.pid}/status").read_text())[0]
        peer.communicate("-1")
    states, seconds = int(re.findall(r"Searched (\d+)", said)[-1]), float(re.findall(r"Elapsed time (\S+)", said)[0])
    unseen = [count - (pair, pair, up).count(card) for card, count in enumerate(shoe, 1)]
    natural = {1: unseen[9], 10: unseen[0]}.get(up, 0) / sum(unseen)
    given_none = (float(value[1]) + natural) / (1 - natural)
    return PeerRun(given_none, seconds, 1024 * int(kilobytes), int(states / 0.98).bit_length())
