// Checks the learner's file whenever it changes. The server draws the verdict.
import { ask } from "./ask.js";
import { centre } from "./page.js";

const PAUSE_MS = 500;
const panel = document.getElementById("verdict");
const activity = document.getElementById("activity");
let stamp = null;
let latest = 0;

async function check(query = "") {
  const request = ++latest;
  panel.ariaBusy = "true";
  say("Checking…");
  try {
    const response = await ask(`${panel.dataset.address}/verdict${query}`, { method: "POST" });
    const html = await response.text();
    if (request !== latest) return;
    if (html) show(html);
    else stamp = null; // The file was saved again meanwhile.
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
  if (event.target.matches("[data-check]")) check("?anyway");
});
watch();
