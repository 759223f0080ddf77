"""The output of `formula`."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

import sympy

from analyzer.cards.shoe import Shoe
from analyzer.formulas.formula import DecksFormula, PayoutFormula, as_latex
from analyzer.output import numbers
from analyzer.output.about import preamble, rules_line, table_title
from analyzer.output.page import PageTable, Part, Verbatim, View
from analyzer.output.sections import Section, csv_rows, joined
from analyzer.output.spelling import cards_in_words
from analyzer.support.errors import ShoeError, argument

#: In characters. A longer formula is left to JSON.
_LONGEST_FORM = 240
_USUAL_DECKS = (1, 2, 4, 6, 8)


def formula_view(formula: DecksFormula | PayoutFormula) -> View:
    game, notes = formula.game, _notes(formula)
    figures: dict[str, Fraction | None]
    if isinstance(formula, DecksFormula):
        table, figures = game.title, {"limit": formula.limit}
        body = Section(partial(_in_decks, formula), lambda: {"series": list(map(numbers.as_json, formula.series))})
    else:
        table = table_title(game, formula.shoe)
        figures = {"present": formula.present, "edge": formula.edge, "payout": formula.payout}
        body = Section(partial(_in_payout, formula))
    forms = Section(
        data=lambda: {"expression": str(formula.expression), "latex": formula.latex},
        # The brackets keep a spreadsheet from taking a form that starts with a minus for a formula of its own.
        rows=lambda: [["expression", "", f"({formula.expression})"], ["latex", "", f"{{{formula.latex}}}"]],
    )
    return joined(
        preamble(game, formula.shoe),
        {"bet": formula.bet.name, "variable": str(formula.variable)},
        csv_rows(["item", "value", "exactly"]),
        forms,
        numbers.each_as_json(figures),
        csv_rows(*([key, *numbers.value_cells(value)] for key, value in figures.items() if value is not None)),
        body,
        *notes,
        {"notes": notes},
        rules_line(game),
    ).view(f"{table}: {formula.bet.title}")


def _notes(formula: DecksFormula | PayoutFormula) -> list[str]:
    notes = list(formula.bet.assumptions)
    if isinstance(formula, PayoutFormula):
        play = "The payout found allows for play changing with it." if formula.reoptimised else "So does the payout."
        if formula.has_decisions:
            notes.append(f"The line holds for the present strategy. {play}")
        if formula.bet.pays_for_one:
            notes.append("A hand is paid on its best line, so the formula holds only while the pays keep their order.")
        return notes
    fixed = f"the chart for {formula.shoe}, as `chart` prints it" if formula.own_chart else "the chart that was given"
    if formula.chart:
        notes.append(f"The strategy is fixed, whatever n is: {fixed}. Perfect play can do a little better.")
    if formula.shoe.seen:
        notes.append(f"These cards are out of every shoe: {cards_in_words(formula.shoe.seen)}.")
    return notes


def _as_json_argument() -> str:
    return argument('format="json"', "--format json")


def _in_decks(formula: DecksFormula) -> Iterator[Part]:
    readable = len(str(formula.expression)) <= _LONGEST_FORM
    if readable:
        yield "With n decks, the expected value per initial bet is exactly:"
        yield Verbatim(f"ev(n) = {formula.expression}", rf"\mathrm{{ev}}(n) = {formula.latex}")
    else:
        degree = sympy.degree(sympy.denom(formula.expression), formula.variable)
        yield (
            f"With n decks, the expected value per initial bet is a ratio of polynomials of degree {degree}, which is "
            f"too long to read. {_as_json_argument()} gives it whole."
        )
    limit = numbers.with_fraction(numbers.signed(formula.limit, 8), formula.limit)
    yield f"As n grows, it tends to {limit}."
    series = _series(formula.series)
    if any(formula.series[1:]):
        rounded = not all(map(numbers.fraction, formula.series))
        yield "Its first terms in 1/n, rounded, are:" if rounded else "Its first terms in 1/n are:"
        yield series
    yield PageTable(["Decks", "Expected value", "Exactly"], list(_usual_values(formula)), "rrl").without_empty_columns()
    yield from ("In LaTeX:", Verbatim(formula.latex if readable else series.latex))


def _series(coefficients: tuple[Fraction, ...]) -> Verbatim:
    """The series in 1/n with these coefficients: as fractions if all are short, and else rounded."""
    exact, text, latex = all(map(numbers.fraction, coefficients)), "ev(n) =", r"\mathrm{ev}(n) ="
    terms = [(power, coefficient) for power, coefficient in enumerate(coefficients) if coefficient]
    for at, (power, coefficient) in enumerate(terms):
        plus, minus = (" ", " -") if at == 0 else (" + ", " - ")
        sign = minus if coefficient < 0 else plus
        term = _term(abs(coefficient), power, exact)
        text += sign + term.text
        latex += sign + term.latex
    return Verbatim(f"{text} + ...", rf"{latex} + \cdots")


def _term(size: Fraction, power: int, exact: bool) -> Verbatim:
    """size / n**power."""
    top = str(size.numerator) if exact else numbers.decimal(size, 8)
    below = []
    if exact and size.denominator > 1:
        below.append(str(size.denominator))
    if power > 0:
        below.append("n" if power == 1 else f"n**{power}")
    if not below:
        return Verbatim(top, top)
    bottom = below[0] if len(below) == 1 else f"({'*'.join(below)})"
    latex_bottom = " ".join(below).replace(f"**{power}", f"^{{{power}}}")
    return Verbatim(f"{top}/{bottom}", rf"\frac{{{top}}}{{{latex_bottom}}}")


def _usual_values(formula: DecksFormula) -> Iterator[list[str]]:
    for decks in _USUAL_DECKS:
        with suppress(ShoeError):  # So few decks may not hold the cards that were seen.
            value = formula.on(Shoe.decks(decks))
            yield [str(decks), numbers.signed(value, 8), numbers.fraction(value)]


def _in_payout(formula: PayoutFormula) -> Iterator[Part]:
    name = formula.variable
    readable = len(str(formula.expression)) <= _LONGEST_FORM / 2
    shown = formula.expression if readable else formula.expression.evalf(9)
    meaning = f"{formula.rule}" if str(name) == formula.rule else f"{name}, what {formula.rule} pays"
    for_one = " for 1" if formula.bet.pays_for_one else ""
    how = "exactly" if readable else f"as follows, rounded ({_as_json_argument()} gives it exactly)"
    yield f"As a function of {meaning}{for_one}, the expected value per initial bet is {how}:"
    yield Verbatim(f"ev = {shown}", rf"\mathrm{{ev}} = {as_latex(shown)}")
    now = numbers.percent(-formula.at(formula.present))
    yield f"At the present {numbers.amount(formula.present)}, the house edge is {now}."
    aim = f"a house edge of {numbers.percent(formula.edge)}" if formula.edge else "a fair bet"
    if formula.payout is None:
        yield f"No allowed value of {formula.rule} gives {aim}."
    else:
        payout = numbers.with_fraction(numbers.decimal(formula.payout, 8), formula.payout)
        yield f"For {aim}, {formula.rule} must be {payout}{for_one}."
    yield from ("In LaTeX:", Verbatim(as_latex(shown)))
