"use strict";
const { hands, words } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const cells = [...document.querySelectorAll("[data-hands]")];
const questions = hands.filter((hand) => hand.choices.length > 1);
const score = { asked: 0, right: 0, cost: 0 };
let chosenCell = null;
let question = null;

function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function press(buttons, pressed) {
  for (const button of buttons) button.setAttribute("aria-pressed", button === pressed);
}

function showPanel(...ids) {
  for (const id of ["close", "score", "picker", "question", "verdict", "next", "answer"]) {
    byId(id).hidden = !ids.includes(id);
  }
  byId("panel").hidden = !ids.length;
  document.body.classList.toggle("open", ids.length > 0);
}

function showCards(hand) {
  byId("about").textContent = hand.about;
  const seats = Object.entries(hand.cards);
  byId("cards").replaceChildren(
    ...seats.map(([seat, cards]) => make("span", "", `${seat} `, ...cards.map((card) => make("b", "", card)))),
  );
}

function workingTable([title, align, header, ...rows]) {
  const row = (tag, numbers) => make("tr", "", ...numbers.map((number, at) => make(tag, align[at], words[number])));
  const body = make("tbody", "", ...rows.map((numbers) => row("td", numbers)));
  return make("div", "scroll", make("table", "", make("caption", "", title), make("thead", "", row("th", header)), body));
}

function bar(choice) {
  const [zero, end] = choice.bar;
  const fill = make("i", end > zero ? "gain" : "loss");
  const axis = make("i", "zero");
  fill.style.cssText = `left: ${Math.min(zero, end)}%; width: ${Math.abs(end - zero)}%`;
  axis.style.left = `${zero}%`;
  const name = make("span", "", choice.name + (choice.best ? " (best)" : ""));
  const button = make("button", choice.best ? "best" : "", name, make("span", "track", fill, axis));
  button.append(make("span", "r", choice.value));
  button.onclick = () => {
    press(byId("bars").children, button);
    const exactly = choice.exactly ? ` (${choice.exactly})` : "";
    const cost = choice.best ? "" : `, which is ${choice.costs} less than the best`;
    const summary = make("p", "", make("b", "", choice.name), ` is worth ${choice.value}${exactly}${cost}.`);
    byId("working").replaceChildren(summary, ...choice.tables.map(workingTable));
  };
  return button;
}

function showAnswer(hand) {
  showCards(hand);
  byId("bars").replaceChildren(...hand.choices.map(bar));
  byId("bars").querySelector(".best").click();
  byId("charted").textContent = hand.charted;
  byId("note").textContent = words[hand.note];
}

function choose(cell) {
  chosenCell?.setAttribute("aria-pressed", false);
  chosenCell = cell;
  if (!cell) return cells.length ? showPanel() : showBets();
  cell.setAttribute("aria-pressed", true);
  const options = cell.dataset.hands.split(" ").map((number) => {
    const { cards, about } = hands[number];
    const seats = Object.values(cards).map((held) => held.join(" "));
    return new Option(`${seats.join(" v ")} (${about})`, number);
  });
  byId("hands").replaceChildren(...options);
  showAnswer(hands[byId("hands").value]);
  showPanel("close", "answer", ...(options.length > 1 ? ["picker"] : []));
  cell.scrollIntoView({ block: "nearest" });
}

function showBets() {
  showAnswer(hands[0]);
  showPanel("answer");
}

function neighbour(cell, down, across) {
  const rows = [...document.querySelectorAll(".blocks tbody tr")];
  let row = rows.indexOf(cell.closest("tr"));
  let column = cell.parentElement.cellIndex;
  while (rows[(row += down)] && (column += across) > 0 && (down || rows[row].cells[column])) {
    const found = rows[row].cells[Math.min(column, rows[row].cells.length - 1)].querySelector("button");
    if (found) return found;
  }
  return cell;
}

function deal() {
  // Common hands come up more often, but by the square root, so that rare ones are met too.
  const weights = questions.map((hand) => (hand === question && questions.length > 1 ? 0 : Math.sqrt(hand.frequency)));
  let left = Math.random() * weights.reduce((sum, weight) => sum + weight);
  question = questions.find((_, at) => (left -= weights[at]) < 0) ?? questions[0];
  showCards(question);
  const buttons = question.choices.map((choice, at) =>
    Object.assign(make("button", "", choice.name), { onclick: () => answer(choice), title: `Key ${at + 1}` }),
  );
  byId("question").replaceChildren(...buttons);
  showPanel("score", "question");
  buttons[0].focus();
}

function answer(choice) {
  score.asked += 1;
  if (choice.best) score.right += 1;
  score.cost += choice.cost;
  const best = question.choices.find((each) => each.best);
  const chose = choice.charted
    ? `The chart says ${choice.name} too, but with these cards that`
    : `You chose ${choice.name}, which`;
  byId("verdict").textContent = choice.best
    ? `Right: ${choice.name}.`
    : `${chose} costs ${choice.costs} of a bet. The best is ${best.name}.`;
  byId("score").textContent = `${score.right} of ${score.asked} right. Your mistakes have cost ${score.cost.toFixed(6)} bets.`;
  showAnswer(question);
  showPanel("score", "verdict", "next", "answer");
  byId("next").focus();
}

function setMode(button) {
  press([byId("study"), byId("practise")], button);
  const practising = document.body.classList.toggle("practising", button.id === "practise");
  choose(null);
  if (practising) deal();
}

function leaveCell() {
  const cell = chosenCell;
  choose(null);
  cell?.focus();
}

function onKey(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (step && event.target.dataset.hands) {
    event.preventDefault();
    const cell = neighbour(event.target, ...step);
    cell.focus();
    if (chosenCell) choose(cell);
  } else if (event.key === "Escape" && chosenCell) {
    leaveCell();
  } else if (/^[1-9]$/.test(event.key) && !byId("question").hidden) {
    byId("question").children[event.key - 1]?.click();
  }
}

document.querySelector("h1").after(byId("controls").content);
document.body.classList.toggle("bets", !cells.length);
byId("hint").hidden = !cells.length;
byId("practise").hidden = !questions.length;
byId("score").textContent = "What would you do? Each mistake is scored by what it costs.";
byId("study").onclick = byId("practise").onclick = (event) => setMode(event.target);
byId("hands").onchange = (event) => showAnswer(hands[event.target.value]);
byId("close").onclick = leaveCell;
byId("next").onclick = deal;
document.addEventListener("keydown", onKey);
for (const cell of cells) {
  // Tab stops at one cell of the chart, the last one visited; the arrows do the rest.
  cell.tabIndex = cell === cells[0] ? 0 : -1;
  cell.onclick = () => choose(cell);
  cell.onfocus = () => cells.forEach((other) => (other.tabIndex = other === cell ? 0 : -1));
}
choose(null);
