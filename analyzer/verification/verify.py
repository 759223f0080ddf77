"""Verifying a simulator's log: read it, replay it, test its statistics, and look for rules that would fit it."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from itertools import islice
from typing import Any

import numpy as np

from analyzer.cards.shoe import Shoe
from analyzer.engines.shoe.dealing.transition_table import rulebook
from analyzer.engines.shoe.kernels.arrays import FREE
from analyzer.engines.shoe.model import model_of
from analyzer.engines.shoe.solved import evaluate_round
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import LogError, argument
from analyzer.support.files.layouts import FilePath
from analyzer.support.files.rows import Source
from analyzer.support.files.streams import is_file
from analyzer.support.progress import Progress, advance
from analyzer.verification import settings
from analyzer.verification.audit import Audit
from analyzer.verification.cut_card import Shuffling
from analyzer.verification.findings import CONSISTENT, Verification
from analyzer.verification.first_run import prepare_ahead
from analyzer.verification.index_play import StatedPlay
from analyzer.verification.inference.understanding import Request, understand
from analyzer.verification.logs.layout import LogLayout, field_names
from analyzer.verification.replaying import Rounds
from analyzer.verification.wagers import verify_wagers


@public
def verify(
    game: Game,
    log: Any,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    strategy: GivenStrategy | None = None,
    columns: Mapping[str, object] | None = None,
    stake: object = None,
    stakes: object = None,
    wager: Mapping[str, object] | None = None,
    layout: FilePath | LogLayout | None = None,
    save_layout: FilePath | None = None,
    shuffle: str | None = None,
    penetration: object = None,
    tags: object = None,
    rounding: str | None = None,
    start: object = None,
    false_alarm_rate: object = 0.001,
    tolerance: object = 0.01,
    diagnose: bool = True,
    splits: str = "best",
    progress: Progress | None = None,
) -> Verification:
    """Check a log: a path, an open file, "-" for standard input, or a list of rounds (mappings, nets or winners).

    `layout` is a saved one, or that of an earlier result. `strategy` says how a log without cards was played:
    a chart, or "best". Without it, results that some play could give are no fault.
    A chart's indices are for the count that it names, or for `tags`.
    `diagnose=False` saves the seconds that it takes to try other rules on a log that fails.
    `wager` and `stakes` are as for `solve_round`; the log then has each bet's net in a column such as `main_net`.
    """
    question = ask(
        game, shoe, bet=bet, wager=wager, stakes=stakes, strategy=strategy, tags=tags, rounding=rounding, start=start,
        penetration=penetration, splits=splits, plays_indices=True,
    )  # fmt: skip
    game, shoe, splits, book = question.game, question.shoe, question.splits, rulebook(question.game, question.bet)
    staked, stated = question.staked and question.staked.with_first(question.bet), StatedPlay.of(question, question.bet)
    rate = settings.share("false-alarm rate", false_alarm_rate, "0.001") / (len(staked.bets) if staked else 1)
    error, shuffling = (
        settings.share("tolerance", tolerance, "0.01 or 1%"),
        Shuffling.read(shuffle, question.penetration),
    )
    if not is_file(log) and not isinstance(log, Iterable):
        raise LogError(f"{log!r} is not a log. Give a file's path, or a list of rounds.")
    if staked and any(each is not None for each in (stake, layout, save_layout)):
        raise LogError(
            f"{argument('wager')} and {argument('stakes')} give the stakes, and each bet's layout is found anew. "
            f"Leave out {argument('stake')}, {argument('layout')} and {argument('save_layout')}."
        )

    def check(source: Source, name: str, known: Mapping[str, object]) -> Verification:
        own = book if name == book.bet.name else rulebook(game, name)
        every_node = np.full(len(own.table.states), FREE, np.int8)
        optimal = evaluate_round(model_of(game, name, splits), shoe, exact=False, strategy=every_node)
        prepare_ahead(own, optimal.graph.nodes, diagnose=diagnose)
        if own is not book:  # The other fields are those of the default bet's play.
            known = {field: place for field, place in known.items() if field.strip().lower() in field_names(own)}
        reader, replayer, first = understand(own, source, optimal, Request(known, stake, layout, save_layout))
        played = stated if own is book else StatedPlay.of(question, name)
        audit = Audit(reader, replayer, first, optimal=optimal, shoe=shoe, shuffling=shuffling, stated=played)
        with ThreadPoolExecutor(1) as checker:
            for _ in _checked(audit, reader.read(reader.table.batches(reader.positions)), checker):
                size, position = (source.stream.size, source.stream.position) if source.stream else (None, None)
                advance(position or audit.results.rows, size)
        return audit.conclude(rate, error, diagnose)

    with ExitStack() as closing:
        source = Source(log, closing)
        if staked:
            return verify_wagers(book, source, staked, columns or {}, check).by_sheet(source.sheets)
        return check(source, book.bet.name, columns or {}).by_sheet(source.sheets)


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


@public
def assert_consistent(game: Game, log: Any, shoe: Shoe | None = None, **options: Any) -> Verification:
    """For a test suite: raise AssertionError, with the reason, unless `verify` finds the log consistent."""
    __tracebackhide__ = True
    result = verify(game, log, shoe, **options)
    if result.verdict != CONSISTENT:
        lines = [f"{result.verdict}: {result.reason}", *(fault.message for fault in result.faults)]
        lines += [f"Line {line}: {reason}" for line, reason in result.unreadable_lines[:3]]
        raise AssertionError("\n".join([*lines, *(f"It fits with {fit}." for fit in result.fits)]))
    return result
