"""The words that `verify` knows in a log, all in lower case.

Simulators borrow them from one game for another, so one vocabulary serves every game. An action or a seat is keyed by
its role, or by its usual name where it has none. A game's own names for things are understood without being listed.
"""

from collections.abc import Mapping, Sequence

from analyzer.rules.roles import ActionRole, SeatRole

#: A log may name any of these. One that the rules lack is a fault, where a word that is no action is unreadable.
ACTIONS: Mapping[str, Sequence[str]] = {
    ActionRole.FOLD: ("f", "fold"),
    "left": ("l", "left"),
    "right": ("right",),
    ActionRole.STAND: ("0", "stands", "stood"),
    ActionRole.HIT: ("1", "hits"),
    ActionRole.DOUBLE: ("doubled", "doubles"),
    ActionRole.SPLIT: ("splits",),
    ActionRole.SURRENDER: ("surrendered", "surrenders"),
    ActionRole.EVEN_MONEY: ("e", "em", "even", "evenmoney"),
    ActionRole.INSURANCE: ("i", "y", "ins", "insure", "insured", "insurance"),
}
#: Words that mean an action only in a game that has it.
ACTIONS_IF_OFFERED = {"right": ("r",)}
#: Words in a list of actions that stand for none.
NO_ACTION = ("n", "no", "decline", "noinsurance", "raise", "bust", "busted", "blackjack", "bj", "deal")
#: A pattern of two words that are read as one, with a group for each.
COMPOUND_ACTIONS = r"(even|no|double)[-_ ](money|insurance|down)"
#: It means one double, unless the game allows two in a row.
DOUBLE_OR_TWO = "dd"

# The words of a result.
PLAYER = ("player", "players", "p", "punto", "pl", "ply", "you", "agent", "user")
HOUSE = ("banker", "b", "banco", "bank", "dealer", "dealers", "d", "dl", "dlr", "house")
WINS = ("win", "w", "won", "wins", "winner", "blackjack", "bj", "natural", "charlie", "trick", "pontoon")
LOSSES = ("lose", "loss", "l", "lost", "loses", "loose", "bust", "busts", "busted")
TIES = ("tie", "t", "ties", "tied", "push", "pushed", "pushes", "draw", "egalite", "standoff")
#: Results that name the action that ended the round.
ENDINGS = {
    ActionRole.SURRENDER: ("surrender", "surrendered", "surrenders", "surr", "sur"),
    ActionRole.FOLD: ("fold", "folded", "folds"),
    ActionRole.EVEN_MONEY: ("evenmoney",),
}
#: Results that simulators use for different sides: P is a player or a push, and a bust may be anyone's.
UNSURE = ("p", "b", "d", "bust", "blackjack", "bj", "natural", "pontoon")

#: A pattern for what a header calls each seat.
SEAT_HEADERS: Mapping[str, str] = {
    SeatRole.PLAYER: "players?|p|punto|ply|plyr|pl|agent|my",
    SeatRole.HOUSE: "dealers?|d|house|deal|dlr|dl|croupier",
    SeatRole.COMMUNITY: "community|common|board|c",
    "banker": "bankers?|b|banco|bank|dealers?|d",
}
#: What the user may call the house's field when he names its column.
HOUSE_FIELDS = ("dealer", "banker")
#: For a column that says whether an action was taken: patterns for a header that names it, and that mentions it.
ACTION_HEADERS = {
    ActionRole.INSURANCE: (r"(took |take |is |has )?(insurance|insured)( (taken|bet|stake))?", "insur"),
    ActionRole.DOUBLE: (r"(is |was |did |has |player )?doubled?( down)?", "doubl"),
}

#: Even a careless player is taken to stand below 12 in a smaller share of his hands than this.
_FEW_LOW_STANDS = 0.02


def are_final_totals(player: Sequence[int], house: Sequence[int]) -> bool:
    """Whether these totals ended their rounds, and are not those on which the player decided.

    A player who is done has bust or nearly always reached 12, and an up card alone is worth 11 at most.
    """
    has_bust = any(total > 21 for total in player)
    seldom_low = sum(0 < total < 12 for total in player) < _FEW_LOW_STANDS * len(player)
    house_has_played = sum(total > 11 for total in house) > len(house) / 2
    return (has_bust or seldom_low) and house_has_played
