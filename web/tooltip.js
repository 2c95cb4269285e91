// The page's one tooltip. It is a live region, so a screen reader follows the keyboard too.
import { html } from "./dom.js";

const tooltip = html("div", { id: "tooltip", role: "status", hidden: true });
document.body.append(tooltip);

const GAP = 14;

/**
 * Shows it beside a point of the window, such as a pointer event.
 * @param {{clientX: number, clientY: number}} point @param {string} title
 * @param {[label: string, value: string][]} rows @param {string} [note]
 */
export function showTooltip({ clientX, clientY }, title, rows, note) {
  const pairs = rows.flatMap(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]);
  tooltip.replaceChildren(html("strong", {}, title), html("dl", {}, pairs));
  if (note) tooltip.append(html("p", {}, note));
  tooltip.hidden = false;
  /** @type {(at: number, size: number, room: number) => number} */
  const beside = (at, size, room) =>
    Math.max(4, at + GAP + size <= room - 4 ? at + GAP : at - GAP - size);
  const left = beside(clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
  const top = beside(clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

addEventListener("scroll", hideTooltip, { passive: true });
addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
