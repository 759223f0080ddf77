"""Reading what is bet in a round: which bets, for how much, and at how many boxes."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

from analyzer.cards.notation import format_cards
from analyzer.engines import engine_for
from analyzer.rules.game import Game
from analyzer.rules.roles import PLAYER, LineRole
from analyzer.rules.stakes import Staked
from analyzer.support.errors import RuleError, argument, counted
from analyzer.support.limits import MOST_STAKE
from analyzer.support.numbers import check_commas_divide, parse_fraction, parse_money, whole_argument


def read_staked(
    game: Game, bet: str | None, *, stakes: object, seats: object, wager: object, splits: str
) -> Staked | None:
    """The round's boxes: one for each of `stakes`, or so many `seats` with the same stake. None if nothing is given.

    The stakes are on `bet`, or else on the default bet. If `wager` has the default bet, each stake multiplies the whole
    wager. If not, every box adds the wager as it stands.
    """
    if stakes is None and seats is None and wager is None:
        return None
    if bet is not None and wager is not None:
        raise RuleError(f"{argument('wager')} names the bets. Leave out {argument('bet')}.")
    name, is_wager = bet or game.bet().name, wager is not None
    bets = _read_wager(game, wager) if is_wager else {name: Fraction(1)}
    if stakes is None and seats is None:
        _check_given(game, list(bets))
        return Staked((bets,), is_wager=is_wager)
    amounts = _read_boxes(game, stakes, seats, splits)
    if name in bets:
        boxes = tuple({each: amount * stake for each, stake in bets.items()} for amount in amounts)
    else:
        boxes = tuple({name: amount, **bets} for amount in amounts)
    _check_given(game, list(boxes[0]))
    return Staked(boxes, amounts, is_wager)


def _read_wager(game: Game, wager: object) -> dict[str, Fraction]:
    if not isinstance(wager, Mapping) or not wager:
        example = {game.bet().name: 5}
        raise RuleError(f"The wager is a mapping from each bet's name to its stake, like {example}, not {wager!r:.60}.")
    stakes: dict[str, Fraction] = {}
    for written, item in wager.items():
        name, amount = game.bet(str(written)).name, _amount(item)
        if amount is None:
            raise RuleError(f"The stake on {name} cannot be '{item}'. Give an amount above 0, up to {MOST_STAKE:,}.")
        if name in stakes:
            raise RuleError(f"The wager names {name} twice. Give it one stake.")
        stakes[name] = amount
    return stakes


def _read_boxes(game: Game, stakes: object, seats: object, splits: str) -> tuple[Fraction, ...]:
    """The stake at each box. The rules of the default bet say how many boxes there may be."""
    engine = engine_for(game, splits=splits)
    most = engine.most_boxes
    amounts = (Fraction(1),) if stakes is None else _parse_stakes(stakes, most)
    if seats is not None:
        count = whole_argument("seats", seats, 1, most)
        if len(amounts) not in (1, count):
            raise RuleError(f"There are {count} seats and {len(amounts)} stakes. Give one stake, or one for each seat.")
        amounts *= count // len(amounts)
    # In baccarat the seat of that name is a side to back, and nobody's own.
    has_sides = len(game.bets()) > 1 or LineRole.PLAYER_WINS in engine.roles.lines.values()
    if len(amounts) > 1 and not (PLAYER in engine.seats and (engine.decisions or not has_sides)):
        raise RuleError(
            f"Everyone at {game.name} bets on the same cards, so it has no boxes. "
            f"Give each bet its stake with {argument('wager')}."
        )
    return amounts


def _parse_stakes(stakes: object, most: int) -> tuple[Fraction, ...]:
    if not isinstance(stakes, str) and parse_fraction(stakes) is not None:
        stakes = [stakes]
    if not isinstance(stakes, Iterable) or isinstance(stakes, Mapping):
        raise RuleError(f"The stakes are a list with an amount for each hand, not {stakes!r}.")
    if isinstance(stakes, str):
        check_commas_divide(stakes)
    items = re.split(r"\s*[,;]\s*|\s+", stakes.strip()) if isinstance(stakes, str) else list(stakes)
    if not 1 <= len(items) <= most:
        raise RuleError(f"There are {counted(len(items), 'stake')}. Give 1 to {most}, one for each hand.")
    amounts = []
    for item in items:
        if (amount := _amount(item)) is None:
            raise RuleError(f"A stake cannot be '{item}'. Give amounts above 0, with commas: 1,2,5.")
        amounts.append(amount)
    return tuple(amounts)


def _amount(item: object) -> Fraction | None:
    amount = parse_money(item)
    return amount if amount is not None and 0 < amount <= MOST_STAKE else None


def _check_given(game: Game, names: list[str]) -> None:
    """Refuse bets that are not made in the same rounds, as when one of them waits for an ace to show."""
    own, bets = {bet.name for bet in game.bets()}, [game.bet(name) for name in names]
    for bet in bets:
        if bet.given and bet.name not in own:
            raise RuleError(
                f"{bet.title} is offered and paid as part of {game.bet().name}. Give it no stake of its own."
            )
    if len({tuple(sorted(bet.given)) for bet in bets}) > 1:
        waiting = next(bet for bet in bets if bet.given)
        raise RuleError(
            f"{waiting.title} is made only once {format_cards(waiting.given)} shows, and not every other bet is. "
            "Wager bets that are made together."
        )
