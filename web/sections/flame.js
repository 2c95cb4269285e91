// The flame graph, the tables and the panel of details. They share one search and one selection.
import { html, segments } from "../dom.js";
import { weighNames, weighPaths } from "../flame/costs.js";
import { Detail } from "../flame/detail.js";
import { asText, callsOf, deviceFigures, selfOf, totalOf } from "../flame/figures.js";
import { FlameGraph } from "../flame/graph.js";
import { flatTable, treeTable } from "../flame/tables.js";
import { walk } from "../flame/tree.js";
import { report, section } from "../page.js";
import * as units from "../units.js";
import { stackOpener } from "./stacks.js";
/** @import { Cost, Name, Path } from "../flame/costs.js" */
/** @import { Report, Scopes } from "../report.d.ts" */

/** @param {Cost} cost @param {number} mostSelf @returns {import("../flame/graph.js").Look} */
function look({ scope, total, self }, mostSelf) {
  if (!scope) return { figure: units.time(total), tone: "is-whole", heat: 0 };
  return {
    figure: asText(totalOf({ calls: scope, total, self })),
    tone: "is-cost",
    heat: Math.sqrt(Math.min(self / mostSelf, 1)) || 0,
    hatched: scope.open ? Math.max(1 - (scope.total_ns ?? 0) / total, 1e-6) : 0,
  };
}

/** @param {Cost} cost @param {number} whole @returns {[string, string][]} */
function describe({ scope, total, self }, whole) {
  if (!scope) return [["total", units.time(total)]];
  const cost = { calls: scope, total, self };
  return [
    ["total", asText(totalOf(cost))],
    ["self", asText(selfOf(cost))],
    ["share", units.share(total / whole)],
    ["calls", callsOf(scope)],
    ...deviceFigures(scope),
  ];
}

/** @param {boolean} hasOpen */
function key(hasOpen) {
  return html("ul", { class: "legend" }, [
    html("li", {}, html("i", { class: "flame-ramp" }), "more self time"),
    hasOpen && html("li", {}, html("i", { class: "flame-hatch" }), "calls that had not ended"),
  ]);
}

/** @param {Path[]} paths @param {(cost: Cost) => number} measure */
const costliest = (paths, measure) =>
  paths.reduce((most, path) => measure(path.data) > measure(most.data) ? path : most);

/** @param {Scopes} report @param {number} whole */
function leftOutNote({ scopes, left_out: leftOut }, whole) {
  const paths = leftOut.reduce((sum, [, count]) => sum + count, 0);
  const ns = leftOut.reduce((sum, [, , time]) => sum + time, 0);
  return paths === 0 ? [] : [html(
    "p",
    { class: "thinned" },
    html("strong", {}, "The cheapest paths are left out. "),
    `The page has room for ${units.count(scopes.length)} of ${
      units.count(scopes.length + paths)
    }. `,
    `The others took ${
      units.share(ns / whole || 0)
    } of the time, which is in their callers' totals. `,
    "The JSON report has them all.",
  )];
}

/** A lone model's operators, which are a sliver beside its timed runs. @param {Report} report @param {Path} root */
function operatorsOf({ benchmarks }, root) {
  if (!benchmarks.some(({ kind, candidates }) => kind === "models" && candidates.length === 1)) {
    return;
  }
  return root.children.find((path) => path.name === "operators" && path.children.length > 0);
}

/**
 * A flame graph with its tables, whose ids begin with `id`.
 * @param {Report} all @param {Scopes} found @param {string} id @param {string} [owner] Of a side.
 */
function explorer(all, found, id, owner) {
  if (!found.scopes.length) return [];
  const paths = weighPaths(found, owner), names = weighNames(found, paths);
  const whole = paths[0].data.total, operators = operatorsOf(all, paths[0]);
  const hottest = costliest(operators ? walk(operators) : paths.slice(1), (cost) => cost.self);
  let query = "", selected = operators ?? hottest;

  /** @param {Path} path */
  function selectPath(path) {
    if (!path.parent) return;
    selected = path;
    flame.select(path);
    tree.select(path);
    flat.select(path.data.name);
    detail.showPath(path);
  }

  /** @param {Name} name */
  function selectName(name) {
    selected = costliest(name.paths, (cost) => cost.total);
    flame.select(selected, name.paths);
    tree.select(selected);
    flat.select(name);
    detail.showName(name);
  }

  /** @param {number} view */
  function showTable(view) {
    tree.element.hidden = view !== 0;
    flat.element.hidden = view !== 1;
    if (view === 1 && selected.data.name) selectName(selected.data.name);
    else selectPath(selected);
  }

  const zoom = () => flame.zoom(selected);
  const detail = new Detail(id, selectPath, selectName, stackOpener);
  const tree = treeTable(id, paths, { onSelect: selectPath, onOpen: zoom });
  const flat = flatTable(id, names, whole, () => query, { onSelect: selectName, onOpen: zoom });
  const flame = new FlameGraph({
    id: `${id}-flame`,
    label: owner ? `Flame graph: ${owner}` : "Flame graph",
    branches: paths,
    weigh: (cost) => cost.total,
    look: (cost) => look(cost, hottest.data.self),
    describe: (cost) => describe(cost, whole),
    key: key(found.scopes.some((scope) => scope.open)),
    onSelect: selectPath,
    onSearch(text) {
      query = text;
      tree.search(text);
      flat.refresh();
    },
  });
  if (operators) flame.zoom(operators);
  showTable(0);
  return [
    ...leftOutNote(found, whole),
    flame.element,
    html("div", { class: "toolbar" }, segments("Table", ["Call tree", "By name"], showTable)),
    html("div", { class: "explorer" }, html("div", {}, tree.element, flat.element), detail.element),
  ];
}

export function draw() {
  const found = report();
  if (!found?.scopes.length) return;
  const { sides, workers } = found;
  if (!sides || !workers) {
    section("flame", "Flame graph").append(...explorer(found, found, "scope"));
    return;
  }
  const main = workers.main_threads > 1 ? "Main threads" : "Main thread";
  section("flame", `Flame graph, ${main.toLowerCase()}`).append(
    ...explorer(found, sides.main, "scope", main),
  );
  section("workers", "Flame graph, workers").append(
    html(
      "p",
      { class: "note" },
      "Other threads and child processes. Shares are of their own time.",
    ),
    ...explorer(found, sides.workers, "worker", "Workers"),
  );
}
