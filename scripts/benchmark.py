"""Time the product against its baselines, in one run, with a different shoe for every call.

The two sides take turns, each ratio is the median of its pairs, and every answer is checked against the other
side's. docs/performance.md describes the peer programs.
"""

import argparse
import compileall
import contextlib
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import baselines
import gymnasium
import numpy as np
from tabulate import tabulate

import analyzer
from analyzer import Game, Kinds, Shoe

Row = tuple[str, str, str, str]
Timed = tuple[float, Any]
RANDOM = np.random.default_rng(2026)

#: The peer has no such method, so its value is only near ours: within this, on six decks.
BEST_OVER_CDZ = 1e-5
#: A call that follows the other side's turn starts on an idle core. So some turns have this many shoes.
IN_A_ROW = 10
LONGER_COMMANDS = (
    "count blackjack --tags hi-lo --spread 1-12 --strategy indices.csv",
    "session blackjack --tags hi-lo --ramp 2:4,3:8 --rounds 1000 --bankroll 150",
    "solve blackjack --decks 1 --penetration 0.6",
    "simulate blackjack --rounds 1000000 -o log.csv",
    "chart blackjack --tags hi-lo",
    "chart blackjack -o chart.html",
)


def shoes(count: int, decks: int = 6) -> np.ndarray:
    """Shoes with ten cards dealt."""
    fresh = np.array(Shoe.decks(decks).counts())
    return np.asarray(fresh - RANDOM.multivariate_hypergeometric(fresh, 10, count))


def timed(work: Callable[..., Any], *arguments: Any) -> Timed:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def compare(
    title: str,
    ours: Callable[[Any], Timed],
    theirs: Callable[[Any], Timed],
    inputs: Any,
    each: int = 1,
    error: float = 1e-12,
) -> Row:
    """The first input only warms the product up."""
    ours(inputs[0])
    pairs = []
    for given in inputs[1:]:
        (their_time, expected), (our_time, result) = theirs(given), ours(given)
        if np.max(np.abs(result - expected)) > error:
            sys.exit(f"{title}: the product gives {result} and the baseline {expected} for {given}.")
        pairs.append((our_time / each, their_time / each, their_time / our_time))
    our_time, their_time, ratio = map(statistics.median, zip(*pairs, strict=True))
    print(".", end="", file=sys.stderr, flush=True)
    verdict = f"{ratio:,.{0 if ratio >= 100 else 1}f} times as fast" if ratio >= 1 else f"{1 / ratio:.1f} times as long"
    return title, duration(our_time), duration(their_time), verdict


def in_a_row(work: Callable[[Any], Timed]) -> Callable[[Any], Timed]:
    def all_of(inputs: Any) -> Timed:
        times, results = zip(*map(work, inputs), strict=True)
        return sum(times), np.array(results, float)

    return all_of


def product(
    game: Game, exact: bool, figure: Callable[[Any], Any] = lambda solution: solution.ev, splits: str = "cdz"
) -> Callable[[Any], Timed]:
    def solve(counts: Any) -> Any:
        return figure(analyzer.solve(game, Shoe.from_counts(counts), exact=exact, splits=splits))

    return partial(timed, solve)


def against_plain_solvers() -> Iterator[Row]:
    for name, plain, runs in (("pontoon", baselines.pontoon, 3), ("duel", baselines.duel, 9)):
        inputs = list(map(tuple, shoes(runs + 1).tolist()))
        title = f"{name}, exact, against a Fraction recursion"
        yield compare(title, product(analyzer.game(name), True), partial(timed, plain), inputs, error=0)
    baselines.baccarat(shoes(1, 8)[0])
    yield compare(
        "baccarat, solve_many, against a compiled enumeration",
        partial(timed, partial(analyzer.solve_many, analyzer.game("baccarat"))),
        partial(timed, lambda rows: np.array([baselines.baccarat(row) for row in rows])),
        [shoes(5000, 8) for _ in range(6)],
        each=5000,
    )


