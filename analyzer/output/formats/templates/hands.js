// The data of the chart that is on show, and its hands in the form that the other scripts take.
let data;
// Values that are closer than this count as equal.
const TIE = 1e-9;

// A cost that is not zero never shows as zero.
function rounded(number) {
  return number && Math.abs(number) < 5e-7 ? number.toExponential(1) : number.toFixed(6);
}

// The hands come in groups, one for each cell or line. They are the questions of practice, and bring those of the drill.
function useData(stored) {
  const groups = stored.hands.map((group, at) => group.map((hand) => ({ ...hand, charted: stored.cells?.[at]?.charted })));
  const hands = groups.flat();
  const asked = hands.map(({ frequency, right, rule }, hand) => ({ hand, frequency, right, rule }));
  const questions = {
    practise: asked.filter((each) => each.frequency),
    indices: hands.flatMap(({ drills }, hand) => (drills ?? []).map((drill) => ({ ...drill, hand }))),
  };
  data = { ...stored, groups, hands, questions };
}

// A hand is stored as little more than its values. This gives it its choices, with null for one that is not allowed.
// A choice's cost is against the best play, or in a list against the list's.
function unpacked(hand) {
  const top = Math.max(...hand.values.filter((value) => value !== null));
  const aim = data.lines ? hand.values[hand.play] : top;
  const shortOf = (higher, value) => (higher - value > TIE ? higher - value : 0);
  const choice = (value, at) => ({
    name: hand.actions?.[at] ?? holdName(hand.cards.player, at),
    value: (value > 0 ? "+" : "") + rounded(value),
    cost: shortOf(aim, value),
    costs: rounded(shortOf(aim, value)),
    behind: rounded(shortOf(top, value)),
    best: !shortOf(top, value),
    charted: at === hand.play,
    tables: hand.derivations?.[at] ?? [],
  });
  const seen = Object.entries(hand.cards).map(([seat, held]) => (seat === "player" ? held : [seat, ...held]).join(" "));
  const choices = hand.values.map((value, at) => (value === null ? null : choice(value, at)));
  const label = hand.label ?? [seen.join("; "), hand.story].filter(Boolean).join(". ");
  return { ...hand, choices, label, isDraw: !hand.actions };
}
