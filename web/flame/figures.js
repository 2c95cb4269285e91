// A scope's times with the text report's marks: see src/render/sections/scopes.c.
import { marked } from "../table.js";
import { count, time } from "../units.js";
/** @import { Calls, Scope } from "../report.d.ts" */

/** @typedef {{ text: string, mark?: string, reason?: string }} Figure */
/** @typedef {{ calls: Calls, total: number, self: number }} Costed */

const SAMPLED = "estimated from the calls that were sampled";
const STRETCHED =
  "raised to hold work that outlasted it, was not reset with it, or changed threads";
const SHARED = "lowered to fit, as calls ran at the same time";

/** Why its total is not the time of its own calls, if it is not. @param {Calls | Scope} calls */
function adjustmentOf(calls) {
  if (!("stretched_ns" in calls)) return "";
  return calls.shared_ns ? SHARED : calls.stretched_ns ? STRETCHED : "";
}

/** @param {Calls} calls */
export const isSampled = (calls) => calls.estimated && !adjustmentOf(calls);

/** @param {number} ns @param {boolean} isEstimate @returns {Figure} */
function withOpenCalls(ns, isEstimate) {
  const [mark, reason] = isEstimate
    ? ["~", "an estimate that includes open calls"]
    : ["≥", "includes open calls, for as long as they are known to have run"];
  return { text: time(ns), mark, reason };
}

/**
 * @param {Calls} calls
 * @param {"total_ns" | "self_ns" | "min_ns" | "p50_ns" | "p90_ns" | "p99_ns" | "max_ns"} key
 * @returns {Figure}
 */
export function timeOf(calls, key) {
  if (calls[key] === null) return { text: "", mark: "?", reason: calls.unknown?.[key] };
  return { text: time(calls[key]), ...isSampled(calls) && { mark: "~", reason: SAMPLED } };
}

/**
 * Whether a figure of single calls is shown. One with too few calls behind it leaves a gap.
 * @param {Calls} calls
 * @param {"min_ns" | "p50_ns" | "p90_ns" | "p99_ns" | "max_ns"} key
 */
export function isShown(calls, key) {
  return calls.count > 0 && !calls.unknown?.[key]?.startsWith("too few");
}

/** @param {Costed} cost @returns {Figure} */
export function totalOf({ calls, total }) {
  const reason = adjustmentOf(calls);
  if (reason) return { text: time(total), mark: "~", reason };
  return calls.open ? withOpenCalls(total, calls.estimated) : timeOf(calls, "total_ns");
}

/** @param {Costed} cost @returns {Figure} */
export function selfOf({ calls, self }) {
  if (calls.open) return withOpenCalls(self, calls.self_estimated);
  if (isSampled(calls) || calls.self_ns === null) return timeOf(calls, "self_ns");
  const reason =
    "an estimate, as calls in it or under it were sampled, left open, reset or overlapping";
  return { text: time(self), ...calls.self_estimated && { mark: "~", reason } };
}

/** @param {Calls} calls */
export function callsOf(calls) {
  return count(calls.count) + (calls.open ? `, ${count(calls.open)} open` : "");
}

/** The GPU time that it launched, if any. @param {Calls} calls @returns {[string, string][]} */
export function deviceFigures({ device_ns: total, device_self_ns: self }) {
  return total ? [["GPU", time(total)], ["GPU self", time(self)]] : [];
}

/** @param {Figure} figure */
export const asText = ({ mark = "", text }) => mark + text;

/** @param {Figure} figure */
export const asCell = ({ mark, reason = "", text }) => mark ? marked(mark, reason, text) : text;
