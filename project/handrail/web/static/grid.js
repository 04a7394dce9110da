// Sorts the class by the column whose heading is clicked. The address keeps the choice for Back.
const headings = [...document.querySelectorAll(".grid thead th")];
const body = document.querySelector(".grid tbody");
const byName = [...body.rows];

function sort(column, descending) {
  // Work without a score comes before the lowest score.
  const value = (row) => (column ? Number(row.cells[column].dataset.score || -1) : byName.indexOf(row));
  body.append(...byName.toSorted((a, b) => (value(a) - value(b)) * (descending ? -1 : 1)));
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
}

headings.forEach((heading, column) => {
  heading.querySelector("button").addEventListener("click", () => {
    const descending = heading.getAttribute("aria-sort") === "ascending";
    sort(column, descending);
    const address = new URL(location);
    address.searchParams.set("sort", `${descending ? "-" : ""}${column}`);
    history.replaceState(null, "", address);
  });
});

const [, minus, column] = /^(-?)(\d+)$/.exec(new URL(location).searchParams.get("sort")) ?? [];
if (headings[column]) sort(Number(column), Boolean(minus));

// Brings the column of a chosen rule or question out from behind the edge.
const chosen = document.querySelector(".grid th.chosen");
if (chosen) chosen.closest(".grid").scrollLeft = chosen.offsetLeft - headings[0].offsetWidth;
