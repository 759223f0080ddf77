"""A bet's expected value as a function of the number of decks, or of one payout."""

import keyword
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart, basic_chart
from analyzer.engines import engine_for
from analyzer.engines.cells import Cells
from analyzer.engines.interface import Policy
from analyzer.formulas.payouts import DECKS, VariablePayout, find_payout, line_in, payout_for_edge, variable_argument
from analyzer.formulas.rational import as_fraction, in_factors, interpolate, series
from analyzer.rules.bet import Bet
from analyzer.rules.game import Game
from analyzer.rules.public import public
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import solved_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import StudyError, argument, plain_name
from analyzer.support.limits import MOST_FORMULA_WORK, MOST_TERMS
from analyzer.support.numbers import parse_fraction, whole_argument
from analyzer.support.results import Displayed

#: The closed form is fitted to shoes from this many decks up, which leaves the usual ones to check it with.
FIRST_DECKS = 101

_USUAL_TERMS = 3


@dataclass(frozen=True)
class Formula(Displayed):
    """Made by `formula`. `expression` is the bet's exact value, in sympy, with the one symbol `variable`."""

    game: Game
    shoe: Shoe
    #: The bet is kept by name, so that a formula can be pickled even if the bet's rules cannot.
    bet_name: str
    variable: Any
    expression: Any

    @property
    def bet(self) -> Bet:
        return self.game.bet(self.bet_name)

    @cached_property
    def latex(self) -> str:
        return as_latex(self.expression)

    def at(self, value: object) -> Fraction:
        """The bet's value when the variable has this value."""
        number = parse_fraction(value)
        found = None if number is None else self.expression.subs(self.variable, sympy.Rational(number))
        if found is None or not found.is_Rational:
            raise StudyError(f"The formula has no value at {value!r:.60}. Give a number, like 6 or 1.5.")
        return as_fraction(found)


@dataclass(frozen=True)
class DecksFormula(Formula):
    """A bet's value under one fixed strategy, as a ratio of two polynomials in the number of decks."""

    #: The coefficients of 1, 1/n, 1/n**2 and so on.
    series: tuple[Fraction, ...]
    #: The fixed strategy, where the bet has decisions.
    chart: Chart | None
    #: Whether that chart is the basic strategy that was found for `shoe`, and not one that the user gave.
    own_chart: bool

    def on(self, decks: Shoe) -> Fraction:
        """The value for whole decks. They are refused unless they hold the cards seen, and then last a round."""
        count = int(decks.deck_count or 0)
        shoe = self.shoe.with_decks(count).without(self.shoe.seen)
        engine_for(self.game, self.bet.name).many_shoes.check_polynomial_holds(shoe)
        return self.at(count)

    @property
    def limit(self) -> Fraction:
        """The value for an infinite deck."""
        return self.series[0]


@dataclass(frozen=True)
class PayoutFormula(Formula):
    """A bet's value as a straight line in one payout, with play kept as it is at the `present` payout."""

    #: The payout's name: that of an option, or BET.LINE.
    rule: str
    present: Fraction
    #: The house edge that was sought.
    edge: Fraction
    #: The payout that gives that edge, or None if none that is allowed does.
    payout: Fraction | None
    #: Whether the bet has decisions, and whether they were made afresh for `payout`.
    has_decisions: bool
    reoptimised: bool


@public
def formula(
    game: Game,
    shoe: Shoe | None = None,
    *,
    bet: str | None = None,
    variable: str = DECKS,
    edge: object = None,
    terms: int | str = _USUAL_TERMS,
    strategy: GivenStrategy | None = None,
    only: object = None,
    splits: str = "best",
) -> DecksFormula | PayoutFormula:
    """A bet's exact value in one `variable`: "decks", a payout option or a line of the paytable.

    For a payout it also finds the amount that gives the house this `edge`. For decks it gives so many `terms` in 1/n.
    """
    question = ask(game, shoe, bet=bet, strategy=strategy, only=only, splits=splits)
    count = whole_argument("terms", terms, 1, MOST_TERMS)
    if plain_name(str(variable)) not in (DECKS, "n"):
        if count != _USUAL_TERMS:
            raise StudyError(f"A formula in a payout is a straight line, and has no {argument('terms')}. Leave it out.")
        payout = find_payout(question.game, bet, str(variable))
        return _in_payout(
            ask(question.game, question.shoe, bet=payout.bet.name, strategy=question.strategy, splits=splits),
            payout,
            _read_edge(edge),
        )
    if edge is not None:
        example = argument('variable="tie_pays"', "--in tie_pays")
        raise StudyError(f"{argument('edge')} finds a payout. Name one with {variable_argument()}, such as {example}.")
    return _in_decks(question, count)


