"""A bet's value as a straight line in one payout, and the payout that gives a wanted edge."""

from fractions import Fraction
from typing import NamedTuple

from analyzer.rules.bet import Bet, is_payout, line_key
from analyzer.rules.game import Game
from analyzer.rules.options import Amount
from analyzer.solving.question import Question, ask
from analyzer.solving.solution import Solution
from analyzer.support.errors import RuleError, StudyError, argument, plain_name, suggestion
from analyzer.support.limits import MOST_PAYOUT

#: The one variable of a formula that is no payout.
DECKS = "decks"
_MOST_NEWTON_STEPS = 40


def variable_argument() -> str:
    """How the user names a formula's variable, for messages."""
    return argument("variable=", "--in")


class VariablePayout(NamedTuple):
    """An amount of one bet's paytable that may vary, with the range that the rules allow it."""

    bet: Bet
    #: The payout's name: that of an option, or BET.LINE.
    rule: str
    present: Fraction
    least: Fraction
    most: Fraction


def payout_for_edge(edge: Fraction, payout: VariablePayout, question: Question) -> Fraction | None:
    """The payout at which the bet has this house edge, exactly. None if no allowed payout gives it.

    Play may change with the payout. Each strategy's value is a straight line in it, so the best play's value is convex
    and made of a few lines. Newton's method therefore ends on the answer.
    """
    solution, amount, tried = question.solution(), payout.present, {payout.present}
    for _ in range(_MOST_NEWTON_STEPS):
        if solution.ev == -edge:
            break
        constant, slope = line_in(solution, payout.rule)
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


def find_payout(game: Game, bet_name: str | None, variable: str) -> VariablePayout:
    """The payout that the user's `variable` names, which is a payout option or a line of a paytable."""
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
                f"{variable_argument()} takes decks, a payout option or a line of the bet, not {variable!r}. {known}"
            ) from None
        # A line may be set by an option. It is varied as that option only if both 0 and 1 can be given that way.
        rules = [game.read_rule(line_key(bet.name, line), payout)[0] for payout in (0, 1)]
        rule = next(filter(is_payout, rules), rules[0])
        if rule not in amounts:
            return VariablePayout(
                bet, rule, Fraction(bet.paytable[line]), least=Fraction(-1), most=Fraction(MOST_PAYOUT)
            )
        bet_name = bet.name
    at_0, at_1 = (game.with_rules(**{rule: payout}) for payout in (0, 1))
    candidates = game.chosen_bets(bet_name or "all")
    paying = [bet for bet in candidates if at_0.bet(bet.name).paytable != at_1.bet(bet.name).paytable]
    if not paying:
        raise StudyError(
            f"{rule} changes nothing that {candidates[0].title} pays. Name another payout, or {argument('bet')}."
        )
    return VariablePayout(paying[0], rule, game.rules[rule], least=Fraction(0), most=Fraction(amounts[rule].most))


def line_in(solution: Solution, rule: str) -> tuple[Fraction, Fraction]:
    """The value of the solution's play when the payout `rule` is 0, and what each unit more adds to it."""

    def value_at(payout: Fraction) -> Fraction:
        paytable = solution.game.with_rules(**{rule: payout}).bet(solution.bet).paytable
        paid = ((hand.frequency, line, stake) for hand in solution.settlements for line, stake in hand.parts)
        return Fraction(sum(frequency * stake * paytable[line] for frequency, line, stake in paid))

    most = getattr(solution.game.options().get(rule), "most", 1)
    # Three amounts within the option's range show whether a game's own paytable is straight in it.
    zero, some, more = (value_at(Fraction(step * most, 7)) for step in range(3))
    if more - some != some - zero:
        raise StudyError(
            f"The paytable is not a straight line in {rule}. Name one of its lines with {variable_argument()} instead."
        )
    return zero, (some - zero) / Fraction(most, 7)
