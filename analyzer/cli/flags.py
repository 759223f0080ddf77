"""The flags that commands share, and what they stand for."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from analyzer.games import game as open_game
from analyzer.rules.choosing_shoe import ShoeFlags
from analyzer.rules.roles import SeatRole
from analyzer.support.errors import RuleError

Command = Callable[..., Any]


def once(*names: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that is refused when given twice, where click would silently drop the first value."""

    def only(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.UsageError(f"{option.opts[0]} is given more than once. Give it one value.", context)
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=only, **settings)


tags_flag = once(
    "--tags", metavar="TAGS", help="A count's tags: hi-lo, ko...; by card, like A=-1,5=1; or for A, 2..9 and tens."
)
left_flag = once("--left", metavar="N", help="How many cards have not been seen.")
jobs_flag = once("--jobs", "-j", metavar="N", type=int, help="How many cores to use; -1 for all.")
rounding_flag = once(
    "--rounding",
    metavar="HOW",
    help="Of the true count: floor (the default), nearest or truncate. Or running, as for an unbalanced count.",
)
start_flag = once("--start", metavar="N", help="The running count of a fresh shoe: 0, or for ko 4 - 4 x decks.")
players_flag = once("--seats", metavar="N", help="So many players share the shoe. The figures are for the first.")
fast_flag = click.option(
    "--fast",
    "exact",
    is_flag=True,
    callback=lambda _context, _option, fast: not fast,
    help="Use floats instead of exact fractions.",
)
fractions_flag = click.option("--fractions", is_flag=True, help="Show every exact fraction, however long.")
splits_flag = once(
    "--splits",
    metavar="HOW",
    help="best (the default); cdz or cdp1, as published tables have them; in hand, also perfect.",
)
bet_flag = once("--bet", metavar="NAME", help="The bet, if not the game's default.")
wager_flag = click.option(
    "--wager",
    multiple=True,
    metavar="BET=STAKE",
    callback=lambda _context, _option, settings: _parse_wager(settings) or None,
    help="A bet and its stake, on the same cards. Repeatable; or main=10,21+3=5.",
)
stakes_flag = once("--stakes", metavar="A,B,C", help="A box for each stake on the bet; in video poker, a line.")
only_flag = click.option(
    "--only", multiple=True, metavar="NAME", help="The sheet or chart to read, of several in a file."
)
bets_flag = once("--bet", metavar="NAME", help="Only this bet; or all, to add the side bets.")


def strategy_flags(help: str = "Play by this chart instead of perfectly.") -> Callable[[Command], Command]:
    option = click.option(
        "--strategy",
        multiple=True,
        metavar="FILE",
        callback=lambda _context, _option, files: files if len(set(files)) > 1 else next(iter(files), None),
        help=f"{help} Repeatable, for a chart in several files.",
    )
    return lambda command: option(only_flag(command))


def given(**flags: Any) -> dict[str, Any]:
    """Only the flags that the user gave, so that the library's own defaults apply to the others."""
    return {name: value for name, value in flags.items() if value not in (None, ())}


def parse_settings(flag: str, settings: Sequence[str], example: str) -> dict[str, str]:
    """The NAME=VALUE settings of a repeatable flag, by name. A refusal shows `example`."""
    values: dict[str, str] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or not name:
            raise RuleError(f"{flag} {setting!r} is not NAME=VALUE. Write it like {flag} {example}.")
        if values.setdefault(name.lower().replace("-", "_"), value) != value:
            raise RuleError(f"{flag} gives {name} two values. Give it one.")
    return values


def vary_flag(command: Command) -> Command:
    """--vary, passed on as the library's `vary`, or as None."""

    def read(_context: object, _option: object, settings: Sequence[str]) -> dict[str, str] | None:
        return parse_settings("--vary", settings, "decks=1,2,6") or None

    help_ = "decks=1,2,6, or a rule's values. Repeatable."
    return click.option("--vary", multiple=True, metavar="NAME=VALUES", callback=read, help=help_)(command)


