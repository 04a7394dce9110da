// Saves a practice sheet in place: the page stays where it is, and so does all that was typed.
import { complain, elementIn, post, why } from "./forms.js";

const sheet = document.getElementById("sheet");
const form = () => sheet.querySelector("form");
const questions = () => [...sheet.querySelectorAll(".question")];
const controls = (within) => [...within.querySelectorAll("[name^='answer.'], button")];
// The ids of the questions that were edited after the latest save was sent.
const editedSince = new Set();
let saving = false;

function markEdited(question) {
  editedSince.add(question.id);
  question.classList.add("edited");
  form().dataset.unsaved = "yes";
}

async function save() {
  editedSince.clear();
  saving = true;
  try {
    show(await (await post(form())).text());
  } catch (error) {
    complain(form(), `Not saved, but your answers are still here. ${why(error)} Then save again.`);
  }
  saving = false;
}

function show(html) {
  const anchor = questions().find((each) => each.getBoundingClientRect().bottom > innerHeight / 2);
  const top = anchor?.getBoundingClientRect().top;
  const typing = document.activeElement;
  const focused = controls(sheet).indexOf(typing);
  const before = questions().filter((question) => editedSince.has(question.id));

  const next = elementIn(html, "sheet");
  sheet.replaceChildren(...next.childNodes);
  for (const old of before) {
    const question = document.getElementById(old.id);
    const typed = controls(old);
    controls(question).forEach((control, at) => control.replaceWith(typed[at]));
    markEdited(question);
  }
  controls(sheet)[focused]?.focus({ preventScroll: true });
  const dot = ".side [aria-current] .dot";
  document.querySelector(dot).replaceWith(next.ownerDocument.querySelector(dot));

  const conflict = sheet.querySelector(".conflict");
  if (conflict) conflict.scrollIntoView({ block: "center" });
  else if (anchor) scrollBy(0, document.getElementById(anchor.id).getBoundingClientRect().top - top);
}

sheet.addEventListener("input", (event) => markEdited(event.target.closest(".question")));
sheet.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!saving) save();
});
addEventListener("beforeunload", (event) => {
  if (form()?.dataset.unsaved) event.preventDefault();
});
