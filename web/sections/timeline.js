// The timeline: phases, resources and each thread's slices, on one axis that zooms.
import { html, segments } from "../dom.js";
import { placeBefore, report, section } from "../page.js";
import { stragglerRank } from "../ranks/straggler.js";
import { color, drawToFit } from "../theme.js";
import { readTimeline } from "../timeline/data.js";
import { activityOf, AXIS_HEIGHT, axisRow, overview, timeTicks } from "../timeline/overview.js";
import { Pane } from "../timeline/pane.js";
import { phaseLanes, phaseRows, shadePhases } from "../timeline/phases.js";
import { resourceRows } from "../timeline/plots.js";
import { moment } from "../timeline/slices.js";
import { processRow, shortName, titled, trackRows } from "../timeline/tracks.js";
import { View } from "../timeline/view.js";
import { count, name, plural, time } from "../units.js";

/** @typedef {import("../timeline/data.js").Timeline} Timeline */
/** @typedef {import("../report.d.ts").Report} Report */

const LEVELS = [1, 3, Infinity];
const ROOMY_LANES = 60, ROOMY_LANES_OVER_STREAMS = 20;
const ALL = -1;

/** The run's length on the axis. @param {Timeline} timeline @param {Report} facts */
function lengthOf(timeline, { series }) {
  return [
    timeline.end,
    ...timeline.stretches.map((stretch) => stretch.end_ns),
    ...series.map(({ points }) => points[points.length - 1][0]),
  ].reduce((a, b) => Math.max(a, b));
}

/** The panes, and what the reader has chosen to see in them. */
class Board {
  process = ALL;
  levels = Infinity;
  /** @type {ReturnType<typeof phaseLanes>["lanes"]} */
  phases = [];

  /** @param {Timeline} timeline @param {Report} facts */
  constructor(timeline, facts) {
    this.timeline = timeline;
    this.facts = facts;
    const view = this.view = new View(lengthOf(timeline, facts));
    this.plots = new Pane(view, "plots", "Phases and resources over time", (context, height) => {
      shadePhases(context, view, this.phases, AXIS_HEIGHT, height);
    });
    /** @type {(context: CanvasRenderingContext2D, height: number) => void} */
    const paintGrid = (context, height) => {
      context.fillStyle = color("rule");
      for (const tick of timeTicks(view)) {
        context.fillRect(Math.round(view.x(tick.value)), 0, 1, height);
      }
    };
    this.tracks = new Pane(view, "tracks", "Threads over time", paintGrid);
    // In a pane of their own, no depth of the threads' calls can push them out of sight.
    this.streams = new Pane(view, "streams", "GPU streams over time", paintGrid);
    /** @type {Map<number, Timeline["tracks"]>} */
    this.tracksOf = new Map();
    for (const track of timeline.tracks) {
      if (!this.tracksOf.has(track.process)) this.tracksOf.set(track.process, []);
      this.tracksOf.get(track.process)?.push(track);
    }
    const owners = [timeline.tracks, timeline.stretches, facts.series].flat();
    /** @param {number} index */
    const rank = (index) => facts.processes[index].rank ?? -1;
    this.processes = [...new Set(owners.flatMap((each) => each.process ?? []))]
      .sort((a, b) => rank(a) - rank(b) || a - b);
  }

