// Choosing a cell of the chart, by pointer or by arrow keys.
let cells = [];
// A game without decisions has neither cells nor lines, and its bets are compared instead.
let comparesBets = false;
let chosenCell = null;

function groupsOf(cell) {
  return cell.dataset.hands.split(" ");
}

function chooseCell(cell) {
  // An open panel is an entry in the browser's history, so that Back closes it and stays on the page.
  if (cell && !history.state) history.pushState("panel", "");
  if (!cell && chosenCell && history.state) history.back();
  chosenCell?.setAttribute("aria-pressed", false);
  chosenCell = cell;
  if (!cell) return comparesBets ? showBets() : showPanel();
  cell.setAttribute("aria-pressed", true);
  const hands = groupsOf(cell).flatMap((number) => data.groups[number].map(unpacked));
  const rows = [...new Set(hands.map((hand) => hand.row))];
  const choices = rows.map((row, at) => button(() => chooseRow(hands, row, choices[at]), row));
  byId("rows").replaceChildren(...choices);
  choices[0].onclick();
  byId("panel").scrollTop = 0;
  cell.scrollIntoView({ block: "nearest" });
}

// A merged cell stands for several rows, and a row for several hands.
function chooseRow(hands, row, pressed) {
  press(byId("rows").children, pressed);
  const some = hands.filter((hand) => hand.row === row);
  byId("hands").replaceChildren(...some.map((hand, at) => new Option(hand.label, at)));
  byId("hands").onchange = () => {
    showCards(some[byId("hands").value]);
    showValues(some[byId("hands").value]);
  };
  byId("hands").onchange();
  const pickers = [byId("rows").children.length > 1 && "rows", some.length > 1 && "picker"];
  showPanel("close", "hand", "answer", ...pickers);
}

function showBets() {
  const hand = unpacked(data.hands[0]);
  showCards(hand);
  showValues(hand);
  showPanel("hand", "answer");
}

function leaveCell() {
  const cell = chosenCell;
  chooseCell(null);
  cell?.focus();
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

function onCellKey(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (step && event.target.dataset.hands) {
    event.preventDefault();
    const cell = neighbour(event.target, ...step);
    cell.focus();
    if (chosenCell) chooseCell(cell);
  } else if (event.key === "Escape" && chosenCell) {
    leaveCell();
  }
}

document.addEventListener("keydown", onCellKey);
window.addEventListener("popstate", () => chosenCell && leaveCell());

function startCells() {
  cells = [...document.querySelectorAll("[data-hands]")];
  comparesBets = !cells.length && !data.lines && data.hands.length > 0;
  chosenCell = null;
  document.body.classList.toggle("bets", comparesBets);
  document.body.classList.toggle("cells", cells.length > 0);
  byId("hint").hidden = !cells.length;
  byId("close").onclick = leaveCell;
  for (const cell of cells) {
    // Tab stops at one cell of the chart, the last one visited; the arrows do the rest.
    cell.tabIndex = cell === cells[0] ? 0 : -1;
    cell.onclick = () => chooseCell(cell);
    cell.onfocus = () => cells.forEach((other) => (other.tabIndex = other === cell ? 0 : -1));
  }
}
