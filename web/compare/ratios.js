// Ratios with their intervals, on one logarithmic axis with the band that counts as the same.
import { scale, ticks } from "../axis.js";
import { html } from "../dom.js";
import { drawToFit } from "../theme.js";
import { percent } from "../units.js";

/**
 * @typedef {object} Ratio
 * @property {string} label As it is shown.
 * @property {number} ratio
 * @property {number | null} low
 * @property {number | null} high
 * @property {string} change
 * @property {string} interval
 * @property {import("./compared.d.ts").Verdict} tone
 * @property {string} verdict
 */

const FURTHEST = 100; // An interval that reaches beyond this factor is cut.

/** @param {Ratio[]} rows @param {number} tolerance */
function rangeOf(rows, tolerance) {
  const ends = rows.flatMap(({ ratio, low, high }) => [low ?? ratio, high ?? ratio]);
  const band = 1 + Math.max(tolerance, 0.005) * 1.5;
  const low = Math.max(Math.min(1 / band, ...ends), 1 / FURTHEST);
  const high = Math.min(Math.max(band, ...ends), FURTHEST);
  const margin = (high / low) ** 0.05;
  return { low: low / margin, high: high * margin, log: true };
}

/** @param {{low: number, high: number}} range @param {number} most */
function marksOf({ low, high }, most) {
  if (high / low > 5 || low < 0.5 || high > 2) {
    return ticks({ low, high, log: true, unit: "plain" }, most)
      .map(({ value }) => ({ ratio: value, label: `${Number(value.toPrecision(3))}×` }));
  }
  return ticks({ low: low - 1, high: high - 1, unit: "fraction" }, most)
    .map(({ value, label }) => ({ ratio: value + 1, label: value > 0 ? `+${label}` : label }));
}

/**
 * @param {[title: string, rows: Ratio[]][]} groups
 * @param {number} tolerance @param {string} note
 */
export function ratiosCard(groups, tolerance, note) {
  const range = rangeOf(groups.flatMap(([, rows]) => rows), tolerance);
  const across = scale(range, 0, 100);
  /** @param {number} ratio */
  const at = (ratio) => `${Math.min(Math.max(across(ratio), 0), 100).toFixed(2)}%`;

  /** @param {Ratio} row */
  function line({ label, ratio, low, high, change, interval, tone, verdict }) {
    const plot = html("td", { class: "ratio-plot", "aria-hidden": "true" }, [
      low !== null && high !== null &&
      html("i", { class: "ratio-span", style: `left:${at(low)};right:calc(100% - ${at(high)})` }),
      html("i", { class: "ratio-point", style: `left:${at(ratio)}` }),
    ]);
    return html("tr", { class: `is-${tone}` }, [
      html("th", { scope: "row" }, label),
      plot,
      html("td", { class: "strong" }, change),
      html("td", { class: "faint" }, interval),
      html("td", {}, html("span", { class: "badge" }, verdict)),
    ]);
  }

  const axis = html("td", { class: "ratio-axis", "aria-hidden": "true" });
  drawToFit(axis, (width) =>
    axis.replaceChildren(
      ...marksOf(range, width / 56).map(({ ratio, label }) =>
        html("span", { style: `left:${at(ratio)}` }, label)
      ),
    ));
  const [first, ...titles] = ["", "change", "interval", "verdict"].map((title) =>
    html("th", { scope: "col" }, title)
  );
  const bodies = groups.filter(([, rows]) => rows.length).map(([title, rows]) =>
    html("tbody", {}, html("tr", { class: "ratio-group" }, html("th", {}, title)), rows.map(line))
  );
  const band = `--one:${at(1)};--from:${at(1 / (1 + tolerance))};--to:${at(1 + tolerance)}`;
  return html("div", { class: "card ratios", style: band }, [
    html("table", {}, html("thead", {}, html("tr", {}, first, axis, titles)), bodies),
    html(
      "p",
      { class: "note" },
      `Less is to the left, on a log scale. The shaded band is the tolerance of ${
        percent(tolerance)
      }. `,
      note,
    ),
  ]);
}