def against_peer(program: str) -> Iterator[Row]:
    def variance_of_distribution(solution: analyzer.Solution) -> Any:
        return sum(net * net * chance for net, chance in solution.distribution.items()) - solution.ev**2

    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def ask(question: str, counts: Any) -> Timed:
            assert peer.stdin
            assert peer.stdout
            print(question, *counts, file=peer.stdin, flush=True)
            seconds, value = map(float, peer.stdout.readline().split())
            return seconds, value

        for exact, hands in ((False, 1), (False, 2), (False, 4), (True, 4)):
            ours = product(analyzer.game("blackjack", max_hands=hands), exact, splits="best")
            title = f"blackjack, max_hands={hands}, {'exact' if exact else 'floats'}, against the peer's CDZ-"
            yield compare(title, ours, partial(ask, f"ev {hands}"), shoes_without_insurance(26), error=BEST_OVER_CDZ)
            shoes_of_turns = shoes_without_insurance(8 * IN_A_ROW).reshape(8, IN_A_ROW, -1)
            sides = in_a_row(ours), in_a_row(partial(ask, f"ev {hands}"))
            yield compare(f"{title}, {IN_A_ROW} shoes in a row", *sides, shoes_of_turns, IN_A_ROW, BEST_OVER_CDZ)
        title = "blackjack, max_hands=4, CDZ-, floats, against the peer"
        yield compare(
            title, product(analyzer.game("blackjack"), False), partial(ask, "ev 4"), shoes_without_insurance(26)
        )
        ours = product(analyzer.game("blackjack"), exact=False, splits="cdp1")
        title = "blackjack, max_hands=4, CDP1, floats, against the peer"
        yield compare(title, ours, partial(ask, "cdp1 4"), shoes_without_insurance(26))
        title = "blackjack, max_hands=4, floats, its rules unfolded first, against the peer"
        yield compare(title, with_new_rules, partial(ask, "ev 4"), shoes_without_insurance(10))
        yield fixed_strategy(lambda: ask("ev 4", shoes(1)[0])[0])
        for tags in ("hi-lo", "halves"):
            yield by_count(tags, lambda counts: ask("ev 4", counts))
            yield index_chart(tags, lambda counts: ask("ev 4", counts))
        for exact in (False, True):
            ours = product(analyzer.game("blackjack", max_hands=2), exact, variance_of_distribution)
            title = f"blackjack distribution, max_hands=2, {'exact' if exact else 'floats'}, against the peer"
            yield compare(title, ours, partial(ask, "variance 2"), shoes_without_insurance(4))


def against_perfect_peer(program: str) -> Iterator[Row]:
    """CPU time and peak memory for two hands. Ours is a whole call of `hand`, so it values the other actions too."""
    game = analyzer.game("blackjack", max_hands=2)
    for decks, pair, up in ((1, "2", "6"), (1, "3", "7"), (1, "8", "T"), (6, "2", "2"), (6, "7", "7"), (6, "8", "T")):
        shoe, title = Shoe.decks(decks), f"{pair},{pair} v {up} split perfectly, {decks * 52} cards"
        value_of = " A23456789T".index
        peer = partial(baselines.perfect_split, program, shoe.counts(), value_of(pair), value_of(up))
        size = peer(baselines.AMPLE_TABLE).least_table

        def theirs(_: int, peer: Callable[[int], baselines.PeerRun] = peer, size: int = size) -> Timed:
            run = peer(size)
            return run.seconds, run.value

        for exact in (False, True):
            ask = partial(analyzer.hand, game, shoe, splits="perfect", player=[pair, pair], dealer=up, exact=exact)
            yield compare(f"{title}, {'exact' if exact else 'floats'}", partial(split_value, ask), theirs, range(4))
        ours, least = peak_of_perfect_split(decks, pair, up), peer(size).bytes
        for part, used in zip(("the whole process", "the call alone"), ours, strict=True):
            megabytes = f"{used / 1e6:.1f} MB", f"{least / 1e6:.0f} MB"
            yield f"{title}, floats, memory of {part}", *megabytes, f"{used / least:.2f} of it"


