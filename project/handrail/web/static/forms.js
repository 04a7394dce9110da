// Sends a form without leaving its page, so that a refusal loses nothing that was typed.
import { ask } from "./ask.js";

export function post(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  complain(form, "");
  return ask(form.action, { method: "POST", body });
}

// The element with this id in the page that the server answered with.
export function elementIn(html, id) {
  return new DOMParser().parseFromString(html, "text/html").getElementById(id);
}

// Says beside a form's button why it was not sent. An empty message takes that away.
export function complain(form, words) {
  form.querySelector("[data-problem]").textContent = words;
}

// An error's message as a sentence.
export function why(error) {
  return error.message[0].toUpperCase() + error.message.slice(1);
}
