// Lets the pointer and the arrow keys visit a chart's items: along a row, and from row to row.
import { hideTooltip, showTooltip } from "../tooltip.js";

/**
 * @typedef {object} Visit
 * @property {number} x @property {number} y Within the chart.
 * @property {string} title @property {[string, string][]} rows
 */

/**
 * `visit` moves `highlight` to an item, and says what to show for it.
 * @param {SVGSVGElement} root
 * @param {{label: string, lengths: number[], highlight: SVGElement,
 *          nearest: (x: number, y: number) => [row: number, index: number],
 *          visit: (row: number, index: number) => Visit}} chart
 */
export function addCursor(root, { label, lengths, highlight, nearest, visit }) {
  let row = 0, index = 0;

  function show() {
    row = Math.max(0, Math.min(row, lengths.length - 1));
    index = Math.max(0, Math.min(index, lengths[row] - 1));
    const { x, y, title, rows } = visit(row, index), box = root.getBoundingClientRect();
    highlight.style.visibility = "visible";
    showTooltip({ clientX: box.x + x, clientY: box.y + y }, title, rows);
  }

  function hide() {
    highlight.style.visibility = "hidden";
    hideTooltip();
  }

  highlight.style.visibility = "hidden";
  root.append(highlight);
  root.setAttribute("tabindex", "0");
  root.setAttribute("role", "application");
  root.setAttribute("aria-label", `${label}. The arrow keys read the values.`);
  root.addEventListener("pointermove", (event) => {
    const box = root.getBoundingClientRect();
    [row, index] = nearest(event.clientX - box.x, event.clientY - box.y);
    show();
  });
  root.addEventListener("pointerleave", hide);
  root.addEventListener("blur", hide);
  root.addEventListener("focus", show);
  root.addEventListener("keydown", (event) => {
    const stride = event.shiftKey ? Math.ceil(lengths[row] / 20) : 1;
    /** @type {Record<string, [rows: number, items: number]>} */
    const moves = {
      ArrowLeft: [0, -stride],
      ArrowRight: [0, stride],
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      Home: [0, -Infinity],
      End: [0, Infinity],
    };
    const move = moves[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    row += move[0];
    index += move[1];
    show();
  });
}
