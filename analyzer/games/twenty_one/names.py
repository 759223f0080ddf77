"""What the twenty-one games call their seats, actions and blocks. Each name carries its role."""

from analyzer.rules.roles import ActionRole, SeatRole

PLAYER = SeatRole.PLAYER.named("player")
DEALER = SeatRole.HOUSE.named("dealer")

HIT = ActionRole.HIT.named("hit")
STAND = ActionRole.STAND.named("stand")
DOUBLE = ActionRole.DOUBLE.named("double")
SPLIT = ActionRole.SPLIT.named("split")
SURRENDER = ActionRole.SURRENDER.named("surrender")
RESCUE = ActionRole.SURRENDER.named("rescue")
EVEN_MONEY = ActionRole.EVEN_MONEY.named("even-money")
INSURANCE = ActionRole.INSURANCE.named("insurance")

HARD, SOFT, PAIRS, AGAINST_AN_ACE = "Hard", "Soft", "Pairs", "Against an ace"
FREE_HAND, AFTER_A_DOUBLE, RESCUE_BLOCK = "Free hand, after a split", "After a double", "Rescue, after a double"
