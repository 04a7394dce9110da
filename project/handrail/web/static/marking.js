// Marks by key. Each change is sent at once, in order, and shown as saved only when it is.
import { ask } from "./ask.js";
import { Card } from "./card.js";

const { most, tab } = document.querySelector(".marking").dataset;
const cards = [...document.querySelectorAll(".pile")].map((element) => new Card(element));
// The server writes its files a second after the last mark.
const FILES_WRITTEN_MS = 3000;
let undoable = [];
let queue = Promise.resolve();
let current = null;
let nextLook = null;

function save(card, change) {
  if (!("comment" in change)) for (const part of ["ticked", "points"]) delete card.unsaved[part];
  Object.assign(card.unsaved, change);
  const sent = { ...card.unsaved };
  card.waiting += 1;
  card.label("pending", "saving");
  queue = queue.then(async () => {
    try {
      const version = { tab, points_seen: card.pointsSeen, comment_seen: card.commentSeen };
      const saved = await post(card, { ...sent, ...version });
      // Undoing further back than this save would take away what someone else did.
      if (saved.before !== card.latest) undoable = undoable.filter((step) => step.card !== card);
      undoable.push({ card, before: saved.before });
      if (card.waiting === 1) card.unsaved = {};
      else if (card.unsaved.comment === sent.comment) forgetComment(card);
      card.receive(saved, sent);
      showOverview(saved);
    } catch (error) {
      card.showFailure(error.message);
      tally();
    }
    card.waiting -= 1;
  });
}

function forgetComment(card) {
  for (const part of ["comment", "only_comment"]) delete card.unsaved[part];
}

function undo() {
  queue = queue.then(async () => {
    const step = undoable.pop();
    if (!step) return current.say("There is nothing to undo on this page. X takes a mark away.");
    const { card, before } = step;
    const sent = { undo: before, latest: card.latest, members: card.members };
    card.waiting += 1;
    go(card);
    try {
      const saved = await post(card, sent);
      if (card.waiting === 1) card.unsaved = {};
      card.receive(saved, sent);
      showOverview(saved);
    } catch (error) {
      card.say(error.message);
      card.label("blocked", "not undone");
    }
    card.waiting -= 1;
  });
}

async function post(card, fields) {
  clearTimeout(nextLook);
  nextLook = setTimeout(look, FILES_WRITTEN_MS);
  const body = new URLSearchParams({ answer: card.answer, ...fields });
  return (await ask(location.pathname + location.search, { method: "POST", body })).json();
}

function look() {
  queue = queue.then(async () => {
    try {
      showOverview(await (await ask(location.pathname)).json());
    } catch (error) {
      document.getElementById("files-problem").textContent = error.message;
    }
  });
}

function showOverview({ answers, problem }) {
  document.getElementById("files-problem").textContent = problem;
  for (const card of cards) {
    card.element.querySelector(".regraded").hidden = answers[card.answer]?.members === card.members;
  }
  const isNew = (answer) => !cards.some((card) => card.answer === answer);
  document.getElementById("new-answers").hidden = !Object.keys(answers).some(isNew);
  tally(Object.values(answers).map((answer) => answer.settled));
}

function tally(settled = cards.map((card) => card.element.matches(".settled"))) {
  const value = settled.filter(Boolean).length;
  Object.assign(document.getElementById("marked"), { max: settled.length || 1, value });
  document.getElementById("tally").textContent = `${value} of ${settled.length} marked`;
}

function saveTicks(card) {
  const ticked = card.boxes.filter((box) => box.checked);
  save(card, { ticked: ticked.map((box) => box.value).join(" ") });
}

function savePoints(card, points) {
  for (const box of card.boxes) box.checked = false;
  card.points.value = card.points.defaultValue = points;
  save(card, { points });
}

function saveComment(card) {
  card.comment.defaultValue = card.comment.value;
  save(card, { comment: card.comment.value });
}

// Takes one of the marks or comments that the card lists, all of which the marker has now seen.
function choose(card, { dataset: { part }, value }) {
  if (part === "comment") return save(card, { comment: value, only_comment: "yes" });
  card.pointsSeen = card.latest;
  save(card, { [part]: value });
}

function fullMarks(card) {
  const earning = card.boxes.filter((box) => box.dataset.points > 0);
  if (earning.reduce((sum, box) => sum + Number(box.dataset.points), 0) < most) {
    return savePoints(card, most);
  }
  for (const box of card.boxes) box.checked = earning.includes(box);
  saveTicks(card);
}

function reveal(element) {
  element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: "nearest" });
}

function go(card) {
  reveal(card?.element);
}

function onward(card) {
  const at = cards.indexOf(card);
  const next = [...cards.slice(at + 1), ...cards.slice(0, at)].find((each) => !each.isDone);
  const added = document.querySelector("#new-answers:not([hidden]) a");
  reveal(next?.element ?? added ?? document.getElementById("onward"));
}

const showWhole = (card) => card.element.querySelector("blockquote").classList.add("whole");

const KEYS = {
  0: (card) => savePoints(card, "0"),
  f: fullMarks,
  x: (card) => savePoints(card, ""),
  u: undo,
  c: (card) => card.comment.focus(),
  p: (card) => card.points.select(),
  m: showWhole,
  j: (card) => go(cards[cards.indexOf(card) + 1]),
  k: (card) => go(cards[cards.indexOf(card) - 1]),
  enter: onward,
};

function actionFor(event, card) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return null;
  if (event.target.matches("[name]")) {
    return (key === "enter" && !event.shiftKey) || key === "escape" ? go : null;
  }
  if (event.target.matches("a, button") && key === "enter") return null;
  if (!/^[1-9]$/.test(key)) return KEYS[key];
  return card.boxes.length ? () => card.boxes[key - 1]?.click() : () => savePoints(card, key);
}

const cutOff = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const isCut = target.scrollHeight > target.clientHeight + 1;
    target.classList.toggle("cut", isCut);
    target.nextElementSibling.hidden = !isCut;
  }
});

for (const card of cards) {
  cutOff.observe(card.element.querySelector("blockquote"));
  card.element.addEventListener("focusin", () => (current = card));
  card.element.addEventListener("change", ({ target }) => {
    if (target === card.comment) saveComment(card);
    else if (target === card.points) savePoints(card, target.value);
    else saveTicks(card);
  });
  card.element.addEventListener("click", ({ target }) => {
    if (target.matches("[data-part]")) choose(card, target);
    else if (target.closest(".more")) {
      showWhole(card);
      card.element.focus({ preventScroll: true });
    }
  });
}

addEventListener("keydown", (event) => {
  const within = cards.find((card) => card.element.contains(event.target));
  // The last mark leads on to the link below the answers, and can still be undone from there.
  const card = within ?? (event.target === document.body || event.key === "u" ? current : null);
  const action = card && actionFor(event, card);
  if (action) {
    event.preventDefault();
    // After a click on the margin, the first key only shows which answer the next one will mark.
    (within || action === undo ? action : go)(card);
  }
});

addEventListener("beforeunload", (event) => {
  document.activeElement.blur(); // A comment that is being typed is sent when it loses the focus.
  if (cards.some((card) => Object.keys(card.unsaved).length)) event.preventDefault();
});

// Whoever comes back from a terminal or a spreadsheet may have changed the folder there.
addEventListener("focus", look);

tally();
const linked = cards.find((card) => `#${card.element.id}` === location.hash);
current = linked ?? cards.find((card) => !card.isDone) ?? cards[0];
go(current);