def _in_decks(question: Question, terms: int) -> DecksFormula:
    """Under a fixed strategy the value is P(n) / (52n)(52n - 1)... for 52-card decks, with a factor for each card.

    The polynomial P has no higher degree than the denominator, so solving that many shoes and one more determines it.
    """
    game, shoe, bet = question.game, question.shoe, question.game.bet(question.bet)
    if shoe.deck_count is None:
        way_out = argument("Shoe.decks and Shoe.without, not Shoe.from_counts", "--decks and --seen, not --shoe")
        raise StudyError(f"A formula in the number of decks needs whole decks. Use {way_out}.")
    engine = engine_for(game, bet.name)
    degree, work = engine.many_shoes.polynomial_size
    if degree * work > MOST_FORMULA_WORK:
        raise StudyError(
            f"The bet's formula is too large. Take a smaller bet with {argument('bet')}, or simpler play with "
            f"{argument('Game.with_rules', '--rule')}."
        )
    played, policy = _fixed_strategy(question) if engine.decisions else (None, None)

    n = sympy.Symbol("n")
    not_in_shoe = len(shoe.seen) + len(bet.given)
    sizes = [sympy.Poly(len(shoe.deck) * n - not_in_shoe - removed, n, domain="QQ") for removed in range(degree)]
    denominator = sympy.prod(sizes, sympy.Poly(1, n))

    def numerator_at(decks: int) -> Fraction:
        solved = engine.solve(shoe.with_decks(decks).without(shoe.seen), exact=True, policy=policy)
        return Fraction(solved.ev) * int(denominator.eval(decks))

    first = FIRST_DECKS + len(shoe.seen)
    numerator = interpolate(n, first, [numerator_at(first + step) for step in range(degree + 1)])
    numerator, denominator = numerator.cancel(denominator, include=True)
    return DecksFormula(
        game=game,
        shoe=shoe,
        bet_name=bet.name,
        variable=n,
        expression=in_factors(numerator, denominator, sizes),
        series=series(numerator, denominator, terms),
        chart=played,
        own_chart=question.strategy is None,
    )


def _fixed_strategy(question: Question) -> tuple[Chart, Policy]:
    """The chart that is played with any number of decks, and its action at every decision of the rules."""
    game, shoe, bet = question.game, question.shoe, question.game.bet(question.bet)
    if bet is not game.bet():
        raise StudyError(f"{bet.title} has decisions but no chart to fix them. Make it the game's default bet.")
    cells = Cells(question.engine())
    played = Chart.of(question.strategy) if question.strategy else basic_chart(game, shoe)
    # More decks bring hands that a small shoe's chart has no cell for.
    others = basic_chart(game, shoe.with_decks("inf")).cells if len(played.cells) < len(cells.keys) else {}
    return played, {**dict.fromkeys(cells.decisions, 0), **cells.policy({**others, **played.cells})}


def _read_edge(edge: object) -> Fraction:
    share = parse_fraction(0 if edge is None else edge)
    if share is None or not -1 < share < 1:
        examples = argument('edge=0.02 or edge="2%"', "--edge 0.02 or --edge 2%")
        raise StudyError(f"The edge cannot be '{edge}'. Give a share of the initial bet, like {examples}.")
    return share


def _in_payout(question: Question, payout: VariablePayout, edge: Fraction) -> PayoutFormula:
    game, shoe, played = question.game, question.shoe, question.solution()
    constant, slope = line_in(played, payout.rule)
    decides = bool(solved_of(played).engine.decisions)
    name = re.sub(r"\W", "_", payout.rule)
    # The expression's text must read back into sympy, which gives some names a meaning of their own.
    is_usable = "." not in payout.rule and not keyword.iskeyword(name) and not hasattr(sympy, name)
    x = sympy.Symbol(name if is_usable else "x")
    return PayoutFormula(
        game=game,
        shoe=shoe,
        bet_name=payout.bet.name,
        variable=x,
        expression=sympy.Rational(constant) + sympy.Rational(slope) * x,
        rule=payout.rule,
        present=payout.present,
        edge=edge,
        payout=payout_for_edge(edge, payout, question),
        has_decisions=decides,
        reoptimised=decides and question.strategy is None,
    )


def as_latex(expression: Any) -> str:
    """The expression in LaTeX, with a long name as one word. sympy would set tie_pays as `tie` with a subscript."""
    words = (symbol for symbol in expression.free_symbols if len(symbol.name) > 1)
    names = {symbol: "\\mathit{" + symbol.name.replace("_", "\\_") + "}" for symbol in words}
    return str(sympy.latex(expression, symbol_names=names))
