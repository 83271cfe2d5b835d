// Sorts a table of results by the column whose heading is chosen.
for (const table of document.querySelectorAll(".result-table table")) {
  const body = table.tBodies[0];
  if (body.rows.length < 4) continue;
  for (const heading of table.tHead.rows[0].cells) {
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const number = (row) => parseFloat(text(row).replace("−", "-").replaceAll(",", ""));
    const sort = () => {
      const filled = [...body.rows].filter((row) => !["", "–"].includes(text(row)));
      const numeric = filled.every((row) => !Number.isNaN(number(row)));
      const was = heading.getAttribute("aria-sort");
      const sign = (was ? was === "descending" : !numeric) ? 1 : -1;
      filled.sort((a, b) => sign * (numeric ? number(a) - number(b) : text(a).localeCompare(text(b))));
      body.prepend(...filled);
      table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    };
    const button = document.createElement("button");
    button.title = "Sort by this column";
    button.append(...heading.childNodes);
    button.addEventListener("click", sort);
    if (button.textContent) heading.append(button);
  }
}
