// The charts of `lapwing compare`: ratios, both sides' runs, and the differential flame graph.
import { Difference, differenceView } from "../compare/difference.js";
import { ratiosCard } from "../compare/ratios.js";
import { data, section } from "../page.js";
import { runsChooser } from "../runs/card.js";
import * as units from "../units.js";
/** @import { Compared, Figures, Row } from "../compare/compared.d.ts" */

const MOST_RATIOS = 20; // Of each kind.

/** As cli/compare/words.c has it. @param {number} ratio */
function changeWord(ratio) {
  const percent = Math.round((ratio - 1) * 1000) / 10;
  if (ratio >= 10) return `×${units.value(ratio)}`;
  return `${percent > 0 ? "+" : ""}${percent.toFixed(Math.abs(percent) < 100 ? 1 : 0)}%`;
}

/** @param {Row} row */
const labelOf = (row) => units.name(row.label ?? row.name);

/** @param {Row} row @param {Record<string, string>} words */
function verdictOf({ verdict = "inconclusive", better, does_less, fails, role, of_tokens }, words) {
  const own = better && !of_tokens ? { slower: "worse", faster: "better" } : words;
  const word = does_less ? "doing less" : /** @type {typeof words} */ (own)[verdict] ?? verdict;
  return word + (fails ? ", fails" : role === "ignored" ? ", ignored" : "");
}

/** @param {Row} row */
const sizeOf = (row) => Math.abs((row.new?.value ?? 0) - (row.base?.value ?? 0));

/** Failures first, then the largest changes. @param {Row[]} rows */
const byImportance = (rows) =>
  rows.toSorted((a, b) => Number(b.fails) - Number(a.fails) || sizeOf(b) - sizeOf(a));

/** @param {Compared} compared */
function drawRatios(compared) {
  let hidden = 0;
  /** @param {Row[]} rows @param {Record<string, string>} [words] For verdicts. */
  function ratiosOf(rows, words = {}) {
    const tested = rows.filter((row) => row.low != null);
    const kept = new Set(byImportance(tested).slice(0, MOST_RATIOS));
    hidden += tested.length - kept.size;
    return tested.filter((row) => kept.has(row)).map((row) => {
      const { verdict: tone = "inconclusive", low = null, high = null } = row;
      const ratio = row.ratio ?? 1;
      return {
        label: labelOf(row),
        ...{ ratio, low, high, tone },
        change: changeWord(ratio),
        interval: `${changeWord(low ?? NaN)} to ${high === null ? "?" : changeWord(high)}`,
        verdict: verdictOf(row, words),
      };
    });
  }
  const [stats, calls] = [compared.stats, compared.calls].map((rows) =>
    rows.filter((row) => !row.of_tokens)
  );
  /** @type {[string, import("../compare/ratios.js").Ratio[]][]} */
  const groups = [
    [
      "Time",
      ratiosOf([...compared.named, ...compared.program, ...compared.phases, ...compared.gpus]),
    ],
    ["Tokens", ratiosOf([...compared.stats, ...compared.calls].filter((row) => row.of_tokens))],
    ["Kernels and copies, by total time", ratiosOf(byImportance(compared.kernels))],
    ["Memory", ratiosOf(compared.memory, { slower: "larger", faster: "smaller" })],
    ["Stats and counters", ratiosOf([...stats, ...compared.counters])],
    ["Scopes, by self time", ratiosOf(byImportance(compared.scopes.filter((row) => row.verdict)))],
    ["Calls", ratiosOf(calls)],
  ];
  if (groups.every(([, rows]) => rows.length === 0)) return;
  const note = [
    compared.gate.outcome !== null && "A row fails if its whole interval is worse than its limit.",
    "The intervals hold together at 95%. Untested rows are not drawn.",
    hidden && `The JSON format has ${units.plural(hidden, "more tested row")}.`,
  ].filter(Boolean).join(" ");
  section("comparison", "Ratios").append(ratiosCard(groups, compared.comparison.tolerance, note));
}

/** @param {string} name @param {Figures} figures @returns {import("../runs/series.js").RunSeries} */
function seriesOf(name, { runs, repeats, run_stride: stride = 1, value }) {
  const times = runs?.length ? runs : repeats;
  return {
    name,
    times,
    stride,
    runs: times.length,
    percentiles: [["typical", value]],
    interval: null,
  };
}

/** @param {Compared} compared */
function drawRuns(compared) {
  const names = [
    `base: ${units.name(compared.base.candidate ?? compared.base.path)}`,
    `new: ${units.name(compared.new.candidate ?? compared.new.path)}`,
  ];
  const scopes = byImportance(compared.scopes.filter((row) => row.verdict)).slice(0, MOST_RATIOS);
  const durations = compared.stats.filter((row) => row.better === undefined);
  const rows = [
    ...compared.named,
    ...compared.program,
    ...compared.phases,
    ...durations,
    ...scopes,
  ];
  const groups = rows.flatMap((row) => {
    if (!row.base || !row.new) return [];
    const series = [row.base, row.new].map((figures, side) => seriesOf(names[side], figures));
    const note = scopes.includes(row) ? "Each point is the scope's self time in one repeat." : "";
    const title = labelOf(row) + (note && " (self)");
    return series.some(({ times }) => times.length > 1) ? [{ title, series, note, row }] : [];
  });
  const headline = groups.find(({ row }) => row.label === compared.comparison.label);
  if (groups.length === 0) return;
  section("phases", "Distributions").append(runsChooser("Row", groups, headline ?? groups[0]));
}

/** @param {Compared} compared */
function drawDifference({ scopes, calls }) {
  const difference = new Difference("All scopes"), { root } = difference;
  /** @type {(typeof root)[]} */
  const places = [];
  for (const row of scopes) {
    const top = row.candidate === null ? root : difference.childOf(root, row.candidate);
    const place = difference.childOf(row.parent == null ? top : places[row.parent], row.name);
    places.push(place);
    [row.base, row.new].forEach((figures, side) => {
      if (!figures) return;
      difference.addSelfTime(place, side, figures.value, figures.estimated ?? false);
      difference.addSelfTime(top, side, 0, false);
    });
  }
  for (const row of calls.filter(({ of, name }) => of === "scopes" && name === "first call")) {
    const place = difference.childOf(places[row.index ?? 0], "(first call)");
    [row.base, row.new].forEach((figures, side) =>
      figures && difference.addSelfTime(place, side, figures.value, false)
    );
  }
  const branches = difference.finish();
  if (root.data.total.every((ns) => ns === 0)) return;
  const note = "Times are those of a typical repeat, or for operators of one run of the model.";
  section("flame", "Flame graph").append(...differenceView(branches, changeWord, note));
}

export function draw() {
  const compared = /** @type {Compared | null} */ (data("comparison"));
  if (!compared) return;
  drawRatios(compared);
  drawRuns(compared);
  drawDifference(compared);
}
