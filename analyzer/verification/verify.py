"""Verifying a simulator's log: read it, replay it, test its statistics, and look for rules that would fit it."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from itertools import islice
from typing import Any

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.errors import LogError
from analyzer.files.layouts import FilePath
from analyzer.files.rows import Source
from analyzer.files.streams import is_file
from analyzer.progress import Progress
from analyzer.rules.game import Game, shoe_for
from analyzer.simulation.machine import rulebook
from analyzer.solver.kernels.arrays import FREE
from analyzer.solver.solution import evaluate_bet
from analyzer.strategy.reading import Strategy
from analyzer.verification import settings
from analyzer.verification.audit import Audit
from analyzer.verification.cut_card import Shuffling
from analyzer.verification.findings import CONSISTENT, Verification
from analyzer.verification.index_play import read_strategy
from analyzer.verification.inference.understanding import Request, understand
from analyzer.verification.logs.layout import LogLayout
from analyzer.verification.replaying import Rounds


def verify(
    game: Game,
    log: Any,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    strategy: Strategy | None = None,
    columns: Mapping[str, object] | None = None,
    stake: object = None,
    layout: FilePath | LogLayout | None = None,
    save_layout: FilePath | None = None,
    shuffle: str | None = None,
    penetration: object = None,
    tags: object = None,
    rounding: str | None = None,
    false_alarm_rate: object = 0.001,
    tolerance: object = 0.01,
    diagnose: bool = True,
    splits: str = "cdz",
    progress: Progress | None = None,
) -> Verification:
    """Check a log: a path, an open file, "-" for standard input, or a list of rounds (mappings, nets or winners).

    `layout` is a saved one, or that of an earlier result. `strategy` says how a log without cards was played;
    perfectly, if it is not given. A chart's indices are for the count that it names, or for `tags`.
    `diagnose=False` saves the seconds that it takes to try other rules on a log that fails.
    """
    shoe, book = shoe_for(game, shoe), rulebook(game, bet)
    rate = settings.share("false-alarm rate", false_alarm_rate, "0.001")
    error, shuffling = settings.share("tolerance", tolerance, "0.01 or 1%"), Shuffling.read(shuffle, penetration, shoe)
    if not is_file(log) and not isinstance(log, Iterable):
        raise LogError(f"{log!r} is not a log. Give a file's path, or a list of rounds.")
    with ExitStack() as closing:
        source = Source(log, closing)
        every_node = np.full(len(book.table.states), FREE, np.int8)
        optimal = evaluate_bet(game, shoe, book.bet.name, exact=False, strategy=every_node, splits=splits)
        reader, replayer, first = understand(book, source, optimal, Request(columns or {}, stake, layout, save_layout))
        strategy, chart = read_strategy(book, shoe, strategy, tags, rounding, splits)
        audit = Audit(
            reader, replayer, first, optimal=optimal, shoe=shoe, shuffling=shuffling, strategy=strategy, chart=chart
        )

        batches = reader.read(reader.table.batches(reader.positions))
        for _ in _checked(audit, batches, closing.enter_context(ThreadPoolExecutor(1))):
            if progress:
                size, position = (source.stream.size, source.stream.position) if source.stream else (None, None)
                progress(position or audit.results.rows, size)
    return audit.conclude(rate, error, diagnose)


def _checked(audit: Audit, batches: Iterator[Rounds], checker: ThreadPoolExecutor) -> Iterator[None]:
    """The kernels release the GIL, so each batch is checked while the next is read."""
    for rounds in islice(batches, 1):  # Compiling is left to this thread, where Ctrl-C stops it.
        audit.check(rounds)
        yield
    following = next(batches, None)
    while following:
        # The context says whether its messages speak of flags.
        checking = checker.submit(copy_context().run, audit.check, following)
        following = next(batches, None)
        checking.result()
        yield


def assert_consistent(game: Game, log: Any, shoe: Shoe | None = None, **options: Any) -> Verification:
    """For a test suite: raise AssertionError, with the reason, unless `verify` finds the log consistent."""
    __tracebackhide__ = True
    result = verify(game, log, shoe, **options)
    if result.verdict != CONSISTENT:
        lines = [f"{result.verdict}: {result.reason}", *(fault.message for fault in result.faults)]
        lines += [f"Line {line}: {reason}" for line, reason in result.unreadable_lines[:3]]
        raise AssertionError("\n".join([*lines, *(f"It fits with {fit}." for fit in result.fits)]))
    return result
