// The parts of a panel of details.
import { html } from "../dom.js";
import * as units from "../units.js";
/** @import { Child } from "../dom.js" */

/**
 * A row of a short table, with a bar as long as its `total`.
 * @typedef {{ label: string, total: number, cells: string[], go?: () => void }} Link
 */

const MOST_LINKS = 6;

/** @param {[label: string, value: Child | Child[]][]} pairs */
export function figureList(pairs) {
  const items = pairs.filter(([, value]) => value).map(([label, value]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value))
  );
  return html("dl", { class: "detail-figures" }, items);
}

/** The largest few. @param {string[]} titles @param {Link[]} links @param {number} whole */
export function linkTable(titles, links, whole) {
  if (!links.length) return null;
  const rows = links.sort((a, b) => b.total - a.total).slice(0, MOST_LINKS).map((link) => {
    const share = `--share:${Math.min(link.total / whole, 1) || 0}`, title = units.name(link.label);
    const label = link.go
      ? html("button", { type: "button", title, click: link.go }, title)
      : html("span", { title }, title);
    return html(
      "tr",
      {},
      html("th", { scope: "row", style: share }, label),
      link.cells.map((cell) => html("td", {}, cell)),
    );
  });
  const head = html("tr", {}, titles.map((text) => html("th", { scope: "col" }, text)));
  const more = links.length - MOST_LINKS;
  return html(
    "div",
    { class: `detail-links ${titles[0].toLowerCase()}` },
    html("table", {}, html("thead", {}, head), html("tbody", {}, rows)),
    more > 0 && html("p", { class: "note" }, `and ${units.count(more)} more`),
  );
}
