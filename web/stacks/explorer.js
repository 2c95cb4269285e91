// The graph of sampled stacks, its tables and its panel. They share one search and one selection.
import { html, segments } from "../dom.js";
import { FlameGraph } from "../flame/graph.js";
import { detailOf } from "./detail.js";
import { describe, look } from "./looks.js";
import { functionTable, treeTable } from "./tables.js";
/** @import { Owner } from "./data.js" */
/** @import { Path, Sampled, Sum, Weight } from "./trees.js" */

const LEVELS_IN_SIGHT = 22;

/** @template T @param {T[]} items @param {(item: T) => number} measure */
const largest = (items, measure) =>
  items.reduce((most, item) => measure(item) > measure(most) ? item : most);

/** @param {Sum} sum */
const isFunction = ({ owner, self }) => self > 0 || !["scope", "wait"].includes(owner.kind);

/** @param {Weight} weight */
const knownSelf = ({ owner, self }) =>
  ["unexplained", "gap", "cut"].includes(owner.kind) ? 0 : self;

export class Explorer {
  #sampled;
  /** @type {Path[]} Those in the graph. */
  #paths;
  #mostSelf = 0;
  #query = "";
  #showsTree = false;
  /** @type {Owner | null} */
  #selected = null;
  /** @type {ReturnType<typeof treeTable> | undefined} */
  #tree;
  /** @type {ReturnType<typeof functionTable> | undefined} */
  #functions;
  /** @type {FlameGraph<Weight>} */
  #flame;
  #tables = html("div");
  #detail = html("aside", {
    class: "card detail",
    id: "stack-detail",
    tabindex: -1,
    "aria-label": "Selected function",
  });

  /** Call `show` once it is in the page. @param {Sampled} sampled @param {Node} key */
  constructor(sampled, key) {
    this.#sampled = sampled;
    this.#paths = sampled.paths;
    this.#flame = new FlameGraph({
      id: "stack-flame",
      label: "Flame graph of sampled stacks",
      noun: "function",
      levelsInSight: LEVELS_IN_SIGHT,
      branches: sampled.paths,
      weigh: (weight) => weight.total,
      look: (weight) => look(weight, this.#mostSelf, this.#sampled.basis),
      describe: (weight) => describe(weight, this.#sampled.basis),
      key,
      onSelect: (path) => this.#selectPath(path),
      onSearch: (query) => {
        this.#query = query;
        this.#tree?.search(query);
        this.#functions?.refresh();
      },
    });
    const choice = segments("Table", ["Functions", "Tree"], (index) => {
      this.#showsTree = index === 1;
      this.#showTable();
    });
    this.element = html(
      "div",
      {},
      this.#flame.element,
      html("div", { class: "toolbar stack-tables" }, choice),
      html("div", { class: "explorer" }, this.#tables, this.#detail),
    );
  }

  /**
   * The selected function stays so, if it is there.
   * @param {Sampled} sampled It has some time. @param {Path[]} paths Its tree in either direction.
   */
  show(sampled, paths) {
    const functions = [...sampled.sums.values()].filter(isFunction);
    this.#sampled = sampled;
    this.#paths = paths;
    this.#mostSelf = paths.reduce((most, path) => Math.max(most, knownSelf(path.data)), 0);
    this.#flame.replace(paths);
    this.#tree = treeTable(paths, sampled.basis, {
      onSelect: (path) => this.#selectPath(path),
      onOpen: (path) => this.#flame.zoom(path),
    });
    if (this.#query) this.#tree.search(this.#query);
    this.#functions = functionTable(functions, sampled.basis, () => this.#query, {
      onSelect: (sum) => this.#selectOwner(sum.owner),
      onOpen: (sum) => this.#zoomTo(this.#pathsOf(sum.owner)),
    });
    this.#tables.replaceChildren(this.#functions.element, this.#tree.element);
    if (!this.#selected || !sampled.sums.has(this.#selected)) {
      this.#selected = largest(functions, knownSelf).owner;
    }
    this.#showTable(false);
  }

  /** Zooms to a path of the graph. @param {Path} path */
  open(path) {
    this.#selectPath(path);
    this.#flame.zoom(path);
  }

  /** @param {boolean} mayZoom */
  #showTable(mayZoom = true) {
    if (!this.#tree || !this.#functions || !this.#selected) return;
    this.#tree.element.hidden = !this.#showsTree;
    this.#functions.element.hidden = this.#showsTree;
    this.#selectOwner(this.#selected, mayZoom);
  }

  /** @param {Owner} owner */
  #pathsOf(owner) {
    return this.#paths.filter((path) => path.data.owner === owner);
  }

  /** @param {Path[]} paths */
  #zoomTo(paths) {
    if (paths.length) this.#flame.zoom(largest(paths, (path) => path.data.total));
  }

  /** @param {Path} path */
  #selectPath(path) {
    if (!path.parent) return;
    this.#flame.select(path);
    this.#tree?.select(path);
    this.#describe(path.data.owner);
  }

  /** @param {Owner} owner */
  #selectOwner(owner, mayZoom = true) {
    const paths = this.#pathsOf(owner);
    const widest = paths.length ? largest(paths, (path) => path.data.total) : null;
    if (mayZoom) this.#flame.select(widest ?? this.#paths[0], paths);
    else this.#flame.outline(widest ?? this.#paths[0], paths);
    this.#tree?.select(widest);
    this.#describe(owner);
  }

  /** @param {Owner} owner */
  #describe(owner) {
    const sum = this.#sampled.sums.get(owner);
    if (!sum) return;
    this.#selected = owner;
    this.#functions?.select(sum);
    // The button that led here is about to go.
    if (this.#detail.contains(document.activeElement)) this.#detail.focus({ preventScroll: true });
    this.#detail.replaceChildren(detailOf(this.#sampled, sum, (other) => this.#selectOwner(other)));
  }
}
