// Rows that plot sampled resources and counters.
import { roundStep, scale, ticks } from "../axis.js";
import { color } from "../theme.js";
import { BYTE_UNITS, bytes, cores, count, name, share, time, unitFor, value } from "../units.js";
import { firstFrom, nearest } from "./data.js";
import { fillFitted, moment } from "./slices.js";

/** @typedef {import("../report.d.ts").Series} Series */
/** @typedef {import("./pane.js").Row} Row */
/** @typedef {import("./view.js").View} View */
/** @typedef {{start: number, end: number, mean: number, max: number}} Point */
/** @typedef {{label: string, kind: string, points: Point[], corners: number[][]}} Line */

const HEADING = 26;
const COLORS = 6;
const DASHES = [[], [5, 3], [], [2, 2], [8, 3, 2, 3], []];

/** @type {Record<Series["unit"], [import("../axis.js").Unit, (figure: number) => string]>} */
const UNITS = {
  bytes: ["bytes", bytes],
  cores: ["plain", (figure) => `${cores(figure)} cores`],
  fraction: ["fraction", share],
  watts: ["plain", (figure) => `${value(figure)} W`],
};

const PLOTS = [
  ["CPU (cores)", "cores", false],
  ["Memory", "bytes", false],
  ["GPU utilization", "fraction", true],
  ["GPU memory", "bytes", true],
  ["GPU power (W)", "watts", true],
  ["Whole machine", "fraction", false],
];

/**
 * As in a trace: a rate is drawn over the time that it covers, and memory at the moment it was read,
 * after any spike. Once memory's points are merged, it is drawn at their peaks.
 * @param {Series} series @param {string} label @returns {Line}
 */
function lineOf(series, label) {
  const isMemory = series.unit === "bytes", isMerged = series.samples > series.points.length;
  const points = series.points.map(([end, covered, mean, max], at) => {
    return { start: Math.max(end - covered, series.points[at - 1]?.[0] ?? 0), end, mean, max };
  });
  const corners = points.flatMap(({ start, end, mean, max }) => {
    const level = isMemory ? max : mean;
    if (!isMemory || isMerged) return [[start, level], [end, level]];
    return max > mean ? [[(start + end) / 2, max], [end, mean]] : [[end, mean]];
  });
  return { label, kind: name(series.name.replace(/^gpu \S+ /, "")), points, corners };
}

/**
 * The grid and tick labels of a plot, and where it puts a figure.
 * @param {import("../axis.js").Axis} axis @param {number} top @param {number} bottom
 */
function verticalAxis(axis, top, bottom) {
  const y = scale(axis, bottom, top), marks = ticks(axis, (bottom - top) / 16);
  /** @type {NonNullable<Row["paint"]>} */
  const paintGrid = (context, view) => {
    context.fillStyle = color("rule");
    for (const mark of marks) context.fillRect(view.left, Math.round(y(mark.value)), view.right, 1);
  };
  /** @type {NonNullable<Row["paint"]>} */
  const paintTicks = (context, view) => {
    context.fillStyle = color("ink-soft");
    context.textAlign = "right";
    context.font = context.font.replace("12px", "11px");
    for (const mark of marks) context.fillText(mark.label, view.left - 8, y(mark.value) + 1);
  };
  return { y, paintGrid, paintTicks };
}

/**
 * The legend, and each line's place in it. In a crowd, the lines of one kind share an entry.
 * @param {Line[]} lines
 */
function legendOf(lines) {
  if (lines.length <= COLORS) {
    return { labels: lines.map((line) => line.label), places: [...lines.keys()] };
  }
  const kinds = [...new Set(lines.map((line) => line.kind))];
  return {
    labels: kinds.map((kind) => `${kind} × ${lines.filter((line) => line.kind === kind).length}`),
    places: lines.map((line) => kinds.indexOf(line.kind)),
  };
}

