// A sortable table of any length. Only the rows in sight are in the document.
import { html } from "../dom.js";
/** @import { Child } from "../dom.js" */

const ROW_PX = 30;
const ROWS_IN_SIGHT = 16;
const SPARE_ROWS = 20;
const MOST_INDENTS = 10;

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: R) => number | string | null} key What it sorts by. Unknowns go last.
 * @property {(row: R) => Child | Child[]} cell
 * @property {string} [className]
 */

/**
 * @template R
 * @typedef {object} Nesting
 * @property {(row: R) => number} depth From 1.
 * @property {(row: R) => boolean | null} isOpen Null for a row with nothing under it.
 * @property {(row: R) => void} toggle
 * @property {(row: R) => R | null} parent
 */

/**
 * @template R
 * @typedef {object} GridOptions
 * @property {string} id
 * @property {string} label
 * @property {Column<R>[]} columns The first holds the row's name.
 * @property {(order: ((a: R, b: R) => number) | null) => R[]} rows Null asks for their own order.
 * @property {Column<R>} [sortedBy] Without one, a third click on a title undoes its sort.
 * @property {Nesting<R>} [nesting]
 * @property {(row: R) => void} onSelect
 * @property {(row: R) => void} [onOpen] For Enter or a double click.
 */

/** @template R */
export class Grid {
  #options;
  /** @type {R[]} */
  #rows = [];
  /** @type {R | null} */
  #selected = null;
  /** @type {{ column: Column<R>, isReversed: boolean } | null} */
  #sort;
  #titles;
  #body = html("tbody");
  #table;

