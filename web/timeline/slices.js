// A row of slices or instants, and how one is drawn and described.
import { color } from "../theme.js";
import { count, name, share, time, TIME_UNITS, unitFor } from "../units.js";
import { firstFrom, nearest } from "./data.js";

/** @typedef {import("./data.js").Block} Block */
/** @typedef {import("./pane.js").Row} Row */
/** @typedef {import("./pane.js").Hit} Hit */
/** @typedef {import("./view.js").View} View */

export const LANE_HEIGHT = 19;
export const HUES = 5;
const NARROWEST_LABEL = 28;
const LONGEST_NOTE = 300;

/**
 * Draws as much of a text as fits, and gives the width that it took.
 * @param {CanvasRenderingContext2D} context @param {string} text
 * @param {number} x @param {number} y @param {number} room
 */
export function fillFitted(context, text, x, y, room) {
  let kept = [...text.slice(0, Math.max(room / 3, 0))], shown = text;
  if (text.length > room / 3) shown = `${kept.join("")}…`;
  for (let width; (width = context.measureText(shown).width) > room;) {
    kept = kept.slice(0, Math.min(kept.length - 1, kept.length * room / width));
    if (kept.length < 2) return 0;
    shown = `${kept.join("")}…`;
  }
  if (kept.length) context.fillText(shown, x, y);
  return context.measureText(shown).width;
}

/** A moment, with the digits that tell it from one `detail` away. @param {number} ns */
export function moment(ns, detail = ns) {
  const [suffix, size] = unitFor(Math.min(ns, 1e9), TIME_UNITS);
  const places = Math.ceil(Math.log10(size / Math.max(Math.min(detail, ns) / 100, 1)));
  return ns ? (ns / size).toFixed(Math.max(places, 0)) + suffix : "0";
}

/** @param {Block} block */
const titleOf = (block) => name(block.name) + (block.lap === null ? "" : ` ${block.lap}`);

/** @param {Block} block @param {string} noun */
function labelOf(block, noun = "slices") {
  if (block.count === 1) return titleOf(block);
  return `${count(block.count)} ${block.mixed ? noun : `× ${name(block.name)}`}`;
}

/** @param {string} text */
const startOf = (text) =>
  name(text.length > LONGEST_NOTE ? `${text.slice(0, LONGEST_NOTE)}…` : text);

/** @param {Block} block @returns {Hit} */
export function describeSlice(block) {
  const { start, end } = block, length = end - start, title = labelOf(block);
  /** @type {[string, string]} */
  const begins = ["Start", moment(start, length)];
  if (block.count === 1) {
    const duration = (block.unended ? "≥ " : "") + time(length);
    const note = block.unended ? "It had not ended." : block.fullName && startOf(block.fullName);
    return { start, end, title, rows: [["Duration", duration], begins], note };
  }
  /** @type {[string, string][]} */
  const rows = [
    ["Spread over", time(length)],
    ["Their total", `${time(block.busy)} (${share(length ? block.busy / length : 1)})`],
    ["Longest", time(block.longest) + (block.mixed ? `, ${titleOf(block)}` : "")],
    begins,
  ];
  return { start, end, title, rows, note: "Merged. The Perfetto export has each one." };
}

/** @param {Block} block @returns {Hit} */
export function describeInstant(block) {
  const { start, end } = block;
  /** @type {[string, string][]} */
  const rows = [[block.count > 1 ? "First" : "At", moment(start, 0)]];
  if (block.count > 1) rows.push(["Last", moment(end, 0)]);
  return { start, end, title: labelOf(block, "instants"), rows };
}

/** @param {Block} block @param {View} view */
const matches = (block, view) =>
  block.name.toLowerCase().includes(view.sought) ||
  block.fullName?.toLowerCase().includes(view.sought);

/** @param {CanvasRenderingContext2D} context */
function hatching(context) {
  const tile = new OffscreenCanvas(6, 6);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.strokeStyle = color("slice-hatch");
  pen.stroke(new Path2D("M-1 7L7-1M-1 1L1-1M5 7L7 5"));
  return context.createPattern(tile, "repeat") ?? "transparent";
}

/**
 * Calls `paint` for the blocks in sight, but once only for those that share a pixel.
 * @template {{start: number, end: number}} T
 * @param {T[]} lane @param {View} view
 * @param {(block: T, left: number, width: number) => void} paint
 */
export function eachInSight(lane, view, paint) {
  let reached = -Infinity;
  for (let at = firstFrom(lane, view.from); lane[at]?.start <= view.to; at++) {
    const right = Math.round(Math.min(view.x(lane[at].end), view.right + 9));
    if (right < reached || right === reached && view.x(lane[at].start) >= reached - 1) continue;
    const left = Math.max(Math.floor(view.x(lane[at].start)), reached, view.left - 2);
    reached = Math.max(right, left + 1);
    paint(lane[at], left, reached - left);
  }
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Block[]} lane */
function paintSlices(context, view, lane) {
  const height = LANE_HEIGHT - 1;
  /** @type {CanvasPattern | string | undefined} */
  let hatch;
  /** @type {(block: Block, left: number, whole: number) => void} */
  const paint = (block, left, whole) => {
    const width = whole > 3 ? whole - 1 : whole, isLit = !view.sought || matches(block, view);
    const isHatched = block.count > 1 && whole > 2;
    const hue = isHatched && block.mixed ? "mixed" : block.hue % HUES + 1;
    context.fillStyle = color(isLit ? `slice-${hue}` : "sunken");
    context.fillRect(left, 0, width, height);
    if (isHatched) {
      context.fillStyle = hatch ??= hatching(context);
      context.fillRect(left, 0, width, height);
    }
    if (block.unended && width > 8) {
      context.fillStyle = color("surface");
      context.fill(new Path2D(`M${left + width + 1} 0h-6l4 4.5-4 4.5 4 4.5-4 4.5h6z`));
    }
    if (width < NARROWEST_LABEL) return;
    context.fillStyle = color(isLit ? "ink" : "ink-soft");
    const x = Math.max(left, view.left) + 4;
    fillFitted(context, labelOf(block), x, height / 2 + 1, left + width - x - 3);
  };
  eachInSight(lane, view, paint);
  if (view.sought) eachInSight(lane.filter((block) => matches(block, view)), view, paint);
}

/** @param {CanvasRenderingContext2D} context @param {View} view @param {Block[]} lane */
export function paintInstants(context, view, lane) {
  eachInSight(lane, view, (block, left, width) => {
    context.fillStyle = color(!view.sought || matches(block, view) ? "ink-soft" : "rule");
    context.fill(new Path2D(`M${left} 5h${width - 1}l4 4-4 4h${1 - width}l-4-4z`));
  });
}

/**
 * @template {Block} T
 * @param {T[]} lane @param {View} view @param {(block: T) => Hit} describe
 * @returns {Row}
 */
export function laneRow(lane, view, describe, paint = paintSlices) {
  /** @type {WeakMap<Hit, T>} */
  const sources = new WeakMap();
  /** @param {T} [block] */
  function hitOf(block) {
    if (!block) return undefined;
    const hit = describe(block);
    sources.set(hit, block);
    return hit;
  }
  return {
    height: LANE_HEIGHT,
    paint: (context) => paint(context, view, lane),
    find: (at, reach) => hitOf(nearest(lane, at, reach)),
    step: (from, direction) => hitOf(lane[lane.indexOf(sources.get(from) ?? lane[0]) + direction]),
    nextMatch: (after) => hitOf(lane.find((block) => block.start > after && matches(block, view))),
  };
}
