// What the chart and its practice share: the panel that shows one hand.
const HOLDS_SHOWN = 4;

function byId(id) {
  return document.getElementById(id);
}

function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function button(onclick, ...children) {
  return Object.assign(make("button", "", ...children), { type: "button", onclick });
}

function press(buttons, pressed) {
  for (const each of buttons) each.setAttribute("aria-pressed", each === pressed);
}

function showPanel(...ids) {
  for (const part of byId("panel").children) part.hidden = !ids.includes(part.id);
  byId("panel").hidden = !ids.length;
  document.body.classList.toggle("open", ids.length > 0);
}

function cardFace(card) {
  return make("b", /[\u2665\u2666]/.test(card) ? "red" : "", card);
}

function seats(cards) {
  return Object.entries(cards).map(([seat, held]) =>
    make("span", "", `${seat} `, ...held.flatMap((card) => [cardFace(card), " "])),
  );
}

function showCards(hand, about = hand.about) {
  byId("about").textContent = about;
  const { player, ...others } = hand.cards; // At a draw the player's own cards are buttons instead.
  byId("cards").replaceChildren(...seats(hand.isDraw ? others : hand.cards));
  byId("story").textContent = hand.story;
}

// As the macro `table` of parts.html.
function table(title, align, width, header, rows) {
  const cell = (text, at) => {
    const made = make("td", align[at], text);
    made.dataset.label = header[at];
    return made;
  };
  const head = make("thead", "", make("tr", "", ...header.map((text, at) => make("th", align[at], text))));
  const body = make("tbody", "", ...rows.map((row) => make("tr", "", ...row.map(cell))));
  const fitted = make("div", "fit", make("table", "", make("caption", "", title), head, body));
  fitted.style.setProperty("--characters", width);
  return fitted;
}

function derivationTable([title, align, width, ...numbered]) {
  const [header, ...rows] = numbered.map((row) => row.map((number) => data.words[number]));
  return table(title, align, width, header, rows);
}

function showDerivation(choice) {
  const cost = choice.best ? "" : `, which is ${choice.behind} less than the best`;
  const summary = make("p", "", make("b", "", choice.name), ` is worth ${choice.value}${cost}.`);
  byId("derivation").replaceChildren(summary, ...choice.tables.map(derivationTable));
}

function bar(choice, _, all) {
  const values = [0, ...all.map((each) => Number(each.value))];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const [zero, end] = [0, Number(choice.value)].map((value) => (100 * (value - low)) / (high - low || 1));
  const [fill, axis] = [make("i", end > zero ? "gain" : "loss"), make("i", "zero")];
  fill.style.cssText = `left: ${Math.min(zero, end)}%; width: ${Math.abs(end - zero)}%`;
  axis.style.left = `${zero}%`;
  const marks = [choice.best && (data.best ?? "best"), data.lines && choice.charted && "list"].filter(Boolean).join(", ");
  const name = make("span", "", choice.name + (marks && ` (${marks})`));
  const choose = () => {
    press(byId("bars").children, made);
    showDerivation(choice);
  };
  const made = button(choose, name, make("span", "track", fill, axis), make("span", "r", choice.value));
  made.classList.toggle("best", choice.best);
  return made;
}

// Of a draw's many holds only the best few are shown, with the list's and the one that was chosen.
function choicesToShow(hand, chosen) {
  const allowed = hand.choices.filter(Boolean);
  if (!hand.isDraw) return allowed;
  allowed.sort((one, other) => other.best - one.best || other.value - one.value);
  return allowed.filter((each, at) => at < HOLDS_SHOWN || each.charted || each === hand.choices[chosen]);
}

function showValues(hand, chosen) {
  byId("bars").replaceChildren(...choicesToShow(hand, chosen).map(bar));
  byId("bars").querySelector(".best").click();
  byId("charted").textContent = hand.charted ?? "";
  byId("note").textContent = data.words[hand.note];
}

// The second tap of a double tap must not press whatever the first has put under the finger.
let lastTap = null;
function ignoreSecondTap(event) {
  if (!event.detail) return;
  const target = event.target.closest("button");
  const isSoon = lastTap && event.timeStamp - lastTap.time < 500;
  const isNear = isSoon && Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < 12;
  if (isNear && target !== lastTap.target && (event.detail > 1 || event.pointerType === "touch")) event.stopPropagation();
  else lastTap = { time: event.timeStamp, x: event.clientX, y: event.clientY, target };
}
document.addEventListener("click", ignoreSecondTap, true);
