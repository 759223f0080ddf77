// A page with a chart for each of several tables. The address says which is on show, as in #decks=2&surrender=late.
const picker = JSON.parse(byId("data").textContent);
let [shown, shownBefore] = [null, null];

// Undoes `Pieces.number` of output/formats/pieces.py.
function whole(number) {
  const piece = picker.pieces[number];
  if (typeof piece === "string") return piece;
  if (!Array.isArray(piece)) return Object.fromEntries(Object.entries(piece).map(([key, each]) => [key, whole(each)]));
  const [sort, ...rest] = piece;
  if (sort === 0) return rest[0];
  return sort === 1 ? rest.map(whole) : rest.flatMap(whole);
}

// The hands are stored field by field.
function dataOf(table) {
  const { hands: fields, ...rest } = whole(table.data);
  const hand = (group, at) => Object.fromEntries(Object.entries(fields).map(([name, groups]) => [name, groups[group][at]]));
  return { ...rest, hands: (fields.cards ?? []).map((group, number) => group.map((_, at) => hand(number, at))) };
}

const tables = picker.tables.map(([name, figure, html, data], at) => ({ choices: picker.choices[at], name, figure, html, data }));

function valueOf(table, axis) {
  return picker.axes[axis].options[table.choices[axis]];
}

function valuesOf(table) {
  return picker.axes.map((_, axis) => valueOf(table, axis).value);
}

// Of a table's values only its game, on a page that has several.
function gameOf(values) {
  return values.map((value, axis) => (picker.axes[axis].name === "game" ? value : null));
}

function narrowed(some, values) {
  for (const [axis, value] of values.entries()) {
    const having = some.filter((table) => valueOf(table, axis).value === value);
    if (having.length) some = having;
  }
  return some;
}

function areOfOneGame(table, other) {
  return String(gameOf(valuesOf(table))) === String(gameOf(valuesOf(other)));
}

// The table that has the most of these values, the earlier ones first. Of several it is the most like the usual one.
function nearest(values) {
  const [some, usual] = [narrowed(tables, values), tables[picker.usual]];
  return some.some((table) => areOfOneGame(table, usual)) ? narrowed(some, valuesOf(usual))[0] : some[0];
}

function addressOf(table) {
  return `#${new URLSearchParams(picker.axes.map(({ name }, axis) => [name, valueOf(table, axis).value]))}`;
}

function showAddressed() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const table = nearest(picker.axes.map(({ name }) => asked.get(name)));
  const given = new URLSearchParams(addressOf(table).slice(1));
  const lacking = [...asked].filter(([name, value]) => given.get(name) !== value).map((each) => each.join("="));
  byId("unknown").hidden = !lacking.length;
  byId("unknown").textContent = `This page has no table with ${lacking.join(" and ")}. The nearest one is shown.`;
  if (table !== shown) showTable(table);
}

function choose(axis, value) {
  const values = valuesOf(shown).map((each, at) => (at === axis ? value : each));
  const table = nearest(picker.axes[axis].name === "game" ? gameOf(values) : values);
  // The entry of an open panel is given over, since the panel closes.
  history[history.state ? "replaceState" : "pushState"](null, "", addressOf(table));
  showAddressed();
  byId("choices").children[axis].focus();
}

// A choice offers what some table has along with the choices before it.
function showChoices() {
  let some = tables;
  for (const [axis, select] of [...byId("choices").children].entries()) {
    const options = new Set(some.map((table) => valueOf(table, axis)));
    select.replaceChildren(...[...options].map(({ value, words }) => new Option(words, value)));
    select.value = valueOf(shown, axis).value;
    some = some.filter((table) => table.choices[axis] === shown.choices[axis]);
  }
}

function showTable(table) {
  [shown, shownBefore] = [table, shown];
  const wasOpen = byId("changes")?.open;
  const sheet = make("template");
  sheet.innerHTML = whole(table.html).flat().join("");
  const [heading, ...parts] = sheet.content.querySelector("main").children;
  document.querySelector("h1").textContent = heading.textContent;
  document.title = `${heading.textContent}: ${table.name}`;
  while (byId("lookup").nextSibling) byId("lookup").nextSibling.remove();
  byId("lookup").after(...parts);
  byId("chosen").textContent = [table.name, table.figure].filter(Boolean).join(": ");
  showChoices();
  startChart(dataOf(table));
  showChanges(wasOpen);
}

function startPicker() {
  for (const [axis, { name, label }] of picker.axes.entries()) {
    const select = Object.assign(make("select"), { name, title: label, onchange: () => choose(axis, select.value) });
    select.setAttribute("aria-label", label);
    byId("choices").append(select);
  }
  window.addEventListener("hashchange", showAddressed);
  showAddressed();
}