  fill() {
    const { facts, process, timeline, view } = this;
    const shown = process === ALL ? this.processes : [process];
    // Ranks have the same phases at nearly the same times, so one stands for all.
    const phased = new Set(timeline.stretches.map((stretch) => stretch.process));
    const lead = shown.find((index) => phased.has(index) && facts.processes[index].rank !== null);
    const { lanes, isWhole } = phaseLanes(
      timeline,
      facts,
      new Set(lead === undefined ? shown : [lead]),
    );
    this.phases = lanes;
    const detail = lead === undefined ? "" : shortName(facts.processes[lead]);
    const own = facts.series.filter((series) => series.process === process);
    this.plots.setRows([
      axisRow(view),
      ...lanes.length
        ? titled(phaseRows(lanes, view), isWhole ? "Phases" : "Some phases", [], detail)
        : [],
      ...resourceRows(own.length ? own : facts.series, (at) => shortName(facts.processes[at])),
    ]);
    const straggler = stragglerRank(facts);
    for (const pane of [this.tracks, this.streams]) {
      const ofStreams = pane === this.streams;
      pane.setRows(shown.flatMap((index) => {
        const owner = facts.processes[index];
        const rows = (this.tracksOf.get(index) ?? [])
          .filter((track) => (track.kind === "stream") === ofStreams)
          .flatMap((track) => trackRows(track, view, ofStreams ? Infinity : this.levels));
        if (!rows.length || ofStreams && shown.length === 1) return rows;
        return [processRow(owner, owner.rank === straggler), ...rows];
      }));
    }
  }

  /** Lines the panes up, beside the lower ones' scroll bars. @param {number} width */
  fit(width) {
    this.view.left = width > 640 ? 160 : 80;
    const widths = [this.tracks, this.streams].map((pane) => pane.element.clientWidth || width);
    this.view.right = Math.min(...widths) - 12;
    for (const paint of this.view.painters) paint();
  }

  refresh() {
    this.fill();
    this.fit(this.plots.element.clientWidth);
  }
}

/** @param {View} view */
function zoomControls(view) {
  /** @type {(text: string, label: string, click: () => void) => HTMLButtonElement} */
  const button = (text, label, click) =>
    html("button", { type: "button", "aria-label": label, title: label, click }, text);
  const range = html("span", { class: "range note" });
  view.painters.push(() => {
    const [from, to] = [view.from, view.to].map((at) => moment(Math.round(at), view.span));
    range.textContent = `${from} to ${to}` + (view.from ? ` (${time(view.span)})` : "");
    Object.assign(range.dataset, { from: view.from, to: view.to });
  });
  return html(
    "div",
    { class: "zoom" },
    button("+", "Zoom in", () => view.zoom(2)),
    button("−", "Zoom out", () => view.zoom(0.5)),
    button("Whole run", "Show the whole run", () => view.show(0, view.total)),
    range,
  );
}

/** @param {Board} board */
function processChooser(board) {
  const options = board.processes.map((index) => {
    const process = board.facts.processes[index];
    return html("option", { value: index }, `${shortName(process)}: ${name(process.command)}`);
  });
  const select = html(
    "select",
    { "aria-label": "Process" },
    html("option", { value: ALL }, "All processes"),
    options,
  );
  select.addEventListener("change", () => {
    board.process = Number(select.value);
    board.refresh();
  });
  return select;
}

/** Starts with as many levels as leave room for many threads. @param {Board} board */
function levelChooser(board) {
  const { tracks, hasStreams } = board.timeline;
  const depths = tracks.flatMap((track) => track.kind === "stream" ? [] : track.lanes.length);
  const room = hasStreams ? ROOMY_LANES_OVER_STREAMS : ROOMY_LANES;
  /** @param {number} levels */
  const fits = (levels) => depths.reduce((sum, each) => sum + Math.min(each, levels), 0) <= room;
  if (depths.every((depth) => depth === 1)) return null;
  const first = Math.max(LEVELS.findLastIndex(fits), 1);
  board.levels = LEVELS[first];
  return segments("Levels", ["1 level", "3 levels", "All"], (index) => {
    board.levels = LEVELS[index];
    board.refresh();
  }, first);
}

/** @param {Board} board */
function finder({ view, tracks, streams }) {
  const input = html("input", {
    type: "search",
    placeholder: "Find a slice",
    "aria-label": "Find a slice",
  });
  const verdict = html("span", { class: "note", role: "status" });
  /** @type {number | undefined} */
  let reached;
  input.addEventListener("input", () => {
    view.sought = input.value.toLowerCase();
    reached = undefined;
    verdict.textContent = "";
    view.repaint();
  });
  input.addEventListener("keydown", ({ key }) => {
    if (key !== "Enter" || !view.sought) return;
    reached = Pane.findNext([tracks, streams], reached) ?? Pane.findNext([tracks, streams]);
    verdict.textContent = reached === undefined ? "No match in these rows" : "";
  });
  return [input, verdict];
}

