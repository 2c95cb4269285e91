// A histogram of each series' run times on one axis, with the report's percentiles marked.
import { frame, scale, ticks } from "../axis.js";
import { svg } from "../dom.js";
import { count, fineTime, share } from "../units.js";
import { addCursor } from "./cursor.js";
import { colorOf, describe, shapeOf, timeAxis } from "./series.js";

/** @typedef {import("./series.js").RunSeries} RunSeries */
/** @typedef {import("../axis.js").Scale} Scale */

const LANE = 14, AXIS = 40, TOP = 20, LETTER = 6.3;
const OF_RUNS = { axis: "Time of a run", items: "Runs", subject: "run times" };

/** The height that the chart needs. @param {number} rows */
export const heightFor = (rows) => Math.max(280, TOP + AXIS + rows * 120);

/**
 * The longest time to show. A thin tail that would squeeze the rest into a few bars is cut off.
 * @param {number[][]} sorted
 */
function reachOf(sorted) {
  return Math.max(...sorted.map((times) => {
    const most = times[times.length - 1], bulk = times[Math.ceil((times.length - 1) * 0.9)];
    const fence = bulk + 2 * (bulk - times[0]);
    return times.length < 20 ? most : times.findLast((ns) => ns <= fence) ?? most;
  }));
}

/**
 * Lines for the percentiles, with labels in as many lanes as keep them apart.
 * @param {RunSeries} series @param {Scale} x @param {{top: number, base: number, left: number, right: number}} box
 */
function percentileMarks({ percentiles }, x, { top, base, left, right }) {
  /** @type {number[]} */
  const laneEnds = [];
  const marks = percentiles.map(([name, ns]) => {
    const isBeyond = x(ns) > right, at = Math.round(Math.min(x(ns), right)) + 0.5;
    const text = `${name} ${fineTime(ns)}${isBeyond ? " →" : ""}`, size = text.length * LETTER;
    const isLeftOfLine = name === "p50" && percentiles.length > 1 && at - size > left;
    const start = Math.min(isLeftOfLine ? at + 3 - size : at - 3, right + 8 - size);
    const free = laneEnds.findIndex((end) => end + 6 < start),
      lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = start + size;
    const y = top + (lane + 1) * LANE - 3;
    return {
      line: !isBeyond && svg("line", { class: name, x1: at, x2: at, y1: y + 4, y2: base }),
      label: svg("text", { x: start, y }, text),
    };
  });
  const parts = [marks.map((mark) => mark.line), marks.map((mark) => mark.label)];
  return { element: svg("g", { class: "percentiles" }, ...parts), height: laneEnds.length * LANE };
}

/** @param {Scale} y @param {number} most @param {number} room @param {number} left @param {number} right */
function countAxis(y, most, room, left, right) {
  return ticks({ low: 0, high: most, unit: "count" }, room / 30).flatMap(({ value, label }) => {
    const at = Math.round(y(value)) + 0.5;
    return [
      svg("line", { class: value ? "grid" : "axis", x1: left, x2: right, y1: at, y2: at }),
      svg("text", { x: left - 8, y: at + 4, "text-anchor": "end" }, label),
    ];
  });
}

/** @param {number[]} times @param {(ns: number) => number} binOf @param {number} bins */
function tally(times, binOf, bins, weight = 1) {
  /** @type {number[]} */
  const counts = Array(bins).fill(0);
  for (const ns of times) if (binOf(ns) < bins) counts[binOf(ns)] += weight;
  return counts;
}

/**
 * Also gives how many runs lie beyond the axis, and where that ends.
 * @param {RunSeries[]} series @param {number} width @param {number} height
 */
export function distributionChart(series, width, height, words = OF_RUNS) {
  const sorted = series.map((each) => each.times.toSorted((a, b) => a - b));
  const axis = timeAxis(Math.min(...sorted.map((times) => times[0])), reachOf(sorted));
  const across = { ...axis, title: words.axis };
  const { root, x, left, right, bottom } = frame({ width, height, x: across, left: 44, top: TOP });
  const wanted = 2.5 * Math.sqrt(Math.max(...sorted.map((times) => times.length)));
  const bins = Math.round(
    Math.min((right - left) / 6, Math.max(16, wanted) * series.length ** 0.5),
  );
  const step = (right - left) / bins, pitch = (bottom - TOP) / series.length;
  const counts = sorted.map((times, row) =>
    tally(times, (ns) => Math.floor((x(ns) - left) / step), bins, series[row].weight)
  );
  const totals = sorted.map((times, row) => times.length * (series[row].weight ?? 1));
  const most = Math.max(...counts.flat());
  root.append(svg("text", { class: "title", x: 0, y: 12 }, words.items));

  series.forEach((each, place) => {
    const top = TOP + place * pitch + (place ? 8 : 0), base = TOP + (place + 1) * pitch;
    const marks = percentileMarks(each, x, { top, base, left, right });
    const ceiling = top + marks.height + 8, y = scale({ low: 0, high: most }, base, ceiling);
    const bars = counts[place].map((runs, bin) => {
      const size = runs && Math.max(2, base - y(runs));
      return runs ? `M${left + bin * step + 0.5} ${base}v${-size}h${step - 1}v${size}z` : "";
    });
    const [from, to] = each.interval?.map((ns) => Math.min(x(ns), right)) ?? [0, 0];
    const band = {
      class: "interval",
      x: from,
      width: to - from,
      y: ceiling,
      height: base - ceiling,
    };
    root.append(svg(
      "g",
      { color: colorOf(place) },
      countAxis(y, most, base - ceiling, left, right),
      each.interval && svg("rect", band),
      svg("path", { class: "bars", d: bars.join("") }),
      series.length > 1 && svg("path", { class: "key", d: `M6 ${top + 8}${shapeOf(place, 4)}` }),
      marks.element,
    ));
  });

  const highlight = svg("rect", { class: "cursor", width: step, height: pitch });
  addCursor(root, {
    label: `The distribution of ${words.subject}: ${describe(series)}`,
    lengths: series.map(() => bins),
    highlight,
    nearest: (x, y) => [Math.floor((y - TOP) / pitch), Math.floor((x - left) / step)],
    visit(row, bin) {
      const start = left + bin * step, top = TOP + row * pitch, total = totals[row];
      const soFar = counts[row].slice(0, bin + 1).reduce((a, b) => a + b);
      highlight.setAttribute("transform", `translate(${start} ${top})`);
      const range = `${fineTime(x.invert(start))} to ${fineTime(x.invert(start + step))}`;
      /** @type {[string, string][]} */
      const rows = [["time", range], [words.items.toLowerCase(), count(counts[row][bin])]];
      rows.push(["this fast or faster", share(soFar / total)]);
      return { x: start + step, y: top + pitch / 2, title: series[row].name, rows };
    },
  });
  root.classList.add("distribution");
  const beyond = totals.reduce((a, b) => a + b) - counts.flat().reduce((a, b) => a + b);
  return { root, beyond, end: axis.high };
}
