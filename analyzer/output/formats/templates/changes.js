// On a page with a picker: what differs between the chart on show and another, marked in it and listed below it.
let isAgainstLast = false;

function cellName({ row, column }) {
  return column ? `${row} v ${column}` : row;
}

// Each of these two marks the chart, and gives the changes in words. A cell that the other chart lacks is no change.
function changedCells(other) {
  const before = new Map(other.cells.map((cell) => [cellName(cell), cell.play]));
  const was = (cell) => before.get(cellName(cell)) ?? cell.play;
  const isChanged = (cell) => was(cell) !== cell.play;
  for (const each of cells) each.parentElement.classList.toggle("changed", groupsOf(each).some((at) => isChanged(data.cells[at])));
  return data.cells.filter(isChanged).map((cell) => `${cellName(cell)}: ${cell.play}, was ${was(cell)}`);
}

function changedLines(other) {
  const name = ({ title, words }) => (new Set(data.lines.map((line) => line.title)).size > 1 ? `${title}: ${words}` : words);
  const [now, before] = [data.lines.map(name), other.lines.map(name)];
  const kept = longestInOrder(now, before);
  for (const [at, row] of document.querySelectorAll(".lines tbody tr").entries()) row.classList.toggle("changed", !kept.includes(now[at]));
  const changed = now.filter((line) => !kept.includes(line)).map((line) => `${before.includes(line) ? "Moved" : "New"}: ${line}`);
  return [...changed, ...before.filter((line) => !now.includes(line)).map((line) => `Dropped: ${line}`)];
}

// The most lines that both lists have in the same order.
function longestInOrder(lines, others) {
  const longest = (runs) => runs.reduce((best, run) => (run.length > best.length ? run : best), []);
  const runs = [];
  for (const line of lines.filter((each) => others.includes(each))) {
    runs.push([...longest(runs.filter((run) => others.indexOf(run.at(-1)) < others.indexOf(line))), line]);
  }
  return longest(runs);
}

// The usual table of the game on show, and the one that was shown last if it is of that game too.
function tablesToCompare() {
  return [nearest(gameOf(valuesOf(shown))), shownBefore && areOfOneGame(shownBefore, shown) ? shownBefore : null];
}

function comparing(usual, last) {
  const options = [new Option(`${usual.name} (usual)`, "usual"), new Option(`${last.name} (last shown)`, "last")];
  const select = Object.assign(make("select", "", ...options), { id: "against", value: isAgainstLast ? "last" : "usual" });
  select.onchange = () => {
    isAgainstLast = select.value === "last";
    showChanges(true);
    byId("against").focus();
  };
  return make("label", "", "Compare with ", select);
}

function showChanges(wasOpen) {
  byId("changes")?.remove();
  const chart = document.querySelector("main :is(.blocks, .lines)");
  const [usual, last] = tablesToCompare();
  if (!chart || !(data.lines ?? data.cells).length || (shown === usual && !last)) return;
  const against = last && (isAgainstLast || shown === usual) ? last : usual;
  const other = whole(against.data);
  if (!(data.lines ? other.lines : other.cells)) return;
  const changes = data.lines ? changedLines(other) : changedCells(other);
  const [noun, marked] = data.lines ? ["line", "Marked"] : ["cell", "Boxed"];
  const count = changes.length > 1 ? `${changes.length} ${noun}s that differ` : `1 ${noun} that differs`;
  const said = changes.length ? `${marked}: ${count} from ${against.name}` : `No ${noun} differs from ${against.name}`;
  const listed = make("ul", "", ...changes.map((each) => make("li", "", each)));
  const choice = last && last !== usual && shown !== usual ? comparing(usual, last) : "";
  const made = listed.firstChild || choice ? make("details", "", make("summary", "", said), choice, listed) : make("p", "", said);
  chart.before(Object.assign(made, { id: "changes", open: wasOpen }));
}
