// Sorts values into the bars of a histogram.
import { scale } from "../axis.js";
/** @import { Axis, Unit } from "../axis.js" */

/** @typedef {number[][]} Samples Each is [value, how many have it]. */
/** @typedef {{ from: number, to: number, count: number }} Bar */

const LOG_ABOVE = 8; // The largest value over the smallest.

/**
 * An axis that holds all the values with a margin. It is logarithmic if they are far apart.
 * @param {Samples} samples @param {Unit} unit @param {string} title
 * @returns {Axis}
 */
export function axisFor(samples, unit, title) {
  const most = samples.reduce((found, [value]) => Math.max(found, value), 0);
  const least = samples.reduce((found, [value]) => value ? Math.min(found, value) : found, most);
  if (most > least * LOG_ABOVE) {
    const margin = (most / least) ** 0.04;
    return { low: least / margin, high: most * margin, unit, title, log: true };
  }
  const low = samples.some(([value]) => value === 0) ? 0 : least;
  const margin = Math.max((most - low) * 0.06, most * 0.25 - (most - low) / 2) || 1;
  return { low: Math.max(low - margin, 0), high: most + margin, unit, title };
}

/**
 * Those of `count` equally wide bars that hold anything.
 * @param {Samples} samples @param {Axis} axis @param {number} count
 * @returns {Bar[]}
 */
function equalBars(samples, axis, count) {
  const place = scale(axis, 0, count), counts = new Array(count).fill(0);
  for (const [value, times] of samples) {
    counts[Math.min(Math.max(Math.floor(place(value)), 0), count - 1)] += times;
  }
  return counts.map((count, i) => ({ from: place.invert(i), to: place.invert(i + 1), count }))
    .filter((bar) => bar.count > 0);
}

/**
 * The same for a recorded histogram, whose buckets are up to 3% wide. Bars of about that width
 * would hold one or two by turns and look like a comb, so a narrow range gets one for each bucket.
 * @param {Samples} buckets @param {Axis} axis @param {number} most
 * @returns {Bar[]}
 */
export function bucketBars(buckets, axis, most) {
  const room = Math.floor(axis.log ? Math.log(axis.high / axis.low) / 0.09 : 0);
  if (room) return equalBars(buckets, axis, Math.min(room, most));
  /** @type {Bar[]} */
  const bars = [];
  for (const [value, count] of buckets.toSorted(([a], [b]) => a - b)) {
    const reach = Math.max(2 ** Math.floor(Math.log2(value)) / 64, 0.5), last = bars.at(-1);
    const from = Math.max(value - reach, last?.to ?? axis.low);
    if (last && value < last.to) last.count += count;
    else bars.push({ from, to: Math.min(value + reach, axis.high), count });
  }
  return bars;
}
