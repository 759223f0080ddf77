"""Completing each way to seat a log's cards, and choosing among them."""

import re
from contextlib import suppress

from analyzer.engines.kernels.logged import SOUND, WRONG_WINNER
from analyzer.support.files.layouts import OPEN
from analyzer.verification.inference import play, seats
from analyzer.verification.inference.amounts import as_written
from analyzer.verification.inference.hand_totals import with_totals
from analyzer.verification.inference.money import with_money
from analyzer.verification.inference.money_conventions import repeats
from analyzer.verification.inference.rows import with_count, with_rows
from analyzer.verification.inference.trial import ENOUGH, AmbiguityError, Candidate, Trial
from analyzer.verification.inference.winners import with_winner
from analyzer.verification.logs import hints
from analyzer.verification.logs.layout import STEP, LogLayout, columns_argument

_ROWS_FOR_SEATING, _MOST_FINALISTS = 300, 4
#: Where the headers do not say whose cards are whose: the share of rounds that must replay for columns to be
#: thought of as the cards, and to be taken for them.
_REPLAYS, _SURELY_REPLAYS = 0.6, 0.85


def choose_layout(trial: Trial, layout: LogLayout) -> LogLayout:
    layout = as_written(trial, layout)  # Money that the user named is read in every trial.
    try:
        finalists = _finalists(trial, layout)
        cardless = None if finalists else _without_cards(trial, layout)
    except AmbiguityError as question:
        question.layout = _with_the_rest(trial, question.layout)
        raise
    if cardless:
        return _completed(trial, cardless)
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
    if questions and all(candidate.faults or not candidate.layout.money for candidate in candidates):
        raise questions[0]
    best = max(candidates, key=lambda candidate: _merit(trial, candidate))
    rivals = [each for each in candidates if _merit(trial, each) == _merit(trial, best) and _differ(each, best)]
    for seat in trial.rules.dealt_seats if rivals else ():
        if best.layout.fields[seat] != rivals[0].layout.fields[seat]:
            choices = (trial.positions(each.layout, seat) for each in (best, *rivals))
            raise trial.ask_which(best.layout.left_open(*trial.rules.dealt_seats), seat, choices)
    if rivals:
        problem = f"{trial.table.name} has too few rounds to show how its cards are numbered."
        raise AmbiguityError(problem, best.layout, "order", "first", "ranks")
    return best.layout


def _with_the_rest(trial: Trial, layout: LogLayout) -> LogLayout:
    """Where the cards are in question, the nearest layout still has all else that can be told."""
    seating = {seat: layout.fields[seat] for seat in trial.rules.seats}
    rest = layout.with_fields({name: () for name, at in layout.fields.items() if name in seating or OPEN in at})
    try:
        rest = _completed(trial, rest)
    except AmbiguityError as question:
        rest = question.layout
    return rest.with_fields(seating).but(doubtful=())


def _finalists(trial: Trial, layout: LogLayout) -> list[LogLayout]:
    """The seatings under which the cards replay about as well as under any."""
    short, rules, scored = trial.shorter(_ROWS_FOR_SEATING), trial.rules, list[tuple[float, LogLayout]]()
    bare = layout.without_money().with_fields(dict.fromkeys(("winner", "actions", "stake"), ()))
    for seating in seats.seatings(trial, bare):
        is_named = seats.are_named(trial, seating)
        if scored and scored[0][0] > 0.9 and seats.are_named(trial, scored[0][1]) and not is_named:
            break
        scored.append((_dealt_rightly(short, seating, thorough=is_named or len(scored) < ENOUGH), seating))
        scored.sort(key=lambda each: -each[0])
    named = [each for each in scored if seats.are_named(trial, each[1]) and _is_plainly_cards(trial, *each)]
    if named or (scored and scored[0][0] >= _REPLAYS):
        is_far_better = not named or (scored[0][0] > 0.9 and named[0][0] < _REPLAYS and len(trial.cells(0)) >= ENOUGH)
        scored = scored if is_far_better else named
        if is_far_better and scored[0][0] < _SURELY_REPLAYS and not _lacks_cards(trial, scored[0][1], scored[0][0]):
            places = {seat: ",".join(map(str, scored[0][1].fields[seat])) for seat in rules.dealt_seats}
            choices = columns_argument(places)
            problem = f"In {trial.table.name}, no columns replay well enough to be taken for the cards. Name them."
            raise AmbiguityError(f"{problem} The nearest are {choices}.", scored[0][1], *rules.dealt_seats)
        near = [each for share, each in scored if share >= scored[0][0] - 0.03][:_MOST_FINALISTS]
        for seating in near:
            seats.require_plain_zeros(trial, seating)
        kept = {name: places for name, places in layout.fields.items() if places}
        is_given = all(seat in trial.given for seat in rules.dealt_seats)
        return [each.with_fields(kept) for each in near if is_given or not _lacks_cards(trial, each, scored[0][0])]
    return []


def _dealt_rightly(trial: Trial, layout: LogLayout, thorough: bool) -> float:
    candidate = trial.run(layout)
    if candidate and 0.3 < candidate.share < 0.9 and thorough:  # The rows may be steps.
        candidate = max(candidate, trial.run(with_rows(trial, layout)) or candidate, key=lambda each: each.share)
    if not candidate:
        return 0
    fault = candidate.found.fault
    return float(((fault == SOUND) | (fault >= WRONG_WINNER)).sum() / (candidate.size + candidate.unreadable))


