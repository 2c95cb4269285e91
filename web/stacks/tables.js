// The sampled functions and their tree, as sortable tables.
import { html } from "../dom.js";
import { Grid } from "../flame/grid.js";
import { TreeGrid } from "../flame/tree_grid.js";
import { bar, marked } from "../table.js";
import * as units from "../units.js";
import { asError, errorOf } from "./basis.js";
import { briefName, kindOf, placeOf, toneOf } from "./looks.js";
/** @import { Column } from "../flame/grid.js" */
/** @import { Basis } from "./basis.js" */
/** @import { Path, Sum, Weight } from "./trees.js" */

const MOST_UNFOLDED = 48; // In a larger tree, a path under this share starts folded:
const FOLDED_SHARE = 0.05;

/** Over all of a function's stacks. @param {Weight} sum */
export function totalOf({ owner, total }) {
  return owner.isPartial
    ? marked("≥", "it is also among frames that the page has no room for", units.time(total))
    : units.time(total);
}

/** @param {Weight} weight */
function nameCell(weight) {
  const name = units.name(weight.owner.name);
  return [
    html("i", { class: `swatch ${toneOf(weight.owner)}`, title: kindOf(weight) }),
    html("span", { title: name }, weight.owner.kind === "native" ? briefName(name) : name),
  ];
}

/**
 * @template R
 * @param {(row: R) => Weight} weightOf @param {Basis} basis
 * @param {boolean} isFlat Then shares are of the self time.
 * @returns {Column<R>[]}
 */
function columns(weightOf, basis, isFlat) {
  /** @param {Weight} weight */
  const shareOf = ({ self, total }) => (isFlat ? self : total) / basis.ns;
  /** @param {Weight} weight */
  const errorIn = ({ owner, self, total }) => errorOf(owner, isFlat ? self : total, basis);
  /** @type {(Column<Weight> | false)[]} */
  const list = [
    { title: "name", key: ({ owner }) => owner.name, cell: nameCell },
    isFlat && {
      title: "where",
      key: ({ owner }) => placeOf(owner) || null,
      cell: ({ owner }) => placeOf(owner) && units.name(placeOf(owner)),
      className: "least where",
    },
    {
      title: "total",
      key: ({ total }) => total,
      cell: (weight) => isFlat ? totalOf(weight) : units.time(weight.total),
    },
    { title: "self", key: ({ self }) => self, cell: ({ self }) => self > 0 && units.time(self) },
    {
      title: isFlat ? "self share" : "share",
      key: shareOf,
      cell: (weight) => shareOf(weight) > 0 && [units.share(shareOf(weight)), bar(shareOf(weight))],
      className: "lesser share",
    },
    basis.samples > 0 && {
      title: "error",
      key: errorIn,
      cell: (weight) => asError(errorIn(weight)),
      className: "lesser slim",
    },
  ];
  return list.flatMap((column) =>
    column
      ? [{
        ...column,
        key: (/** @type {R} */ row) => column.key(weightOf(row)),
        cell: (/** @type {R} */ row) => column.cell(weightOf(row)),
      }]
      : []
  );
}

/**
 * @param {Path[]} paths @param {Basis} basis
 * @param {{onSelect: (path: Path) => void, onOpen: (path: Path) => void}} actions
 */
export function treeTable(paths, basis, actions) {
  /** @param {Path} path */
  const isMinor = (path) =>
    paths.length > MOST_UNFOLDED && path.data.total < basis.ns * FOLDED_SHARE;
  return new TreeGrid(paths, isMinor, {
    id: "stack-tree",
    label: "Tree of sampled stacks",
    columns: columns((path) => path.data, basis, false),
    ...actions,
  });
}

/**
 * @param {Sum[]} functions @param {Basis} basis @param {() => string} query
 * @param {{onSelect: (sum: Sum) => void, onOpen: (sum: Sum) => void}} actions
 */
export function functionTable(functions, basis, query, actions) {
  /** @type {Column<Sum>[]} */
  const list = columns((sum) => sum, basis, true);
  return new Grid({
    id: "stack-functions",
    label: "Sampled functions",
    columns: list,
    sortedBy: list.find((column) => column.title === "self"),
    rows(order) {
      const wanted = query().toLowerCase();
      const found = functions.filter(({ owner }) => owner.name.toLowerCase().includes(wanted));
      return order ? found.sort(order) : found;
    },
    ...actions,
  });
}
