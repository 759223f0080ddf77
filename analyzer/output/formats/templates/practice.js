// Practice. A question is a hand, scored by its values; or it has a `right` choice, and the `rule` that says so.
// Where the strategy is a list, `data` has its `lines`.
// A mistake is asked again after so many other questions.
const COMES_ROUND_AFTER = 3;
// The page may be open in several tabs. They share the score, and each has its own mode and hand.
let stored, saved;

function storeKey() {
  return `analyzer practice ${data.digest}`;
}

function storedText() {
  try {
    return localStorage.getItem(storeKey());
  } catch {
    return null;
  }
}

function parsed(text) {
  try {
    return JSON.parse(text) ?? { mode: "study" };
  } catch {
    return { mode: "study" };
  }
}

// Takes in what other tabs have stored. It comes before every change, so that saving never undoes theirs.
function catchUp() {
  const text = storedText();
  if (text === stored) return;
  stored = text;
  const theirs = parsed(text);
  for (const mode of Object.keys(data.questions)) {
    const { question, chosen } = progress(mode);
    saved[mode] = { ...noProgress(), ...theirs[mode], question, chosen };
  }
}

function save() {
  try {
    localStorage.setItem(storeKey(), JSON.stringify(saved));
    stored = storedText();
  } catch {
    byId("unsaved").hidden = false;
  }
}

function noProgress() {
  return { asked: 0, right: 0, cost: 0, question: null, chosen: null, mistakes: [], due: [] };
}

function progress(mode = saved.mode) {
  return (saved[mode] ??= noProgress());
}

function question(number = progress().question) {
  const asked = data.questions[saved.mode][number];
  const hand = unpacked(data.hands[asked.hand]);
  const isRight = (at) => (asked.rule ? at === asked.right : !hand.choices[at].cost);
  const best = data.lines ? hand.choices[hand.play] : hand.choices.find((_, at) => isRight(at));
  return { ...asked, hand, handNumber: asked.hand, isRight, best };
}

// Common hands come up more often, but by the square root, so that rare ones are met too.
function randomQuestion(last) {
  const all = data.questions[saved.mode];
  const weights = all.map((each, at) => (at === last && all.length > 1 ? 0 : Math.sqrt(each.frequency)));
  let left = Math.random() * weights.reduce((sum, weight) => sum + weight);
  return Math.max(weights.findIndex((weight) => (left -= weight) < 0), 0);
}

function deal() {
  catchUp();
  const now = progress();
  const isDue = now.due.length && now.due[0].at <= now.asked;
  now.question = isDue ? now.due.shift().question : randomQuestion(now.question);
  now.chosen = null;
  showPractice();
}

function answer(chosen) {
  catchUp();
  const [now, asked] = [progress(), question()];
  if (now.chosen !== null) return;
  now.chosen = chosen;
  now.asked += 1;
  if (asked.isRight(chosen)) {
    now.right += 1;
  } else {
    now.cost += asked.rule ? 0 : asked.hand.choices[chosen].cost;
    now.mistakes.unshift([now.question, chosen]);
    now.due.push({ question: now.question, at: now.asked + COMES_ROUND_AFTER });
  }
  showPractice();
}

function verdict(asked, chosen) {
  if (data.lines) return listVerdict(asked.hand, chosen);
  const choice = asked.hand.choices[chosen];
  if (asked.isRight(chosen)) return `Right: ${choice.name}. ${asked.rule ?? ""}`.trim();
  if (asked.rule) return `You chose ${choice.name}, but it is ${asked.best.name}. ${asked.rule}`;
  const chose = choice.charted ? `The chart says ${choice.name} too, but with these cards that` : `You chose ${choice.name}, which`;
  return `${chose} costs ${choice.costs} of a bet. The best is ${asked.best.name}.`;
}

function score(now, asked) {
  if (!now.asked && asked.hand.isDraw) return "Tap the cards to hold, then draw. Each mistake is scored by what it costs.";
  if (!now.asked) return asked.rule ? "What does the chart say?" : "What would you do? Each mistake is scored by what it costs.";
  const cost = asked.rule ? "" : ` Your mistakes have cost ${now.cost.toFixed(6)} bets.`;
  return `${now.right} of ${now.asked} right.${cost}`;
}

