"""A log without cards. Nothing could check a guess here, so only what is plain is read, and the rest is asked.

A column is plain if its header names its field and its cells can be that field. So is the one column of usual words
for results, and the numbers of a file that has nothing else.
"""

from collections.abc import Sequence

import numpy as np

from analyzer.engines.kernels.logged import WRONG_NET
from analyzer.games import log_words
from analyzer.rules.conventions import HOUSE_SIDE, NEITHER_SIDE, PLAYER_SIDE
from analyzer.rules.roles import ActionRole
from analyzer.support.errors import argument, first_few
from analyzer.support.files.layouts import OPEN
from analyzer.support.numbers import most
from analyzer.verification.inference import row_kinds, stakes, winners
from analyzer.verification.inference.amounts import amount_columns, as_written, commonest
from analyzer.verification.inference.bets import require_known_bets, with_bet
from analyzer.verification.inference.hand_totals import whole_numbers
from analyzer.verification.inference.money import money_hint, with_balance_before, with_headed_money, without_money
from analyzer.verification.inference.money_conventions import best_convention, with_other_money, with_other_wager
from analyzer.verification.inference.refusal import AmbiguityError, header_to_print
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import HAND, MONEY, SEAT, STEP, LogLayout, columns_argument
from analyzer.verification.logs.results import names_a_side, usual_side
from analyzer.verification.logs.values import UNSET, YES_WORDS, tidy
from analyzer.verification.thresholds import FEW, MANY_ROUNDS, MOST_WORDS, NEARLY_ALL, SELDOM


def read_plainly(trial: Trial, layout: LogLayout) -> LogLayout:
    """The layout with every field that is plain."""
    _require_no_tallies(trial, layout)
    layout = _with_count(trial, _with_money(trial, _with_winner(trial, _with_totals(trial, layout))))
    layout = _with_rows(trial, row_kinds.with_numbers(trial, layout))
    if layout.money:
        layout = _with_stake(trial, with_bet(trial, with_balance_before(trial, layout)))
    elif not layout.has_results(trial.rules):
        _ask_for_results(trial, layout)
    else:
        layout = without_money(trial, layout, [])
    layout = _with_meanings(trial, layout)
    return _settled(trial, layout) if layout.money else layout


def _require_no_tallies(trial: Trial, layout: LogLayout) -> None:
    """Refuse a file that has a count under each result, such as its wins, losses and ties."""
    counts = [at for at in trial.free_columns(layout) if max(whole_numbers(trial, at), default=0) > 1]
    if not trial.given and {PLAYER_SIDE, HOUSE_SIDE, NEITHER_SIDE} <= {
        usual_side(trial.rules, trial.table.name_at(at)) for at in counts
    }:
        cause = f"{trial.table.name} seems to hold totals, not rounds."
        raise AmbiguityError(cause, layout, _give_counts(trial.rules.conventions.sides))


def _only_one(trial: Trial, layout: LogLayout, field: str, columns: list[int]) -> LogLayout:
    """Take the first of these columns. If one with other cells is headed as plainly, the user is asked."""
    rivals = [each for each in columns if trial.hint(field, each) == trial.hint(field, columns[0])]
    if len({tuple(trial.cells(each)) for each in rivals}) > 1:
        raise trial.ask_which(layout, field, ([each] for each in rivals))
    return as_written(trial, trial.assign(layout, field, *columns[:1]))