def split_value(ask: Callable[[], analyzer.Advice], _: int) -> Timed:
    start = time.process_time()
    value = ask().actions["split"]
    return time.process_time() - start, value


def peak_of_perfect_split(decks: int, pair: str, up: str) -> tuple[int, int]:
    """A new process's peak resident bytes; and how far the call raises them, once a tiny split has loaded the code."""
    program = f"""
import analyzer
for decks, pair, up in (1, "A", "T"), {decks, pair, up}:
    game, shoe = analyzer.game("blackjack", max_hands=2), analyzer.Shoe.decks(decks)
    analyzer.hand(game, shoe, splits="perfect", player=[pair, pair], dealer=up, exact=False)
    print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
    before, after = (1024 * int(word) for word in subprocess.check_output([sys.executable, "-c", program]).split())
    return after, after - before


def with_new_rules(counts: Any) -> Timed:
    """A game from outside the package is never taken from the cache."""
    own_class = type("Unseen", (type(analyzer.game("blackjack")),), {"__module__": __name__})
    return product(own_class(), exact=False)(counts)


def by_count(tags: str, peer: Callable[[Any], Timed]) -> Row:
    """Over all counts, the value is the shoe's own, which is what the peer gives."""

    def table(counts: Any) -> Fraction:
        result = analyzer.count(analyzer.game("blackjack"), Shoe.from_counts(counts), tags=tags, splits="cdz")
        assert isinstance(result, analyzer.CountTable)
        return Fraction(sum(row.probability * (row.ev["main"] or 0) for row in result.rows))

    title = f"blackjack, the exact table by {tags} count at half the shoe, against one solve of the peer's"
    return compare(title, partial(timed, table), peer, shoes_without_insurance(6))


def index_chart(tags: str, peer: Callable[[Any], Timed]) -> Row:
    """The peer finds no indices, so the answer that is checked is the value of perfect play."""

    def charted(counts: Any) -> Any:
        game, shoe = analyzer.game("blackjack"), Shoe.from_counts(counts)
        return analyzer.chart(game, shoe, exact=False, tags=tags, splits="cdz").optimal_ev

    title = f"blackjack, the whole chart of {tags} indices, against one solve of the peer's"
    return compare(title, partial(timed, charted), peer, shoes_without_insurance(4))


def fixed_strategy(time_peer: Callable[[], float], count: int = 30_000) -> Row:
    """Each turn has another payout, so that it must make its polynomial anew."""
    chart, rows = analyzer.chart(analyzer.game("blackjack"), exact=False), shoes(count)

    def paying(turn: int) -> Game:
        return analyzer.game("blackjack", blackjack_pays=Fraction(150 + turn, 100))

    def ours(turn: int) -> Timed:
        seconds, values = timed(partial(analyzer.solve_many, strategy=chart), paying(turn), rows)
        return seconds, values[turn]

    def theirs(turn: int) -> Timed:
        """The peer has no such function, so the answer is checked against our own solver."""
        expected = analyzer.solve(paying(turn), Shoe.from_counts(rows[turn]), strategy=chart, exact=False).ev
        return count * statistics.median(time_peer() for _ in range(5)), expected

    return compare(f"blackjack, a chart on {count:,} shoes, a shoe against the peer", ours, theirs, range(4), count)


def shoes_without_insurance(count: int) -> np.ndarray:
    """Shoes on which insurance never gains, since the peer's value leaves it out."""
    candidates = shoes(10 * count)
    return np.asarray(candidates[3 * candidates[:, 9] < candidates.sum(axis=1) - 3][:count])


def within_the_family() -> Iterator[Row]:
    """The answers differ, so here only the times are compared."""

    def exact_value(game: Game, _: object) -> Timed:
        fresh = np.array(game.shoe.counts(Kinds.CARDS))
        shoe = Shoe.from_counts(fresh - RANDOM.multivariate_hypergeometric(fresh, 10))
        return timed(lambda: analyzer.solve(game, shoe).ev)[0], 0

    blackjack = partial(exact_value, analyzer.game("blackjack"))
    blackjack(None)
    for name in ("spanish-21", "free-bet", "double-exposure", "pontoon-british"):
        ours = partial(exact_value, analyzer.game(name))
        yield compare(f"{name}, exact, against blackjack", ours, blackjack, range(22))


