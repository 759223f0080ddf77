"""The order of the guesses: first the cards, then what a row is, the play, the money and the results.

A *seating* is a layout that says only which columns hold each seat's cards, and how cards are written. The seatings
that replay best are each completed, and the best of those is chosen.
"""

from contextlib import suppress
from typing import NamedTuple

from analyzer.verification.inference import holds, play, seats
from analyzer.verification.inference.amounts import as_written
from analyzer.verification.inference.hand_totals import with_totals
from analyzer.verification.inference.money import with_headed_money, with_money
from analyzer.verification.inference.money_conventions import repeats
from analyzer.verification.inference.plain import read_plainly
from analyzer.verification.inference.refusal import AmbiguityError
from analyzer.verification.inference.row_kinds import with_rows
from analyzer.verification.inference.trial import Candidate, Trial
from analyzer.verification.inference.winners import with_winner
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import STEP, LogLayout, columns_argument
from analyzer.verification.thresholds import COLUMNS_TRIED, FEW, MOSTLY, NEARLY_ALL, RARELY, SELDOM

_NUMBERING = ("order", "first", "ranks")


class _Scored(NamedTuple):
    #: Of the rounds, the share whose cards were dealt by the rules.
    share: float
    seating: LogLayout


def choose_layout(trial: Trial, layout: LogLayout) -> LogLayout:
    """The layout with every field guessed that can be."""
    layout = as_written(trial, layout)  # Money that the user named is read in every trial.
    if not (finalists := _finalists(trial, layout)):
        _require_no_cards(trial, layout)
        return read_plainly(trial, layout)
    candidates, questions = [], []
    for finalist in finalists:
        try:
            complete = _completed(trial, seats.with_split_hands(trial, finalist))
        except AmbiguityError as question:
            questions.append(question)
            continue
        if not (candidate := trial.run(complete)):
            return complete
        candidates.append(candidate)
    explains_everything = any(candidate.layout.money and not candidate.faults for candidate in candidates)
    if questions and not explains_everything:
        raise questions[0]
    return _only_best(trial, candidates).layout


def _only_best(trial: Trial, candidates: list[Candidate]) -> Candidate:
    """The candidate of most merit. If one that reads other cards is just as good, the user is asked."""
    best = max(candidates, key=lambda candidate: _merit(trial, candidate))
    rivals = [
        each for each in candidates if _merit(trial, each) == _merit(trial, best) and _hands(each) != _hands(best)
    ]
    if not rivals:
        return best
    for seat in trial.rules.dealt_seats:
        if best.layout.fields[seat] != rivals[0].layout.fields[seat]:
            choices = (trial.positions(each.layout, seat) for each in (best, *rivals))
            raise trial.ask_which(best.layout.left_open(*trial.rules.dealt_seats), seat, choices)
    problem = f"{trial.table.name} has too few rounds to show how its cards are numbered."
    raise AmbiguityError(problem, best.layout, keys=_NUMBERING)


def _finalists(trial: Trial, layout: LogLayout) -> list[LogLayout]:
    """The seatings under which the cards replay about as well as under any. Empty if the log has no full cards."""
    dealt_seats, scored = trial.rules.dealt_seats, _scored_seatings(trial, layout)
    named = [each for each in scored if seats.are_named(trial, each.seating) and _is_plainly_cards(trial, *each)]
    if not named and not (scored and scored[0].share >= MOSTLY):
        return []
    best = scored[0]
    # The headers are believed, unless a long enough log replays well against them and badly with them.
    replays_well = best.share > NEARLY_ALL and not trial.is_short
    if named and not (replays_well and named[0].share < MOSTLY):
        scored, best = named, named[0]
    elif best.share < NEARLY_ALL and not _lacks_cards(trial, best.seating, best.share):
        choices = columns_argument({seat: ",".join(map(str, best.seating.fields[seat])) for seat in dealt_seats})
        problem = f"In {trial.table.name}, no columns replay well enough to be taken for the cards."
        raise AmbiguityError(problem, best.seating, f"Name them. The nearest are {choices}.")
    near = [seating for share, seating in scored if share >= best.share - RARELY][:FEW]
    for seating in near:
        seats.require_plain_zeros(trial, seating)
    kept = {name: places for name, places in layout.fields.items() if places}
    is_given = all(seat in trial.given for seat in dealt_seats)
    return [each.with_fields(kept) for each in near if is_given or not _lacks_cards(trial, each, best.share)]


def _scored_seatings(trial: Trial, layout: LogLayout) -> list[_Scored]:
    """The seatings that were worth trying, by their cards alone, the best first."""
    short, scored = trial.quick, list[_Scored]()
    bare = layout.without_money().with_fields(dict.fromkeys(("winner", "actions", "stake"), ()))
    for seating in seats.seatings(trial, bare):
        is_named = seats.are_named(trial, seating)
        named_one_replays = scored and scored[0].share > NEARLY_ALL and seats.are_named(trial, scored[0].seating)
        if named_one_replays and not is_named:
            break
        seating = holds.with_hold(short, seating)
        tries_steps = is_named or len(scored) < COLUMNS_TRIED
        scored.append(_Scored(_dealt_rightly(short, seating, tries_steps), seating))
        scored.sort(key=lambda each: -each.share)
    return scored


def _dealt_rightly(trial: Trial, layout: LogLayout, tries_steps: bool) -> float:
    """The share of the rounds whose cards follow the rules, whatever their results."""
    candidate = trial.run(layout)
    if candidate and SELDOM < candidate.sound_share < NEARLY_ALL and tries_steps:
        regrouped = trial.run(with_rows(trial, layout)) or candidate
        candidate = max(candidate, regrouped, key=lambda each: each.sound_share)
    return float(candidate.dealt_rightly.sum() / (candidate.size + candidate.unreadable)) if candidate else 0


