// Makes the text report's tables of traced GPUs sortable, and links their gaps to the timeline.
import { html } from "../dom.js";
import { data, report } from "../page.js";
import { sortableTable } from "../table.js";
import { name, PLAIN_UNITS, TIME_UNITS } from "../units.js";
/** @import { Report } from "../report.d.ts" */

const MOST_ROWS = 10;
const SIZES = new Map([...TIME_UNITS, ...PLAIN_UNITS].map(([suffix, size]) => [suffix, size]));

/** The figure that a cell shows, or null. @param {string} text */
function figureIn(text) {
  const [, digits, suffix] = text.replaceAll(",", "").match(/^\D?([\d.]+)(.*)$/) ?? [];
  return digits ? Number(digits) * (SIZES.get(suffix) ?? 1) : null;
}

/** @param {HTMLTableElement} table @param {string} label */
function makeSortable(table, label) {
  const [head, ...rows] = table.rows;
  const columns = [...head.cells].map((cell, at) => {
    const isText = at === 0 || cell.textContent === "device";
    const contents = new Map(rows.map((row) => [row, [...row.cells[at].childNodes]]));
    const texts = new Map(rows.map((row) => [row, row.cells[at].textContent ?? ""]));
    /** @type {import("../table.js").Column<HTMLTableRowElement>} */
    const column = {
      title: cell.textContent ?? "",
      kind: at === 0 ? "name" : undefined,
      cell: (row) => contents.get(row),
      key(row) {
        const text = texts.get(row) ?? "";
        if (row.classList.contains("faint")) return null; // It sums the rows that had no room.
        return isText ? text : figureIn(text);
      },
    };
    return column;
  });
  const { element } = sortableTable(columns, rows, { label, limit: MOST_ROWS });
  table.parentElement?.replaceWith(element);
}

/** @param {Element[]} names @param {{name: string}[]} work In the table's order. */
function addFullNames(names, work) {
  names.forEach((cell, at) => {
    if (!work[at] || cell.parentElement?.classList.contains("faint")) return;
    cell.replaceChildren(html("span", { title: name(work[at].name) }, cell.textContent));
  });
}

/** @param {Element[]} names @param {Report} facts */
function linkGaps(names, { gpus }) {
  const gaps = gpus.flatMap((gpu) => gpu.idle_gaps ?? []).sort((a, b) => b.length_ns - a.length_ns);
  names.forEach((cell, at) => {
    const detail = { start: gaps[at].start_ns, end: gaps[at].start_ns + gaps[at].length_ns };
    const click = () =>
      document.getElementById("timeline")?.dispatchEvent(new CustomEvent("frame", { detail }));
    const title = "Show this gap on the timeline";
    cell.replaceChildren(html("a", { href: "#timeline", title, click }, cell.textContent));
  });
}

/** A page that was made from a saved report has none. */
function hasStreams() {
  const packed = /** @type {import("../timeline/data.js").Packed | null} */ (data("timeline"));
  return packed?.tracks.some((track) => track.kind === "stream");
}

export function draw() {
  const facts = report();
  if (!facts) return;
  for (const table of document.getElementById("gpus")?.querySelectorAll("table") ?? []) {
    const title = table.parentElement?.previousElementSibling?.textContent ?? "";
    const names = [...table.querySelectorAll("tbody th")];
    if (title === "Kernels") addFullNames(names, facts.kernels);
    if (title === "Copies and fills") addFullNames(names, facts.copies);
    if (title.startsWith("Idle gaps") && hasStreams()) linkGaps(names, facts);
    makeSortable(table, title);
  }
}
