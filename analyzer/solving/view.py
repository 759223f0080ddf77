"""The output of `solve`."""

from collections.abc import Iterable, Sequence

import numpy as np

from analyzer.engines.splits import DEFAULT_SPLITS, SplitMethod
from analyzer.output import numbers
from analyzer.output.about import FLOATS, floats_note, preamble, preamble_without_game, rules_line, table_title
from analyzer.output.page import Heading, Page, PageTable, View
from analyzer.output.sections import Figure, Section, csv_rows, distribution_section, figure_section, joined
from analyzer.rules.chart_vocabulary import NUMBERED_ACTIONS, OBSERVATIONS
from analyzer.solving.solution import Solution, Solutions
from analyzer.support.arrays import Floats
from analyzer.support.errors import argument
from analyzer.support.numbers import largest_bound

CSV_HEADER = csv_rows(["bet", "figure", "value", "fraction", "note"])


def solution_view(solution: Solution, more: Sequence[Section] = ()) -> View:
    return solutions_view(Solutions({solution.bet: solution}, {}), more)


def solutions_view(
    solutions: Solutions,
    more: Sequence[Section] = (),
    *,
    distribution: bool = False,
    fractions: bool = False,
    notes: Sequence[str] = (),
) -> View:
    """Each bet's figures, then `more` sections, such as a whole round's, and last the `notes` and what is assumed."""
    bets, left_out = solutions
    first = next(iter(bets.values()))
    assumed = dict.fromkeys(note for solution in bets.values() for note in solution.assumptions)
    bound = largest_bound(solution.run_out_bound for solution in bets.values())
    all_notes = [note for note in (*notes, *assumed, floats_note(first.exact, bound)) if note]
    return joined(
        preamble(first.game, first.shoe),
        CSV_HEADER,
        rules_line(first.game),
        *(_bet_section(solution, distribution=distribution, fractions=fractions) for solution in bets.values()),
        *more,
        *left_out.values(),
        *all_notes,
        {"splits": first.split_method, "left_out": dict(left_out), "notes": all_notes},
        csv_rows(*([bet, "", "", "", reason] for bet, reason in left_out.items())),
    ).view(table_title(first.game, first.shoe))


def _bet_section(solution: Solution, *, distribution: bool, fractions: bool) -> Section:
    """One bet's figures. With splits, the exact variance and the distribution take seconds.

    So unless `distribution` asks for them, the variance is in floats, and with resplits there are no chances.
    """
    for_variance = solution.in_floats() if solution.splits and not distribution else solution
    chances = for_variance if distribution or not solution.resplits else None
    simulation = chances.simulation if chances else None
    # A machine is known by its return, and a table by its edge.
    leading, places = ("rtp", 4) if solution.game.bet(solution.bet).pays_for_one else ("house_edge", 2)
    figures = [
        Figure("ev", "Expected value, in initial bets", solution.ev, numbers.signed),
        Figure("house_edge", "House edge, per initial bet", solution.house_edge, numbers.percent),
        Figure("average_stake", "Average stake", solution.average_stake),
        Figure("rtp", "Return, on all money staked", solution.rtp, lambda rtp: numbers.percent(rtp, places)),
        Figure("variance", "Variance", for_variance.variance),
        Figure("standard_deviation", "Standard deviation", for_variance.standard_deviation),
        Figure("win", "Chance to win", chances.win if chances else None, numbers.percent),
        Figure("push", "Chance to push", chances.push if chances else None, numbers.percent),
        Figure("lose", "Chance to lose", chances.lose if chances else None, numbers.percent),
    ]
    nets = joined({"distribution": None})
    if chances:
        errors = simulation.standard_errors if simulation else {}
        nets = distribution_section(chances.distribution, errors, fractions=fractions, error_in_probability=False)
    note = _precision_note(solution, chances)
    section = joined(
        Heading(f"{solution.title} ({solution.bet})"),
        figure_section(figures, first=(leading, "house_edge", "rtp"), fractions=fractions),
        nets,
        note,
        {
            "simulation": simulation and {"rounds": simulation.rounds, "seed": simulation.seed},
            "run_out_bound": solution.run_out_bound,
            "notes": [note] if note else [],
        },
    )
    return section.labelled(solution.bet).under(solution.bet).under("bets")


def _precision_note(solution: Solution, chances: Solution | None) -> str:
    """Which figures are missing or not exact. `chances` is the solution that gave the distribution, if any did."""
    how_to_ask = argument("Read the solution's attributes", "Add --distribution")
    if chances is None:
        missing = "the chances to win, push and lose"
        if solution.exact:
            return f"The variance is floating-point. {how_to_ask} for the exact variance and {missing}."
        return f"{how_to_ask} for {missing}."
    if solution.exact and not chances.exact and not chances.simulation:
        return f"The variance and the chances are floating-point. {how_to_ask} to have them exact."
    return simulated_chances_note(chances)


def simulated_chances_note(solution: Solution) -> str:
    if (simulation := solution.simulation) is None:
        return ""
    return (
        f"The chances are not exact: rounds that can be resplit are simulated ({simulation.rounds:,} "
        f"deals, seed {simulation.seed}), and the standard errors are upper bounds."
    )


def splits_note(solution: Solution) -> str:
    """Names a way of playing split hands other than the default, in output that lists no assumptions."""
    if solution.split_method in (None, DEFAULT_SPLITS):
        return ""
    method = SplitMethod.read(solution.split_method)
    return f"In perfect play a split hand is played {method.played} ({method.label})."


def values_view(array: Iterable[float]) -> View:
    """The expected values that `solve_many` gives. Its shoes are numbered from 0, as its messages number them."""
    values = list(map(float, array))

    def page() -> Page:
        rows = [[str(row), numbers.signed(ev)] for row, ev in enumerate(values)]
        return Page("Expected values, in initial bets", [PageTable(["Row", "Expected value"], rows, "r"), FLOATS])

    return View(
        page=page,
        data=lambda: preamble_without_game() | {"ev": list(map(numbers.as_json, values))},
        rows=lambda: [["row", "ev"], *enumerate(values)],
    )


def q_table_view(table: Floats) -> View:
    """What `q_table` gives, with a row for each observation that can arise. An action that is not allowed is blank."""
    header = ["total", "up_card", "usable_ace", *(role.value for role in NUMBERED_ACTIONS[: table.shape[-1]])]
    rows = [
        [*observation, *(None if value == -np.inf else value for value in table[observation].tolist())]
        for observation in np.ndindex(OBSERVATIONS)
        if not np.isnan(table[observation]).all()
    ]

    def page() -> Page:
        cells = [[*map(str, row[:3]), *("" if ev is None else numbers.signed(ev) for ev in row[3:])] for row in rows]
        titles = [name.replace("_", " ").capitalize() for name in header]
        return Page("Each action's value, in initial bets", [PageTable(titles, cells, "r"), FLOATS])

    return View(
        page=page,
        data=lambda: preamble_without_game() | {"values": [dict(zip(header, row, strict=True)) for row in rows]},
        rows=lambda: [header, *rows],
    )
