// How sampled time is worded and coloured. Samples are no calls, and have no lengths.
import { html } from "../dom.js";
import * as units from "../units.js";
import { shareOf } from "./basis.js";
/** @import { Basis } from "./basis.js" */
/** @import { Kind, Owner } from "./data.js" */
/** @import { Weight } from "./trees.js" */

/** @type {Record<Kind, [words: string, tone: string]>} */
const KINDS = {
  native: ["native", "is-native"],
  python: ["Python", "is-python"],
  jit: ["JIT code", "is-jit"],
  scope: ["scope", "is-scope"],
  cut: ["frames that could not be found", "is-unknown"],
  gap: ["frames that the page has no room for", "is-unknown"],
  unexplained: ["CPU time that no sample explains", "is-unknown"],
  wait: ["what the threads waited for", "is-whole"],
  whole: ["", "is-whole"],
};

/** @param {Owner} owner */
export const toneOf = (owner) => KINDS[owner.kind][1];

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

const LONGEST_WHOLE_NAME = 36;
const KEPT_PARTS = 2;

/** A long C++ or Rust name as its last parts, with no template arguments. @param {string} name */
export function briefName(name) {
  if (name.length <= LONGEST_WHOLE_NAME || !name.includes("::")) return name;
  let brief = "", depth = 0;
  for (
    const token of name.replace(/^<(.*?) as .*>::/s, "$1::").split(/(operator[<=>-]+|->|[<>])/)
  ) {
    if (token === "<") brief += depth++ ? "" : "<…>";
    else if (token === ">" && depth) depth--;
    else if (!depth) brief += token;
  }
  const parts = brief.split(/::(?![<{])/);
  return depth
    ? name
    : (parts.length > KEPT_PARTS ? "…::" : "") + parts.slice(-KEPT_PARTS).join("::");
}

/** The file and line, or else the module. @param {Owner} owner */
export function placeOf({ file, line, module }, shorten = baseName) {
  return file ? shorten(file) + (line ? `:${line}` : "") : shorten(module);
}

/** As "native, inlined, in libz.so.1". @param {Weight} weight */
export function kindOf({ owner, inlined, total }) {
  return [
    KINDS[owner.kind][0],
    inlined > 0 && (inlined < total * 0.999 ? "partly inlined" : "inlined"),
    owner.kind === "native" && owner.module && `in ${units.name(baseName(owner.module))}`,
  ].filter(Boolean).join(", ");
}

/** @param {Weight} weight @param {number} mostSelf @param {Basis} basis @returns {import("../flame/graph.js").Look} */
export function look({ owner, total, self, guessed }, mostSelf, basis) {
  return {
    figure: owner.kind === "whole" ? units.time(total) : units.share(total / basis.ns),
    tone: toneOf(owner),
    heat: Math.sqrt(Math.min(self / mostSelf, 1)) || 0,
    hatched: guessed / total,
  };
}

/** @param {Weight} weight @param {Basis} basis @returns {[string, string][]} */
export function describe(weight, basis) {
  const { owner, total, self, guessed } = weight;
  /** @type {[string, string | false][]} */
  const rows = [
    ["kind", kindOf(weight)],
    ["source", owner.file && units.name(placeOf(owner))],
    ["total", units.time(total)],
    ["self", self > 0 && units.time(self)],
    ["share", shareOf(owner, total, basis)],
    ["caller guessed", guessed > 0 && `${units.share(guessed / total)} of it`],
  ];
  return rows.flatMap(([label, value]) => value ? [[label, value]] : []);
}

/** Names only what some of the sites have. @param {import("./data.js").Stacks} stacks */
export function key({ sites, unexplained }) {
  const tones = new Set(sites.map((site) => toneOf(site.owner)));
  if (unexplained) tones.add("is-unknown");
  /** @param {string} tone @param {string} words */
  const entry = (tone, words) => html("li", {}, html("i", { class: tone }), words);
  const known = [KINDS.scope, KINDS.python, KINDS.native, KINDS.jit, ["unknown", "is-unknown"]];
  return html("ul", { class: "legend" }, [
    ...known.map(([words, tone]) => tones.has(tone) && entry(`swatch ${tone}`, words)),
    entry("flame-ramp", "more self time"),
    sites.some((site) => site.isGuessed) && entry("flame-hatch", "its caller is a guess"),
  ]);
}
