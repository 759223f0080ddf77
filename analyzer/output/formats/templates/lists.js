// Practice on an ordered list: its hands, the cards to hold at a draw, and the line that applies.
function isHeld(hold, at) {
  return Boolean((hold >> at) & 1);
}

function holdName(cards, hold) {
  return hold ? `hold ${cards.filter((_, at) => isHeld(hold, at)).join(" ")}` : "discard all";
}

// The player's cards as buttons, and after them the button that draws.
function holdButtons(hand, chosen, onDraw) {
  let hold = chosen ?? 0;
  const draw = Object.assign(button(() => onDraw(hold)), { id: "draw" });
  const cards = hand.cards.player.map((card, at) => button(() => show(hold ^ (1 << at)), cardFace(card)));
  function show(held) {
    hold = held;
    cards.forEach((each, at) => each.setAttribute("aria-pressed", isHeld(hold, at)));
    const drawn = cards.filter((_, at) => !isHeld(hold, at)).length;
    draw.textContent = hand.choices[hold] ? (drawn ? `Draw ${drawn}` : "Stand pat") : "Hold more cards";
    draw.disabled = chosen !== null || !hand.choices[hold];
  }
  show(hold);
  return [...cards, draw];
}

function listVerdict(hand, chosen) {
  const [choice, listed] = [hand.choices[chosen], hand.choices[hand.play]];
  const best = choice.best ? choice : hand.choices.find((each) => each?.best);
  const isBetter = hand.values[chosen] - hand.values[hand.play] > TIE;
  let said = `Right: ${choice.name}.`;
  if (choice.cost) said = `You chose ${choice.name}, which costs ${choice.costs} of a bet. The list says ${listed.name}.`;
  else if (!choice.charted) said += ` The list says ${listed.name}, which is ${isBetter ? "worse" : "just as good"}.`;
  if (listed.best) return said;
  return `${said} The best is ${best.name}: here the list gives up ${listed.behind} of a bet.`;
}

// The line by itself, and then marked in the list that it is in.
function showLine(hand) {
  const line = data.lines[hand.line];
  const lines = data.lines.filter((each) => each.title === line.title);
  const items = lines.map((each) => make("li", "", each.words));
  items[lines.indexOf(line)].setAttribute("aria-current", true);
  byId("line").textContent = `Line ${lines.indexOf(line) + 1}: ${line.words}`;
  byId("list").replaceChildren(make("h2", "", line.title), make("ol", "", ...items), make("p", "", data.key));
}
