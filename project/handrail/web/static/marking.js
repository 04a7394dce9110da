// Marks by key. Each change is sent at once, in order, and shown as saved only when it is.
import { ask } from "./ask.js";

const piles = [...document.querySelectorAll(".pile")];
const most = document.querySelector(".marking").dataset.most;
const waiting = new Map();
let queue = Promise.resolve();
let current = null;

const boxes = (pile) => [...pile.querySelectorAll("[type=checkbox]")];
const field = (pile, name) => pile.querySelector(`[name=${name}]`);
const isDone = (pile) => pile.matches(".settled") || waiting.get(pile)?.count > 0;

function save(pile, change) {
  // What failed to save goes along with the next change, unless that replaces it.
  const state = waiting.get(pile) ?? { count: 0, unsaved: {} };
  waiting.set(pile, state);
  if (!("comment" in change)) for (const name of ["ticked", "points"]) delete state.unsaved[name];
  Object.assign(state.unsaved, change);
  const body = new URLSearchParams({ answer: pile.dataset.answer, ...state.unsaved });
  state.count += 1;
  label(pile, "pending", "saving");
  queue = queue.then(async () => {
    try {
      const saved = await (await ask(location.pathname, { method: "POST", body })).json();
      if (state.count === 1) showSaved(pile, saved);
    } catch (error) {
      pile.classList.remove("settled");
      pile.querySelector(".notice").textContent = error.message;
      label(pile, "failed", "not saved");
    }
    state.count -= 1;
    tally();
  });
}

function showSaved(pile, saved) {
  waiting.delete(pile);
  pile.classList.toggle("settled", saved.settled);
  pile.querySelector(".notice").textContent = saved.flag;
  document.getElementById("files-problem").textContent = saved.problem;
  const points = field(pile, "points");
  if (document.activeElement !== points) points.value = saved.points;
  showMark(pile, saved.points);
}

function showMark(pile, points) {
  if (pile.matches(".settled")) label(pile, "passed", `saved: ${points} of ${most}`);
  else label(pile, "untouched", "unmarked");
}

function label(pile, status, words) {
  Object.assign(pile.querySelector(".badge"), { className: `badge is-${status}`, textContent: words });
}

function tally() {
  const settled = piles.filter((pile) => pile.matches(".settled")).length;
  document.getElementById("marked").value = settled;
  document.getElementById("tally").textContent = `${settled} of ${piles.length} marked`;
}

function saveTicks(pile) {
  const ticked = boxes(pile).filter((box) => box.checked);
  save(pile, { ticked: ticked.map((box) => box.value).join(" ") });
}

function savePoints(pile, points) {
  for (const box of boxes(pile)) box.checked = false;
  field(pile, "points").value = points;
  save(pile, { points });
}

function fullMarks(pile) {
  const earning = boxes(pile).filter((box) => box.dataset.points > 0);
  if (earning.reduce((sum, box) => sum + Number(box.dataset.points), 0) < most) {
    return savePoints(pile, most);
  }
  for (const box of boxes(pile)) box.checked = earning.includes(box);
  saveTicks(pile);
}

function go(target) {
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

function onward(pile) {
  const at = piles.indexOf(pile);
  const ahead = [...piles.slice(at + 1), ...piles.slice(0, at)];
  go(ahead.find((each) => !isDone(each)) ?? document.getElementById("onward"));
}

const KEYS = {
  0: (pile) => savePoints(pile, "0"),
  f: fullMarks,
  u: (pile) => savePoints(pile, ""),
  c: (pile) => field(pile, "comment").focus(),
  p: (pile) => field(pile, "points").select(),
  j: (pile) => go(piles[piles.indexOf(pile) + 1]),
  k: (pile) => go(piles[piles.indexOf(pile) - 1]),
  enter: onward,
};

function actionFor(event, pile) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return null;
  if (event.target.matches("[name]")) {
    return (key === "enter" && !event.shiftKey) || key === "escape" ? go : null;
  }
  if (!/^[1-9]$/.test(key)) return KEYS[key];
  return boxes(pile).length ? () => boxes(pile)[key - 1]?.click() : () => savePoints(pile, key);
}

for (const pile of piles) {
  showMark(pile, field(pile, "points").value);
  pile.addEventListener("focusin", () => (current = pile));
  pile.addEventListener("change", ({ target }) => {
    if (target.name === "comment") save(pile, { comment: target.value });
    else if (target.name === "points") savePoints(pile, target.value);
    else saveTicks(pile);
  });
}

addEventListener("keydown", (event) => {
  // After a click on the margin, the first key only shows which answer the next one will mark.
  const adrift = event.target === document.body;
  const pile = adrift ? current : event.target.closest(".pile");
  const action = pile && actionFor(event, pile);
  if (action) {
    event.preventDefault();
    (adrift ? go : action)(pile);
  }
});

addEventListener("beforeunload", (event) => {
  document.activeElement.blur(); // A comment that is being typed is sent when it loses the focus.
  if (waiting.size) event.preventDefault();
});

if (piles.length) {
  tally();
  go(piles.find((pile) => !isDone(pile)) ?? piles[0]);
}
