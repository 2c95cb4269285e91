// A list of run times with its figures, and what the two charts of such lists share.
import { fineTime } from "../units.js";

/**
 * @typedef {object} RunSeries
 * @property {string} name As it is shown.
 * @property {number[]} times In order: one of every `stride` runs.
 * @property {number} stride
 * @property {number} [weight] How many each of `times` counts for in a distribution. By default 1.
 * @property {number} runs
 * @property {[label: string, ns: number][]} percentiles Those that the report gives.
 * @property {[low: number, high: number] | null} interval Of the median.
 * @property {(index: number) => [string, string][]} [detail] More about `times[index]`.
 */

/**
 * @param {string} name
 * @param {import("../report.d.ts").Phase | import("../report.d.ts").Candidate} source
 * @returns {RunSeries}
 */
export function seriesOf(name, source) {
  /** @type {[string, number][]} */
  const percentiles = [];
  for (const label of /** @type {const} */ (["p50", "p90", "p99"])) {
    const ns = source[`${label}_ns`];
    if (ns !== null) percentiles.push([label, ns]);
  }
  const [low, high] = "p50_low_ns" in source ? [source.p50_low_ns, source.p50_high_ns] : [];
  return {
    name,
    times: source.run_ns,
    stride: source.run_stride ?? 1,
    runs: source.runs,
    percentiles,
    interval: low != null && high != null ? [low, high] : null,
  };
}

/** As many as there are colours and shapes. */
export const MOST_SERIES = 6;

/** @param {number} place */
export const colorOf = (place) => `var(--series-${place + 1})`;

/** @type {((r: number) => string)[]} */
const SHAPES = [
  (r) => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
  (r) => `m0 ${-1.25 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`,
  (r) => `m${-0.9 * r} ${-0.9 * r}h${1.8 * r}v${1.8 * r}h${-1.8 * r}z`,
  (r) => `m0 ${-1.3 * r}l${1.3 * r} ${1.3 * r}l${-1.3 * r} ${1.3 * r}l${-1.3 * r} ${-1.3 * r}z`,
  (r) => `m0 ${1.25 * r}l${1.2 * r} ${-2.1 * r}h${-2.4 * r}z`,
  (r) => `m${-1.4 * r} ${-0.5 * r}h${2.8 * r}v${r}h${-2.8 * r}z`,
];

/** The path of a series' marker, to follow a move to its centre. @param {number} place @param {number} radius */
export const shapeOf = (place, radius) => SHAPES[place](radius);

/**
 * An axis that holds these times with a little room, logarithmic if they are far apart.
 * @param {number} least @param {number} most @returns {import("../axis.js").Axis}
 */
export function timeAxis(least, most) {
  const axis = { unit: /** @type {const} */ ("ns"), title: "Time of a run" };
  if (least > 0 && most / least > 12) {
    const room = (most / least) ** 0.04;
    return { ...axis, low: least / room, high: most * room, log: true };
  }
  const room = (most - least) * 0.06 || most * 0.05 || 1;
  return { ...axis, low: Math.max(0, least - room), high: most + room };
}

/** What a screen reader says of a chart. @param {RunSeries[]} series */
export const describe = (series) =>
  series.map(({ name, percentiles }) =>
    [name, ...percentiles.map(([label, ns]) => `${label} ${fineTime(ns)}`)].join(", ")
  ).join("; ");