def poker_paytables(video_poker: str | None, holdem: str | None) -> Iterator[Row]:
    """Every turn has a paytable that has not been seen. A machine's variance is timed too, as its baseline's is."""

    def ours(name: str, line: str, figures: tuple[str, ...], pays: int) -> Timed:
        def solve() -> Fraction:
            solution = analyzer.solve(analyzer.game(name, **dict[str, Any]({f"main.{line}": pays})))
            return Fraction([getattr(solution, figure) for figure in figures][-1])

        return timed(solve)

    def theirs(program: str, arguments: str, less: int, pays: int) -> Timed:
        seconds, output = timed(subprocess.check_output, [program, *arguments.format(pays, 2 * pays).split()])
        return seconds, Fraction(output.split()[1].decode()) - less

    machines = {
        "jacks-or-better": "pay=royal:{0},sf:50,four:25,fh:9,flush:6,straight:4,three:3,twopair:2,pair:1",
        "deuces-wild": "wild=deuces pay=royal:{0},deuces4:200,wildroyal:25,five:15,sf:9,four:5,fh:3,flush:2,straight:2,"
        "three:1",
    }
    for name, arguments in machines.items() if video_poker else ():
        solve, peer = (
            partial(ours, name, "royal flush", ("variance", "ev")),
            partial(theirs, str(video_poker), arguments, 1),
        )
        yield compare(f"{name}, a new paytable's value and variance", solve, peer, range(900, 2000, 100), error=0)
    for turn, figures in enumerate([("ev",), ("variance", "ev")] if holdem else ()):
        solve = partial(ours, "ultimate-holdem", "royal flush", figures)
        title = f"ultimate-holdem, a new paytable's value{' and variance' * turn}, against the baseline's value"
        peer = partial(theirs, str(holdem), "pay={1},100,20,6,3,2", 0)
        yield compare(title, solve, peer, range(600 + turn, 1000, 100), error=0)


def on_two_cores() -> Iterator[Row]:
    game = analyzer.game("blackjack")
    one, two = (partial(timed, partial(analyzer.solve_many, game, jobs=jobs)) for jobs in (1, 2))
    yield compare("blackjack, solve_many, two jobs against one", two, one, [shoes(128) for _ in range(8)], 128, 0)

    def sweep(jobs: int, counts: np.ndarray) -> np.ndarray:
        return np.array([float(row.bets["main"]) for row in analyzer.sweep(game, shoes=counts, jobs=jobs)])

    one, two = (partial(timed, partial(sweep, jobs)) for jobs in (1, 2))
    yield compare("blackjack, an exact sweep, two jobs against one", two, one, [shoes(400) for _ in range(4)], 400, 0)


def checking_simulators() -> Iterator[Row]:
    game, environment = analyzer.game("gymnasium"), gymnasium.make("Blackjack-v1")

    def step_through(rounds: int) -> None:
        for _ in range(rounds):
            (total, _, _), over = environment.reset()[0], False
            while not over:
                (total, _, _), _, over, _, _ = environment.step(int(total < 17))

    def theirs(_: int) -> Timed:
        return timed(step_through, 10_000)[0] / 10_000, 0

    def ours(seed: int) -> Timed:
        return timed(lambda: analyzer.simulate(game, 2_000_000, seed=seed).summary)[0] / 2_000_000, 0

    yield compare("a round of `simulate --summary`, against Gymnasium's Blackjack-v1", ours, theirs, range(6))
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"

        def read(_: object) -> Timed:
            with log.open(newline="") as file:
                return timed(deque, csv.reader(file), 0)[0], 0

        for name in ("blackjack", "baccarat"):
            run("-m", "analyzer", "simulate", name, "--rounds", "3000000", "-o", str(log))(None)
            title = f"the command `verify {name}` on 3 million rounds, against `csv.reader`"
            yield compare(title, run("-m", "analyzer", "verify", name, str(log)), read, range(4))


