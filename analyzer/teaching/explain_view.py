"""The output of `explain`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from analyzer.engines.trees import ACTION, Branch
from analyzer.output import numbers
from analyzer.output.about import changed_rules_line, floats_note, preamble, table_title
from analyzer.output.formats.graphs import to_graphml
from analyzer.output.page import Heading, Page, Part, Picture, View, as_pictures, sentences
from analyzer.output.spelling import capitalised, with_tens
from analyzer.rules.game import conventions_of
from analyzer.solving.hand_view import (
    action_tables,
    advice_data,
    advice_notes,
    comes_after_offers,
    count_data,
    count_line,
    situation_line,
)
from analyzer.support.limits import MOST_BRANCHES_DRAWN
from analyzer.support.numbers import TIE, Number
from analyzer.teaching.derivation_view import DerivationTables, as_read, peeked_chances
from analyzer.teaching.explain import Explanation, as_graph
from analyzer.teaching.tree_picture import as_outline, draw_tree, tree_as_dot

_MERGED = "Where several cards lead to the same value, only the first of them is followed."
_BY_COUNT = (
    "A chance is that in the starting shoe less this round's cards, times a decimal: how many times as likely the "
    "count makes it. Where a later action is called best, it is so for that count."
)
#: By whether the best action wins more or less than the next best, and whether it loses more or less.
_CAUSES = {
    ("more", "more"): "adds more to the wins than to the losses",
    ("more", "the same"): "wins more",
    ("more", "less"): "wins more and loses less",
    ("the same", "less"): "loses less",
    ("less", "less"): "saves more in losses than it gives up in wins",
}


def explanation_view(explanation: Explanation, fractions: bool = False) -> View:
    title, advice = table_title(explanation.game, explanation.shoe), explanation.advice
    root = as_read(explanation.root)
    if advice is None:  # The label is the bet's title, in which a T is not a ten.
        root = replace(root, label=explanation.root.label)

    def draw(format_: str) -> bytes:
        count = count_line(explanation.count) if explanation.count else ""
        caption = sentences(situation_line(advice) if advice else count, _answer(explanation), _why(explanation))
        return draw_tree(as_graph(root), title, caption, format_)

    def page() -> Page:
        parts = list(_parts(explanation, root, fractions))
        if explanation.root.size <= MOST_BRANCHES_DRAWN // 4:
            parts.append(Picture("The tree of the derivation", draw, outline=as_outline(as_graph(root))))
        return Page(title, parts)

    graphs = {
        "dot": lambda: tree_as_dot(as_graph(root), title),
        "graphml": lambda: to_graphml(explanation.tree, title),
    }
    return View(page, lambda: _data(explanation), lambda: _rows(explanation), special=as_pictures(draw) | graphs)


def _moves(explanation: Explanation) -> dict[str, str]:
    """By action of the situation: a chart's name for it."""
    return {each.label: with_tens(each.move or each.label) for each in explanation.root.branches}


def _answer(explanation: Explanation) -> str:
    """A sentence that says what to do, up to the next card. It is "" for a whole bet."""
    if explanation.advice is None:
        return ""
    moves, branch = [], explanation.root
    while best := next((each for each in branch.branches if each.sort == ACTION and each.best), None):
        moves.append(best.move or best.label)
        branch = best
    play = with_tens(conventions_of(explanation.game).moves_in_words(moves))
    if explanation.insurance:
        gain, wager = explanation.advice.insurance or 0, explanation.insurance.label
        play = f"take {wager}, and {play}" if gain > 0 else f"decline {wager}, and {play}"
    return f"{capitalised(play)}."


def _why(explanation: Explanation) -> str:
    """One sentence on why the best action wins, or on where a bet's value comes from."""
    advice, show = explanation.advice, numbers.decimal
    if advice is None:
        won, lost = next(iter(explanation.wins_and_losses.values()))
        gap = max(won - lost, lost - won)
        result = f"{'gains' if won > lost else 'costs'} {show(gap)} of a bet" if won != lost else "is fair"
        return f"On average the bet wins {show(won)} and loses {show(lost)}, so it {result}."
    best, early = advice.best, advice.before_peek or {}
    if best in early:
        return (
            f"{capitalised(best)} is best by {show(early[best] - early['play on'])} of a bet, because it comes before "
            f"{comes_after_offers(advice)}, when playing on is worth only {show(early['play on'], signed=True)}."
        )
    moves = _moves(explanation)
    move, rivals = moves[best], [action for action in explanation.wins_and_losses if moves[action] != moves[best]]
    if not rivals:
        won, lost = explanation.wins_and_losses[best]
        return f"There is nothing else to do but {move}, which on average wins {show(won)} and loses {show(lost)}."
    rival = max(rivals, key=advice.actions.__getitem__)
    (won, lost), (rival_won, rival_lost) = explanation.wins_and_losses[best], explanation.wins_and_losses[rival]
    lead, tolerance = advice.actions[best] - advice.actions[rival], 0 if advice.exact else TIE
    if lead <= tolerance:
        worth = show(advice.actions[best], signed=True)
        return f"{capitalised(move)} and {moves[rival]} are both worth {worth}: either will do."
    wins, losses = _compared(won, rival_won, tolerance), _compared(lost, rival_lost, tolerance)
    cause = _CAUSES.get((wins, losses), "does a hair better")
    return (
        f"{capitalised(move)} beats {moves[rival]} by {show(lead)} of a bet, because it {cause}: on average it wins "
        f"{show(won)} and loses {show(lost)}, against {show(rival_won)} and {show(rival_lost)}."
    )


