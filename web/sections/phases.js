// The runs of each phase that had several, and how memory moved from phase to phase.
import { report, section } from "../page.js";
import { memoryCard } from "../phases/memory.js";
import { runsChooser } from "../runs/card.js";
import { seriesOf } from "../runs/series.js";
import { name } from "../units.js";

/** @typedef {import("../report.d.ts").Phase} Phase */

export function draw() {
  const { phases = [], benchmarks = [], ranks = [], usage } = report() ?? {};
  const isOfSeveral = new Set(phases.map((phase) => phase.candidate)).size > 1;
  /** @param {Phase} phase */
  const titleOf = (phase) =>
    name(phase.name) + (isOfSeveral && phase.candidate ? ` (${name(phase.candidate)})` : "");

  // A candidate's runs are with its benchmark, and only a model has other phases.
  const kinds = new Map(
    benchmarks.flatMap(({ kind, candidates }) => candidates.map((each) => [each.label, kind])),
  );
  /** @param {Phase} phase */
  const kindOf = (phase) => phase.candidate === null ? undefined : kinds.get(phase.candidate);
  const repeated = phases.filter((phase) => !kindOf(phase) && phase.run_ns.length > 1);
  const isOfOne = ranks.length < 2 && !usage?.repeats &&
    benchmarks.every(({ blocks }) => blocks < 2);
  const ofMemory = phases.filter((each) => (kindOf(each) ?? "models") === "models");
  const memory = memoryCard(ofMemory, titleOf, isOfOne);
  if (repeated.length === 0 && !memory) return;

  const parent = section("phases", "Phases"), next = parent.querySelector(":scope > h3");
  if (repeated.length > 0) {
    const groups = repeated.map((phase) => ({
      title: titleOf(phase),
      series: [seriesOf(titleOf(phase), phase)],
      note: isOfOne ? "" : "Where several processes ran a phase, their runs follow one another.",
    }));
    const longest = repeated.reduce((a, b) => (b.total_ns ?? 0) > (a.total_ns ?? 0) ? b : a);
    const chosen = repeated.find((phase) => phase.name === "execute") ?? longest;
    parent.insertBefore(runsChooser("Phase", groups, groups[repeated.indexOf(chosen)]), next);
  }
  if (memory) parent.insertBefore(memory, next);
}
