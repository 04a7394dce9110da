// One answer on the marking page: what it shows, and which version of the marks that is.
const most = document.querySelector(".marking").dataset.most;

export class Card {
  waiting = 0; // Requests that have no reply yet.
  unsaved = {}; // What failed to save goes along with the next change.

  constructor(element) {
    this.element = element;
    this.answer = element.dataset.answer;
    this.members = element.dataset.members;
    this.boxes = [...element.querySelectorAll("[type=checkbox]")];
    this.points = element.querySelector("[name=points]");
    this.comment = element.querySelector("[name=comment]");
    this.latest = this.pointsSeen = this.commentSeen = Number(element.dataset.seen);
    this.showStatus(this.points.value, "conflict" in element.dataset);
  }

  get isDone() {
    return this.element.matches(".settled") || this.waiting > 0;
  }

  label(status, words) {
    const badge = this.element.querySelector(".badge");
    Object.assign(badge, { className: `badge is-${status}`, textContent: words });
  }

  say(words) {
    this.element.querySelector(".notice").textContent = words;
  }

  showStatus(points, conflict) {
    if (this.element.matches(".settled")) this.label("passed", `saved: ${points} of ${most}`);
    else if (conflict) this.label("blocked", "conflict");
    else if (points) this.label("blocked", "mark again");
    else this.label("untouched", "unmarked");
  }

  // Takes the reply to `sent`. A part counts as seen once this page has written or shown it.
  receive(saved, sent) {
    this.latest = saved.latest;
    const undone = "undo" in sent;
    const marked = "points" in sent || "ticked" in sent;
    if (undone || (marked && !saved.points_clashed)) this.pointsSeen = saved.latest;
    if (undone || ("comment" in sent && !saved.comment_clashed)) this.commentSeen = saved.latest;
    if (this.waiting === 1) this.show(saved);
  }

  show(saved) {
    this.element.classList.toggle("settled", saved.settled);
    const differences = this.element.querySelector(".differences");
    if (differences.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    differences.innerHTML = saved.differences;
    this.say(explanation(saved));
    this.showStatus(saved.points, saved.conflict);
    if (!("comment" in this.unsaved) && fill(this.comment, saved.comment)) {
      this.commentSeen = saved.latest;
    }
    // The next key may be on its way already, so it must not settle a conflict that is news.
    if (saved.points_clashed && saved.conflict) return;
    for (const box of this.boxes) box.checked = saved.ticked.includes(Number(box.value));
    if (fill(this.points, saved.points)) this.pointsSeen = saved.latest;
  }

  showFailure(message) {
    this.element.classList.remove("settled");
    this.say(message);
    this.label("failed", "not saved");
  }
}

// Sets a field, unless someone is typing in it. Its default value is what was last sent or shown.
function fill(field, value) {
  if (document.activeElement === field && field.value !== field.defaultValue) return false;
  field.defaultValue = value;
  if (field.value !== value) field.value = value;
  return true;
}

function explanation(saved) {
  const lines = saved.flag ? [`${saved.flag}.`] : [];
  if (saved.points_clashed) {
    const outcome = saved.conflict ? "Both marks are kept: choose one." : "That mark stands.";
    lines.push(`This answer was marked elsewhere after this page was loaded. ${outcome}`);
  }
  if (saved.comment_clashed) {
    lines.push("The comment was changed elsewhere too. Both are kept: edit them as you wish.");
  }
  return lines.join("\n");
}
