// Rows on one canvas, of which only those in sight are painted, with a pointer and a keyboard cursor.
import { html } from "../dom.js";
import { canvasContext, color } from "../theme.js";
import { hideTooltip, showTooltip } from "../tooltip.js";
import { followGestures, followKey } from "./view.js";

/** @typedef {import("./view.js").View} View */
/**
 * What is at some place in a row, with its tooltip.
 * @typedef {{start: number, end: number, title: string, rows: [string, string][], note?: string}} Hit
 */
/**
 * `paint` is clipped to the time axis and `label` is not. Both draw from y = 0.
 * @typedef {object} Row
 * @property {number} height
 * @property {(context: CanvasRenderingContext2D, view: View) => void} [paint]
 * @property {(context: CanvasRenderingContext2D, view: View) => void} [label]
 * @property {(time: number, reach: number) => Hit | undefined} [find]
 * @property {(from: Hit, direction: number, view: View) => Hit | undefined} [step]
 * @property {(time: number) => Hit | undefined} [nextMatch] Of the search, after that time.
 * @property {[title: string, rows: [string, string][]]} [about] The tooltip of its label.
 */

export class Pane {
  /** @type {Row[]} */
  #rows = [];
  /** Of each row, and then of the bottom. */
  #tops = [0];
  /** @type {{row: number, hit: Hit} | undefined} */
  #cursor;
  #canvas = html("canvas");
  #content = html("div", {}, this.#canvas);

  /**
   * @param {View} view @param {string} kind @param {string} label
   * @param {(context: CanvasRenderingContext2D, height: number) => void} paintBackground
   */
  constructor(view, kind, label, paintBackground) {
    this.view = view;
    this.paintBackground = paintBackground;
    this.element = html("div", {
      class: `pane ${kind}`,
      tabindex: 0,
      role: "application",
      "aria-label": label,
      "aria-describedby": "timeline-keys",
      scroll: () => this.#paint(),
      blur: () => this.#point(undefined),
    }, this.#content);
    this.element.addEventListener("keydown", (event) => this.#press(event));
    followGestures(this.#canvas, view, (event) => this.#hover(event));
    this.#canvas.addEventListener("pointermove", (event) => {
      if (event.buttons) this.#point(undefined);
      else this.#hover(event);
    });
    this.#canvas.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") this.#point(undefined);
    });
    this.#canvas.addEventListener("dblclick", () => this.#cursor && view.frame(this.#cursor.hit));
    view.painters.push(() => this.#paint());
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    let bottom = 0;
    this.#rows = rows;
    this.#tops = [0, ...rows.map((row) => bottom += row.height)];
    this.#cursor = undefined;
    this.#content.style.height = `${bottom}px`;
    this.element.hidden = !rows.length;
  }

  /**
   * Goes to the search's first match after a time, and gives its start if there is one.
   * @param {Pane[]} panes
   */
  static findNext(panes, after = -1) {
    const found = panes.flatMap((pane) =>
      pane.#rows.flatMap((each, row) => {
        const hit = each.nextMatch?.(after);
        return hit ? [{ pane, row, hit }] : [];
      })
    );
    if (!found.length) return undefined;
    const first = found.reduce((best, each) => each.hit.start < best.hit.start ? each : best);
    const { start, end } = first.hit, { view } = first.pane;
    if (end > start && end - start < view.nsPerPixel * 4) {
      view.show(start - (end - start) * 8, end + (end - start) * 8);
    }
    for (const pane of panes) pane.#point(undefined);
    first.pane.#moveTo(first.row, first.hit);
    return start;
  }

  #paint() {
    const { view, element: { clientWidth: width, clientHeight: height, scrollTop } } = this;
    if (!width) return;
    const context = canvasContext(this.#canvas, width, height);
    context.textBaseline = "middle";
    /** @param {"paint" | "label"} part */
    const paintRows = (part) =>
      this.#rows.forEach((row, at) => {
        const top = this.#tops[at] - scrollTop;
        if (top > height || top + row.height < 0) return;
        context.save();
        context.translate(0, top);
        row[part]?.(context, view);
        context.restore();
      });
    context.save();
    context.rect(view.left, 0, view.right - view.left, height);
    context.clip();
    this.paintBackground(context, height);
    paintRows("paint");
    this.#paintCursor(context);
    context.restore();
    paintRows("label");
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintCursor(context) {
    if (!this.#cursor) return;
    const { view } = this, { row, hit } = this.#cursor;
    const left = Math.max(view.x(hit.start), -2), right = Math.min(view.x(hit.end), view.right + 2);
    const top = this.#tops[row] - this.element.scrollTop;
    context.strokeStyle = color("ink");
    context.lineWidth = 1.5;
    context.strokeRect(left, top, right - left, this.#rows[row].height - 1);
  }

  /** @param {{row: number, hit: Hit} | undefined} cursor */
  #point(cursor) {
    if (!cursor) hideTooltip();
    if (cursor || this.#cursor) this.view.repaint();
    this.#cursor = cursor;
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const { view } = this, box = this.#canvas.getBoundingClientRect();
    const x = event.clientX - box.left, y = event.clientY - box.top + this.element.scrollTop;
    const row = this.#tops.findIndex((top) => top > y) - 1, { find, about } = this.#rows[row] ?? {};
    const hit = x >= view.left ? find?.(view.time(x), view.nsPerPixel * 3) : undefined;
    this.#point(hit && { row, hit });
    if (hit) showTooltip(event, hit.title, hit.rows, hit.note);
    else if (about && (x < view.left || !find)) showTooltip(event, ...about);
  }

  /** @param {number} row @param {Hit} hit */
  #moveTo(row, hit) {
    const { view, element } = this;
    if (hit.end < view.from || hit.start > view.to) view.pan(hit.start - view.from - view.span / 3);
    const [top, bottom] = this.#tops.slice(row, row + 2);
    const least = bottom + 24 - element.clientHeight;
    element.scrollTop = Math.min(Math.max(element.scrollTop, least), top - 32);
    this.#point({ row, hit });
    const box = element.getBoundingClientRect();
    const clientX = box.left + Math.max(view.x(hit.start), view.left);
    const clientY = box.top + bottom - element.scrollTop - 8;
    const owner = this.#rows[row].about?.[0];
    /** @type {[string, string][]} */
    const rows = owner ? [...hit.rows, ["Track", owner]] : hit.rows;
    showTooltip({ clientX, clientY }, hit.title, rows, hit.note);
  }

  /** To the next row that has anything. @param {number} direction @param {number} time */
  #changeRow(direction, time) {
    const rows = this.#rows;
    for (let row = (this.#cursor?.row ?? -1) + direction; rows[row]; row += direction) {
      const hit = rows[row].find?.(time, Infinity);
      if (hit) return this.#moveTo(row, hit);
    }
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { view } = this, { key } = event, cursor = this.#cursor;
    const { start = view.from, end = view.to } = cursor?.hit ?? {};
    const from = Math.max(start, view.from), to = Math.min(end, view.to);
    const middle = from <= to ? (from + to) / 2 : view.from + view.span / 2;
    const direction = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    if (followKey(event, view, middle)) hideTooltip();
    else if (key === "Enter" && cursor) view.frame(cursor.hit);
    else if (!key.startsWith("Arrow")) return;
    else if (!cursor) this.#changeRow(1, view.from);
    else if (key === "ArrowUp" || key === "ArrowDown") this.#changeRow(direction, middle);
    else {
      const hit = this.#rows[cursor.row].step?.(cursor.hit, direction, view);
      this.#moveTo(cursor.row, hit ?? cursor.hit);
    }
    event.preventDefault();
  }
}
