// Each run's time in order, where drift, steps and spikes show.
import { frame } from "../axis.js";
import { svg } from "../dom.js";
import { count, fineTime } from "../units.js";
import { addCursor } from "./cursor.js";
import { colorOf, describe, shapeOf, timeAxis } from "./series.js";

/** @typedef {import("./series.js").RunSeries} RunSeries */
/** @typedef {[x: number, y: number]} Point */

const MOST_JOINED = 150;

/** Markers at the same pixel are drawn once. @param {Point[]} points @param {string} shape */
function markers(points, shape) {
  const places = new Set(points.map(([x, y]) => `M${Math.round(x)} ${Math.round(y)}`));
  return [...places].map((place) => place + shape).join("");
}

/**
 * The row and index of the point that is nearest, with height counting for less than place.
 * @param {Point[][]} rows @param {number} x @param {number} y @returns {[number, number]}
 */
function nearestOf(rows, x, y) {
  /** @type {[number, number]} */
  let best = [0, 0];
  let least = Infinity;
  rows.forEach((points, row) =>
    points.forEach((point, index) => {
      const distance = (point[0] - x) ** 2 + (point[1] - y) ** 2 / 9;
      if (distance < least) [least, best] = [distance, [row, index]];
    })
  );
  return best;
}

/** @param {RunSeries[]} series @param {number} width @param {number} height */
export function orderChart(series, width, height) {
  const times = series.flatMap((each) => each.times);
  const last = Math.max(...series.map((each) => (each.times.length - 1) * each.stride + 1));
  const room = Math.max(0.5, last * 0.01);
  const { root, x, y, left, right } = frame({
    width,
    height,
    x: { low: Math.max(1 - room, 0.01), high: last + room, unit: "count", title: "Run" },
    y: timeAxis(times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))),
  });
  const radius = times.length > 3000 ? 1.1 : times.length > 300 ? 1.8 : 2.8;
  const rows = series.map(({ times, stride }) =>
    times.map((ns, index) => /** @type {Point} */ ([x(index * stride + 1), y(ns)]))
  );
  rows.forEach((points, place) => {
    root.append(svg(
      "g",
      { color: colorOf(place) },
      points.length <= MOST_JOINED && svg("polyline", { class: "trail", points: points.join(" ") }),
      svg("path", { class: "runs", d: markers(points, shapeOf(place, radius)) }),
    ));
  });
  series.forEach(({ percentiles: [median] }, place) => {
    if (!median) return;
    const line = { x1: left, x2: right, y1: y(median[1]), y2: y(median[1]) };
    const color = series.length > 1 ? colorOf(place) : "var(--ink)";
    root.append(svg("line", { class: "median", color, ...line }));
  });
  root.append(
    svg("line", {
      class: "median",
      color: "var(--ink)",
      x1: right - 66,
      x2: right - 46,
      y1: 8,
      y2: 8,
    }),
    svg(
      "text",
      { x: right - 40, y: 12 },
      series[0].percentiles[0]?.[0] === "typical" ? "typical" : "median",
    ),
  );

  const highlight = svg("circle", { class: "cursor", r: 6 });
  addCursor(root, {
    label: `Each run's time in order: ${describe(series)}`,
    lengths: rows.map((points) => points.length),
    highlight,
    nearest: (x, y) => nearestOf(rows, x, y),
    visit(row, index) {
      const { name, times, stride, detail } = series[row], [x, y] = rows[row][index];
      highlight.setAttribute("transform", `translate(${x} ${y})`);
      /** @type {[string, string][]} */
      const own = [["run", count(index * stride + 1)], ["time", fineTime(times[index])]];
      return { x, y, title: name, rows: own.concat(detail?.(index) ?? []) };
    },
  });
  root.classList.add("order");
  return root;
}
