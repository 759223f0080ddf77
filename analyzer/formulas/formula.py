"""A bet's expected value as a function of the number of decks, or of one payout."""

import keyword
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from analyzer.cards.shoe import Shoe
from analyzer.charts.chart import Chart, basic_chart
from analyzer.engines import engine_for
from analyzer.engines.cells import Cells
from analyzer.engines.interface import Policy
from analyzer.rules.bet import Bet, is_payout, line_key
from analyzer.rules.game import Game
from analyzer.rules.options import Amount
from analyzer.rules.public import public
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import Solution, solved_of
from analyzer.strategies.reading import GivenStrategy
from analyzer.support.errors import RuleError, StudyError, argument, plain_name, suggestion
from analyzer.support.limits import MOST_FORMULA_WORK, MOST_PAYOUT, MOST_TERMS
from analyzer.support.numbers import parse_fraction, whole_number
from analyzer.support.results import Displayed

DECKS = "decks"
#: The closed form is fitted to shoes from this many decks up, which leaves the usual ones to check it with.
FIRST_DECKS = 101
_MOST_NEWTON_STEPS = 40
_HIGHEST_FACTORED = 20

_USUAL_TERMS = 3


@dataclass(frozen=True)
class Formula(Displayed):
    """`expression` is exact, in sympy, with the one symbol `variable`."""

    game: Game
    shoe: Shoe
    #: A bet holds its rules, which need not pickle. Its name does.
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
        number = parse_fraction(value)
        found = None if number is None else self.expression.subs(self.variable, sympy.Rational(number))
        if found is None or not found.is_Rational:
            raise StudyError(f"The formula has no value at {value!r:.60}. Give a number, like 6 or 1.5.")
        return _fraction(found)


@dataclass(frozen=True)
class DecksFormula(Formula):
    #: The coefficients of 1, 1/n, 1/n**2 and so on.
    series: tuple[Fraction, ...]
    #: The fixed strategy, where the bet has decisions.
    chart: Chart | None
    own_chart: bool

    def on(self, decks: Shoe) -> Fraction:
        """The value for whole decks, if they hold the cards that were seen and can last a round without them."""
        count = int(decks.deck_count or 0)
        shoe = self.shoe.with_decks(count).without(self.shoe.seen)
        engine_for(self.game, self.bet.name).many_shoes.check_polynomial_holds(shoe)
        return self.at(count)

    @property
    def limit(self) -> Fraction:
        return self.series[0]


@dataclass(frozen=True)
class PayoutFormula(Formula):
    #: The option, or BET.LINE.
    rule: str
    present: Fraction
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
    splits: str = "best",
) -> DecksFormula | PayoutFormula:
    """`variable` is "decks", a payout option or a line of the paytable. For a payout, `edge` is the edge sought."""
    question = ask(game, shoe, bet=bet, strategy=strategy, splits=splits)
    count = whole_number(f"value of {argument('terms')}", terms, 1, MOST_TERMS)
    if plain_name(str(variable)) not in (DECKS, "n"):
        if count != _USUAL_TERMS:
            raise StudyError(f"A formula in a payout is a straight line, and has no {argument('terms')}. Leave it out.")
        payout = _find_payout(question.game, bet, str(variable))
        return _in_payout(
            ask(question.game, question.shoe, bet=payout.bet.name, strategy=question.strategy, splits=splits),
            payout,
            _read_edge(edge),
        )
    if edge is not None:
        example = argument('variable="tie_pays"', "--in tie_pays")
        raise StudyError(f"{argument('edge')} finds a payout. Name one with {_variable_argument()}, such as {example}.")
    return _in_decks(question, count)


def _variable_argument() -> str:
    return argument("variable=", "--in")