def _with_totals(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take two columns that are headed as the totals, unless they are those on which the player decided."""
    fields, reading = [f"{seat}_total" for seat in trial.rules.seats], layout
    if trial.rules.is_side_bet or len(fields) != 2 or not all(trial.is_open(layout, field) for field in fields):
        return layout
    totals = []
    for field in fields:
        columns = [each for each in trial.hinted(reading, field, hints.NAMES) if whole_numbers(trial, each)]
        if not columns:
            return layout
        reading = trial.assign(reading, field, columns[0])
        totals.append(whole_numbers(trial, columns[0]))
    return reading if not trial.rules.has_decisions or log_words.are_final_totals(*totals) else layout


def _with_winner(trial: Trial, layout: LogLayout) -> LogLayout:
    if trial.rules.is_side_bet or not trial.is_open(layout, "winner"):
        return layout

    def holds_results(column: int) -> bool:
        sides = {usual_side(trial.rules, word) for word in winners.words_in(trial, column)} - {None}
        is_telling = len(sides) > 1 or trial.hint("winner", column) >= hints.NAMES or trial.table.width == 1
        is_a_bet = trial.hint("bet", column) > trial.hint("winner", column)
        return winners.is_in_words(trial, layout, column) and is_telling and not is_a_bet

    columns = list(filter(holds_results, trial.hinted(layout, "winner")))
    columns = columns or [
        each for each in trial.hinted(layout, "winner", hints.NAMES) if winners.are_signs(trial, each)
    ]
    return _only_one(trial, layout, "winner", columns) if columns else winners.by_flags(trial, layout, ())


def _with_money(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the column that is headed as the money. A payout that never loses may or may not have the stake in it."""
    amounts = amount_columns(trial, layout) if not layout.money else {}
    others = [column for column in trial.free_columns(layout) if not trial.is_bookkeeping(column)]

    mentioned = [column for column in amounts if money_hint(trial, column)]
    is_alone = len(others) == 1 and not layout.has("winner") and trial.hint("stake", others[0]) < hints.MAY_NAME

    def is_plain(field: str, column: int) -> bool:
        hint, for_one = trial.hint("net", column), trial.rules.bet.pays_for_one
        not_a_balance = not trial.hint("balance", column)
        is_a_payout = hint >= hints.MAY_NAME or (is_alone and column in others and not_a_balance)
        if field != "net":
            return trial.hint(field, column) >= hints.NAMES or (field == "gross" and is_a_payout and for_one)
        is_a_payout |= mentioned == [column] and not_a_balance and not trial.seat_named(column)
        shows_losses = (amounts[column] < 0).mean() > SELDOM or (trial.is_short and not for_one)
        return hint == hints.IS_EXACTLY or (is_a_payout and shows_losses)

    for field in MONEY:
        columns = [each for each in trial.hinted(layout, field) if each in amounts and is_plain(field, each)]
        if columns and trial.is_open(layout, field):
            return _only_one(trial, layout, field, columns)
    return layout


def _with_count(trial: Trial, layout: LogLayout) -> LogLayout:
    """Where no result comes twice, the rows are not rounds if another column can say how often each came."""
    keys = list(zip(*map(trial.cells, trial.taken_columns(layout)), strict=True))
    if not trial.is_open(layout, "count") or not 1 < len(set(keys)) == len(keys):
        return layout
    amounts = {at: each for at, each in amount_columns(trial, layout).items() if not trial.is_bookkeeping(at)}
    # A short list of rounds has each result once too, but then its other numbers are headed as something else.
    unnamed = [at for at in amounts if not any(trial.hint(field, at) for field in layout.fields if field != "count")]
    named = [at for at in trial.hinted(layout, "count", hints.MAY_NAME) if at in amounts]
    large = [at for at in unnamed if amounts[at].sum() > MANY_ROUNDS + len(keys)]
    if columns := [at for at in named or large if trial.could_be(layout, "count", at)]:
        return _only_one(trial, layout, "count", columns)
    for column in (at for at in amounts if at in (*named, *unnamed) and round(amounts[at].sum()) in (1, 100)):
        cause = f"{trial.table.name} has each result's share, but not how many rounds there were."
        raise AmbiguityError(cause, layout, _give_counts([key[0] for key in keys]), columns=[column])
    return layout


def _give_counts(results: Sequence[str]) -> str:
    example = first_few([f"{result}=N" for result in results], FEW, ",...").replace(", ", ",")
    flag = argument(f"verify_totals(counts={example!r})", f"--counts {example}")
    return f"In place of the log, give {flag} with the number of rounds for each N."


def _with_rows(trial: Trial, layout: LogLayout) -> LogLayout:
    """Settle what a row is. Rows that share a round's number must show why."""
    if layout.lists or layout.has("count"):
        return layout
    results = [*trial.positions(layout, "winner"), *trial.positions(layout, "net")]
    is_set = np.any(
        [row_kinds.is_set(trial, column) for column in results] or [np.ones(len(trial.cells(0)), bool)], axis=0
    )
    same = row_kinds.repeats(trial.cells_of(layout, "round")) if layout.has("round") else np.zeros(0, bool)
    same_seat = row_kinds.repeats(trial.cells_of(layout, "seat")) if layout.has("seat") else None
    if not same.any():
        if trial.is_open(layout, "last_step") and not layout.has("round"):
            layout = _with_last_step(trial, layout, is_set)
        takes_turns = same_seat is not None and not layout.has("round") and most(~same_seat)
        return layout.but(row=STEP if layout.has("last_step") else SEAT if takes_turns else layout.row)
    if same_seat is not None and not (same := same & same_seat).any():
        return layout.but(row=SEAT)
    if trial.rules.has_decisions and not is_set[:-1][same].any():  # Only a round's last row has its result.
        return layout.but(row=STEP)
    if trial.rules.offers(ActionRole.SPLIT) and same.mean() < SELDOM:
        return layout.but(row=HAND)
    sizes = np.diff(np.flatnonzero(~same))  # Splits and steps would make rounds of several sizes.
    if not trial.rules.has_decisions or not layout.has_results(trial.rules) or (len(sizes) > FEW and not np.ptp(sizes)):
        return layout.but(row=SEAT)
    cause = (
        f"In {trial.table.name}, rows with one number in {trial.table.titles(layout.fields['round'])} could be the "
        "seats at a table, the hands of a split or the steps of one round. Without cards, nothing shows which."
    )
    raise AmbiguityError(cause, with_headed_money(trial, layout).but(row=OPEN))


def _with_last_step(trial: Trial, layout: LogLayout, has_result: np.ndarray) -> LogLayout:
    """Take a column that is set wherever there is a result, and in some pushes, but is often not set."""
    for column in [*trial.hinted(layout, "last_step"), *trial.positions(layout, "winner")[:1]]:
        ends, is_winner = row_kinds.is_set(trial, column), column in trial.positions(layout, "winner")
        is_flag = set(map(tidy, trial.cells(column))) <= {*UNSET, *YES_WORDS, "1"}
        if (~ends).mean() < SELDOM or has_result[~ends].any() or (is_winner and layout.results):
            continue
        if (is_flag and trial.hint("last_step", column)) or (is_winner and not winners.are_signs(trial, column)):
            return trial.assign(layout, "last_step", column)
        if is_flag and not is_winner and (~has_result[ends]).sum() > FEW:
            raise trial.ask_which(layout, "last_step", [[column]])
    return layout


def _ask_for_results(trial: Trial, layout: LogLayout) -> None:
    """Ask about the column that comes nearest to holding results, if any does."""
    amounts, is_open = amount_columns(trial, layout), trial.is_open(layout, "winner")
    for column in trial.hinted(layout, "winner", hints.MENTIONS * (trial.table.width > 1)) if is_open else ():
        if 1 < len(words := winners.words_in(trial, column)) <= MOST_WORDS and trial.hint("net", column) < hints.NAMES:
            raise _ask_meanings(trial, trial.assign(layout, "winner", column), sorted(words), "are no usual results")
    for column in sorted(amounts, key=lambda column: -money_hint(trial, column)):
        has_losses = (amounts[column] < 0).mean() > SELDOM
        field = "balance" if trial.hint("balance", column) else "net" if has_losses else "gross"
        if (trial.hint(field, column) or (has_losses and not trial.table.header)) and not set(trial.given) & set(MONEY):
            raise trial.ask_which(layout, field, [[column]])


def _ask_meanings(trial: Trial, layout: LogLayout, words: list[str], problem: str) -> AmbiguityError:
    named, title = first_few(list(map(repr, words)), FEW), trial.table.titles(layout.fields["winner"])
    cause = f"In {title} of {trial.table.name}, {named} {problem}, and there are no cards to show what they mean."
    return AmbiguityError(cause, layout.but(results=dict.fromkeys(words, OPEN)))


def _with_meanings(trial: Trial, layout: LogLayout) -> LogLayout:
    """Settle the words of the results. The money or the totals may show whose win a "win" is."""
    columns, rules = trial.positions(layout, "winner"), trial.rules
    if not layout.results and (len(columns) > 1 or layout.with_field("winner").has_results(rules)):
        found = winners.with_winner(trial, layout)
        return found if columns or any(trial.hint("winner", at) for at in trial.positions(found, "winner")) else layout
    if not columns or layout.results:
        return layout
    words = winners.words_in(trial, columns[0])
    if words and not rules.has_decisions and not any(names_a_side(rules, word) for word in words):
        raise _ask_meanings(trial, layout, sorted(words), "do not say which side won")
    if winners.are_signs(trial, columns[0]):
        return layout.but(results=dict(zip(("1", "-1", "0"), rules.conventions.sides, strict=True)))
    if words and not winners.is_in_words(trial, layout, columns[0]):
        raise _ask_meanings(trial, layout, sorted(words)[:MOST_WORDS], "are no usual results")
    # Beside a word for a tie, P is the player. Otherwise, among wins and losses, it is a push.
    is_push = {"p", "w", "l"} <= set(words) and not {"t", "d"} & set(words)
    return layout.but(results={"p": rules.conventions.sides[NEITHER_SIDE]} if is_push else {})


def _with_stake(trial: Trial, layout: LogLayout) -> LogLayout:
    """Take the column that is headed as the stake. With none, the money must be in initial bets."""
    if not trial.is_open(layout, "stake"):
        return layout
    columns = [
        column for column in trial.hinted(layout, "stake", hints.MENTIONS) if column in amount_columns(trial, layout)
    ]
    if named := [column for column in columns if trial.hint("stake", column) >= hints.MAY_NAME]:
        return _only_one(trial, layout, "stake", named)
    candidate = trial.run(layout.with_field("winner") if not layout.has("last_step") else layout)
    if not candidate or _is_in_initial_bets(candidate):
        return layout
    if columns:
        raise trial.ask_which(layout, "stake", ([column] for column in columns))
    cause, money = f"{trial.table.name} has no stakes, and ", trial.positions(layout, layout.money or "net")
    usual = commonest(-candidate.amounts) or 1
    as_balance = trial.run(trial.assign(layout.without_money(), "balance", *money))
    if (scaled := trial.run(layout.but(first_bet=usual))) and scaled.sound_share > NEARLY_ALL:
        way_out = f"If that is the initial bet, give {argument(f'stake={usual:g}', f'--stake {usual:g}')}."
        raise AmbiguityError(f"{cause}its usual loss is {usual:g}.", layout, way_out)
    if as_balance and as_balance.sound_share > NEARLY_ALL and trial.is_open(layout, "balance"):
        raise trial.ask_which(layout.without_money(), "balance", [money])
    raise AmbiguityError(f"{cause}no one stake fits its money.", layout, header_to_print(trial.rules))


def _is_in_initial_bets(candidate: Candidate) -> bool:
    """A wrong payout spoils only wins, where another stake spoils losses too, or leaves out those of 1."""
    amounts, counts = candidate.amounts, candidate.rounds.counts
    is_wrong, counts = candidate.found.fault == WRONG_NET, np.ones(len(amounts)) if counts is None else counts
    if candidate.layout.money == "gross":
        return not most(is_wrong[amounts > 0])
    losses, wrong_losses = counts[amounts < 0].sum(), counts[is_wrong & (amounts < 0)].sum()
    lacks_ones = -1 in candidate.rules.nets and losses > FEW and counts[amounts == -1].sum() < SELDOM * losses
    return not lacks_ones and wrong_losses <= min(1, losses / 2)


def _settled(trial: Trial, layout: LogLayout) -> LogLayout:
    """The layout with the conventions of its money. If most amounts cannot be, it may not be the money at all."""
    if not (candidate := trial.run(layout)):
        return layout
    candidate, field = with_other_wager(trial, best_convention(trial, candidate)), layout.money or "net"
    require_known_bets(trial, candidate)
    if layout.has("stake"):
        stakes.require_one_unit(trial, candidate)
    if field not in trial.given and candidate.size > FEW and most(candidate.found.fault == WRONG_NET):
        columns = trial.positions(layout, field)
        cause = f"In {trial.table.name}, most of {trial.table.title(columns[0])} is no {field} that a round can have."
        flag = columns_argument({field: str(trial.table.place(columns[0]))})
        raise AmbiguityError(
            cause, layout, f"If it is meant to be, give {flag}. For a running total, name it balance.", columns=columns
        )
    return with_other_money(trial, candidate)