// The rows of the hand that is waiting for an answer, if one is, do not give it away.
function mistakesTable(mistakes, hasCosts, waiting) {
  const rows = mistakes.map(([number, chosen]) => {
    const { hand, handNumber, best, given } = question(number);
    const choice = hand.choices[chosen];
    const line = data.lines ? [data.lines[hand.line].words] : [];
    const said = [choice.name, best.name, ...line].map((text) => (handNumber === waiting ? "?" : text));
    return [[hand.label, given].filter(Boolean).join(", "), ...said, ...(hasCosts ? [choice.costs] : [])];
  });
  const header = ["Cards", "Your choice", ...(data.lines ? ["The list's", "Line"] : ["Best"]), ...(hasCosts ? ["Cost"] : [])];
  const align = header.map((heading) => (heading === "Cost" ? "r" : "l"));
  return table("Your mistakes, latest first. Each comes round again.", align, data.lines ? 60 : 40, header, rows);
}

function showScore() {
  const [now, asked] = [progress(), question()];
  byId("score").textContent = score(now, asked);
  byId("mistakes").replaceChildren(mistakesTable(now.mistakes, !asked.rule, now.chosen === null && asked.handNumber));
  const after = now.chosen === null ? [] : ["next", !asked.rule && "answer", ...(data.lines ? ["line", "list"] : [])];
  showPanel("score", "hand", "question", "verdict", ...after, now.mistakes.length && "mistakes", now.asked && "restart");
}

function choiceButtons(hand, chosen, onChoice) {
  const choices = hand.choices.map((choice, at) => button(() => onChoice(at), choice.name));
  press(choices, choices[chosen]);
  return choices;
}

function showPractice() {
  const now = progress();
  if (now.question === null) return deal();
  const [asked, isAnswered] = [question(), now.chosen !== null];
  showCards(asked.hand, [asked.hand.about, asked.given].filter(Boolean).join(", "));
  // The choices stay where they are once one is made, so that the next hand's never come up under a finger.
  const choices = (asked.hand.isDraw ? holdButtons : choiceButtons)(asked.hand, now.chosen, answer);
  for (const [at, each] of choices.entries()) {
    each.disabled ||= isAnswered;
    each.title = `Key ${at + 1}`;
  }
  byId("question").classList.toggle("holds", Boolean(asked.hand.isDraw));
  byId("question").replaceChildren(...choices);
  byId("verdict").textContent = isAnswered ? verdict(asked, now.chosen) : "";
  if (isAnswered && !asked.rule) showValues(asked.hand, now.chosen);
  if (isAnswered && data.lines) showLine(asked.hand);
  showScore();
  // Not a choice, which a second Enter would make.
  byId(isAnswered ? "next" : "hand").focus();
  save();
}

function restart() {
  catchUp();
  const { right, asked } = progress();
  if (asked && !confirm(`Start again? Your score of ${right} of ${asked} and your list of mistakes will be lost.`)) return;
  catchUp();
  delete saved[saved.mode];
  showPractice();
}

function setMode(mode) {
  catchUp();
  saved.mode = mode;
  press(byId("modes").children, byId(mode));
  const isPractice = document.body.classList.toggle("practising", mode !== "study");
  chooseCell(null);
  if (isPractice) showPractice();
  else save();
}

window.addEventListener("storage", () => {
  catchUp();
  if (saved.mode !== "study") showScore();
});
document.addEventListener("keydown", (event) => {
  const isNumber = /^[1-9]$/.test(event.key) && !(event.altKey || event.ctrlKey || event.metaKey);
  if (!isNumber || saved.mode === "study" || event.target.matches("select")) return;
  byId("question").children[event.key - 1]?.click();
  byId("draw")?.focus(); // Enter then draws.
});

// Each chart of a page has its own score. The mode carries over from one to the next.
function startPractice() {
  stored = storedText();
  const before = saved?.mode;
  saved = parsed(stored);
  for (const each of byId("modes").children) {
    each.hidden = each.id !== "study" && !data.questions[each.id].length;
    each.onclick = () => setMode(each.id);
  }
  byId("next").onclick = deal;
  byId("restart").onclick = restart;
  const mode = before ?? saved.mode;
  setMode(byId(mode).hidden ? "study" : mode);
}