/** @param {CanvasRenderingContext2D} context @param {number} place In the legend. */
function choosePen(context, place, isCrowd = false) {
  context.strokeStyle = context.fillStyle = color(`series-${place % COLORS + 1}`);
  context.globalAlpha = isCrowd ? 0.5 : 1;
  context.lineWidth = isCrowd ? 1 : 1.5;
  context.lineJoin = "round";
  context.setLineDash(DASHES[place % COLORS]);
}

/**
 * The part of a line that is in sight. It is cut at the edges, since dashes far outside are slow.
 * @param {number[][]} corners @param {View} view @param {(figure: number) => number} y
 */
function placed(corners, view, y) {
  const first = Math.max(corners.findLastIndex(([at]) => at < view.from), 0);
  const past = corners.findIndex(([at]) => at > view.to);
  return corners.slice(first, past < 0 ? undefined : past + 1).map(([at, figure], index, all) => {
    const [otherAt, other] = all[at < view.from ? index + 1 : index - 1] ?? [];
    const cut = otherAt === undefined ? at : Math.min(Math.max(at, view.from), view.to);
    const shift = cut === at ? 0 : (other - figure) * (cut - at) / (otherAt - at);
    return [view.x(cut), y(figure + shift)];
  });
}

/**
 * @param {CanvasRenderingContext2D} context @param {View} view
 * @param {string} title @param {string[]} labels
 */
function paintHeading(context, view, title, labels) {
  const middle = HEADING / 2 + 2, plain = context.font;
  context.fillStyle = color("ink");
  context.font = `600 ${plain}`;
  let x = Math.max(view.left, 26 + fillFitted(context, title, 12, middle, view.right));
  context.font = plain;
  labels.forEach((label, index) => {
    const room = (view.right - x) / (labels.length - index) - 30;
    choosePen(context, index);
    context.stroke(new Path2D(`M${x} ${middle}h16`));
    context.fillStyle = color("ink-soft");
    x += 34 + fillFitted(context, label, x + 21, middle, room);
  });
}

/** The top of an axis with two to four round steps. @param {number} peak @param {Series["unit"]} unit */
function roundUp(peak, unit) {
  const size = unit === "bytes" ? unitFor(peak, BYTE_UNITS)[1] : 1;
  const step = roundStep(peak / 4 / size) * size;
  return Math.ceil(peak / step - 0.05) * step;
}

/** @param {string} title @param {Series["unit"]} unit @param {Line[]} lines @returns {Row} */
function plotRow(title, unit, lines) {
  const height = 104, bottom = height - 8, [axisUnit, format] = UNITS[unit];
  const peak = lines.flatMap((line) => line.corners).reduce((most, at) => Math.max(most, at[1]), 0);
  const high = roundUp(unit === "fraction" ? 1 : Math.max(peak, 1), unit);
  const axis = verticalAxis({ low: 0, high, unit: axisUnit }, HEADING + 6, bottom);
  const { labels, places } = legendOf(lines);

  /** @param {number} at @param {number} reach */
  function find(at, reach) {
    const found = lines.flatMap(({ label, points }) => {
      const point = nearest(points, at, Number.isFinite(reach) ? reach : 0);
      return point ? [{ label, ...point }] : [];
    });
    if (lines.length > COLORS) found.sort((a, b) => b.max - a.max);
    /** @type {[string, string][]} */
    const rows = found.slice(0, COLORS).map(({ label, mean, max }) => {
      const [usual, most] = [format(mean), format(max)];
      return [label, usual === most ? usual : `${usual}, peak ${most}`];
    });
    const covered = time((found[0]?.end ?? 0) - (found[0]?.start ?? 0));
    let note = found.length ? `The sample covers ${covered}.` : "Nothing was sampled here.";
    if (found.length > COLORS) note = `The highest ${COLORS} of ${found.length}.`;
    return { start: at, end: at, title: `${title} at ${moment(Math.round(at))}`, rows, note };
  }

  return {
    height,
    find,
    step: ({ start }, direction, view) =>
      find(Math.min(Math.max(start + direction * view.span / 50, 0), view.total), 0),
    paint(context, view) {
      axis.paintGrid(context, view);
      lines.forEach((line, index) => {
        const corners = placed(line.corners, view, axis.y), path = new Path2D();
        for (const [x, y] of corners) path.lineTo(x, y);
        choosePen(context, places[index], lines.length > COLORS);
        context.stroke(path);
        if (line.corners.length === 1) context.fillRect(corners[0][0] - 2, corners[0][1] - 2, 4, 4);
      });
    },
    label(context, view) {
      paintHeading(context, view, title, labels);
      axis.paintTicks(context, view);
    },
  };
}

