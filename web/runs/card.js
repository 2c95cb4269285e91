// Run times in order beside their distribution, with a choice of whose.
import { html, segments, svg } from "../dom.js";
import { drawToFit } from "../theme.js";
import { count, fineTime, plural } from "../units.js";
import { distributionChart, heightFor } from "./distribution.js";
import { orderChart } from "./order.js";
import { colorOf, MOST_SERIES, shapeOf } from "./series.js";

/** @typedef {import("./series.js").RunSeries} RunSeries */
/** @typedef {{title: string, series: RunSeries[], note?: string}} RunGroup */

const MOST_SEGMENTS = 5, LONGEST_SEGMENT = 28;

/** @param {RunSeries[]} series */
export function markerLegend(series) {
  const items = series.map(({ name }, place) => {
    const marker = svg("path", { fill: colorOf(place), d: `M6 6${shapeOf(place, 4)}` });
    return html(
      "li",
      {},
      svg("svg", { width: 12, height: 12, "aria-hidden": "true" }, marker),
      name,
    );
  });
  return html("ul", { class: "legend" }, items);
}

/** @param {RunSeries} series */
function omissionsOf({ name, times, stride, runs }) {
  if (stride > 1) {
    return `Of ${name}, one run in every ${count(stride)} is plotted; its percentiles are of all.`;
  }
  return times.length < runs
    ? `The recording had room for ${count(times.length)} of the ${count(runs)} runs of ${name}.`
    : "";
}

/** Both charts, for up to MOST_SERIES series that each have a run. @param {RunSeries[]} series */
export function runsCard(series, note = "") {
  const order = html("div"), spread = html("div"), tail = html("span");
  const height = heightFor(series.length);
  order.style.minHeight = spread.style.minHeight = `${height}px`;
  drawToFit(order, (width) => order.replaceChildren(orderChart(series, width, height)));
  drawToFit(spread, (width) => {
    const { root, beyond, end } = distributionChart(series, width, height);
    spread.replaceChildren(root);
    tail.textContent = beyond
      ? `The distribution stops at ${fineTime(end)}, short of ${plural(beyond, "slower run")}.`
      : "";
  });
  const band = series.some((each) => each.interval) && "The band is the median's 95% interval.";
  const notes = [note, band, ...series.map(omissionsOf)].filter(Boolean).join(" ");
  return html(
    "div",
    { class: "run-charts" },
    series.length > 1 && markerLegend(series),
    html("div", { class: "columns" }, order, spread),
    html("p", { class: "note" }, notes && `${notes} `, tail),
  );
}

/** A group with too many series becomes several, each led by its first. @param {RunGroup} group */
export function partsOf(group) {
  const [first, ...rest] = group.series, size = MOST_SERIES - 1;
  const parts = Math.max(1, Math.ceil(rest.length / size));
  return Array.from({ length: parts }, (_, part) => ({
    ...group,
    title: parts > 1 ? `${group.title} (${part + 1} of ${parts})` : group.title,
    series: [first, ...rest.slice(part * size, (part + 1) * size)],
  }));
}

/** @param {string} label @param {string[]} titles @param {(index: number) => void} choose @param {number} chosen */
export function chooser(label, titles, choose, chosen) {
  if (titles.length <= MOST_SEGMENTS && titles.every((title) => title.length <= LONGEST_SEGMENT)) {
    return segments(label, titles, choose, chosen);
  }
  const options = titles.map((title, at) => html("option", { selected: at === chosen }, title));
  const select = html("select", { "aria-label": label }, options);
  select.addEventListener("change", () => choose(select.selectedIndex));
  return select;
}

/**
 * A card that shows one group at a time, at first `preferred`. `kind` says what a group is.
 * @param {string} kind @param {RunGroup[]} groups @param {RunGroup} preferred
 */
export function runsChooser(kind, groups, preferred) {
  const parts = groups.flatMap(partsOf), body = html("div");
  const first = groups.slice(0, groups.indexOf(preferred)).flatMap(partsOf).length;
  /** @param {number} index */
  const show = (index) => body.replaceChildren(runsCard(parts[index].series, parts[index].note));
  show(first);
  const heading = html(
    "div",
    { class: "toolbar" },
    html("h3", {}, parts.length > 1 ? "Runs of" : `Runs of ${parts[0].title}`),
    parts.length > 1 && chooser(kind, parts.map((part) => part.title), show, first),
  );
  return html("div", { class: "card runs-card" }, heading, body);
}
