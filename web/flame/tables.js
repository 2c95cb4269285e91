// The call tree and the flat list of names, as sortable tables.
import { html } from "../dom.js";
import { bar } from "../table.js";
import * as units from "../units.js";
import { asCell, isShown, selfOf, timeOf, totalOf } from "./figures.js";
import { Grid } from "./grid.js";
import { TreeGrid } from "./tree_grid.js";
/** @import { Name, Path } from "./costs.js" */
/** @import { Costed } from "./figures.js" */
/** @import { Column } from "./grid.js" */
/** @import { Calls, Scope } from "../report.d.ts" */

const MOST_UNFOLDED = 48; // In a larger tree, a path under this share starts folded:
const FOLDED_SHARE = 0.02;

/**
 * @template R
 * @param {(row: R) => string} labelOf @param {(row: R) => Costed} costOf
 * @param {(cost: Costed) => number} shareOf @param {Calls[]} all
 * @returns {Column<R>[]}
 */
function columns(labelOf, costOf, shareOf, all) {
  /** @type {Record<string, boolean>} */
  const isFilled = {
    open: all.some((calls) => calls.open),
    p99: all.some((calls) => isShown(calls, "p99_ns")) && !all.some((calls) => calls.device_ns),
    GPU: all.some((calls) => calls.device_ns),
  };
  /** @type {Column<Costed>[]} */
  const figures = [
    {
      title: "calls",
      key: ({ calls }) => calls.count,
      cell: ({ calls }) => units.count(calls.count),
      className: "lesser",
    },
    {
      title: "open",
      key: ({ calls }) => calls.open,
      cell: ({ calls }) => calls.open > 0 && units.count(calls.open),
      className: "lesser slim",
    },
    { title: "total", key: (cost) => cost.total, cell: (cost) => asCell(totalOf(cost)) },
    { title: "self", key: (cost) => cost.self, cell: (cost) => asCell(selfOf(cost)) },
    {
      title: "GPU",
      key: ({ calls }) => calls.device_ns ?? 0,
      cell: ({ calls }) => Boolean(calls.device_ns) && units.time(calls.device_ns),
    },
    ...(/** @type {const} */ (["p50", "p99"])).map((title) => ({
      title,
      key: (/** @type {Costed} */ { calls }) => calls[`${title}_ns`],
      cell: (/** @type {Costed} */ { calls }) =>
        isShown(calls, `${title}_ns`) && asCell(timeOf(calls, `${title}_ns`)),
      className: "least",
    })),
    {
      title: "share",
      key: shareOf,
      cell: (cost) => [units.share(shareOf(cost)), bar(shareOf(cost))],
      className: "lesser share",
    },
  ];
  return [
    {
      title: "name",
      key: labelOf,
      cell: (row) => html("span", { title: units.name(labelOf(row)) }, units.name(labelOf(row))),
    },
    ...figures.filter(({ title }) => isFilled[title] ?? true).map((column) => ({
      ...column,
      key: (/** @type {R} */ row) => column.key(costOf(row)),
      cell: (/** @type {R} */ row) => column.cell(costOf(row)),
    })),
  ];
}

/**
 * @param {string} id @param {Path[]} paths
 * @param {{onSelect: (path: Path) => void, onOpen: (path: Path) => void}} actions
 */
export function treeTable(id, paths, actions) {
  const whole = paths[0].data.total;
  /** @param {Path} path The root has no row. */
  const costOf = ({ data: { scope, total, self } }) => ({
    calls: /** @type {Scope} */ (scope),
    total,
    self,
  });
  const all = paths.flatMap((path) => path.data.scope ?? []);
  /** @param {Path} path */
  const isMinor = (path) => paths.length > MOST_UNFOLDED && path.data.total < whole * FOLDED_SHARE;
  return new TreeGrid(paths, isMinor, {
    id: `${id}-tree`,
    label: "Call tree",
    columns: columns((path) => path.name, costOf, (cost) => cost.total / whole, all),
    ...actions,
  });
}

/**
 * @param {string} id @param {Name[]} names @param {number} whole @param {() => string} query
 * @param {{onSelect: (name: Name) => void, onOpen: (name: Name) => void}} actions
 */
export function flatTable(id, names, whole, query, actions) {
  const all = names.map((name) => name.calls);
  /** @type {Column<Name>[]} */
  const list = columns((name) => name.label, (name) => name, (cost) => cost.self / whole, all);
  return new Grid({
    id: `${id}-flat`,
    label: "Scopes by name",
    columns: list,
    sortedBy: list.find((column) => column.title === "self"),
    rows(order) {
      const wanted = query().toLowerCase();
      // A lap's own name has a number, which its row's lacks.
      const found = names.filter((name) =>
        name.paths.some((path) => path.name.toLowerCase().includes(wanted))
      );
      return order ? found.sort(order) : found;
    },
    ...actions,
  });
}
