// Ranks side by side: where each one's time went, with the straggler marked.
import { html, legend } from "../dom.js";
import { report, section } from "../page.js";
import { chooser, columnChart } from "../ranks/columns.js";
import { stragglerRank } from "../ranks/straggler.js";
import { name, time } from "../units.js";

/** @typedef {import("../report.d.ts").Report} Report */
/** @typedef {{label: string, color: string, values: number[]}} Layer */

const MOST_LAYERS = 5;

/** @param {number[]} values */
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/**
 * Splits each rank's time by name. A path's time is less that of its children that have figures.
 * @param {Report} facts @returns {Layer[]}
 */
function layersOf({ scopes, ranks }) {
  const own = scopes.map((scope) => scope.over_ranks?.each_ns?.slice());
  for (const { parent, over_ranks } of scopes) {
    const around = own[parent ?? -1];
    if (around) over_ranks?.each_ns?.forEach((ns, at) => around[at] -= ns);
  }
  /** @type {Map<string, number[]>} */
  const byName = new Map();
  own.forEach((values, index) => {
    const key = scopes[index].step ?? scopes[index].name, sums = byName.get(key);
    if (values) byName.set(key, values.map((ns, at) => Math.max(ns, 0) + (sums?.[at] ?? 0)));
  });
  const layers = [...byName].sort((a, b) => largest(b[1]) - largest(a[1])).slice(0, MOST_LAYERS)
    .map(([key, values], at) => ({ label: name(key), color: `var(--series-${at + 1})`, values }));
  const rest = ranks.map((rank, at) =>
    Math.max(layers.reduce((left, layer) => left - layer.values[at], rank.scopes_ns), 0)
  );
  const others = { label: "other scopes", color: "var(--rule-strong)", values: rest };
  return largest(rest) > scopes.length ? [...layers, others] : layers; // More than rounding.
}

export function draw() {
  const facts = report();
  const paths = facts?.scopes.filter((scope) => scope.over_ranks?.each_ns) ?? [];
  if (!facts || facts.ranks.length < 2 || !paths.length) return;
  const ids = facts.ranks.map(({ rank }) => rank), straggler = stragglerRank(facts);
  const chart = columnChart("Time by rank. The arrow keys read each rank."), key = html("div");

  /** @param {number} choice */
  const show = (choice) => {
    const path = paths[choice - 1], values = path?.over_ranks?.each_ns;
    const layers = values
      ? [{ label: name(path.name), color: "var(--series-1)", values }]
      : layersOf(facts);
    const totals = values ?? facts.ranks.map((rank) => rank.scopes_ns);
    const mark = straggler === undefined
      ? { id: ids[totals.indexOf(largest(totals))], label: "longest" }
      : { id: straggler, label: "straggler" };
    /** @param {number} at @returns {[string, string][]} */
    const describe = (at) => [
      ...layers.map((
        layer,
      ) => /** @type {[string, string]} */ ([layer.label, time(layer.values[at])])),
      values
        ? ["Mean of ranks", time(path.over_ranks?.mean_ns)]
        : ["In all scopes", time(totals[at])],
      ["Host", name(facts.ranks[at].host)],
    ];
    chart.show({
      ids,
      noun: "Rank",
      title: values ? "Total time" : "Time in scopes",
      layers,
      mark,
      describe,
    });
    key.replaceChildren(legend(layers.map(({ label, color }) => [label, color])));
  };

  const options = paths.map((scope) => (scope.path ?? [scope.name]).map(name).join(" › "));
  const toolbar = html(
    "div",
    { class: "toolbar" },
    chooser("Scope", ["All scopes", ...options], show),
    key,
  );
  const note = "In a scope that waits for other ranks, the late rank has the least time.";
  const card = html(
    "div",
    { class: "card" },
    toolbar,
    chart.element,
    html("p", { class: "note" }, note),
  );
  section("ranks", "Ranks").querySelector("h2")?.after(card);
}
