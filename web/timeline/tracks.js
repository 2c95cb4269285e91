// The rows under the plots: each process's heading, threads, spans and counters.
import { color } from "../theme.js";
import { name } from "../units.js";
import { counterRow } from "./plots.js";
import {
  describeInstant,
  describeSlice,
  fillFitted,
  LANE_HEIGHT,
  laneRow,
  paintInstants,
} from "./slices.js";

/** @typedef {import("./data.js").Track} Track */
/** @typedef {import("./pane.js").Row} Row */
/** @typedef {import("./view.js").View} View */
/** @typedef {import("../report.d.ts").Process} Process */

/** "rank 2", or else "pid 123". @param {Process} process */
export const shortName = ({ rank, pid }) => rank === null ? `pid ${pid}` : `rank ${rank}`;

/** @param {Process} process @param {boolean} isStraggler @returns {Row} */
export function processRow(process, isStraggler) {
  const height = 30, middle = 13, command = name(process.command);
  return {
    height,
    about: [command, [["Pid", String(process.pid)], ["Host", name(process.host || "?")]]],
    label(context, view) {
      const plain = context.font;
      context.fillStyle = color(isStraggler ? "warning-wash" : "sunken");
      context.fillRect(0, 0, context.canvas.width, height - 6);
      context.fillStyle = color(isStraggler ? "warning" : "ink");
      context.font = `600 ${plain}`;
      const title = shortName(process) + (isStraggler ? "  ▲ straggler" : "");
      const x = Math.max(view.left, 24 + fillFitted(context, title, 12, middle, view.right));
      context.font = plain;
      context.fillStyle = color("ink-soft");
      const state = process.state === "exited" || process.state === null
        ? ""
        : `${process.state === "vanished" ? "not seen to end" : process.state} · `;
      fillFitted(context, state + command, x, middle, view.right - x);
    },
  };
}

/**
 * Puts a title left of the first row, and a gap after the last.
 * @param {Row[]} rows @param {string} title @param {[string, string][]} [facts] @returns {Row[]}
 */
export function titled(rows, title, facts = [], detail = "") {
  /** @type {Row[]} */
  const all = rows.map((row) => ({ ...row, about: [title, facts] }));
  all[0].label = (context, view) => {
    rows[0].label?.(context, view);
    context.fillStyle = color("ink");
    const room = view.left - 20, width = fillFitted(context, title, 12, LANE_HEIGHT / 2, room);
    context.fillStyle = color("ink-soft");
    if (context.measureText(detail).width > room - width - 6) return;
    context.fillText(detail, 18 + width, LANE_HEIGHT / 2);
  };
  return [...all, { height: 7 }];
}

/** @param {Track} track @param {View} view @param {number} levels @returns {Row[]} */
export function trackRows(track, view, levels) {
  if (track.kind === "counter") return titled([counterRow(track)], name(track.name));
  const lanes = track.lanes.slice(0, levels), id = String(track.threadId);
  const title = track.name ? name(track.name) : "thread";
  if (track.kind === "instants") {
    const row = laneRow(lanes[0], view, describeInstant, paintInstants);
    return titled([row], `◆ ${title}`, [["Instants of thread", id]], id);
  }
  const rows = lanes.map((lane) => laneRow(lane, view, describeSlice));
  const hidden = track.lanes.length - lanes.length, more = hidden ? ` +${hidden}` : "";
  /** @type {[string, string][]} */
  const facts = hidden ? [["Levels not shown", String(hidden)]] : [];
  if (track.kind === "stream") return titled(rows, title, facts);
  if (track.kind === "spans") return titled(rows, title, facts, `spans${more}`);
  return titled(rows, title, [["Thread", id], ...facts], id + more);
}