/** What the page lacks, and where to get it. @param {Timeline} timeline @param {Report} facts */
function lackNote({ events, merged, longestMerged, leftOut, damaged, ofSavedReport }, facts) {
  if (ofSavedReport) {
    return html(
      "p",
      { class: "note" },
      "This page was made from a JSON report. To see when phases and scopes ran, make it from the " +
        "recording.",
    );
  }
  if (!facts.timeline) {
    const flag = html("code", {}, "--timeline");
    return html(
      "p",
      { class: "note" },
      "Record with ",
      flag,
      " to see each thread's scopes here too.",
    );
  }
  if (!merged && !leftOut && !damaged) return null;
  const longest = longestMerged ? ` No merged slice is longer than ${time(longestMerged)}.` : "";
  return html(
    "p",
    { class: "thinned" },
    html("strong", {}, "This timeline is thinned. "),
    merged > 0 &&
      `Of ${plural(events + leftOut, "event")}, ${
          count(merged)
        } are merged with their neighbours ` +
        `into hatched blocks.${longest} `,
    leftOut > 0 && `The page had no room for the tracks of ${plural(leftOut, "event")}. `,
    damaged && "Part of the recording is damaged, and was left out. ",
    "To see each event, open the trace from ",
    html("code", {}, "lapwing report DIR --format perfetto -o trace.pftrace"),
    " in Perfetto.",
  );
}

/** @param {Timeline} timeline */
function phasesNote({ stretches, lacksStretches }) {
  const shaded = count(new Set(stretches.map((stretch) => stretch.process)).size);
  return lacksStretches &&
    html(
      "p",
      { class: "thinned" },
      html("strong", {}, "Some processes' phases are not drawn. "),
      `The page has room for those of the first ${shaded}. The table of phases counts them all.`,
    );
}

function keysNote() {
  /** @param {string} text */
  const key = (text) => html("kbd", {}, text);
  return html(
    "p",
    { class: "note", id: "timeline-keys" },
    ["Drag to pan. To zoom, pinch, scroll with ", key("Ctrl"), ", or double-click a slice. "],
    ["Keys: arrows select, ", key("Enter"), " fits the selection, ", key("W"), " ", key("S")],
    [" zoom, ", key("A"), " ", key("D"), " pan, ", key("0"), " shows the whole run."],
  );
}

export function draw() {
  const facts = report(), timeline = facts && readTimeline(facts.phases.map((phase) => phase.name));
  if (!facts || !timeline) return;
  const hasTracks = timeline.tracks.length > 0;
  if (!hasTracks && !facts.series.some((series) => series.points.length > 1)) return;
  const board = new Board(timeline, facts), { view } = board;
  const toolbar = html(
    "div",
    { class: "toolbar" },
    zoomControls(view),
    board.processes.length > 1 && processChooser(board),
    hasTracks && levelChooser(board),
    hasTracks && finder(board),
  );
  const small = overview(view, activityOf(timeline, facts), (context, whole, height) => {
    shadePhases(context, whole, board.phases, 0, height);
  });
  const panes = [board.plots, board.tracks, board.streams].map((pane) => pane.element);
  const card = html("div", { class: "card" }, small, panes);
  const lack = lackNote(timeline, facts), [above, below] = facts.timeline ? [lack] : [null, lack];
  const parts = [above, phasesNote(timeline), toolbar, card, keysNote(), below];
  if (timeline.hasStreams) placeBefore("timeline", "gpus");
  const element = section("timeline", "Timeline");
  element.append(html("div", {}, parts));
  // Other sections ask for a stretch of time by this event.
  element.addEventListener(
    "frame",
    (event) => view.frame(/** @type {CustomEvent} */ (event).detail),
  );
  board.fill();
  drawToFit(card, (width) => board.fit(width));
}
