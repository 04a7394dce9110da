import { complain, post, why } from "./forms.js";

// The cookie has the token now, so it need not stay in the address bar.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (search && event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search.select();
  }
});

// A form that runs something. Its result has an address of its own, which Back can return to.
for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.textContent !== label) return;
    button.textContent = form.dataset.busy;
    try {
      const result = (await post(form)).headers.get("Content-Location");
      location.assign(result + new URL(form.action).hash);
    } catch (error) {
      complain(form, `Not run. ${why(error)} Then try again.`);
    }
    button.textContent = label;
  });
}

// Some browsers hide scrollbars, so a frame says when it holds more than it shows.
const frames = new ResizeObserver((entries) => {
  for (const frame of entries.map(({ target }) => target.closest(".scrolls, pre"))) {
    frame.classList.toggle("is-cut", frame.scrollWidth > frame.clientWidth + 1);
  }
});
for (const part of document.querySelectorAll(".prose :is(.scrolls, .scrolls > *, pre)")) {
  frames.observe(part);
}

for (const line of document.querySelectorAll(".source .last")) centre(line);

const tab = document.querySelector(".tabs [aria-current]");
tab?.parentElement.scrollTo(tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2, 0);

// Scrolls a listing to one of its lines, and leaves the page where it is.
export function centre(line) {
  const frame = line.closest(".source");
  frame.scrollTop = line.offsetTop - (frame.clientHeight - line.offsetHeight) / 2;
}
