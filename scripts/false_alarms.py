"""Verify many seeded logs that are correct, at a false-alarm rate of 0.05, and count those that fail."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import analyzer
from analyzer import Game, Shoe

RATE = 0.05
MOST_IN_A_THOUSAND = 70


class Kind(NamedTuple):
    game: str
    decks: int
    play: dict[str, Any]
    #: The fields that the log leaves out.
    without: tuple[str, ...] = ()
    #: The stake at a true count, where the log bets by the Hi-Lo count of the shoe's earlier rounds.
    ramp: Callable[[float], int] | None = None


def steep(true_count: float) -> int:
    return min(max(int(3 * true_count), 1), 12)


HI_LO = dict.fromkeys("23456", 1) | dict.fromkeys("ATJQK", -1)
CARDS = ("player", "dealer", "banker", "community", "actions", "player_total", "banker_total")
KINDS = {
    "21 Duel, three hands": Kind("duel", 6, {"stakes": [1, 2, 5]}),
    "21 Duel, cut card, nets only": Kind("duel", 6, {"penetration": 0.8}, CARDS),
    "Pontoon, cut card, no actions": Kind("pontoon", 2, {"penetration": 0.7}, ("actions", "shoe")),
    "Pontoon, six seats, nets only": Kind("pontoon", 6, {"seats": 6}, CARDS),
    "baccarat, numbered shoes": Kind("baccarat", 8, {"penetration": 0.95}),
    "baccarat, winners only": Kind("baccarat", 8, {}, (*CARDS, "net")),
    "blackjack, one deck, cut card, five seats": Kind("blackjack", 1, {"penetration": 0.5, "seats": 5}, ("shoe",)),
    "Gymnasium, hits below 17": Kind("gymnasium", 0, {"strategy": lambda total, up, ace: total < 17}),
    "blackjack, counted, bets of 1 to 12": Kind("blackjack", 6, {"penetration": 0.85}, (), steep),
    "blackjack, counted, one deck, three seats": Kind(
        "blackjack", 1, {"penetration": 0.6, "seats": 3}, ("shoe",), steep
    ),
    "blackjack, counted, nets only": Kind("blackjack", 2, {"penetration": 0.75}, CARDS, steep),
    "baccarat, counted, sitting out": Kind(
        "baccarat", 8, {"penetration": 0.95}, (), lambda count: 10 if count > 0 else 0
    ),
}


@cache
def game_of(name: str) -> Game:
    return analyzer.game(name)


def counted(rows: Iterable[dict[str, str]], decks: int, ramp: Callable[[float], int]) -> Iterator[dict[str, str]]:
    for _, shoe in groupby(rows, itemgetter("shoe")):
        seen: list[str] = []
        for _, group in groupby(shoe, itemgetter("round")):
            seats = list(group)
            stake = ramp(sum(HI_LO.get(card, 0) for card in seen) / (decks - len(seen) / 52))
            yield from (row | {"stake": str(stake), "net": str(stake * float(row["net"]))} for row in seats)
            hands = [*(row["player"] for row in seats), seats[0].get("dealer") or seats[0]["banker"]]
            seen += " ".join(hands).replace("|", "").split()


def count_alarms(logs: int, rounds: int) -> Counter[str]:
    alarms = Counter(dict.fromkeys(KINDS, 0))
    for seed in range(logs):
        name, kind = list(KINDS.items())[seed % len(KINDS)]
        game, shoe = game_of(kind.game), Shoe.decks(kind.decks or "inf")
        simulation = analyzer.simulate(game, rounds, shoe, seed=seed, **kind.play)
        rows: Iterable[dict[str, str]] = (dict(zip(simulation.fields, row, strict=True)) for row in simulation.rows())
        rows = counted(rows, kind.decks, kind.ramp) if kind.ramp else rows
        log = ({field: cell for field, cell in row.items() if field not in kind.without} for row in rows)
        alarms[name] += analyzer.verify(game, log, shoe, false_alarm_rate=RATE, diagnose=False).verdict == "fail"
    return alarms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5000)
    arguments = parser.parse_args()
    alarms = count_alarms(arguments.logs, arguments.rounds)
    for name, count in alarms.items():
        print(f"{count:4}  {name}")
    print(f"{alarms.total():4}  false alarms in {arguments.logs:,} logs of {arguments.rounds:,} rounds")
    sys.exit(1000 * alarms.total() > MOST_IN_A_THOUSAND * arguments.logs)


if __name__ == "__main__":
    main()
