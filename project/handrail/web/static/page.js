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

for (const form of document.querySelectorAll("form[data-unsaved]")) {
  form.addEventListener("input", () => (form.dataset.unsaved = "yes"));
  form.addEventListener("submit", () => (form.dataset.unsaved = ""));
  addEventListener("beforeunload", (event) => {
    if (form.dataset.unsaved) event.preventDefault();
  });
}

for (const form of document.querySelectorAll("form[data-busy]")) {
  const button = form.querySelector("button");
  const label = button.textContent;
  form.addEventListener("submit", () => (button.textContent = form.dataset.busy));
  addEventListener("pageshow", () => (button.textContent = label));
}

for (const line of document.querySelectorAll(".source .last")) centre(line);

const tab = document.querySelector(".tabs [aria-current]");
tab?.parentElement.scrollTo(tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2, 0);

// Scrolls a listing to one of its lines, and leaves the page where it is.
export function centre(line) {
  const frame = line.closest(".source");
  frame.scrollTop = line.offsetTop - (frame.clientHeight - line.offsetHeight) / 2;
}
