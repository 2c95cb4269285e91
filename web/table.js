// A table that sorts by any column, and shows a long list a part at a time.
import { html } from "./dom.js";
import { count } from "./units.js";

/**
 * `kind` is a class: "name" and "text" align left, and "bar" holds a `bar()`. A column with a `key`
 * sorts by it, text from A and figures from the largest, with nulls last.
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => import("./dom.js").Child | import("./dom.js").Child[]} cell
 * @property {(row: Row) => number | string | null} [key]
 * @property {"name" | "text" | "bar"} [kind]
 */

/** The content of a "bar" cell. @param {number} fraction */
export const bar = (fraction) => html("i", { style: `--share:${Math.min(fraction, 1) || 0}` });

/**
 * A figure after a sign such as ~, ≥ or ?, which gives its reason when pointed at.
 * @param {string} mark @param {string} reason
 */
export const marked = (
  mark,
  reason,
  figure = "",
) => [html("abbr", { title: reason }, mark), figure];

/**
 * @template Row
 * @param {(row: Row) => number | string | null} key @param {boolean} descending
 * @returns {(a: Row, b: Row) => number}
 */
export function byKey(key, descending) {
  return (a, b) => {
    const first = key(a), second = key(b);
    if (first === null || second === null) return Number(first === null) - Number(second === null);
    return (first < second ? -1 : first > second ? 1 : 0) * (descending ? -1 : 1);
  };
}

/**
 * `sortedBy` is a column's title. `decorate` may add to each row's element.
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows
 * @param {{label: string, sortedBy?: string, limit?: number,
 *          decorate?: (element: HTMLTableRowElement, row: Row) => void}} options
 */
export function sortableTable(columns, rows, { label, sortedBy, limit = 25, decorate }) {
  /** @param {Column<Row>} [column] */
  const isFigure = (column) => column?.kind !== "name" && column?.kind !== "text";
  let sorted = columns.find((column) => column.title === sortedBy);
  let descending = isFigure(sorted), shown = limit;

  /** @param {Column<Row>} column */
  function heading(column) {
    const click = () => {
      descending = column === sorted ? !descending : isFigure(column);
      sorted = column;
      refresh();
    };
    const title = column.key
      ? html("button", { type: "button", click }, column.title)
      : column.title;
    return html("th", { scope: "col", class: column.kind }, title);
  }

  /** @param {Row} row */
  function line(row) {
    const cells = columns.map(({ kind, cell }) =>
      kind === "name"
        ? html("th", { scope: "row", class: kind }, cell(row))
        : html("td", { class: kind }, cell(row))
    );
    const element = html("tr", {}, cells);
    decorate?.(element, row);
    return element;
  }

  function refresh() {
    const ordered = sorted?.key ? rows.toSorted(byKey(sorted.key, descending)) : rows;
    body.replaceChildren(...ordered.slice(0, shown).map(line));
    headings.forEach((each, at) => {
      if (columns[at] !== sorted) each.removeAttribute("aria-sort");
      else each.setAttribute("aria-sort", descending ? "descending" : "ascending");
    });
    more.hidden = rows.length <= shown;
    more.textContent = `Show more (${count(rows.length - shown)} left)`;
  }

  const headings = columns.map(heading), body = html("tbody");
  const more = html("button", {
    type: "button",
    class: "more",
    click() {
      shown += Math.min(shown * 3, 1000);
      refresh();
    },
  });
  const head = html("thead", {}, html("tr", {}, headings));
  const table = html("table", { "aria-label": label }, head, body);
  refresh();
  return {
    element: html("div", {}, html("div", { class: "scroll" }, table), more),
    /** @param {Row[]} next */
    setRows(next) {
      rows = next;
      shown = limit;
      refresh();
    },
  };
}
