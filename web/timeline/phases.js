// When the phases ran: a strip that names them, and shading behind the plots.
import { color } from "../theme.js";
import { count, name, share, time } from "../units.js";
import { describeSlice, eachInSight, HUES, laneRow, moment } from "./slices.js";

/** @typedef {import("./data.js").Block & {stretch?: import("./data.js").Stretch}} Band */
/** @typedef {import("./data.js").Timeline} Timeline */
/** @typedef {import("../report.d.ts").Report} Report */
/** @typedef {import("./view.js").View} View */

const MOST_LANES = 8;
const SOLID_SHARE = 0.9;

/** @param {number} process @param {string} name */
const keyOf = (process, name) => `${process} ${name}`;

/** The slices that have a phase's name, by `keyOf`. @param {Timeline} timeline @param {Report} report */
function slicesOfPhases({ tracks }, { phases }) {
  const names = new Set(phases.map((phase) => phase.name));
  /** @type {Map<string, Band[]>} */
  const found = new Map();
  for (const { kind, process, lanes } of names.size ? tracks : []) {
    for (const block of kind === "thread" ? lanes.flat() : []) {
      if (block.mixed || !names.has(block.name)) continue;
      const key = keyOf(process, block.name);
      if (!found.has(key)) found.set(key, []);
      found.get(key)?.push(block);
    }
  }
  return found;
}

/**
 * A phase's slices, if they are exactly its runs and do not overlap.
 * @param {Band[]} slices @param {number} runs
 */
function asRuns(slices, runs) {
  const sorted = slices.toSorted((a, b) => a.start - b.start);
  const ended = sorted.reduce((sum, slice) => sum + (slice.unended ? 0 : slice.count), 0);
  const apart = sorted.every((slice, at) => !at || sorted[at - 1].end <= slice.start);
  return ended === runs && apart && sorted.length ? sorted : undefined;
}

/**
 * Lanes of bands. A phase with pauses has a band for each run if the timeline holds them all.
 * @param {Timeline} timeline @param {Report} report @param {Set<number>} processes
 */
export function phaseLanes(timeline, report, processes) {
  const hasRivals = new Set(report.phases.map((phase) => phase.candidate)).size > 1;
  const stretches = timeline.stretches.filter((stretch) => processes.has(stretch.process));
  const named = slicesOfPhases(timeline, report);
  /** @type {Band[][]} */
  const lanes = [];
  for (const stretch of stretches.sort((a, b) => a.start_ns - b.start_ns)) {
    const phase = report.phases[stretch.phase], hue = timeline.huesByName.get(phase.name) ?? 0;
    const slices = named.get(keyOf(stretch.process, phase.name)) ?? [];
    const { runs, start_ns: start, total_ns: busy } = stretch;
    const open = slices.find((slice) => slice.unended);
    const end = Math.max(stretch.end_ns, runs ? 0 : open?.end ?? 0);
    const title = phase.name + (phase.candidate && hasRivals ? ` · ${phase.candidate}` : "");
    const whole = { start, end, busy, hue, stretch, name: title, unended: !runs, longest: 0 };
    const hasPauses = runs > 1 && busy < (end - start) * SOLID_SHARE;
    const each = hasPauses ? asRuns(slices, runs) : undefined;
    const bands = each?.map((slice) => ({ ...slice, name: title })) ??
      [{ ...whole, count: 1, lap: null, mixed: false }];
    if (open && !each && runs && open.end > end) {
      bands.push({ ...open, start: Math.max(open.start, end), name: title });
    }
    const free = lanes.findIndex((lane) => lane[lane.length - 1].end <= bands[0].start);
    if (free < 0) lanes.push(bands);
    else for (const band of bands) lanes[free].push(band);
  }
  return { lanes: lanes.slice(0, MOST_LANES), isWhole: lanes.length <= MOST_LANES };
}

/** @param {Band} band @returns {import("./pane.js").Hit} */
function describe(band) {
  const { start, end, stretch } = band, length = end - start, title = name(band.name);
  /** @type {[string, string]} */
  const begins = ["Start", moment(start, length)];
  if (stretch?.runs === 0) return { start, end, title, rows: [begins], note: "It had not ended." };
  if (!stretch || stretch.runs === 1) return describeSlice(band);
  /** @type {[string, string][]} */
  const rows = [
    ["Runs", count(stretch.runs)],
    ["Spread over", time(length)],
    ["Their total", `${time(band.busy)} (${share(band.busy / length)})`],
    begins,
  ];
  return { start, end, title, rows, note: "From its first run's start to its last run's end." };
}

/** @param {Band[][]} lanes @param {View} view */
export const phaseRows = (lanes, view) => lanes.map((lane) => laneRow(lane, view, describe));

/**
 * A band that its runs fill less than a third of is not shaded, since that would mislead.
 * @param {CanvasRenderingContext2D} context @param {View} view @param {Band[][]} lanes
 * @param {number} top @param {number} height
 */
export function shadePhases(context, view, lanes, top, height) {
  context.globalAlpha = 0.22;
  for (const lane of lanes) {
    eachInSight(lane, view, (band, left, width) => {
      if (!band.unended && band.busy < (band.end - band.start) / 3) return;
      context.fillStyle = color(`slice-${band.hue % HUES + 1}`);
      context.fillRect(left, top, width, height);
    });
  }
  context.globalAlpha = 1;
}
