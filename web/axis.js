// Scales, round ticks with their units, and the frame of an SVG chart.
import { svg } from "./dom.js";
import { BYTE_UNITS, PLAIN_UNITS, TIME_UNITS, unitFor } from "./units.js";

/** @typedef {"ns" | "bytes" | "count" | "plain" | "fraction"} Unit */
/** @typedef {{value: number, label: string}} Tick */
/** @typedef {{low: number, high: number, unit: Unit, title?: string, log?: boolean}} Axis */
/** @typedef {((value: number) => number) & {invert: (pixel: number) => number}} Scale */

/** @type {Record<Unit, import("./units.js").Units>} */
const UNITS = {
  ns: TIME_UNITS.slice(0, 3).concat([[" s", 1e9, Infinity]]),
  bytes: BYTE_UNITS,
  count: PLAIN_UNITS,
  plain: PLAIN_UNITS,
  fraction: [["%", 0.01, Infinity]],
};

/**
 * Maps the axis's range to pixels.
 * @param {{low: number, high: number, log?: boolean}} axis @param {number} from @param {number} to
 * @returns {Scale}
 */
export function scale({ low, high, log }, from, to) {
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const start = warp(low), slope = (to - from) / (warp(high) - start || 1);
  return Object.assign((/** @type {number} */ value) => from + (warp(value) - start) * slope, {
    invert: (/** @type {number} */ pixel) => unwarp(start + (pixel - from) / slope),
  });
}

/** The least of 1, 2 and 5 times a power of ten that is at least `size`. @param {number} size */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/** @param {Axis} axis @param {number} most @returns {Tick[]} */
function linearTicks({ low, high, unit }, most) {
  const [suffix, size] = unitFor(Math.max(Math.abs(low), Math.abs(high)), UNITS[unit]);
  const least = unit === "count" || unit === "bytes" ? 1 : 0;
  const step = roundStep(Math.max((high - low) / most, least) / size);
  const places = Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 12);
  const first = Math.ceil(low / size / step - 1e-9), last = Math.floor(high / size / step + 1e-9);
  return Array.from({ length: Math.max(0, Math.min(last - first, most) + 1) }, (_, index) => {
    const number = (first + index) * step;
    return { value: number * size, label: number ? number.toFixed(places) + suffix : "0" };
  });
}

/** @param {Axis} axis @param {number} most @returns {Tick[]} */
function logTicks({ low, high, unit }, most) {
  const decades = Math.log10(high / low), stride = Math.ceil(decades / most);
  const factors = decades * 3 <= most ? [1, 2, 5] : decades * 2 <= most ? [1, 3] : [1];
  const found = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += stride) {
    found.push(...factors.map((factor) => factor * 10 ** power));
  }
  return found.filter((value) => value >= low && value <= high).map((value) => {
    const [suffix, size] = unitFor(value, UNITS[unit]);
    return { value, label: Number((value / size).toPrecision(3)) + suffix };
  });
}

/**
 * Round values in the range, about `most` at most, with labels that tell them apart.
 * @param {Axis} axis @param {number} most @returns {Tick[]}
 */
export function ticks(axis, most) {
  if (!(axis.high > axis.low)) return [];
  const room = Math.max(2, Math.floor(most));
  const find = axis.log && axis.high / axis.low > 5 ? logTicks : linearTicks;
  const found = find(axis, room);
  return found.length > 1 ? found : find(axis, room * 2); // One tick gives no scale.
}

/**
 * An SVG chart with its grid and labelled axes. Append marks to `root`, placed by `x` and `y`.
 * Without a y axis, `y` maps 0 to 1 upwards.
 * @param {{width: number, height: number, x: Axis, y?: Axis, left?: number, top?: number}} shape
 */
export function frame({ width, height, x: across, y: up, ...margins }) {
  const top = margins.top ?? (up?.title ? 28 : 10), bottom = height - (across.title ? 40 : 24);
  const upTicks = up ? ticks(up, (bottom - top) / 30) : [];
  const widest = Math.max(0, ...upTicks.map((tick) => tick.label.length));
  const left = margins.left ?? widest * 7 + 12, right = width - 12;
  const x = scale(across, left, right), y = scale(up ?? { low: 0, high: 1 }, bottom, top);
  const root = svg("svg", { class: "chart", width, height, viewBox: `0 0 ${width} ${height}` });
  /** @type {(text: string, x: number, y: number, anchor: string, kind?: string) => SVGElement} */
  const label = (text, x, y, anchor, kind = "tick") =>
    svg("text", { class: kind, x, y, "text-anchor": anchor }, text);

  for (const tick of upTicks) {
    const at = Math.round(y(tick.value)) + 0.5;
    root.append(
      svg("line", { class: "grid", x1: left, x2: right, y1: at, y2: at }),
      label(tick.label, left - 8, at + 4, "end"),
    );
  }
  for (const tick of ticks(across, (right - left) / 64)) {
    const at = Math.round(x(tick.value)) + 0.5, reach = tick.label.length * 3.5;
    root.append(
      svg("line", { class: "axis", x1: at, x2: at, y1: bottom, y2: bottom + 5 }),
      label(tick.label, Math.max(reach, Math.min(at, width - reach)), bottom + 18, "middle"),
    );
  }
  const base = bottom + 0.5;
  root.append(svg("line", { class: "axis", x1: left, x2: right, y1: base, y2: base }));
  /** @param {Axis} axis */
  const titleOf = (axis) => `${axis.title}${axis.log ? " (log scale)" : ""}`;
  if (up?.title) root.append(label(titleOf(up), 0, 12, "start", "title"));
  if (across.title) {
    root.append(label(titleOf(across), (left + right) / 2, height - 4, "middle", "title"));
  }
  return { root, x, y, left, right, top, bottom };
}
