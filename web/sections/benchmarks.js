// The runs behind each benchmark's figures, with its candidates on the same axes.
import { report, section } from "../page.js";
import { runsChooser } from "../runs/card.js";
import { seriesOf } from "../runs/series.js";
import { bytes, count, fineTime, name } from "../units.js";

/** @typedef {import("../report.d.ts").Benchmark} Benchmark */

/** @param {import("../report.d.ts").Candidate} candidate @param {Benchmark} benchmark */
function candidateSeries(candidate, benchmark) {
  /** @param {number} index */
  function detail(index) {
    const cpu = candidate.run_cpu_ns[index], peak = candidate.run_peak_rss_bytes[index];
    /** @type {[string, string][]} */
    const rows = [];
    if (cpu !== null) rows.push(["CPU time", fineTime(cpu)]);
    if (peak !== null) rows.push(["peak RSS", bytes(peak)]);
    const status = candidate.run_exit_status?.[index];
    if (status) rows.push(["exit status", String(status)]);
    if (benchmark.blocks > 1) rows.push(["process", count(candidate.run_blocks[index] + 1)]);
    return rows;
  }
  const failures = candidate.failed_runs ? ` (${count(candidate.failed_runs)} failed)` : "";
  return { ...seriesOf(name(candidate.name) + failures, candidate), detail };
}

/** @param {Benchmark} benchmark @returns {import("../runs/card.js").RunGroup} */
function groupOf(benchmark) {
  const timed = benchmark.candidates.filter((candidate) => candidate.run_ns.length > 0);
  const series = timed.map((candidate) => candidateSeries(candidate, benchmark));
  const names = series.map((each) => each.name).join(" and ");
  const isShort = series.length === 1 || series.length === 2 && names.length < 80;
  return {
    title: benchmark.name ? name(benchmark.name) : isShort ? names : `${series.length} candidates`,
    series,
    note: timed.some((candidate) => candidate.calls_per_run > 1)
      ? "Each run is a batch of calls; times are those of one call."
      : "",
  };
}

export function draw() {
  const groups = (report()?.benchmarks ?? []).map(groupOf)
    .filter(({ series }) => series.some(({ times }) => times.length > 1));
  if (groups.length === 0) return;
  const preferred = groups.findLast(({ series }) => series.length > 1) ?? groups[0];
  const parent = section("benchmarks", "Benchmarks");
  // A model's operators and outputs follow its runs.
  const tables = [...parent.querySelectorAll(":scope > h3")];
  const next = tables.find((heading) => !/^(Benchmark|Whole runs)/.test(heading.textContent ?? ""));
  parent.insertBefore(runsChooser("Benchmark", groups, preferred), next ?? null);
}
