"""Verifying a simulator's log: read it, replay it, test its statistics, and look for rules that would fit it."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import copy_context
from itertools import islice
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.jit.precompile import is_first_run
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import ask
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import LogError, argument
from analyzer.support.files.frames import is_table
from analyzer.support.files.parts import Only
from analyzer.support.files.rows import Source
from analyzer.support.files.streams import is_file
from analyzer.support.files.writing import FilePath
from analyzer.support.progress import Progress, advance
from analyzer.verification.audit import Audit
from analyzer.verification.diagnosis import other_rules
from analyzer.verification.findings import CONSISTENT, Verification
from analyzer.verification.inference.understanding import Request, understand
from analyzer.verification.logs.layout import LogLayout, field_names
from analyzer.verification.replaying import Rounds
from analyzer.verification.settings import Settings
from analyzer.verification.several_bets import verify_staked


@public
def verify(
    game: Game,
    log: Any,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    strategy: GivenStrategy | None = None,
    only: object = None,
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
    """Check a log: a path, an open file, "-" for standard input, a data frame, or a list of rounds.

    A round in a list is a mapping, a net or a winner.
    `layout` is a saved one, or that of an earlier result. `strategy` says how a log without cards was played:
    a chart, or "best". Without it, results that some play could give are no fault.
    A chart's indices are for the count that it names, or for `tags`.
    `stake` is the initial bet, where it is constant and the log does not have it.
    `diagnose=False` saves the seconds that it takes to try other rules on a log that fails.
    `wager` and `stakes` are as for `solve_round`; the log then has each bet's net in a column such as `main_net`.
    """
    picks = Only(only)
    question = ask(
        game, shoe, bet=bet, wager=wager, stakes=stakes, strategy=strategy, only=picks, tags=tags, rounding=rounding,
        start=start, penetration=penetration, splits=splits, plays_indices=True,
    )  # fmt: skip
    settings = Settings.read(question, shuffle, false_alarm_rate, tolerance)
    staked = settings.staked
    if not (is_file(log) or is_table(log) or isinstance(log, Iterable)):
        raise LogError(f"{log!r} is not a log. Give a file's path, or a list of rounds.")
    if staked and any(each is not None for each in (stake, layout, save_layout)):
        raise LogError(
            f"{argument('wager')} and {argument('stakes')} give the stakes, and each bet's layout is found anew. "
            f"Leave out {argument('stake')}, {argument('layout')} and {argument('save_layout')}."
        )

    def verify_bet(source: Source, name: str, known: Mapping[str, object]) -> Verification:
        return _verify_bet(settings, name, source, Request(known, stake, layout, save_layout), diagnose)

    with ExitStack() as closing:
        source = Source(log, closing, picks)
        picks.refuse_unknown()
        if staked:
            result = verify_staked(question, staked, source, columns or {}, verify_bet)
        else:
            result = verify_bet(source, question.bet, columns or {})
        return result.by_sheet(source.sheets)


def _verify_bet(settings: Settings, bet: str, source: Source, request: Request, diagnose: bool) -> Verification:
    """Verify a log whose money is that of one of the question's bets. Every log comes here, once for each bet."""
    question = settings.question
    engine = question.engine(bet)
    replay, optimal = engine.replay, engine.solve(question.shoe, exact=False, policy={})
    if is_first_run("verify"):
        replay.precompile([other for _, other in other_rules(question.game)] if diagnose else [])
    if bet != question.bet:  # The user may have named fields that only the first bet has, such as its actions.
        own = field_names(replay.rules)
        columns = {field: place for field, place in request.columns.items() if field.strip().lower() in own}
        request = request._replace(columns=columns)
    reader, first = understand(source, optimal, request)
    audit = Audit(settings, reader, first, replay.logged_play(optimal))
    with ThreadPoolExecutor(1) as checker:
        for _ in _checked(audit, reader.read(reader.table.batches(reader.positions)), checker):
            size, position = (source.stream.size, source.stream.position) if source.stream else (None, None)
            advance(position or audit.results.rows, size)
    return audit.conclude(settings.false_alarm_rate / len(question.bets), diagnose)


def _checked(audit: Audit, batches: Iterator[Rounds], checker: ThreadPoolExecutor) -> Iterator[None]:
    """Check every batch, and yield after each. The kernels release the GIL, so the next batch is read meanwhile."""
    for rounds in islice(batches, 1):  # Compiling is left to this thread, where Ctrl-C stops it.
        audit.check(rounds)
        yield
    following = next(batches, None)
    while following:
        # The context tells the other thread whether a message should name a flag or a Python keyword.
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