def _is_plainly_cards(trial: Trial, share: float, layout: LogLayout) -> bool:
    """A single number may as well be a total, and numbered cards may be numbered otherwise."""
    cards = seats.Cards(trial, layout)
    columns = [trial.positions(layout, seat) for seat in trial.rules.dealt_seats]
    if all(seat in trial.given for seat in trial.rules.dealt_seats) and not layout.card_ids.order:
        return True
    has_hands = [len(some) > 1 or (some[0] in cards.of and cards.most(some[0]) > 1) for some in columns]
    return share >= 0.9 if layout.card_ids.order or not any(has_hands) else has_hands[0] or share >= _REPLAYS


def _lacks_cards(trial: Trial, layout: LogLayout, share: float) -> bool:
    """Whether the log shows the hands only as they were before the play ended."""
    if share >= 0.9:
        return False
    is_before = with_rows(trial, layout).row == STEP and share < _REPLAYS
    return is_before or seats.shows_only_openings(trial, layout)


def _without_cards(trial: Trial, layout: LogLayout) -> LogLayout:
    """Cards that cannot be replayed still show that the play may not be perfect."""
    rules, player = trial.rules, trial.rules.seats[0]
    if any(seat in trial.given for seat in rules.dealt_seats):
        return layout
    cards = seats.Cards(trial, layout)
    hands = [at for at in cards.lists() if cards.share_with(at, 2) > 0.5 and cards.most(at) > 2]
    named = trial.hinted(layout, player, hints.MAY_NAME)
    named = [at for at in named if any(len(cell) > 3 and re.search(r"\d", cell) for cell in trial.filled(at))]
    numbered = [at for seat in rules.dealt_seats for at in trial.hinted(layout, seat, hints.NAMES)[:1]]
    has_lists = len(numbered) == len(rules.dealt_seats) > 1 and all(seats.holds_numbers(trial, at) for at in numbered)
    if has_lists:
        seating = layout.with_fields(
            {seat: (trial.table.place(at),) for seat, at in zip(rules.dealt_seats, numbered, strict=True)}
        )
        question = f"{trial.table.name} numbers its cards, and no usual numbering replays."
        raise AmbiguityError(
            f"{question} Leave them out with {columns_argument({player: ''})}.", seating, "order", "first", "ranks"
        )
    if len(hands) >= len(rules.dealt_seats) > 1 and not any(map(trial.seat_named, hands)):
        raise trial.ask_which(layout.left_open(*rules.dealt_seats), player, ([at] for at in hands))
    shown = [at for at in cards.lists() if cards.share_with(at, 2) > 0.9]
    return trial.put(layout, player, *[*named, *shown][:1]) if rules.has_decisions else layout


def _completed(trial: Trial, layout: LogLayout) -> LogLayout:
    layout = play.with_up_card(trial, with_rows(trial, with_count(trial, layout)))
    try:
        complete = _with_results(trial, layout)
    except AmbiguityError:
        if (other := _by_other_up_card(trial, layout)) and other.layout.money:
            return other.layout
        raise
    candidate = trial.run(complete)
    if candidate and (candidate.faults or complete.doubtful) and (other := _by_other_up_card(trial, layout)):
        gain = _understood(other.layout) - _understood(complete)
        if gain > 0 or (gain == 0 and 4 * other.faults_beside(candidate) < candidate.faults_beside(other)):
            return other.layout
    return complete


def _by_other_up_card(trial: Trial, layout: LogLayout) -> Candidate | None:
    """Only the up card allows insurance, which shows in the actions and the money. Under the wrong one, the stakes
    may even seem to vary."""
    if play.may_hide_up_card(trial, layout):
        with suppress(AmbiguityError):
            return trial.run(_with_results(trial, layout.but(up_card=3 - layout.up_card)))
    return None


def _understood(layout: LogLayout) -> int:
    return [layout.has("actions"), layout.has("winner"), layout.money is not None].count(True)


def _with_results(trial: Trial, layout: LogLayout) -> LogLayout:
    """Each step leans on those before it."""
    layout = with_totals(trial, play.with_doubled(trial, play.with_actions(trial, layout)))
    if not layout.has_cards(trial.rules):
        layout = with_totals(trial, with_winner(trial, layout))
    layout = play.with_insurance(trial, play.with_rare_actions(trial, with_money(trial, layout)))
    if not layout.has("winner") or "winner" in trial.given or (layout.money and layout.has("bet")):
        layout = with_winner(trial, layout)
    candidate = trial.run(layout) if layout.has("winner") else None
    if candidate and candidate.faults and repeats(trial, candidate, "winner"):
        layout = (trial.best([layout, layout.but(repeated=(*layout.repeated, "winner"))]) or candidate).layout
    free = set(map(trial.table.place, trial.free(layout)))
    return layout.but(doubtful=tuple(place for place in layout.doubtful if place in free))


def _merit(trial: Trial, candidate: Candidate) -> tuple[float, ...]:
    layout = candidate.layout
    cards = sum(len(candidate.rounds.items(number)) for number in candidate.rounds.rows.cards.ravel().tolist())
    return (
        _understood(layout) - 10 * (1 - candidate.share),
        seats.hint_for_seats(trial, layout),
        -len(layout.results),
        cards,
    )


def _differ(one: Candidate, other: Candidate) -> bool:
    def hands(candidate: Candidate) -> list[tuple[int, ...]]:
        return list(map(candidate.rounds.items, candidate.rounds.rows.cards.ravel().tolist()))

    return hands(one) != hands(other)
