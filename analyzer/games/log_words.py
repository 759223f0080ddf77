"""The usual words of logs. Simulators borrow them from one game for another, so one vocabulary serves them all."""

from collections.abc import Sequence

from analyzer.games.twenty_one.hand import Hand
from analyzer.rules.log_words import LogWords
from analyzer.rules.roles import ActionRole, SeatRole

#: Even a careless player stands below 12 in a smaller share of his hands than this.
_FEW_LOW_STANDS = 0.02


def _are_final_totals(player: Sequence[int], house: Sequence[int]) -> bool:
    """Whether these totals ended their rounds, and are not those on which the player decided.

    A player who is done has bust or nearly always reached 12, and an up card alone is worth 11 at most.
    """
    has_bust = any(total > 21 for total in player)
    seldom_low = sum(0 < total < 12 for total in player) < _FEW_LOW_STANDS * len(player)
    house_has_played = sum(total > 11 for total in house) > len(house) / 2
    return (has_bust or seldom_low) and house_has_played


USUAL_WORDS = LogWords(
    actions={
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
    },
    actions_if_offered={"right": ("r",)},
    no_action=("n", "no", "decline", "noinsurance", "raise", "bust", "busted", "blackjack", "bj", "deal"),
    compound_actions=r"(even|no|double)[-_ ](money|insurance|down)",
    double_or_two="dd",
    player=("player", "players", "p", "punto", "pl", "ply", "you", "agent", "user"),
    house=("banker", "b", "banco", "bank", "dealer", "dealers", "d", "dl", "dlr", "house"),
    wins=("win", "w", "won", "wins", "winner", "blackjack", "bj", "natural", "charlie", "trick", "pontoon"),
    losses=("lose", "loss", "l", "lost", "loses", "loose", "bust", "busts", "busted"),
    ties=("tie", "t", "ties", "tied", "push", "pushed", "pushes", "draw", "egalite", "standoff"),
    endings={
        ActionRole.SURRENDER: ("surrender", "surrendered", "surrenders", "surr", "sur"),
        ActionRole.FOLD: ("fold", "folded", "folds"),
        ActionRole.EVEN_MONEY: ("evenmoney",),
    },
    # P is a player or a push, and a bust may be anyone's.
    unsure=("p", "b", "d", "bust", "blackjack", "bj", "natural", "pontoon"),
    seat_headers={
        SeatRole.PLAYER: "players?|p|punto|ply|plyr|pl|agent|my",
        SeatRole.HOUSE: "dealers?|d|house|deal|dlr|dl|croupier",
        SeatRole.COMMUNITY: "community|common|board|c",
        "banker": "bankers?|b|banco|bank|dealers?|d",
    },
    house_fields=("dealer", "banker"),
    action_headers={
        ActionRole.INSURANCE: (r"(took |take |is |has )?(insurance|insured)( (taken|bet|stake))?", "insur"),
        ActionRole.DOUBLE: (r"(is |was |did |has |player )?doubled?( down)?", "doubl"),
    },
    count=lambda cards: Hand.of(*cards),
    are_final_totals=_are_final_totals,
)