def _compared(amount: Number, other: Number, tolerance: float) -> str:
    if amount > other + tolerance:
        return "more"
    return "less" if amount < other - tolerance else "the same"


def _descendants(branch: Branch, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Branch]]:
    """The branch and all those below it, in reading order, each with the actions and cards that lead to it."""
    yield path, branch
    for child in branch.branches:
        yield from _descendants(child, (*path, str(next(iter(child.cards), child.label))))


def _after(path: Sequence[str]) -> str:
    return f"After {with_tens(', '.join(path))}" if path else "From the start"


def _parts(explanation: Explanation, root: Branch, fractions: bool) -> Iterator[Part]:
    """A table for each fork of the tree, so that every column adds up to a value in an earlier table."""
    game, advice, solution = explanation.game, explanation.advice, explanation.solution
    tables = DerivationTables(game, game.bet(solution.bet if solution else None).kinds, fractions)
    if advice:
        situation, *values = action_tables(advice, fractions, _moves(explanation))
        yield from (_answer(explanation), situation, _why(explanation), *values)
    else:
        worth = numbers.with_fraction(numbers.signed(root.value), root.value, however_long=fractions)
        yield sentences(count_line(explanation.count) if explanation.count else "", f"{root.label} is worth {worth}.")
        yield _why(explanation)
    forks = [(path, fork) for path, fork in _descendants(root) if fork.branches and (path or not advice)]
    if forks:
        yield Heading("The derivation")
    yield from (tables.fork(fork, _after(path)) for path, fork in forks)
    if explanation.insurance and explanation.insurance.branches:  # It has none if the hole card is seen.
        yield tables.fork(as_read(explanation.insurance), capitalised(explanation.insurance.label))
    if explanation.final_hands:
        yield Heading("The final hands")
    moves = _moves(explanation) if advice else {}
    by_moves = {
        tuple(moves.get(each, each) for each in actions): hands for actions, hands in explanation.final_hands.items()
    }
    for actions, hands in by_moves.items():
        yield tables.final_hands(hands, _after(actions), of_the_house=bool(actions))
    yield from _notes(explanation)


def _notes(explanation: Explanation) -> Iterator[str]:
    branches = [branch for _, branch in _descendants(explanation.root)]
    if any(branch.chance and branch.chance.not_face_down for branch in branches):
        yield peeked_chances(explanation.game, explanation.solution.bet if explanation.solution else None)
    if explanation.count:
        yield _BY_COUNT
    if any(len(branch.cards) > 1 and branch.branches for branch in branches):
        yield _MERGED
    if explanation.solution:
        yield sentences(
            *map(with_tens, explanation.solution.assumptions), floats_note(explanation.exact, explanation.run_out_bound)
        )
        yield changed_rules_line(explanation.game)
    elif explanation.advice:
        yield advice_notes(explanation.advice)


def _branch_data(branch: Branch) -> dict[str, Any]:
    data: dict[str, Any] = {"sort": branch.sort, "label": branch.label, "leads_to": branch.leads_to}
    if branch.chance:
        data |= {"count": str(branch.chance), "chance": numbers.as_json(branch.chance.value)}
    if branch.cards:
        data |= {"seat": branch.seat, "cards": {str(card): ways for card, ways in branch.cards.items()}}
    data |= {"value": numbers.as_json(branch.value), "share": numbers.as_json(branch.share)}
    if branch.sort == ACTION:
        data["best"] = branch.best
    return data | {"branches": list(map(_branch_data, branch.branches))}


def _data(explanation: Explanation) -> dict[str, Any]:
    if explanation.advice:
        data = advice_data(explanation.advice)
    else:
        assert explanation.solution
        data = preamble(explanation.game, explanation.shoe) | {"actions": {}, "best": None, "insurance": None}
        solution = explanation.solution
        data |= {"bet": solution.bet, "splits": solution.split_method, "notes": list(solution.assumptions)}
    final_hands = [
        {
            "after": list(actions),
            "name": hand.name,
            "chance": numbers.as_json(hand.chance),
            "settlement": hand.settlement,
            "net": numbers.as_json(hand.net),
        }
        for actions, hands in explanation.final_hands.items()
        for hand in hands
    ]
    return data | {
        "ev": numbers.as_json(explanation.root.value),
        "answer": _answer(explanation) or None,
        "why": _why(explanation),
        "count": count_data(explanation.count),
        "run_out_bound": explanation.run_out_bound,
        "depth": explanation.depth,
        "tree": _branch_data(explanation.root),
        "insurance_tree": explanation.insurance and _branch_data(explanation.insurance),
        "final_hands": final_hands,
    }


def _rows(explanation: Explanation) -> list[list[object]]:
    """A CSV row for each branch. A chance is in two columns and a product, lest 4/12 be taken for a date."""
    rows: list[list[object]] = [
        ["after", "branch", "ways", "among", "chance", "leads_to", "value", "share", "fraction"]
    ]
    for path, branch in _descendants(explanation.root):
        chance = [branch.chance.ways, branch.chance.among, float(branch.chance.value)] if branch.chance else [""] * 3
        figures = [float(branch.value), float(branch.share), numbers.fraction(branch.share, however_long=True)]
        rows.append([" ".join(path[:-1]), branch.label, *chance, branch.leads_to, *figures])
    return rows