def run(*arguments: str) -> Callable[[Any], Timed]:
    command = [sys.executable, *arguments]
    return partial(timed, lambda _: subprocess.run(command, capture_output=True, check=True).returncode)


def whole_commands() -> Iterator[Row]:
    compileall.compile_dir(Path(analyzer.__file__).parent, quiet=1)  # As in any install.
    for name in ("duel", "pontoon", "baccarat", "blackjack", "pontoon-prague", "jacks-or-better", "ultimate-holdem"):
        title = f"the command `solve {name}`, against `import numba`"
        yield compare(title, run("-m", "analyzer", "solve", name), run("-c", "import numba"), range(8))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        run("-m", "analyzer", "chart", "blackjack", "--tags", "hi-lo", "-o", "indices.csv")(None)
        for line in LONGER_COMMANDS:
            title = f"the command `{line}`, against `import numba`"
            yield compare(title, run("-m", "analyzer", *line.split()), run("-c", "import numba"), range(6))


def first_runs() -> Iterator[Row]:
    """The commands follow each other, from an empty cache. CPU time includes that of their second processes."""
    compileall.compile_dir(Path(analyzer.__file__).parent, quiet=1)
    commands = {
        "chart blackjack": 0,
        "solve blackjack": 0,
        "simulate blackjack --rounds 3000 --seed 1 -o log.csv": 0,
        "verify blackjack log.csv --rule blackjack_pays=6/5": 1,
    }

    def seconds(line: str, folder: str) -> tuple[float, float]:
        command, settings = [sys.executable, "-m", "analyzer", *line.split()], os.environ | {"ANALYZER_CACHE": folder}
        before = os.times()
        took, done = timed(partial(subprocess.run, command, cwd=folder, env=settings, capture_output=True))
        if done.returncode != commands[line]:
            sys.exit(f"{line}: {done.stderr.decode()}")
        after = os.times()
        return took, after.children_user + after.children_system - before.children_user - before.children_system

    turns = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            turns.append([(*seconds(line, folder), seconds(line, folder)[0]) for line in commands])
    for line, (first, cpu, again) in zip(commands, np.median(turns, axis=0), strict=True):
        title = f"the first `{line}`, against the second"
        yield (
            title,
            f"{duration(first)} ({duration(cpu)} of CPU)",
            duration(again),
            f"{first / again:.1f} times as long",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PROGRAM", help="a blackjack analyser that you have built")
    parser.add_argument("--split-peer", metavar="PROGRAM", help="its program `blackjack_split`; Linux only")
    parser.add_argument("--video-poker", metavar="PROGRAM", help="a video-poker analyser that you have built")
    parser.add_argument("--holdem", metavar="PROGRAM", help="an Ultimate Texas Hold'em analyser that you have built")
    parts: dict[str, Callable[[], Iterator[Row]]] = {
        "plain": against_plain_solvers,
        "peer": lambda: against_peer(arguments.peer) if arguments.peer else iter(()),
        "perfect": lambda: against_perfect_peer(arguments.split_peer) if arguments.split_peer else iter(()),
        "family": within_the_family,
        "poker": lambda: poker_paytables(arguments.video_poker, arguments.holdem),
        "cores": on_two_cores,
        "logs": checking_simulators,
        "commands": whole_commands,
        "first": first_runs,
    }
    parser.add_argument("--only", choices=parts, action="append", help="run just this part; repeatable")
    arguments = parser.parse_args()
    rows = [row for name in arguments.only or parts for row in parts[name]()]
    print(file=sys.stderr)
    header = ["Work", "Product", "Baseline", "Result"]
    print(tabulate(rows, header, "pipe", disable_numparse=True, colalign=["left", *["right"] * 3] if rows else None))


if __name__ == "__main__":
    main()
