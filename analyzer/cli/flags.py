"""The flags that commands share, and what they stand for."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from analyzer.cards.shoe import Shoe
from analyzer.cli.progress import progress_bar
from analyzer.cli.streams import PIPE_CLOSED, is_closed_pipe, shows_colour
from analyzer.errors import OutputError, RuleError, ShoeError
from analyzer.files.writing import refuse_to_overwrite
from analyzer.games import game as open_game
from analyzer.render.formats import BINARY, DOCUMENTS, PLAIN, choose_format, encoded, render, save_pieces
from analyzer.render.page import View
from analyzer.rules.game import Game, deck_of, shoe_for
from analyzer.rules.roles import SeatRole

Command = Callable[..., Any]
_INPUT_FILES = ("name", "strategy", "log", "shoes", "journal", "charts", "layout")


def once(*names: str, **settings: Any) -> Callable[[Command], Command]:
    """An option that is refused when given twice, where click would drop the first value unsaid."""

    def only(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
        if len(set(values)) > 1:
            raise click.UsageError(f"{option.opts[0]} is given more than once. Give it one value.", context)
        return values[0] if values else None

    return click.option(*names, multiple=True, callback=only, **settings)


tags_flag = once(
    "--tags", metavar="TAGS", help="A count's tags for A, 2..9 and tens, like -1,1,1,1,1,1,0,0,0,-1; or hi-lo."
)
left_flag = once("--left", metavar="N", help="How many cards have not been seen.")
jobs_flag = once("--jobs", "-j", metavar="N", type=int, help="How many cores to use; -1 for all, and 1 by default.")
rounding_flag = once(
    "--rounding", metavar="HOW", help="Of the true count: floor (the default), nearest or truncate; or running."
)
fast_flag = click.option("--fast", is_flag=True, help="Use floats instead of exact fractions.")
fractions_flag = click.option("--fractions", is_flag=True, help="Show every exact fraction, however long.")
splits_flag = once(
    "--splits",
    metavar="HOW",
    default=["cdz"],
    help="Play split hands as unsplit ones (cdz, the default), or as is best with the other pair card out (cdp1).",
)
bet_flag = once("--bet", metavar="NAME", help="The bet, if not the game's default.")
wager_flag = click.option(
    "--wager",
    multiple=True,
    metavar="BET=STAKE",
    callback=lambda _context, _option, settings: parse_settings("--wager", settings, "main=5") or None,
    help="A bet and its stake, on the same cards. Repeatable.",
)
stakes_flag = once("--stakes", metavar="A,B,C", help="Play a box for each stake, against one dealer.")
strategy_flag = once("--strategy", metavar="FILE", help="Play by this chart instead of perfectly.")
bets_flag = once("--bet", metavar="NAME", help="Only this bet; or all, to add the side bets.")


def given(**flags: Any) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, ())}


def parse_settings(flag: str, settings: Sequence[str], example: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or not name:
            raise RuleError(f"{flag} {setting!r} is not NAME=VALUE. Write it like {flag} {example}.")
        if values.setdefault(name.lower().replace("-", "_"), value) != value:
            raise RuleError(f"{flag} gives {name} two values. Give it one.")
    return values


def read_shoe(game: Game, decks: str | None, counts: str | None, seen: Sequence[str]) -> Shoe:
    if decks is not None and counts is not None:
        raise ShoeError("--decks and --shoe both say what the shoe is. Give one of them.")
    shoe = game.shoe if decks is None else shoe_for(game, Shoe.decks(decks))
    return (shoe if counts is None else Shoe.from_counts(counts, deck_of(game))).without(seen)


def table_flags(*, required: bool = True) -> Callable[[Command], Command]:
    """GAME with its rules and shoe, passed on as `game` and `shoe`."""

    def decorate(command: Command) -> Command:
        @click.argument("name", metavar="GAME" if required else "[GAME]", required=required)
        @once("--decks", metavar="N", help="A fresh shoe of N decks, or inf.")
        @once("--shoe", "counts", metavar="COUNTS", help="The shoe: counts of A, 2..9 and tens; or 13 or 52 counts.")
        @click.option("--seen", multiple=True, metavar="CARDS", help='Cards that are out of the shoe: "K 5 5".')
        @click.option("--rule", "rules", multiple=True, metavar="NAME=VALUE", help="Change a rule. Repeatable.")
        @wraps(command)
        def with_table(
            name: str | None,
            decks: str | None,
            counts: str | None,
            seen: Sequence[str],
            rules: Sequence[str],
            **rest: Any,
        ) -> Any:
            if name is None:
                if decks or counts or seen or rules:
                    raise RuleError("Rules and shoes belong to one game. Name it first.")
                return command(game=None, shoe=None, **rest)
            game = open_game(name, **parse_settings("--rule", rules, "pontoon_tie=push"))
            return command(game=game, shoe=read_shoe(game, decks, counts, seen), **rest)

        return with_table

    return decorate


def count_flags(command: Command) -> Command:
    running_count = once("--running-count", metavar="R", help="The sum of the tags of all the cards seen.")
    return tags_flag(left_flag(running_count(command)))


def ramp_flags(command: Command) -> Command:
    ramp = once("--ramp", metavar="C:BET,...", help="The bet from each count up, like 2:2,3:4,4:8.")
    flat = once("--flat", metavar="BET", help="The bet below the ramp's first count; 1 by default, and 0 to sit out.")
    return ramp(flat(command))


def situation_flags(command: Command) -> Command:
    """The cards at each seat and the actions so far, passed on as `situation`: keywords for the library."""

    @once("--player", metavar="CARDS", help="The player's cards, in the order dealt.")
    @once("--dealer", metavar="CARD", help="The dealer's up card.")
    @once("--community", metavar="CARDS", help="21 Duel's left and right cards.")
    @click.option("--cards", multiple=True, metavar="SEAT=CARDS", help="The cards at another seat of a game file.")
    @click.option("--after", multiple=True, metavar="ACTIONS", help="The actions so far; other cards were hits.")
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


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None

    @classmethod
    def checked(cls, format_: str, path: Path | None) -> "Output":
        if path is None and format_ in BINARY and sys.stdout.isatty():
            raise OutputError(f"A terminal cannot show {format_}. Write it to a file: -o FILE.{format_}.")
        return cls(format_, path)

    def remark(self, notes: Iterable[str]) -> None:
        """CSV has no place for notes, so they go to standard error."""
        if self.format == "csv":
            for note in notes:
                click.echo(note, err=True)

    def stream(self, pieces: Iterable[bytes]) -> None:
        if self.path is not None:
            save_pieces(pieces, self.path)
            return
        try:
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.flush()
        except OSError as error:
            if is_closed_pipe(error):  # click would exit with 1, which means that verify found a fault.
                raise click.exceptions.Exit(PIPE_CLOSED) from None
            raise

    def write(self, view: View) -> None:
        on_screen = self.path is None and sys.stdout.isatty()
        # A view is worked out only now, which for a chart's page or a plot takes seconds.
        with nullcontext() if self.format in PLAIN else progress_bar(f"Writing {self.format}"):
            content = render(view, self.format, colour=on_screen and shows_colour())
        # What goes to a file or a program is UTF-8, whatever the terminal's encoding.
        for_people = on_screen or (self.path is None and self.format == "text")
        self.stream(encoded(content, sys.stdout.encoding if for_people else "utf-8"))


def output_path(file: str | None) -> Path | None:
    if file is None or file == "-":
        return None
    _protect_inputs(file, "-o", _INPUT_FILES)
    return Path(file)


def _protect_inputs(file: str, flag: str, inputs: Iterable[str]) -> None:
    values = filter(None, map(click.get_current_context().params.get, inputs))
    for source in (each for value in values for each in ([value] if isinstance(value, str) else value)):
        refuse_to_overwrite(file, source, flag)


def layout_flags(what: str) -> Callable[[Command], Command]:
    """--layout and --save-layout."""

    def decorate(command: Command) -> Command:
        @once("--layout", metavar="FILE", help=f"Read the {what} by this layout, with no guessing.")
        @once("--save-layout", metavar="FILE", help=f"Write how the {what} was understood, as TOML to edit.")
        @wraps(command)
        def with_layout(save_layout: str | None, **rest: Any) -> Any:
            if save_layout is not None:
                _protect_inputs(save_layout, "--save-layout", set(_INPUT_FILES) - {"layout"})
                output = click.get_current_context().params.get("file")
                if output and Path(output).resolve() == Path(save_layout).resolve():
                    raise OutputError(f"-o and --save-layout both name {output}. Give each its own path.")
            return command(save_layout=save_layout, **rest)

        return with_layout

    return decorate


def output_flags(formats: Sequence[str] = DOCUMENTS) -> Callable[[Command], Command]:
    """--format and -o, passed on as `output`."""

    def decorate(command: Command) -> Command:
        @once("--format", "format_", metavar="F", help=f"One of {', '.join(formats)}.")
        @once("-o", "--output", "file", metavar="FILE", help="Write to a file, in the format of its extension.")
        @wraps(command)
        def with_output(format_: str | None, file: str | None, **rest: Any) -> Any:
            path = output_path(file)
            return command(output=Output.checked(choose_format(format_, path, formats), path), **rest)

        return with_output

    return decorate