/**
 * A plot for each kind of figure that was sampled.
 * @param {Series[]} all @param {(process: number) => string} nameProcess
 */
export function resourceRows(all, nameProcess) {
  return PLOTS.flatMap(([title, unit, ofGpu]) => {
    const chosen = all.filter((each) => each.unit === unit && /^gpu /i.test(each.name) === ofGpu);
    const isShared = new Set(chosen.map((each) => each.process)).size > 1;
    const lines = chosen.map((each) => {
      const owner = isShared && each.process !== null ? `${nameProcess(each.process)}: ` : "";
      return lineOf(each, owner + name(each.name) + (each.estimated ? ", estimated" : ""));
    });
    return lines.length ? [plotRow(String(title), chosen[0].unit, lines)] : [];
  });
}

/** A counter holds each value until the next. @param {import("./data.js").Track} track @returns {Row} */
export function counterRow({ name: title, lanes: [lane] }) {
  const figures = lane.flatMap((block) => block.values ?? []);
  const low = figures.reduce((a, b) => Math.min(a, b), 0);
  const high = figures.reduce((a, b) => Math.max(a, b), 0) || Number(low === 0);
  const height = 44, y = scale({ low, high }, height - 4, 5);

  /** @param {number} index @returns {import("./pane.js").Hit | undefined} */
  function hitOf(index) {
    if (!lane[index]) return undefined;
    const { start, end, count: merged, values: [last, least, most] = [] } = lane[index];
    /** @type {[string, string][]} */
    const rows = [[merged > 1 ? "Last value" : "Value", value(last)], ["Set at", moment(end, 0)]];
    const range = `Merged: ${count(merged)} values from ${value(least)} to ${value(most)}.`;
    return { start, end, title: name(title), rows, note: merged > 1 ? range : undefined };
  }

  return {
    height,
    find(at) {
      const index = firstFrom(lane, at);
      return hitOf(lane[index]?.start <= at ? index : Math.max(index - 1, 0));
    },
    step: ({ end }, direction) =>
      hitOf(direction > 0 ? firstFrom(lane, end + 1) : firstFrom(lane, end) - 1),
    paint(context, view) {
      context.fillStyle = color("series-1");
      let column = NaN, top = 0, bottom = 0;
      const flush = () => context.fillRect(column, top - 0.5, 1, bottom - top + 1);
      /** @param {number} at */
      const x = (at) => Math.round(Math.min(Math.max(view.x(at), 0), view.right));
      for (let at = Math.max(firstFrom(lane, view.from) - 1, 0); lane[at]?.start <= view.to; at++) {
        const { start, end, values: [last, least = last, most = last] = [] } = lane[at];
        if (x(start) !== column) {
          flush();
          column = x(start);
          top = bottom = y(lane[at - 1]?.values?.[0] ?? last);
        }
        [top, bottom] = [Math.min(top, y(most)), Math.max(bottom, y(least))];
        const until = lane[at + 1] ? x(lane[at + 1].start) : x(end) + 6;
        if (until === column) continue;
        context.fillRect(x(end), y(last) - 0.5, until - x(end), 1.5);
        context.globalAlpha = 0.4;
        context.fillRect(column, y(most), x(end) - column, y(least) - y(most));
        context.globalAlpha = 1;
      }
      flush();
    },
    label(context, view) {
      context.fillStyle = color("ink-soft");
      fillFitted(context, `${value(low)} to ${value(high)}`, 12, 28, view.left - 20);
    },
  };
}
