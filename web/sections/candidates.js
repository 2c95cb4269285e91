// A benchmark's later candidates against its first: their ratios, and where their time differs.
import { Difference, differenceView } from "../compare/difference.js";
import { ratiosCard } from "../compare/ratios.js";
import { html } from "../dom.js";
import { weighPaths } from "../flame/costs.js";
import { walk } from "../flame/tree.js";
import { report, section } from "../page.js";
import { chooser } from "../runs/card.js";
import * as units from "../units.js";
/** @import { Path } from "../flame/costs.js" */
/** @import { Benchmark, Candidate, Report } from "../report.d.ts" */

/** @param {Candidate} candidate @returns {import("../compare/ratios.js").Ratio[]} */
function ratioOf({ name, comparison }) {
  if (!comparison?.ratio) return [];
  const { ratio, low, high, verdict } = comparison;
  /** @param {number | null} end */
  const word = (end) => units.change(end, units.wantsFactor(ratio));
  const interval = low === null ? "too few runs" : `${word(low)} to ${word(high)}`;
  return [{
    label: units.name(name),
    ratio,
    low,
    high,
    change: word(ratio),
    interval,
    tone: verdict,
    verdict,
  }];
}

/** @param {Benchmark} benchmark */
function ratiosOf({ name, tolerance, candidates: [base, ...rest] }) {
  const rows = rest.flatMap(ratioOf);
  const title = `${name ? `${units.name(name)}: time` : "Time"} against ${units.name(base.name)}`;
  const level = Math.round((rest[0]?.comparison?.confidence ?? 0.95) * 1000) / 10;
  const note = rows.length > 1
    ? "The intervals hold together at 95%."
    : `The interval is at ${level}%.`;
  return rows.length ? [ratiosCard([[title, rows]], tolerance ?? 0, note)] : [];
}

/**
 * The scope whose calls are a candidate's profiled runs, if there are scopes inside it.
 * @param {Path} root @param {Benchmark} benchmark @param {Candidate} candidate
 */
function runsOf(root, { kind }, { label }) {
  const own = root.children.find((path) => path.name === label);
  const runs = kind === "models" ? own?.children.find((path) => path.name === "operators") : own;
  return runs?.data.scope?.count ? runs : undefined;
}

/** @param {Path[]} sides */
function differenceOf(sides) {
  const difference = new Difference("One run");
  sides.forEach((top, side) => {
    const places = new Map([[top, difference.root]]), runs = top.data.scope?.count ?? 1;
    for (const path of walk(top)) {
      const { scope, self, unlisted } = path.data, parent = path.parent && places.get(path.parent);
      const place = parent ? difference.childOf(parent, scope?.step ?? path.name) : difference.root;
      places.set(path, place);
      difference.addSelfTime(place, side, (self + unlisted) / runs, scope?.self_estimated ?? false);
    }
  });
  return difference.finish();
}

/**
 * A model whose pass has no base has other operators than the first, or other work for them.
 * @param {Path} root @param {Benchmark} benchmark @param {Report["operators"]} passes
 */
function pairsOf(root, benchmark, passes) {
  const [first, ...rest] = benchmark.candidates, base = runsOf(root, benchmark, first);
  return rest.flatMap((candidate) => {
    const other = runsOf(root, benchmark, candidate);
    if (!base || !other || base.size + other.size === 2) return [];
    if (passes.some((pass) => pass.candidate === candidate.name && pass.base === null)) return [];
    const [baseName, name] = [first, candidate].map((each) => units.name(each.label));
    const basis = benchmark.kind === "models"
      ? "means over the profiled runs, where the table of operators has medians"
      : "means over the timed calls";
    const note = `The base is ${baseName}, and new is ${name}. Times are ${basis}.`;
    return [{ title: `${name} against ${baseName}`, sides: [base, other], note }];
  });
}

export function draw() {
  const found = report();
  const benchmarks = found?.benchmarks.filter((each) => each.candidates.length > 1) ?? [];
  if (!found || benchmarks.length === 0) return;
  // Language models have a section of their own, since their whole runs mix two stages.
  const cards = benchmarks.filter(({ candidates }) => !candidates[0].tokens).flatMap(ratiosOf);
  const [root] = weighPaths(found);
  const pairs = benchmarks.flatMap((benchmark) => pairsOf(root, benchmark, found.operators));
  if (cards.length === 0 && pairs.length === 0) return;
  const parent = section("comparison", "Comparison");
  parent.append(...cards);
  if (pairs.length === 0) return;
  const body = html("div");
  /** @param {number} index */
  function show(index) {
    const { sides, note } = pairs[index];
    body.replaceChildren(...differenceView(differenceOf(sides), units.change, note));
  }
  parent.append(html("h3", {}, "Where the time changed"));
  if (pairs.length > 1) {
    parent.append(chooser("Candidate", pairs.map((pair) => pair.title), show, 0));
  }
  parent.append(body);
  show(0);
}