def _is_plainly_cards(trial: Trial, share: float, layout: LogLayout) -> bool:
    """Whether columns that are headed as the seats' do hold their cards, given the `share` that replays.

    A single number may as well be a total, and numbered cards may be numbered otherwise, so those have to replay.
    """
    if all(seat in trial.given for seat in trial.rules.dealt_seats) and not layout.card_ids.order:
        return True
    cards = seats.CardColumns(trial, layout)
    columns = [trial.positions(layout, seat) for seat in trial.rules.dealt_seats]
    has_several_cards = [len(some) > 1 or (some[0] in cards.of and cards.most(some[0]) > 1) for some in columns]
    if layout.card_ids.order or not any(has_several_cards):
        return share >= NEARLY_ALL
    return has_several_cards[0] or share >= MOSTLY


def _lacks_cards(trial: Trial, layout: LogLayout, share: float) -> bool:
    """Whether the log shows the hands only as they were before the play ended. `share` of its rounds replay."""
    return share < MOSTLY and (with_rows(trial, layout).row == STEP or seats.shows_only_openings(trial, layout))


def _require_no_cards(trial: Trial, layout: LogLayout) -> None:
    """For a log in which no seating replays: ask the user if it does seem to have every seat's cards."""
    dealt_seats = trial.rules.dealt_seats
    if len(dealt_seats) < 2 or any(seat in trial.given for seat in dealt_seats):
        return
    headed = [column for seat in dealt_seats for column in trial.hinted(layout, seat, hints.NAMES)[:1]]
    if len(headed) == len(dealt_seats) and all(seats.holds_numbers(trial, column) for column in headed):
        places = {seat: (trial.table.place(column),) for seat, column in zip(dealt_seats, headed, strict=True)}
        problem = f"{trial.table.name} numbers its cards, and no usual numbering replays."
        raise AmbiguityError(problem, with_headed_money(trial, layout.with_fields(places)), keys=_NUMBERING)
    cards = seats.CardColumns(trial, layout)
    hands = [column for column in cards.lists() if cards.share_with(column, 2) > MOSTLY and cards.most(column) > 2]
    if len(hands) >= len(dealt_seats) and not any(map(trial.seat_named, hands)):
        raise trial.ask_which(layout.left_open(*dealt_seats), dealt_seats[0], ([column] for column in hands))


def _completed(trial: Trial, layout: LogLayout) -> LogLayout:
    """A layout that has its cards, with all the rest guessed."""
    layout = play.with_up_card(trial, with_rows(trial, holds.with_hand(trial, layout)))
    try:
        complete = _with_results(trial, layout)
    except AmbiguityError:
        if (other := _by_other_up_card(trial, layout)) and other.layout.money:
            return other.layout
        raise
    candidate = trial.run(complete)
    if candidate and (candidate.faults or complete.doubtful) and (other := _by_other_up_card(trial, layout)):
        more_fields = _understood(other.layout) - _understood(complete)
        if more_fields > 0 or (more_fields == 0 and other.has_far_fewer_faults(candidate)):
            return other.layout
    return complete


def _by_other_up_card(trial: Trial, layout: LogLayout) -> Candidate | None:
    """The completed layout with the dealer's first two cards swapped, if the cards leave that open.

    Only the up card allows insurance, which shows in the actions and the money. Under the wrong one, the stakes may
    even seem to vary.
    """
    if play.may_hide_up_card(trial, layout):
        with suppress(AmbiguityError):
            return trial.run(_with_results(trial, layout.but(up_card=3 - layout.up_card)))
    return None


def _understood(layout: LogLayout) -> int:
    """How many of the actions, the winner and the money the layout reads."""
    return [layout.has("actions"), layout.has("winner"), layout.money is not None].count(True)


def _with_results(trial: Trial, layout: LogLayout) -> LogLayout:
    """Guess the actions, the totals, the money and the winner. Each step leans on those before it."""
    raises = holds.raise_columns(trial, layout)  # They can be read only once the stake is known.
    has_bets = trial.rules.has_fixed_deal
    layout = holds.with_bets(trial, layout, but=raises) if has_bets else play.with_actions(trial, layout)
    layout = with_totals(trial, play.with_doubled(trial, layout))
    layout = play.with_insurance(trial, play.with_rare_actions(trial, with_money(trial, layout)))
    layout = holds.with_raises(trial, layout, raises)
    layout = with_winner(trial, layout)
    candidate = trial.run(layout) if layout.has("winner") else None
    if candidate and candidate.faults and repeats(trial, candidate, "winner"):
        layout = (trial.best([layout, layout.but(repeated=(*layout.repeated, "winner"))]) or candidate).layout
    unused = set(map(trial.table.place, trial.free_columns(layout)))
    return layout.but(doubtful=tuple(place for place in layout.doubtful if place in unused))


def _merit(trial: Trial, candidate: Candidate) -> tuple[float, ...]:
    """By what is understood less the faults; then by the headers, the fewest learnt words and the most cards."""
    layout = candidate.layout
    return (
        _understood(layout) - (1 - candidate.sound_share) / SELDOM,
        *seats.hint_for_seats(trial, layout),
        -len(layout.results),
        sum(map(len, _hands(candidate))),
    )


def _hands(candidate: Candidate) -> list[tuple[int, ...]]:
    """The cards of every seat in every round."""
    return list(map(candidate.rounds.items, candidate.rounds.rows.cards.ravel().tolist()))