def _in_decks(question: Question, terms: int) -> DecksFormula:
    """Under a fixed strategy the value is P(n) / (52n)(52n - 1)... for 52-card decks, with a factor for each card."""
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
    out = len(shoe.seen) + len(bet.given)
    sizes = [sympy.Poly(len(shoe.deck) * n - out - removed, n, domain="QQ") for removed in range(degree)]
    denominator = sympy.prod(sizes, sympy.Poly(1, n))

    def numerator_at(decks: int) -> Fraction:
        solved = engine.solve(shoe.with_decks(decks).without(shoe.seen), exact=True, policy=policy)
        return Fraction(solved.ev) * int(denominator.eval(decks))

    first = FIRST_DECKS + len(shoe.seen)
    numerator = _interpolate(n, first, [numerator_at(first + step) for step in range(degree + 1)])
    numerator, denominator = numerator.cancel(denominator, include=True)
    return DecksFormula(
        game=game,
        shoe=shoe,
        bet_name=bet.name,
        variable=n,
        expression=_tidy(numerator, denominator, sizes),
        series=_series(numerator, denominator, terms),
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


def _interpolate(n: Any, first: int, values: list[Fraction]) -> Any:
    """Newton's forward differences, from the values at first, first + 1 and so on."""
    polynomial, basis = sympy.Poly(0, n, domain="QQ"), sympy.Poly(1, n, domain="QQ")
    for order in range(len(values)):
        polynomial += basis * sympy.Rational(values[0])
        basis *= sympy.Poly((n - first - order) / (order + 1), n)
        values = [later - earlier for earlier, later in pairwise(values)]
    return polynomial


def _tidy(numerator: Any, denominator: Any, sizes: list[Any]) -> Any:
    """Whole coefficients, with the denominator in factors. Those are among `sizes`, which sympy is slow to find."""
    if numerator.is_zero:
        return sympy.Integer(0)
    (above, tops), bottoms = _factors(numerator), []
    for size in (size for size in sizes if denominator.rem(size).is_zero):
        bottoms += size.factor_list()[1]
    below = denominator.LC() / sympy.prod([factor.LC() for factor, _ in bottoms])
    factors = [factor.as_expr() ** power for factor, power in tops]
    factors += [factor.as_expr() ** -power for factor, power in bottoms]
    if len(factors) == 1 and bottoms:  # sympy would multiply the constant into a lone sum.
        return (above / below) / bottoms[0][0].as_expr() ** bottoms[0][1]
    return sympy.Mul(above / below, *factors)


def _factors(polynomial: Any) -> tuple[Any, list[tuple[Any, int]]]:
    """A long one seldom has any but a power of n, and can take minutes to show it."""
    if polynomial.degree() <= _HIGHEST_FACTORED:
        constant, factors = polynomial.factor_list()
        return constant, factors
    (power,), rest = polynomial.terms_gcd()
    rest = rest.monic().clear_denoms()[1]
    return polynomial.LC() / rest.LC(), [(sympy.Poly(polynomial.gen), power), (rest, 1)]


def _series(numerator: Any, denominator: Any, terms: int) -> tuple[Fraction, ...]:
    """Long division gives the powers of 1/n."""
    n = numerator.gen
    quotient = (numerator * sympy.Poly(n**terms, n)).to_field().quo(denominator.to_field())
    return tuple(_fraction(quotient.nth(terms - power)) for power in range(terms + 1))


def _read_edge(edge: object) -> Fraction:
    share = parse_fraction(0 if edge is None else edge)
    if share is None or not -1 < share < 1:
        examples = argument('edge=0.02 or edge="2%"', "--edge 0.02 or --edge 2%")
        raise StudyError(f"The edge cannot be '{edge}'. Give a share of the initial bet, like {examples}.")
    return share


class _Payout(NamedTuple):
    bet: Bet
    #: The option, or BET.LINE.
    rule: str
    present: Fraction
    least: Fraction
    most: Fraction


def _in_payout(question: Question, payout: _Payout, edge: Fraction) -> PayoutFormula:
    game, shoe, played = question.game, question.shoe, question.solution()
    constant, slope = _line(played, payout.rule)
    decides = bool(solved_of(played).engine.decisions)
    name = re.sub(r"\W", "_", payout.rule)
    x = sympy.Symbol("x" if "." in payout.rule or keyword.iskeyword(name) or hasattr(sympy, name) else name)
    return PayoutFormula(
        game=game,
        shoe=shoe,
        bet_name=payout.bet.name,
        variable=x,
        expression=sympy.Rational(constant) + sympy.Rational(slope) * x,
        rule=payout.rule,
        present=payout.present,
        edge=edge,
        payout=_amount_for(edge, payout, question),
        has_decisions=decides,
        reoptimised=decides and question.strategy is None,
    )


def _amount_for(edge: Fraction, payout: _Payout, question: Question) -> Fraction | None:
    """Each strategy's value is a straight line, and the best of them is convex, so Newton's method ends, exactly."""
    solution, amount, tried = question.solution(), payout.present, {payout.present}
    for _ in range(_MOST_NEWTON_STEPS):
        if solution.ev == -edge:
            break
        constant, slope = _line(solution, payout.rule)
        wanted = [(-edge - constant) / slope] if slope else [payout.least, payout.most]
        allowed = (min(max(each, payout.least), payout.most) for each in wanted)
        untried = [each for each in allowed if each not in tried]
        if not untried:
            break
        amount = untried[0]
        tried.add(amount)
        game = question.game.with_rules(**{payout.rule: amount})
        solution = ask(
            game, question.shoe, bet=question.bet, strategy=question.strategy, splits=question.splits
        ).solution()
    return amount if solution.ev == -edge else None


def _find_payout(game: Game, bet_name: str | None, variable: str) -> _Payout:
    amounts = {name: option for name, option in game.options().items() if isinstance(option, Amount)}
    rule = next((name for name in amounts if plain_name(name) == plain_name(variable)), None)
    if rule is None:
        owner, dot, line = variable.partition(".")
        bet = game.bet(bet_name or owner if dot else bet_name)
        try:
            line = bet.line(line if dot else variable)
        except RuleError:
            known = suggestion(variable, [DECKS, *amounts, *bet.paytable])
            raise RuleError(
                f"{_variable_argument()} takes decks, a payout option or a line of the bet, not {variable!r}. {known}"
            ) from None
        # The value is found at these two payouts, so the line is its option only if it is that at both.
        rules = [game.read_rule(line_key(bet.name, line), payout)[0] for payout in (0, 1)]
        rule = next(filter(is_payout, rules), rules[0])
        if rule not in amounts:
            return _Payout(bet, rule, Fraction(bet.paytable[line]), least=Fraction(-1), most=Fraction(MOST_PAYOUT))
        bet_name = bet.name
    at_0, at_1 = (game.with_rules(**{rule: payout}) for payout in (0, 1))
    candidates = game.chosen_bets(bet_name or "all")
    paying = [bet for bet in candidates if at_0.bet(bet.name).paytable != at_1.bet(bet.name).paytable]
    if not paying:
        raise StudyError(
            f"{rule} changes nothing that {candidates[0].title} pays. Name another payout, or {argument('bet')}."
        )
    return _Payout(paying[0], rule, game.rules[rule], least=Fraction(0), most=Fraction(amounts[rule].most))


def _line(solution: Solution, rule: str) -> tuple[Fraction, Fraction]:
    """The value of the solution's strategy when the payout is 0, and what each unit more adds."""

    def value_at(payout: Fraction) -> Fraction:
        paytable = solution.game.with_rules(**{rule: payout}).bet(solution.bet).paytable
        paid = ((hand.frequency, line, stake) for hand in solution.settlements for line, stake in hand.parts)
        return Fraction(sum(frequency * stake * paytable[line] for frequency, line, stake in paid))

    most = getattr(solution.game.options().get(rule), "most", 1)
    zero, some, more = (value_at(Fraction(step * most, 7)) for step in range(3))
    if more - some != some - zero:
        raise StudyError(
            f"The paytable is not a straight line in {rule}. Name one of its lines with {_variable_argument()} instead."
        )
    return zero, (some - zero) / Fraction(most, 7)


def as_latex(expression: Any) -> str:
    """sympy would set tie_pays as a tie with a subscript."""
    words = (symbol for symbol in expression.free_symbols if len(symbol.name) > 1)
    names = {symbol: "\\mathit{" + symbol.name.replace("_", "\\_") + "}" for symbol in words}
    return str(sympy.latex(expression, symbol_names=names))


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))
