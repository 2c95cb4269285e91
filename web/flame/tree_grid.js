// A tree in a sortable table, whose rows fold.
import { Grid } from "./grid.js";
import { lineage, matching, walk } from "./tree.js";
/** @import { Branch } from "./tree.js" */
/** @import { GridOptions } from "./grid.js" */

/** @template T */
export class TreeGrid {
  #branches;
  #grid;
  /** @type {Set<Branch<T>>} */
  #folded;
  /** @type {Set<Branch<T>>} Those that the reader folded during this search. */
  #foldedInSearch = new Set();
  /** @type {Set<Branch<T>> | null} A search's matches, and their callers. */
  #kept = null;

  /**
   * @param {Branch<T>[]} branches Depth first.
   * @param {(branch: Branch<T>) => boolean} startsFolded
   * @param {Omit<GridOptions<Branch<T>>, "rows" | "nesting">} options
   */
  constructor(branches, startsFolded, options) {
    this.#branches = branches;
    this.#folded = new Set(branches.slice(1).filter(startsFolded));
    this.#grid = new Grid({
      ...options,
      rows: (order) => this.#rows(order),
      nesting: {
        depth: (branch) => branch.depth,
        isOpen: (branch) => this.#childrenOf(branch).length ? !this.#folds().has(branch) : null,
        toggle: (branch) => this.#folds().delete(branch) || this.#folds().add(branch),
        parent: (branch) => branch.depth > 1 ? branch.parent : null,
      },
    });
    this.element = this.#grid.element;
  }

  /** @param {string} query */
  search(query) {
    const kept = this.#kept = query ? new Set() : null;
    for (const match of matching(this.#branches, query)) {
      for (let at = match; at.parent && !kept?.has(at); at = at.parent) kept?.add(at);
    }
    this.#foldedInSearch.clear();
    this.element.scrollTop = 0;
    this.#grid.refresh();
  }

  /**
   * Unfolds its callers.
   * @param {Branch<T> | null} branch
   */
  select(branch) {
    const callers = branch ? lineage(branch).slice(0, -1) : [];
    for (const caller of callers) this.#folded.delete(caller);
    for (const caller of callers) this.#foldedInSearch.delete(caller);
    this.#grid.refresh();
    this.#grid.select(branch);
  }

  #folds() {
    return this.#kept ? this.#foldedInSearch : this.#folded;
  }

  /** @param {Branch<T>} branch */
  #childrenOf(branch) {
    const kept = this.#kept;
    return kept ? branch.children.filter((child) => kept.has(child)) : branch.children;
  }

  /** @param {((a: Branch<T>, b: Branch<T>) => number) | null} order */
  #rows(order) {
    return walk(this.#branches[0], (branch) => {
      const children = this.#folds().has(branch) ? [] : this.#childrenOf(branch);
      return order ? children.toSorted(order) : children;
    }).slice(1);
  }
}
