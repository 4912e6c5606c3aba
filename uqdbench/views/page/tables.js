// Sorting. A click puts the best first, a second reverses that, and a third restores the table.

function sortKey(cell) {
  const text = cell.textContent.trim();
  const number = text.replaceAll(",", "").match(/^(over )?(-?[\d.]+)/);
  return number && cell.tagName === "TD" ? Number(number[2]) + (number[1] ? 0.5 : 0) : text;
}

/** The right edge fades while there are columns beyond it. */
function hintAtMore(scroller) {
  const hint = () =>
    scroller.classList.toggle(
      "more",
      scroller.scrollWidth - scroller.scrollLeft > scroller.clientWidth + 2,
    );
  scroller.onscroll = hint;
  new ResizeObserver(hint).observe(scroller);
}

function sortable(table) {
  const body = table.tBodies[0];
  const original = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  const byRank = table.classList.contains("ranked") ? headings[0] : null;
  if (byRank) byRank.ariaSort = "ascending";

  function sort(heading, order) {
    for (const each of headings) each.ariaSort = each === heading ? order : null;
    const rows = [...original];
    if (heading === byRank) {
      if (order === "descending") rows.reverse();
    } else {
      const sign = order === "ascending" ? 1 : -1;
      const key = (row) => sortKey(row.cells[heading.cellIndex]);
      rows.sort((one, other) => {
        const [a, b] = [key(one), key(other)];
        return (a === "") - (b === "") || sign * ((a > b) - (a < b));
      });
    }
    body.append(...rows);
    // A tie is with the next row in rank, so it shows only while that row comes next.
    const reordered = rows.some((row, i) => row !== original[i]);
    table.closest("section").classList.toggle("reordered", reordered);
  }

  for (const heading of headings) {
    const orders = ["ascending", "descending"];
    if (heading.dataset.better === "higher") orders.reverse();
    heading.onclick = () => {
      const next = orders[orders.indexOf(heading.ariaSort) + 1];
      if (next) sort(heading, next);
      else sort(byRank, "ascending");
    };
  }
}
