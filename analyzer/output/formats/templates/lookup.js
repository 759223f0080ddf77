// Where a few cards make a cell: tapping them in, and reading the move in words.
let cardOfKey;
let tapped = [];

function tappedBySeat() {
  const waiting = [...tapped];
  const filled = data.lookup.seats.map(([seat, size]) => [seat, Array.from({ length: size }, () => waiting.shift() ?? "?")]);
  return Object.fromEntries(filled);
}

function showLookup() {
  const cards = tappedBySeat();
  const held = Object.values(cards);
  const key = held.map((some) => some.map((card) => cardOfKey.get(card)).sort().join(" ")).join(", ");
  const isWhole = !held.flat().includes("?");
  byId("tapped").replaceChildren(...seats(cards));
  byId("move").textContent = isWhole ? (data.lookup.moves[key] ?? "This shoe cannot deal those cards.") : "";
}

function tap(card) {
  tapped = byId("move").textContent ? [card] : [...tapped, card];
  showLookup();
}

function startLookup() {
  byId("lookup").hidden = !data.lookup;
  if (!data.lookup) return;
  cardOfKey = new Map(data.lookup.keys);
  byId("keys").replaceChildren(...[...cardOfKey.keys()].map((card) => button(() => tap(card), card)));
  byId("undo").onclick = () => {
    tapped.pop();
    showLookup();
  };
  showLookup();
}
