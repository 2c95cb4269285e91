// Reads what cli/html/timeline.c wrote: tracks of blocks, and when the phases ran.
import { data } from "../page.js";

/**
 * One event, or `count` that lie between `start` and `end`. `name` is the longest one's.
 * @typedef {object} Block
 * @property {number} start @property {number} end @property {number} count
 * @property {string} name @property {number} hue @property {number | null} lap
 * @property {number} busy @property {number} longest
 * @property {boolean} mixed @property {boolean} unended
 * @property {string} [fullName] A kernel's, if `name` is short for it.
 * @property {number[]} [values] A counter's last, least and greatest.
 */
/** @typedef {"thread" | "instants" | "stream" | "spans" | "counter"} Kind */
/**
 * Each lane is one depth, in order of time.
 * @typedef {{kind: Kind, process: number, threadId: number, name: string, lanes: Block[][]}} Track
 */
/**
 * @typedef {{kind: Kind, process: number, thread_id: number, name: number, blocks: string,
 *            values?: number[]}} PackedTrack
 * @typedef {{phase: number, process: number, runs: number, total_ns: number, start_ns: number,
 *            end_ns: number}} Stretch
 * @typedef {{left_out: number, damaged: boolean, names: string[], tracks: PackedTrack[],
 *            short_names: [number, string][],
 *            stretches: Stretch[], lacks_stretches: boolean, of_saved_report: boolean}} Packed
 */

const [MERGED, MIXED, UNENDED, LAP] = [1, 2, 4, 8];
const DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"].forEach((digit, value) => {
  DIGITS[digit.charCodeAt(0)] = value;
});

/**
 * @param {PackedTrack} track @param {string[]} names @param {number[]} hues Of each name.
 * @param {Map<number, string>} shortNames
 * @returns {Block[][]}
 */
function readLanes({ kind, blocks: text, values }, names, hues, shortNames) {
  let at = 0, valueAt = 0;
  function next() {
    for (let number = 0, weight = 1;; weight *= 32) {
      const digit = DIGITS[text.charCodeAt(at++)];
      number += (digit & 31) * weight;
      if (!(digit & 32)) return number;
    }
  }
  /** @type {Block[][]} */
  const lanes = [];
  const edges = [0];
  while (at < text.length) {
    const head = next(), depth = head >> 4, gap = next();
    const end = edges[depth] - (gap % 2 ? (1 - gap) / 2 : gap / 2), start = end - next();
    edges[depth] = start;
    edges[depth + 1] = end;
    const id = values ? 0 : next(), name = names[id], hue = hues[id];
    const lap = head & LAP ? next() : null;
    const count = head & MERGED ? next() : 1, hasSums = count > 1 && !values;
    const busy = hasSums ? next() : end - start, longest = hasSums ? next() : busy;
    const mixed = Boolean(head & MIXED), unended = Boolean(head & UNENDED);
    /** @type {Block} */
    const block = { start, end, count, name, hue, lap, busy, longest, mixed, unended };
    if (kind === "stream" && shortNames.has(id)) {
      Object.assign(block, { name: shortNames.get(id), fullName: name });
    }
    if (values) block.values = values.slice(valueAt, valueAt += count > 1 ? 3 : 1);
    (lanes[depth] ??= []).push(block);
  }
  return lanes.map((lane) => lane.reverse().sort((a, b) => a.start - b.start));
}

/** Threads, each with its instants, then spans, counters and streams. @param {Track} a @param {Track} b */
function byPlace(a, b) {
  const groups = { thread: 0, instants: 0, spans: 1, counter: 2, stream: 3 };
  if (a.kind === "stream" && b.kind === "stream") {
    return a.name.localeCompare(b.name, "en", { numeric: true });
  }
  return groups[a.kind] - groups[b.kind] || a.threadId - b.threadId ||
    Number(a.kind === "instants") - Number(b.kind === "instants");
}

/**
 * The tracks, with the overlapping spans of one name as lanes of one. Null without a recording.
 * @param {string[]} phases Their names, which take the first hues.
 */
export function readTimeline(phases) {
  const packed = /** @type {Packed | null} */ (data("timeline"));
  if (!packed) return null;
  const huesByName = new Map(
    [...new Set([...phases, ...packed.names])].map((name, at) => [name, at]),
  );
  const hues = packed.names.map((name) => huesByName.get(name) ?? 0);
  const shortNames = new Map(packed.short_names);
  /** @type {Map<unknown, Track>} */
  const tracks = new Map();
  let events = 0, merged = 0, longestMerged = 0, end = 0;
  for (const each of packed.tracks) {
    const { kind, process } = each, lanes = readLanes(each, packed.names, hues, shortNames);
    const key = kind === "spans" ? `${process} ${each.name}` : each;
    const name = packed.names[each.name];
    const track = tracks.get(key) ?? { kind, process, threadId: each.thread_id, name, lanes: [] };
    track.lanes.push(...lanes);
    tracks.set(key, track);
    for (const lane of lanes) {
      for (const block of lane) {
        events += block.count;
        end = Math.max(end, block.end);
        if (block.count === 1) continue;
        merged += block.count;
        if (!block.values) longestMerged = Math.max(longestMerged, block.longest);
      }
    }
  }
  const { stretches, left_out: leftOut, damaged, lacks_stretches: lacksStretches } = packed;
  const lacks = { leftOut, damaged, lacksStretches, ofSavedReport: packed.of_saved_report };
  const hasStreams = packed.tracks.some((track) => track.kind === "stream");
  const totals = { hasStreams, events, merged, longestMerged, end, ...lacks };
  return { tracks: [...tracks.values()].sort(byPlace), stretches, huesByName, ...totals };
}

/** @typedef {NonNullable<ReturnType<typeof readTimeline>>} Timeline */

/**
 * The index of the first that ends at or after `time`, or else the length.
 * @param {{end: number}[]} lane @param {number} time
 */
export function firstFrom(lane, time) {
  let low = 0, high = lane.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lane[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The one at `time`, or else the nearest within `reach` of it.
 * @template {{start: number, end: number}} T
 * @param {T[]} lane @param {number} time @param {number} reach @returns {T | undefined}
 */
export function nearest(lane, time, reach) {
  const at = firstFrom(lane, time);
  const before = time - (lane[at - 1]?.end ?? -Infinity);
  const after = (lane[at]?.start ?? Infinity) - time;
  return Math.min(before, after) > reach ? undefined : lane[before < after ? at - 1 : at];
}
