// Shares of sampled time, and their errors as src/profile/merge/functions.c works them out.
import * as units from "../units.js";
/** @import { Owner, Stack } from "./data.js" */

/**
 * @typedef {object} Basis
 * @property {number} ns The whole of every share.
 * @property {number} sampled The part of that which samples stand for.
 * @property {number} samples Of running threads. Blocked time has no error.
 * @property {number} effective As many samples of equal weight would tell as much.
 */

const Z_95 = 1.96;

/** @param {Stack[]} stacks @param {number} unexplained @returns {Basis} */
export function basisOf(stacks, unexplained) {
  let sampled = 0, count = 0, squares = 0;
  for (const { activity, samples, ns } of stacks) {
    sampled += ns;
    if (activity) continue;
    count += samples;
    squares += ns * ns / Math.max(samples, 1);
  }
  const effective = squares && sampled * sampled / squares;
  return { ns: sampled + unexplained, sampled, samples: count, effective };
}

/** Half of a share's 95% interval, or 0. @param {Owner} owner @param {number} ns @param {Basis} basis */
export function errorOf({ kind }, ns, { ns: whole, sampled, effective }) {
  if (!ns || !effective || kind === "whole" || kind === "unexplained") return 0;
  const part = Math.min(ns / sampled, 1);
  const spread = Z_95 * Math.sqrt(effective * part * (1 - part) + Z_95 ** 2 / 4);
  return spread / (effective + Z_95 ** 2) * sampled / whole;
}

/** In points, rounded up as in the text: ±2.4, ±12. @param {number} error */
export function asError(error) {
  const tenths = Math.ceil(error * 1000);
  return error ? `±${(tenths / 10).toFixed(tenths < 100 ? 1 : 0)}` : "";
}

/** As "62.5% ±1.2". @param {Owner} owner @param {number} ns @param {Basis} basis */
export const shareOf = (owner, ns, basis) =>
  `${units.share(ns / basis.ns)} ${asError(errorOf(owner, ns, basis))}`.trimEnd();
