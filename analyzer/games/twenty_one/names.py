"""What the twenty-one games call their seats, actions and blocks. Each name carries its role."""

from analyzer.rules.roles import ActionRole, SeatRole

PLAYER = SeatRole.PLAYER.named("player")
DEALER = SeatRole.HOUSE.named("dealer")

HIT = ActionRole.HIT.named("hit")
STAND = ActionRole.STAND.named("stand")
DOUBLE = ActionRole.DOUBLE.named("double")
SPLIT = ActionRole.SPLIT.named("split")
SURRENDER = ActionRole.SURRENDER.named("surrender")
INSURANCE = ActionRole.INSURANCE.named("insurance")

HARD, SOFT, PAIRS, AGAINST_AN_ACE = "Hard", "Soft", "Pairs", "Against an ace"
