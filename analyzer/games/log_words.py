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
#: The same for phrases.
PHRASES_IF_OFFERED = {
    "ride": ("let it ride", "let_it_ride", "let ride"),
    "pull": ("pull back", "pull_back", "take back"),
}
#: Words in a list of actions that stand for none.
NO_ACTION = ("n", "no", "decline", "noinsurance", "raise", "bust", "busted", "blackjack", "bj", "deal")
#: A pattern of two words that are read as one, with a group for each.
COMPOUND_ACTIONS = r"(even|no|double)[-_ ](money|insurance|down)"
#: It means one double, unless the game allows two in a row.
DOUBLE_OR_TWO = "dd"

#: The words for a raise, alone or with its size, as in "raise 4x".
RAISES = ("raise", "bet", "play", "call")
#: It stands for any size of raise that the rules lack.
OTHER_RAISE = "a raise of that size"

# The words of a draw.
HOLD, DISCARD = "holds?|held|keep|keeps|kept", "discards?|discarded|throw|thrown"
#: In a mask, such as 10110 or HH-H-.
MARKED, UNMARKED = ("1", "h", "k", "y", "t", "true", "hold"), ("0", "-", "_", ".", "d", "n", "f", "false", "discard")
_OF_RANKS = "(of)?(([2-9]|10|two|three|four|five|sixe?|seven|eight|nine|ten|jack|queen|king|ace|[tjqka])s?)?"
#: By the name of a poker hand: a pattern for its other names, in which only letters and digits are left.
HANDS = {
    "royal flush": "(natural|mini)?royal(straight)?(flush)?(nodeuces|natural)?|rf",
    "wild royal": "(wild|joker|deuces?)royal(flush)?|royal(flush)?(with)?(wilds?|deuces|joker)",
    "five of a kind": "five(of)?a?kind|quints?|fiveoak|fivek",
    "straight flush": "str(aight)?flush|sf",
    "four of a kind": "four(of)?a?kind|quads?|fouroak|fourk",
    "full house": "boat|fh",
    "three of a kind": "three(of)?a?kind|trips|set|threeoak|threek",
    "two pair": "twopairs?|twop",
    "pair": f"(one|a)?pair{_OF_RANKS}",
    "high pair": "(pair(of)?)?(tens|jacks|queens|kings|[tjqk]|10s)or(better|higher)(pair)?|job|payingpair",
    "low pair": "smallpair",
    "high card": f"nopair|high{_OF_RANKS}|{_OF_RANKS}high|highcard{_OF_RANKS}",
    "nothing": "none|nowin|nohand|nopay|los[se]r?|junk|garbage|bust|(all)?other",
}
#: A header with one of these words is not of the player's final hand.
OTHER_HANDS = r"\b(dealers?|dlr|house|d|dealt|initial|start|starting|before|pre)\b"

# The words of a result.
PLAYER = ("player", "players", "p", "punto", "pl", "ply", "you", "agent", "user")
HOUSE = ("banker", "b", "banco", "bank", "dealer", "dealers", "d", "dl", "dlr", "house")
WINS = ("win", "w", "won", "wins", "winner", "blackjack", "bj", "natural", "charlie", "trick", "pontoon")
LOSSES = ("lose", "loss", "losses", "l", "lost", "loses", "loose", "bust", "busts", "busted")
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
    SeatRole.PLAYER: "players?|p|punto|ply|plyr|pl|agent|user|my",
    SeatRole.HOUSE: "dealers?|d|house|deal|dlr|dl|croupier",
    SeatRole.COMMUNITY: "community|common|board|c|flop|turn|river",
    "held": HOLD + "|" + DISCARD,
    "final": "final|result|resulting|end|ending|after|drawn?|new|replacements?",
    "banker": "bankers?|b|banco|bank|dealers?|d",
}
#: Where each seat gets a fixed number of cards: what else a header may call the player's, and the house's.
FIRST_CARDS, UP_CARD = "hole|pocket|dealt?|initial|start|starting|original", r"\b(up|upcard|show|visible|exposed)"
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
