"""How a log is understood: one value, with a TOML form that the user can edit."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from analyzer.cards.card import RANK_LETTERS, SUIT_LETTERS
from analyzer.engines.bet_rules import HELD, BetRules
from analyzer.rules.roles import ActionRole
from analyzer.support.errors import LogError, argument
from analyzer.support.files.delimited import NONE, SPACES
from analyzer.support.files.layouts import NEWEST_FORMAT, OPEN, SEPARATORS, Keys, one_or_several, to_toml

#: A column: its header, or its position from 1.
Place = str | int
#: What a row is.
ROUND, SEAT, HAND, STEP = ROWS = ("round", "seat", "hand", "step")
#: What a logged stake covers, as a layout's file says it.
INITIAL_BET, ONE_HAND, WHOLE_ROUND = COVERS = ("first bet", "hand", "round")
#: How cards are numbered, where they are not written as their faces.
BY_SUIT, BY_RANK = "by suit", "by rank"
#: How a hold is written.
HELD_FORMS = ("cards", "mask", "places from 0", "places from 1", "bits")
AS_CARDS, AS_MASK, PLACES_FROM_0, PLACES_FROM_1, AS_BITS = HELD_FORMS
_CHOICES: dict[str, Sequence[object]] = {
    "separator": SEPARATORS,
    "row": ROWS,
    "stake_covers": COVERS,
    "up_card": (1, 2),
}
_CHOICES |= {"decimal_mark": (".", ","), "held_as": HELD_FORMS, "order": ("", BY_SUIT, BY_RANK)}
#: By field: the keys that a layout's file has only in a game with that field.
_KEYS_OF_FIELDS = {HELD: ("held_as", "held_is_discards", "final_is_drawn"), "hand": ("hands",)}
#: The first of these that a log has is replayed, and the others are compared with it.
MONEY = ("net", "gross", "balance", "balance_before")
#: Past these, a net divided by its stake could overflow.
SMALLEST_STAKE, LARGEST_AMOUNT = 1e-30, 1e30
#: How far rounding to cents may have moved an amount.
CENT_ROUNDING = 0.00501
#: What is allowed besides, for a stake of 1, to a simulator that keeps its money in single-precision floats.
FLOAT_ERROR = 1e-6
#: The fields that say whether an action was taken.
ROLE_OF_FIELD = {"insurance": ActionRole.INSURANCE, "doubled": ActionRole.DOUBLE}

#: The fields of every game, beside its seats and their totals, with the comments that a layout's file gives them.
_FIELDS = {
    "split_hands": "columns that each hold a further hand of a split",
    "holder": "whose cards a row has, where each seat has its own rows",
    "actions": "what the player did",
    "raises": "or the money that he added, with a column for each decision",
    "hand": "the name of his final hand",
    "insurance": "whether it was taken, or its stake",
    "doubled": "whether the player doubled",
    "bet": "which of the game's bets was made",
    "stake": "the amount bet",
    "net": "the win or loss, without the stake",
    "loss": "what comes off the net: losses in a column of their own, or the house's net",
    "gross": "what came back, stake included",
    "balance": "the player's money after the round",
    "balance_before": "and before it",
    "other_wager": "where this is not 0, the money holds another wager too",
    "winner": "the result",
    "round": "rows with one number are one deal",
    "seat": "which player",
    "shoe": "the shoe's number",
    "last_step": "true or filled in on a round's last row",
    "count": "how many rounds the row stands for",
}
_COMMENTS = {
    "separator": f'a mark, "{SPACES}" or "{NONE}"',
    "header_line": "0 if there is none, or if keys name the columns",
    "skip": 'lines to pass over, by number or by pattern, like "Shoe {}"',
    "cut": 'cells to cut into columns, like state = "({total}, {up})"',
    "run_together": "648 is three cards",
    "row": 'what a row is: "round", "seat", "hand" (of a split) or "step"',
    "lists": "columns that list several seats or rounds in each cell",
    "repeated": "fields that give the whole round's value on each of its rows",
    "doubtful": "columns that may hold results, which keep the log from passing",
    "first_bet": "where there is no stake column; otherwise what its 1 is worth",
    "stake_covers": '"first bet", or with doubles a "hand" or the whole "round"',
    "units": 'words beside amounts, like "chips"',
    "opening_balance": 'what the balance starts from again in each session, or ""',
    "shared_balance": "all seats pay from one balance",
    "insurance_apart": "the money leaves insurance out",
    "up_card": "which of the dealer's first two cards showed",
    "first_action_only": "the later actions are not logged",
    "held_as": '"cards", a "mask" like 10110, "places from 0", "places from 1" or "bits"',
    "held_is_discards": "the field held has the other cards",
    "final_is_drawn": "the field final has just the new cards",
    "hands": 'words for hands, like "7" = "full house"',
    "fields": 'each is a header, a position from 1, a list of them, or ""',
    "card_ids.order": f'"{BY_SUIT}" (a suit, then the next) or "{BY_RANK}"; "" if cards are not numbered',
    "cards": 'words for cards, like "11" = "J", or "0" = "" for no card',
    "actions": 'words for actions, like "2" = "double"',
    "results": 'words for results, like "w" = "player", "0" = "dealer or push", or "1" = "bet wins"',
    "bets": 'words for bets, like "b" = "banker", or "-" = "" for no bet',
    **{f"fields.{name}": meaning for name, meaning in _FIELDS.items()},
}


class CardIds(NamedTuple):
    """How cards are numbered through the deck, from `first`. With no `order`, they are written as their faces."""

    order: str = ""
    first: int = 0
    ranks: str = RANK_LETTERS
    suits: str = SUIT_LETTERS


@dataclass(frozen=True)
class LogLayout:
    """How a log is read. `str` gives its file, and docs/layouts.md explains each key."""

    #: Every field that a log of the game can have, with its columns.
    fields: Mapping[str, tuple[Place, ...]]
    separator: str = ""
    header_line: int = 0
    skip: tuple[str | int, ...] = ()
    row: str = ROUND
    lists: tuple[Place, ...] = ()
    repeated: tuple[str, ...] = ()
    doubtful: tuple[Place, ...] = ()
    first_bet: float = 1
    stake_covers: str = INITIAL_BET
    decimal_mark: str = "."
    units: tuple[str, ...] = ()
    opening_balance: float | None = None
    shared_balance: bool = False
    insurance_apart: bool = False
    up_card: int = 1
    first_action_only: bool = False
    run_together: bool = False
    held_as: str = AS_CARDS
    held_is_discards: bool = False
    final_is_drawn: bool = False
    #: By column: the patterns that its cells are cut by.
    cut: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    card_ids: CardIds = field(default_factory=CardIds)
    #: The log's own words. Those that are not here have their usual meaning.
    cards: Mapping[str, str] = field(default_factory=dict)
    actions: Mapping[str, str] = field(default_factory=dict)
    results: Mapping[str, str] = field(default_factory=dict)
    bets: Mapping[str, str] = field(default_factory=dict)
    hands: Mapping[str, str] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return bool(self.fields.get(name))

    def has_cards(self, rules: BetRules) -> bool:
        """Whether the log has every seat's cards, so that its rounds can be replayed."""
        return bool(rules.dealt_seats) and all(map(self.has, rules.dealt_seats))

    def idle_fields(self, rules: BetRules) -> tuple[str, ...]:
        """The fields that go unread even if they have columns: without every seat's cards, all those of the play."""
        of_play = (*rules.seats, "split_hands", "actions", "raises", "hand", *ROLE_OF_FIELD)
        return () if self.has_cards(rules) else of_play

    def has_results(self, rules: BetRules) -> bool:
        """Whether the log has anything to verify. Where the player decides, two totals do not say who won."""
        has_totals = not rules.has_decisions and all(self.has(f"{seat}_total") for seat in rules.seats)
        return self.has_cards(rules) or self.has("winner") or self.money is not None or has_totals

    @property
    def money(self) -> str | None:
        """The field whose amounts are replayed."""
        return "net" if self.has("loss") else next(filter(self.has, MONEY), None)

    @property
    def leans_on_other_rows(self) -> bool:
        """Whether a round may need more than its own row: for its other hands, the house's cards or its money."""
        has_one_balance = self.has("balance") != self.has("balance_before")
        return self.row != ROUND or (has_one_balance and self.money not in ("net", "gross"))

    def but(self, **changes: Any) -> Self:
        """A copy with these keys changed."""
        return replace(self, **changes)

    def with_fields(self, fields: Mapping[str, tuple[Place, ...]]) -> Self:
        """A copy with these columns for these fields. A field that a log of this game cannot have is passed over."""
        return replace(self, fields={name: fields.get(name, places) for name, places in self.fields.items()})

    def with_field(self, name: str, *places: Place) -> Self:
        return self.with_fields({name: places})

    def without_money(self) -> Self:
        return self.with_fields(dict.fromkeys((*MONEY, "loss"), ()))

    def left_open(self, *names: str) -> Self:
        """A copy with these fields marked for the user to fill in."""
        return self.with_fields(dict.fromkeys(names, (OPEN,)))

    def as_data(self) -> dict[str, Any]:
        data = {"format_version": NEWEST_FORMAT, "layout_of": "log", **vars(self)}
        idle = [key for name, keys in _KEYS_OF_FIELDS.items() if name not in self.fields for key in keys]
        data = {key: list(value) if type(value) is tuple else value for key, value in data.items() if key not in idle}
        data["fields"] = {name: one_or_several(at, "") for name, at in self.fields.items()}
        data["cut"] = {place: one_or_several(patterns, "") for place, patterns in self.cut.items()}
        data["opening_balance"] = "" if self.opening_balance is None else self.opening_balance
        data["card_ids"] = self.card_ids._asdict()
        return data

    def __str__(self) -> str:
        return to_toml(self.as_data(), _COMMENTS)


