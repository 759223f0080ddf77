"""A bet's value as a straight line in one payout, and the payout that gives a wanted edge."""

from contextlib import suppress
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
#: Each pair of round payouts that is tried is this many times closer together than the last.
_FINER = 4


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


class StraightLine(NamedTuple):
    """What one way of playing is worth when a payout is 0, and what each unit more adds to that."""

    constant: Fraction
    slope: Fraction

    def at(self, payout: Fraction) -> Fraction:
        return self.constant + self.slope * payout


def payout_for_edge(edge: Fraction, payout: VariablePayout, question: Question) -> Fraction | None:
    """The payout at which the bet has this house edge, exactly. None if no allowed payout gives it.

    Play may change with the payout. Each strategy's value is a straight line in it, so the best play's value is convex
    and made of a few lines. Newton's method therefore ends on the answer.
    """
    amount, tried = payout.present, {payout.present}
    line = line_in(question.solution(), payout.rule)
    for _ in range(_MOST_NEWTON_STEPS):
        if line.at(amount) == -edge:
            break
        wanted = [(-edge - line.constant) / line.slope] if line.slope else [payout.least, payout.most]
        allowed = (min(max(each, payout.least), payout.most) for each in wanted)
        untried = [each for each in allowed if each not in tried]
        if not untried:
            break
        amount = untried[0]
        tried.add(amount)
        line = _line_near(amount, -edge, payout.rule, question)
    return amount if line.at(amount) == -edge else None


def _line_near(amount: Fraction, aim: Fraction, rule: str, question: Question) -> StraightLine:
    """The line of the best play at this payout; or of some play that is worth more than `aim` there.

    An engine may refuse a payout that is too finely divided. Rounder ones are then solved on both sides of it, ever
    closer. The best value is convex, so a play that is best at both of them is best between them too.
    """

    def best_at(payout: Fraction) -> StraightLine:
        game = question.game.with_rules(**{rule: payout})
        asked = ask(game, question.shoe, bet=question.bet, strategy=question.strategy, splits=question.splits)
        return line_in(asked.solution(), rule)

    with suppress(RuleError):
        return best_at(amount)
    step = Fraction(1)
    while True:  # At the worst it ends with the engine's refusal of a step that is too fine.
        sides = (amount // step * step, (amount // step + 1) * step)
        lines = list(map(best_at, sides))
        for line in lines:
            is_best = all(line.at(side) == best.at(side) for side, best in zip(sides, lines, strict=True))
            if is_best or line.at(amount) > aim:
                return line
        step /= _FINER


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
                bet, rule, Fraction(bet.paytable[line]), least=Fraction(bet.least_payout), most=Fraction(MOST_PAYOUT)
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


def line_in(solution: Solution, rule: str) -> StraightLine:
    """The value of the solution's play, as a line in the payout `rule`."""

    def value_at(payout: Fraction) -> Fraction:
        bet = solution.game.with_rules(**{rule: payout}).bet(solution.bet)
        paid = ((hand.frequency, line, stake) for hand in solution.settlements for line, stake in hand.parts)
        total = sum(frequency * stake * bet.paytable[line] for frequency, line, stake in paid)
        return Fraction(total - (solution.average_stake if bet.pays_for_one else 0))

    most = getattr(solution.game.options().get(rule), "most", 1)
    # Three amounts within the option's range show whether a game's own paytable is straight in it.
    zero, some, more = (value_at(Fraction(step * most, 7)) for step in range(3))
    if more - some != some - zero:
        raise StudyError(
            f"The paytable is not a straight line in {rule}. Name one of its lines with {variable_argument()} instead."
        )
    return StraightLine(zero, (some - zero) / Fraction(most, 7))