def _parse_wager(settings: Sequence[str]) -> dict[str, str]:
    """One --wager may hold several bets. A comma parts them only before NAME=, so that main=1,000 stays one."""
    each_bet = [bet for setting in settings for bet in re.split(r",(?=[^,=]+=)", setting)]
    return parse_settings("--wager", each_bet, "main=5")


def table_flags(*, required: bool = True) -> Callable[[Command], Command]:
    """GAME with its rules and shoe, passed on as `game` and `shoe`."""

    def decorate(command: Command) -> Command:
        @click.argument("name", metavar="GAME" if required else "[GAME]", required=required)
        @click.option("--table", multiple=True, metavar="WORDS", help='The table as players write it: "6D H17 DAS LS".')
        @once("--decks", metavar="N", help="A fresh shoe of N decks, or inf.")
        @once("--shoe", "counts", metavar="COUNTS", help="The shoe: counts of A, 2..9 and tens; or 13 or 52 counts.")
        @click.option("--seen", multiple=True, metavar="CARDS", help='Cards that are out of the shoe: "K 5 5".')
        @click.option("--rule", "rules", multiple=True, metavar="NAME=VALUE", help="Change a rule. Repeatable.")
        @wraps(command)
        def with_table(
            name: str | None,
            table: Sequence[str],
            decks: str | None,
            counts: str | None,
            seen: Sequence[str],
            rules: Sequence[str],
            **rest: Any,
        ) -> Any:
            if name is None:
                if table or decks or counts or seen or rules:
                    raise RuleError("Rules and shoes belong to one game. Name it first.")
                return command(game=None, shoe=None, **rest)
            # A rule with no value, like --rule h17, is a word of the shorthand.
            words = [*table, *(rule for rule in rules if "=" not in rule)]
            settings: dict[str, Any] = parse_settings("--rule", [rule for rule in rules if "=" in rule], "peek=false")
            game = open_game(name, **({"table": words} if words else {}) | settings)
            return command(game=game, shoe=ShoeFlags(decks, counts, seen), **rest)

        return with_table

    return decorate


def count_flags(command: Command) -> Command:
    running_count = once("--running-count", metavar="R", help="The start, plus the tags of all the cards seen.")
    return tags_flag(left_flag(running_count(start_flag(command))))


def ramp_flags(command: Command) -> Command:
    ramp = once("--ramp", metavar="C:BET,...", help="The bet from each count up, like 2:2,3:4,4:8.")
    flat = once("--flat", metavar="BET", help="The bet below the ramp's first count; 1 by default, and 0 to sit out.")
    return ramp(flat(command))


def situation_flags(command: Command) -> Command:
    """The cards at each seat and the actions so far, passed on as `situation`, a dict of the library's keywords."""

    @once(
        "--player",
        metavar="CARDS",
        help='The player\'s cards, in the order dealt: "A 7" or A7. In hand, also a total: 16, "soft 18".',
    )
    @once("--dealer", metavar="CARDS", help="The dealer's up card; in poker, also any that were glimpsed.")
    @once("--community", metavar="CARDS", help="The common cards so far, or 21 Duel's left and right.")
    @click.option("--cards", multiple=True, metavar="SEAT=CARDS", help="The cards at another seat of a game file.")
    @click.option("--after", multiple=True, metavar="ACTIONS", help="The actions so far, but for hits and checks.")
    @wraps(command)
    def with_situation(cards: Sequence[str], after: Sequence[str], **rest: Any) -> Any:
        seats = [f"{seat}={held}" for seat in SeatRole if (held := rest.pop(seat)) is not None]
        # The library knows a seat in any case, so a capital keeps one called left apart from the keyword `left`.
        situation = {
            seat if seat in set(SeatRole) else seat.capitalize(): held
            for seat, held in parse_settings("--cards", [*seats, *cards], 'board="5 9"').items()
        }
        return command(situation=situation | given(after=after), **rest)

    return with_situation


def layout_flags(what: str) -> Callable[[Command], Command]:
    layout = once("--layout", metavar="FILE", help=f"Read the {what} by this layout, with no guessing.")
    save = once("--save-layout", metavar="FILE", help=f"Write how the {what} was understood, as TOML to edit.")
    return lambda command: layout(save(command))
