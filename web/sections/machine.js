// Where and how the recording was made.
import { html } from "../dom.js";
import { report, section } from "../page.js";
import { marked, sortableTable } from "../table.js";
import { bytes, cores, count, name, percent, share, time, value } from "../units.js";

/** @typedef {import("../report.d.ts").Report} Report */
/** @typedef {import("../report.d.ts").Process} Process */
/** @typedef {[label: string, value: string | false | null]} Pair One without a value is left out. */

const MACHINE_FACTS = ["processor", "governor", "system", "lapwing", "CPUs"];
const MOST_LISTED = 8, MOST_FACTS = 400;

/** @type {(figure: number | null | undefined, show: (figure: number) => string) => string | false} */
const known = (figure, show) => figure != null && show(figure);

/** The distinct texts, as one. @param {(string | false | null)[]} texts */
function distinct(texts) {
  const all = [...new Set(texts)].flatMap((text) => text ? [name(text)] : []);
  const rest = all.length > MOST_LISTED ? ` and ${count(all.length - MOST_LISTED)} more` : "";
  return all.slice(0, MOST_LISTED).join(", ") + rest;
}

/** @param {string} title @param {Pair[]} pairs */
function card(title, pairs) {
  const rows = pairs.flatMap(([label, text]) =>
    text ? [html("dt", {}, label), html("dd", {}, text)] : []
  );
  return rows.length > 0 &&
    html("div", { class: "card" }, html("h3", {}, title), html("dl", { class: "pairs" }, rows));
}

/** @param {number} unixNs */
const date = (unixNs) =>
  `${new Date(unixNs / 1e6).toISOString().slice(0, 19).replace("T", " ")} UTC`;

/** @param {Report} report @returns {Pair[]} */
function machinePairs({ usage, processes, facts, gpus, benchmarks }) {
  /** @type {(key: "cpus" | "quota_cores" | "load" | "other_cores" | "stolen_cores" | "throttled_share", show: (figure: number) => string) => string} */
  const during = (key, show) => distinct(benchmarks.map((each) => known(each[key], show)));
  /** @param {number} number */
  const inCores = (number) => `${cores(number)} cores`;
  /** @param {import("../report.d.ts").Gpu} gpu */
  const model = ({ name, total_memory_bytes: size }) =>
    name && name + (size ? ` (${bytes(size)})` : "");
  // A key has one value, whichever host recorded it.
  const isOfSeveral = processes.some((process) => process.host !== processes[0].host);
  /** @param {string} key */
  function fact(key) {
    const text = distinct(facts.map((each) => each.key === key && each.value));
    return text && text + (isOfSeveral ? " (on one of the hosts)" : "");
  }
  return [
    ["host", distinct(processes.map((process) => process.host))],
    ["processor", fact("processor")],
    ["governor", fact("governor")],
    ["system", fact("system")],
    ["lapwing", fact("lapwing")],
    ["GPU", distinct(gpus.map(model))],
    ["CPUs allowed", during("cpus", value) || fact("CPUs")],
    ["CPU quota", during("quota_cores", inCores)],
    ["load", during("load", cores)],
    ["other work", during("other_cores", inCores)],
    ["stolen by the host", during("stolen_cores", inCores)],
    ["throttled", during("throttled_share", share)],
    ["clock", distinct(processes.map((process) => process.clock))],
    ["started", known(usage.started_unix_ns, date)],
  ];
}

/** @param {import("../report.d.ts").Benchmark} each @returns {Pair[]} */
function settingsOf(each) {
  const isFixed = each.fixed_runs !== null, compares = each.candidates.length > 1;
  const range = `${count(each.min_runs)} to ${count(each.max_runs)}`;
  return [
    ["runs", isFixed ? count(each.fixed_runs) : range],
    ["time budget", !isFixed && known(each.budget_ns, time)],
    ["precision sought", !isFixed && known(each.precision, (part) => `±${percent(part)}`)],
    ["warm-up runs", known(each.fixed_warmup, count) || "until the times settle"],
    ["tolerance", compares && known(each.tolerance, percent)],
    ["processes", each.blocks > 1 && count(each.blocks)],
    ["seed of the order", compares && Number.isSafeInteger(each.seed) && String(each.seed)],
  ];
}

