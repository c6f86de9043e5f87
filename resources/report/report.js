"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

// A figure sorts by its number, whatever its unit. Cells without one come last either way.
function compare(a, b, direction) {
  const [x, y] = [a.dataset.order, b.dataset.order];
  if (x !== undefined && y !== undefined) return direction * (x - y);
  if (x !== undefined || y !== undefined) return x === undefined ? 1 : -1;
  return direction * collator.compare(a.textContent, b.textContent);
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const column = heading.cellIndex;
  const rows = [...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], direction));
  body.replaceChildren(...rows);
}

function addFilter(section) {
  const rows = [...section.querySelectorAll(".scroll:not(.sheet) tbody tr")];
  if (rows.length < 12) return;
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(" ");
    for (const row of rows) {
      const content = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => content.includes(word));
    }
  });
  section.querySelector("h2").append(input);
}

for (const heading of document.querySelectorAll("th:has(button)")) heading.addEventListener("click", () => sortBy(heading));
document.querySelectorAll("section").forEach(addFilter);

const shade = document.getElementById("shade");
shade.hidden = false;
shade.addEventListener("click", () => {
  const root = document.documentElement;
  root.dataset.shade = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
});

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open = true)));
