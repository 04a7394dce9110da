// Checks the learner's file whenever it changes. The server draws the verdict.
import { ask } from "./ask.js";
import { complain, elementIn, post, why } from "./forms.js";
import { centre } from "./page.js";

const PAUSE_MS = 500;
const STILL_RUNNING = 202;
const panel = document.getElementById("verdict");
const activity = document.getElementById("activity");
const hints = document.getElementById("hints");
let stamp = null;
let stampShown = null;
let latest = 0;

async function check(query = "") {
  const request = ++latest;
  const checked = stamp;
  panel.ariaBusy = "true";
  say("Checking…");
  try {
    let response, html;
    do {
      response = await ask(`${panel.dataset.address}/verdict?poll${query}`, { method: "POST" });
      html = await response.text();
      if (request !== latest) return;
    } while (response.status === STILL_RUNNING);
    if (!html) {
      stamp = null; // The file was saved again meanwhile.
      return;
    }
    show(html);
    if (stampShown !== null && stampShown !== checked) bringIntoView();
    stampShown = checked;
  } catch (error) {
    if (request === latest) say(`Not checked: ${error.message}`);
  }
}

function show(html) {
  panel.innerHTML = html;
  panel.ariaBusy = "false";
  const { status, progress } = panel.firstElementChild.dataset;
  const dot = document.querySelector(".side [aria-current] .dot");
  Object.assign(dot, { className: `dot is-${progress}`, ariaLabel: progress, title: progress });
  panel.querySelectorAll(".last").forEach(centre);
  say(status === "untouched" ? "Watching for saves" : `Watching for saves. Last check: ${status}`);
}

// The verdict on a save must be seen, even from the task or the hints below it.
function bringIntoView() {
  const { top, bottom } = panel.querySelector("header").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) activity.parentElement.scrollIntoView();
}

function say(words) {
  if (activity.textContent !== words) activity.textContent = words;
}

async function watch() {
  try {
    const now = await (await ask(`${panel.dataset.address}/stamp`)).text();
    if (now !== stamp) {
      stamp = now;
      // Not awaited: the next save must be able to end a check that hangs.
      check();
    }
  } catch (error) {
    stamp = null;
    panel.ariaBusy = "true";
    say(`Not watching: ${error.message}`);
  }
  setTimeout(watch, PAUSE_MS);
}

panel.addEventListener("click", (event) => {
  if (event.target.matches("[data-check]")) check("&anyway");
});
hints.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const html = await (await post(event.target, event.submitter)).text();
    hints.replaceChildren(...elementIn(html, "hints").childNodes);
    hints.querySelector("section:last-of-type").focus();
  } catch (error) {
    complain(event.target, `${why(error)} Then ask again.`);
  }
});
watch();
