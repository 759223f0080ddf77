"""Table files: TOML that names a built-in game, a shoe, rule options and paytables. They never run code."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from analyzer.cards.shoe import Shoe
from analyzer.rules.bet import is_payout
from analyzer.rules.game import Game, Imprint
from analyzer.support.errors import AnalyzerError, TableError, counted, suggestion
from analyzer.support.files.reading import read_text
from analyzer.support.files.records import nests_too_deep
from analyzer.support.limits import MOST_NESTING, MOST_TABLE_FILE_BYTES

FORMAT_VERSION = 1
KEYS = ("game", "title", "decks", "shoe", "seen", "rules", "bets", *Imprint._fields, "format_version")
#: After this many mistakes the file is hardly a table file, and no more are looked for.
_MOST_BROKEN_LINES = 20
_KEY_WITH_TOO_MANY_DOTS = re.compile(rf"(?m)^[^#=\n]*?(?:\.[^.#=\n]*){{{MOST_NESTING}}}")
#: What word processors and web pages put in place of plain quotes and spaces.
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u201e\u2018\u2019\u00a0\u202f\u2212", '"""\'\'  -', "\ufeff\u200b")
_HOW = 'Write key = value, with words, fractions and odd names in quotes: "push", "3:2", [bets."21+3"]'


def read_table_file(path: Path, built_in: Callable[[str], Game]) -> Game:
    """The game that a table file describes. `built_in` gives a built-in game or preset by its name."""
    reader = _TableFileReader(built_in)
    game = reader.game(reader.parse(read_text(path, MOST_TABLE_FILE_BYTES)))
    if game is None or reader.mistakes:
        listed = "".join(f"\n  {mistake}" for mistake in reader.mistakes)
        raise TableError(f"{path} has {counted(len(reader.mistakes), 'mistake')}:{listed}")
    return game


class _TableFileReader:
    """Reads a table file, and goes on past each mistake, so that all are reported at once."""

    def __init__(self, built_in: Callable[[str], Game]) -> None:
        self.built_in = built_in
        self.mistakes: list[str] = []
        #: By rule: the first key that set it, and the value.
        self.set_by: dict[str, tuple[str, object]] = {}

    @contextmanager
    def key(self, name: str) -> Iterator[None]:
        """An error within is noted as a mistake in this key, and reading goes on after the block."""
        try:
            yield
        except AnalyzerError as error:
            self.mistakes.append(f"{name}: {error}")

    def parse(self, text: str) -> dict[str, Any] | None:
        """The TOML document, or None if it cannot be read. A line that is not TOML is reported and left out."""
        if nests_too_deep(text) or _KEY_WITH_TOO_MANY_DOTS.search(text):
            self.mistakes.append(f"It nests more than {MOST_NESTING} deep. {_HOW}.")
            return None
        lines = text.split("\n")
        while len(self.mistakes) < _MOST_BROKEN_LINES:
            try:
                return tomllib.loads("\n".join(lines), parse_float=Decimal)
            except (ValueError, ArithmeticError) as error:
                found = re.fullmatch(r"(.*) \(at (?:line (\d+), .*|end of document)\)", str(error), re.DOTALL)
                written = [at for at, line in enumerate(lines) if line.strip()]
                at = int(found[2]) - 1 if found and found[2] else written[-1]
                if not found or at not in written:
                    self.mistakes.append(f"It is not TOML ({str(error)[:100]}). {_HOW}.")
                    break
                if lines[at] != (plain := lines[at].translate(_TYPOGRAPHY)):
                    lines[at] = plain
                    continue
                problem = "gives a key a second value" if "overwrite" in found[1] else "is not TOML"
                self.mistakes.append(f"line {at + 1}: {lines[at].strip()[:80]!r} {problem}. {_HOW}.")
                if lines[at].lstrip().startswith("["):  # Its keys would land in the table before it.
                    break
                lines[at] = ""
        return None

    def game(self, document: dict[str, Any] | None) -> Game | None:
        if document is None:
            return None
        table = self.known_keys(document)
        game = self.base_game(table.get("game"))
        shoe = self.shoe(table, game.shoe if game else Shoe.decks("inf"))
        with self.key("title"):
            _require(isinstance(table.get("title", ""), str), "Give text, in quotes.")
        imprint = Imprint(*(self.text(table, key) for key in Imprint._fields))
        with self.key("format_version"):
            version = table.get("format_version", FORMAT_VERSION)
            _require(version == FORMAT_VERSION, f"This analyzer reads version {FORMAT_VERSION}, not {version}.")
        rules, bets = self.section("rules", table.get("rules", {})), self.section("bets", table.get("bets", {}))
        if game is None:
            return None
        # Options first: a paytable's lines can depend on them.
        for name, value in sorted(rules.items(), key=lambda rule: is_payout(rule[0])):
            game = self.with_rule(game, f"rules.{name}", name, value)
        for name, paytable in bets.items():
            with self.key(f"bets.{name}"):
                bet = game.bet(name)
                for line, value in self.section(f"bets.{name}", paytable).items():
                    game = self.with_rule(game, f"bets.{name}.{line}", f"{bet.name}.{line}", value)
        return game.at_table(game.name, " ".join(str(table.get("title", "")).split()) or game.title, shoe, imprint)

    def known_keys(self, document: Mapping[str, Any]) -> dict[str, Any]:
        table: dict[str, Any] = {}
        for name, value in document.items():
            with self.key(name):
                key = name.strip().lower()
                _require(key in KEYS, f"There is no such key. {suggestion(key, KEYS)} Rule options go under [rules].")
                _require(key not in table, "It is given twice.")
                table[key] = value
        return table

    def text(self, table: Mapping[str, Any], key: str) -> str:
        """The value of a key as one line of text. A date or a number needs no quotes."""
        with self.key(key):
            _require(not isinstance(table.get(key), bool | list | dict), "Give text, in quotes.")
        return " ".join(str(table.get(key, "")).split())

    def base_game(self, name: object) -> Game | None:
        with self.key("game"):
            _require(isinstance(name, str), 'Name a built-in game or preset, above any [table]: game = "pontoon".')
            is_file = str(name).strip().lower().endswith((".py", ".toml"))
            _require(not is_file, "A table file never runs or opens another file. Name a built-in game or preset.")
            return self.built_in(str(name))
        return None

    def shoe(self, table: Mapping[str, Any], shoe: Shoe) -> Shoe:
        if "decks" in table:
            with self.key("decks"):
                shoe = shoe.with_decks(str(table["decks"]))
        if "shoe" in table:
            with self.key("shoe"):
                _require("decks" not in table, "decks and shoe both say what the shoe is. Give one of them.")
                shoe = Shoe.from_counts(table["shoe"], shoe.deck)
        with self.key("seen"):
            return shoe.without(table.get("seen", ()))
        return shoe

    def section(self, name: str, section: object) -> Mapping[str, Any]:
        with self.key(name):
            _require(isinstance(section, dict), f"This must be a table: [{name}], with a key = value on each line.")
        return section if isinstance(section, dict) else {}

    def with_rule(self, game: Game, key: str, name: str, value: object) -> Game:
        with self.key(key):
            _require(name.strip().lower() not in KEYS, f"This is no rule. Put {name} at the top, above [rules].")
            rule, parsed = game.read_rule(name, value)
            first, earlier = self.set_by.setdefault(rule, (key, parsed))
            _require(earlier == parsed, f"{first} sets the same thing to {earlier}. Give one of them.")
            return game.with_rules(**{rule: parsed})
        return game


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise TableError(message)