def columns_argument(columns: Mapping[str, str] | None = None) -> str:
    """How a message tells the user to name columns: `--column net=NAME`, or `columns={'net': 'NAME'}`."""
    if not columns:
        return argument("columns=", "--column")
    flags = " ".join(f"--column {shlex.quote(f'{field}={at}')}" for field, at in columns.items())
    return argument(f"columns={dict(columns)!r}", flags)


def no_money_argument() -> str:
    """How a message tells the user to leave out money of every kind."""
    return columns_argument({"net": "", "balance": ""})


def field_names(rules: BetRules) -> list[str]:
    """The fields that a log of this bet can have."""
    lacks = {
        "split_hands": not rules.offers(ActionRole.SPLIT),
        "actions": not rules.actions,
        "raises": not rules.raises,
        "hand": not rules.hand_names,
        "last_step": not rules.actions,
        **{name: not rules.offers(role) for name, role in ROLE_OF_FIELD.items()},
    }
    totals = [f"{seat}_total" for seat in rules.seats if rules.game.logged_totals(())]
    others = [name for name in _FIELDS if not lacks.get(name)]
    if seat := next((seat for seat in rules.seats if seat in others), None):
        raise LogError(f"In a log, {seat!r} is a field of its own. Give that seat another name in the game's file.")
    return [*rules.seats, *totals, *others]