/** A setting that differs among the benchmarks lists its values. @param {Report} report @returns {Pair[]} */
function settingPairs({ benchmarks }) {
  const all = benchmarks.map(settingsOf);
  return (all[0] ?? []).map(([label], at) => [label, distinct(all.map((pairs) => pairs[at][1]))]);
}

/** @param {Report} report @returns {Pair[]} */
function factPairs({ facts }) {
  const others = facts.filter(({ key }) => !MACHINE_FACTS.includes(key));
  /** @type {Pair[]} */
  const pairs = others.slice(0, MOST_FACTS).map(({ key, value, candidate }) => [
    name(key),
    name(value) + (candidate && candidate !== value ? `, in ${name(candidate)}` : ""),
  ]);
  const rest = others.length - pairs.length;
  return [...pairs, ["…", rest > 0 && `${count(rest)} more are in the JSON report`]];
}

/** @param {Process} process */
function fateOf({ state, signal, exit_status: status, oom_killed: oom }) {
  if (oom === "yes") return "killed by the OOM killer";
  if (state === "killed") return `killed by signal ${signal}`;
  if (status) return `exit status ${status}`;
  return state === "vanished" ? "not seen to end" : state;
}

const BOUNDS = /** @type {const} */ ({
  wall_ns: "wall_lower_bound",
  cpu_ns: "cpu_lower_bound",
  peak_rss_bytes: "peak_rss_lower_bound",
});

/** @param {Process[]} processes */
function processTable(processes) {
  /** @type {(title: string, key: "wall_ns" | "cpu_ns" | "peak_rss_bytes", show: (figure: number) => string) => import("../table.js").Column<Process>} */
  const figure = (title, key, show) => ({
    title,
    key: (each) => each[key],
    cell: (each) =>
      each[BOUNDS[key]]
        ? marked("≥", "a lower bound, since it was not measured at its end", show(each[key] ?? 0))
        : known(each[key], show) || marked("?", each.unknown?.[key] ?? ""),
  });
  /** @type {import("../table.js").Column<Process>[]} */
  const columns = [
    {
      title: "command",
      kind: "name",
      key: (each) => each.command,
      cell: (each) => name(each.command),
    },
    { title: "host", kind: "text", key: (each) => each.host, cell: (each) => name(each.host) },
    { title: "state", kind: "text", key: fateOf, cell: fateOf },
    { title: "rank", key: (each) => each.rank, cell: (each) => known(each.rank, String) },
    {
      title: "pid",
      key: (each) => each.pid,
      cell: (each) =>
        (each.processes ?? 1) > 1 ? `${count(each.processes ?? 1)} forks` : String(each.pid),
    },
    {
      title: "threads",
      key: (each) => each.threads,
      cell: (each) => each.threads > 0 && count(each.threads),
    },
    figure("wall", "wall_ns", time),
    figure("CPU", "cpu_ns", time),
    figure("peak RSS", "peak_rss_bytes", bytes),
  ];
  const hasRanks = processes.some((each) => each.rank !== null);
  const hasHosts = processes.some((each) => each.host !== processes[0].host);
  const isMeasured = processes.some((each) => each.state !== null);
  /** @type {Record<string, boolean>} */
  const wanted = {
    rank: hasRanks,
    host: hasHosts,
    state: isMeasured,
    CPU: isMeasured,
    "peak RSS": isMeasured,
  };
  const shown = columns.filter(({ title }) => wanted[title] ?? true);
  const byRank = processes.toSorted((a, b) => (a.rank ?? -1) - (b.rank ?? -1));
  return sortableTable(shown, byRank, { label: "Processes", limit: 8 }).element;
}

export function draw() {
  const source = report();
  if (!source || source.processes.length === 0) return;
  const parent = section("machine", "Machine and settings");
  // The cards say all that the text's list of facts does.
  parent.querySelectorAll(":scope > :not(h2)").forEach((each) => each.remove());
  const cards = [
    card("Machine", machinePairs(source)),
    card("Benchmark settings", settingPairs(source)),
  ];
  const facts = card("Facts", factPairs(source));
  parent.append(html("div", { class: "columns" }, facts ? [html("div", {}, cards), facts] : cards));
  const isOfModels = source.benchmarks.some(({ kind }) => kind === "models");
  if (source.processes.length > 1 && !isOfModels) {
    parent.append(html("h3", {}, "Processes"), processTable(source.processes));
  }
}
