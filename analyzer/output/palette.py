"""The colours of charts and plots: tints of the Okabe-Ito set, which differ in lightness as well as in hue."""

from analyzer.rules.roles import ActionRole

INK, FAINT_INK, RULE, PAPER, HEADER = "#1b1f24", "#57606a", "#c9ced6", "#ffffff", "#eceff3"
BEST, GAIN, LOSS = "#bfe6d9", "#0072b2", "#d55e00"
NEUTRAL = "#f7f7f5"
ROLE_COLOURS = {
    ActionRole.HIT: NEUTRAL,
    ActionRole.STAND: "#f5e76b",
    ActionRole.DOUBLE: "#8cc9f0",
    ActionRole.SPLIT: "#4dbfa0",
    ActionRole.SURRENDER: "#e88f5a",
    ActionRole.FOLD: "#e88f5a",
}
#: For moves that have no role, in turn.
OTHER_COLOURS = ("#8cc9f0", "#f5e76b", "#4dbfa0", "#dca5c3")