def read_layout(rules: BetRules, path: object) -> LogLayout:
    """The layout in a file that `str(layout)` wrote, and that the user may have edited."""
    keys = Keys.read(path, "log", LogError)
    fields, ids, cut = map(keys.table, tables := ("fields", "card_ids", "cut"))
    order, first, ranks, suits = (_value(ids, *usual) for usual in CardIds()._asdict().items())
    layout = LogLayout(
        fields={name: fields.several(name) for name in field_names(rules)},
        card_ids=CardIds(order, first, ranks.upper(), suits.lower()),
        cut={place: tuple(map(str, cut.several(place))) for place in cut.data if cut.data[place]},
        **{key: _value(keys, key, usual) for key, usual in vars(LogLayout({})).items() if key not in tables},
    )
    if not SMALLEST_STAKE <= layout.first_bet <= LARGEST_AMOUNT:
        keys.refuse("first_bet", "Give an amount above 0.")
    if not set(layout.repeated) <= set(layout.fields):
        keys.refuse("repeated", 'Name fields, like "net" or "winner".')
    for key in ("ranks", "suits"):
        if sorted(getattr(layout.card_ids, key)) != sorted(usual := getattr(CardIds(), key)):
            ids.refuse(key, f"Give each of {usual} once.")
    for table in (keys, fields, ids):
        table.finish()
    return layout.but(units=tuple(map(str, layout.units)))


def _value(keys: Keys, key: str, usual: object) -> Any:
    """A key's value in a layout's file, which must be of the same kind as its `usual` one."""
    if key in _CHOICES:
        return keys.choice(key, _CHOICES[key])
    read = {tuple: keys.several, dict: keys.words, type(None): keys.number_or_none}.get(type(usual))
    return read(key) if read else keys.value(key, float if key == "first_bet" else type(usual), usual)
