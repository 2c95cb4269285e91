// A differential flame graph: both sides' scopes in one tree, coloured by how each changed.
import { html, legend, segments } from "../dom.js";
import { FlameGraph } from "../flame/graph.js";
import { addBranch, depthFirst } from "../flame/tree.js";
import { TreeGrid } from "../flame/tree_grid.js";
import * as units from "../units.js";
/** @import { Branch } from "../flame/tree.js" */
/** @import { Column } from "../flame/grid.js" */

/**
 * Each pair is the base's figure and the other side's.
 * @typedef {object} Change
 * @property {number[]} self
 * @property {number[]} total
 * @property {boolean[]} has
 * @property {boolean} isEstimate
 */

// In a tree of more rows than the first, a scope with more children than the second starts folded.
const MOST_UNFOLDED = 48, MOST_UNFOLDED_CHILDREN = 4;

/** @returns {Change} */
const noChange = () => ({ self: [0, 0], total: [0, 0], has: [false, false], isEstimate: false });

/** Gathers both sides' scopes by path. */
export class Difference {
  /** @type {Map<Branch<Change>, Map<string, Branch<Change>>>} */
  #children = new Map();

  /** @param {string} name Of the whole. */
  constructor(name) {
    this.root = addBranch(null, name, { ...noChange(), has: [true, true] });
  }

  /** @param {Branch<Change>} parent @param {string} name */
  childOf(parent, name) {
    const known = this.#children.get(parent) ?? new Map();
    if (!known.has(name)) known.set(name, addBranch(parent, name, noChange()));
    this.#children.set(parent, known);
    return /** @type {Branch<Change>} */ (known.get(name));
  }

  /** @param {Branch<Change>} branch @param {number} side @param {number} ns @param {boolean} isEstimate */
  addSelfTime({ data }, side, ns, isEstimate) {
    data.self[side] += ns;
    data.has[side] = true;
    data.isEstimate ||= isEstimate;
  }

  /** Works out the totals, and lists the branches depth first. */
  finish() {
    const branches = depthFirst(this.root);
    for (const { data, parent } of branches.toReversed()) {
      for (const side of [0, 1]) {
        data.total[side] += data.self[side];
        if (parent) parent.data.total[side] += data.total[side];
      }
    }
    return branches;
  }
}

/** @param {number[]} pair */
const rise = ([base, other]) => other - base;

/** @param {number[]} pair */
const signed = (pair) => (rise(pair) > 0 ? "+" : "") + units.fineTime(rise(pair));

/** @param {Change} change @param {number} side */
const totalOf = ({ has, total, isEstimate }, side) =>
  has[side] ? (isEstimate ? "~" : "") + units.fineTime(total[side]) : "";

/** @param {Change} change @param {(ratio: number) => string} word */
function summaryOf({ has, total }, word) {
  if (has[0] !== has[1]) return has[1] ? "added" : "removed";
  return total[0] ? word(total[1] / total[0]) : signed(total);
}

/** @param {(ratio: number) => string} word @returns {Column<Branch<Change>>[]} */
function columns(word) {
  return [
    {
      title: "name",
      key: (branch) => branch.name,
      cell: ({ name }) => html("span", { title: units.name(name) }, units.name(name)),
    },
    ...["base", "new"].map((title, side) => ({
      title,
      key: (/** @type {Branch<Change>} */ { data }) => data.total[side],
      cell: (/** @type {Branch<Change>} */ { data }) => totalOf(data, side),
      className: "lesser",
    })),
    {
      title: "Δ total",
      key: ({ data }) => Math.abs(rise(data.total)),
      cell: ({ data }) => signed(data.total),
    },
    {
      title: "Δ self",
      key: ({ data }) => Math.abs(rise(data.self)),
      cell: ({ data }) => signed(data.self),
      className: "least",
    },
    {
      title: "change",
      key: ({ data }) => data.total[0] ? data.total[1] / data.total[0] : Number.MAX_VALUE,
      cell: ({ data }) => summaryOf(data, word),
    },
  ];
}

/**
 * The graph with its table. `word` puts a ratio into words.
 * @param {Branch<Change>[]} branches @param {(ratio: number) => string} word @param {string} note
 */
export function differenceView(branches, word, note) {
  const list = columns(word);
  /** @type {((change: Change) => number)[]} */
  const widths = [
    ({ total }) => total[0] + total[1],
    ({ total }) => total[0],
    ({ total }) => total[1],
  ];
  const flame = new FlameGraph({
    id: "difference-flame",
    label: "Differential flame graph",
    branches,
    weigh: widths[0],
    look: (change) => ({
      figure: summaryOf(change, word),
      tone: rise(change.total) > 0 ? "is-slower" : "is-faster",
      heat: Math.min(2 * Math.abs(rise(change.total)) / Math.max(...change.total), 1) || 0,
    }),
    describe: (change) => [
      ["base", totalOf(change, 0) || "absent"],
      ["new", totalOf(change, 1) || "absent"],
      ["change", summaryOf(change, word)],
      ["Δ total", signed(change.total)],
      ["Δ self", signed(change.self)],
    ],
    key: legend([["more time", "var(--slower)"], ["less time", "var(--faster)"]]),
    controls: [
      segments("Widths", ["Base + new", "Base", "New"], (index) => flame.reweigh(widths[index])),
    ],
    onSelect: (branch) => table.select(branch),
    onSearch: (query) => table.search(query),
  });
  /** @param {Branch<Change>} branch */
  const startsFolded = ({ children }) =>
    branches.length > MOST_UNFOLDED && children.length > MOST_UNFOLDED_CHILDREN;
  /** @type {TreeGrid<Change>} */
  const table = new TreeGrid(branches, startsFolded, {
    id: "difference-tree",
    label: "Change by scope",
    columns: list,
    sortedBy: list.find((column) => column.title === "Δ total"),
    onSelect: (branch) => flame.select(branch),
    onOpen: (branch) => flame.zoom(branch),
  });
  const caveat = " Colour shows the measured change, which may be noise.";
  return [flame.element, html("p", { class: "note" }, note + caveat), table.element];
}