  /** @param {GridOptions<R>} options */
  constructor(options) {
    this.#options = options;
    this.#sort = options.sortedBy ? { column: options.sortedBy, isReversed: false } : null;
    this.#titles = options.columns.map((column) => {
      const button = html("button", { type: "button" }, column.title);
      button.addEventListener("click", () => this.#sortBy(column));
      return html("th", { scope: "col", class: column.className }, button);
    });
    this.#table = html(
      "table",
      { role: options.nesting ? "treegrid" : "grid", tabindex: "0", "aria-label": options.label },
      html("thead", {}, html("tr", {}, ...this.#titles)),
      this.#body,
    );
    this.element = html(
      "div",
      { class: "scroll long-table", id: options.id, tabindex: "-1" },
      this.#table,
    );
    this.element.style.maxHeight = `${(ROWS_IN_SIGHT + 1.5) * ROW_PX}px`;
    this.element.style.setProperty("--row", `${ROW_PX}px`);
    this.element.addEventListener("scroll", () => this.#draw());
    this.#table.addEventListener("keydown", (event) => this.#press(event));
    this.#body.addEventListener("click", (event) => this.#click(event));
    this.refresh();
  }

  /** Asks for the rows again. */
  refresh() {
    this.#rows = this.#options.rows(this.#order());
    this.#table.ariaRowCount = String(this.#rows.length + 1);
    this.#options.columns.forEach((column, i) => {
      const isUp = (i === 0) !== this.#sort?.isReversed;
      this.#titles[i].ariaSort = column !== this.#sort?.column
        ? null
        : isUp
        ? "ascending"
        : "descending";
    });
    this.#draw();
  }

  /**
   * Marks the row, and scrolls the table but not the page to it.
   * @param {R | null} row
   */
  select(row) {
    this.#selected = row;
    const index = row === null ? -1 : this.#rows.indexOf(row), port = this.element;
    if (index >= 0) {
      const lowest = (index + 2) * ROW_PX - port.clientHeight;
      port.scrollTop = Math.min(Math.max(port.scrollTop, lowest), index * ROW_PX);
    }
    this.#draw();
  }

  /** Names start from A, and figures from the largest. */
  #order() {
    if (!this.#sort) return null;
    const { column: { key }, isReversed } = this.#sort;
    const names = new Intl.Collator("en", { numeric: true });
    return (/** @type {R} */ first, /** @type {R} */ second) => {
      const a = key(first), b = key(second);
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      const order = typeof a === "string" ? names.compare(a, String(b)) : Number(b) - a;
      return isReversed ? -order : order;
    };
  }

  /** @param {Column<R>} column */
  #sortBy(column) {
    const sort = this.#sort?.column === column ? this.#sort : null;
    const isUndone = sort?.isReversed && !this.#options.sortedBy;
    this.#sort = isUndone ? null : { column, isReversed: sort ? !sort.isReversed : false };
    this.element.scrollTop = 0;
    this.refresh();
  }

  /** @param {R | null | undefined} row */
  #pick(row) {
    if (!row) return;
    this.select(row);
    this.#options.onSelect(row);
  }

  /** @param {R} row */
  #toggle(row) {
    this.#options.nesting?.toggle(row);
    this.refresh();
  }

  /** @param {MouseEvent} event */
  #click({ target, detail }) {
    if (!(target instanceof Element)) return;
    const row = this.#rows[Number(target.closest("tr")?.ariaRowIndex ?? NaN) - 2];
    if (!row || getSelection()?.type === "Range" && detail === 1) return;
    if (target.matches(".grid-fold")) this.#toggle(row);
    else if (detail === 2) this.#options.onOpen?.(row);
    else this.#pick(row);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const rows = this.#rows, { nesting, onOpen } = this.#options;
    const index = this.#selected === null ? -1 : rows.indexOf(this.#selected);
    const at = rows[index], isOpen = at && nesting?.isOpen(at);
    const move = (/** @type {number} */ step) => () =>
      this.#pick(rows[Math.max(0, Math.min(index + step, rows.length - 1))]);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: move(-1),
      ArrowDown: move(1),
      PageUp: move(-ROWS_IN_SIGHT),
      PageDown: move(ROWS_IN_SIGHT),
      Home: move(-Infinity),
      End: move(Infinity),
      ArrowLeft: () => isOpen ? this.#toggle(at) : this.#pick(at && nesting?.parent(at)),
      ArrowRight: () => isOpen === false ? this.#toggle(at) : isOpen && move(1)(),
      Enter: () => at && onOpen?.(at),
    };
    if (event.target !== this.#table || !Object.hasOwn(actions, event.key) || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  #draw() {
    const rows = this.#rows;
    const top = Math.min(Math.floor(this.element.scrollTop / ROW_PX), rows.length - ROWS_IN_SIGHT);
    const first = Math.max(0, top - SPARE_ROWS);
    const end = Math.min(rows.length, first + ROWS_IN_SIGHT + 2 * SPARE_ROWS);
    this.#table.removeAttribute("aria-activedescendant");
    this.#body.replaceChildren(
      ...gap(first),
      ...rows.slice(first, end).map((row, i) => this.#rowElement(row, first + i)),
      ...gap(rows.length - end),
    );
    if (rows.length === 0) {
      this.#body.append(html("tr", {}, html("td", { class: "grid-empty" }, "No match")));
    }
  }

  /**
   * @param {R} row
   * @param {number} index
   */
  #rowElement(row, index) {
    const { columns, nesting, id } = this.#options;
    const cells = columns.map(({ cell, className }) => html("td", { class: className }, cell(row)));
    const element = html("tr", { "aria-rowindex": String(index + 2) }, ...cells);
    if (nesting) nest(element, cells[0], nesting.depth(row), nesting.isOpen(row));
    if (row === this.#selected) {
      element.id = `${id}-row-${index}`;
      element.ariaSelected = "true";
      this.#table.setAttribute("aria-activedescendant", element.id);
    }
    return element;
  }
}

/** @param {number} rows */
function gap(rows) {
  const element = html("tr", { "aria-hidden": "true", class: "grid-gap" });
  element.style.height = `${rows * ROW_PX}px`;
  return rows > 0 ? [element] : [];
}

/**
 * A row that is too deep to indent gives its depth as a number.
 * @param {HTMLElement} row
 * @param {HTMLElement} cell
 * @param {number} depth
 * @param {boolean | null} isOpen
 */
function nest(row, cell, depth, isOpen) {
  row.ariaLevel = String(depth);
  row.ariaExpanded = isOpen === null ? null : String(isOpen);
  cell.style.setProperty("--indents", String(Math.min(depth - 1, MOST_INDENTS)));
  if (depth - 1 > MOST_INDENTS) {
    cell.prepend(html("span", { class: "grid-depth" }, `[${depth - 1}]`));
  }
  cell.prepend(html("span", { class: isOpen === null ? "grid-leaf" : "grid-fold" }));
}
