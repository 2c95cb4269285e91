// Some of the sampled stacks as a tree from the top down or the bottom up, and added up by function.
import { addBranch, depthFirst, outermost } from "../flame/tree.js";
import { basisOf } from "./basis.js";
import { standIn } from "./data.js";
/** @import { Branch } from "../flame/tree.js" */
/** @import { Owner, Stack, Stacks } from "./data.js" */

/**
 * @typedef {object} Weight
 * @property {Owner} owner
 * @property {number} total
 * @property {number} self
 * @property {number} inlined The part of the total in which it was inlined.
 * @property {number} guessed The part of the total in which its caller is a guess.
 */

/** @typedef {Branch<Weight>} Path */
/** @typedef {Weight & { paths: Path[] }} Sum Over its paths from the top down, which are depth first. */
/** @typedef {{ file: string, line: number, total: number, self: number }} Line */

// Past the first size, a tree from the bottom up opens only paths of this share or more.
const WHOLLY_INVERTED = 20_000, MOST_INVERTED = 100_000;
const OPENED_SHARE = 0.001;

/** @param {Owner} owner @returns {Weight} */
const noWeight = (owner) => ({
  owner,
  total: 0,
  self: 0,
  inlined: 0,
  guessed: 0,
});

/** @param {Path | null} parent @param {Owner} owner @returns {Path} */
const addPath = (parent, owner) => addBranch(parent, owner.name, noWeight(owner));

/** Sorts siblings by width, and lists the tree. @param {Path[]} paths In any order after the root. */
function finish(paths) {
  for (const { children } of paths) {
    if (children.length > 1) children.sort((a, b) => b.data.total - a.data.total);
  }
  return depthFirst(paths[0]);
}

/** @param {Path} path */
const isHeading = ({ data: { owner } }) => owner.kind === "whole" || owner.kind === "wait";

/**
 * @template T, K
 * @param {T[]} items @param {(item: T) => K} keyOf
 */
function grouped(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** A stack counts once, however many of the paths it runs through. @param {Owner} owner @param {Path[]} paths */
function sumOf(owner, paths) {
  const sum = Object.assign(noWeight(owner), { paths });
  for (const { data } of outermost(paths)) {
    sum.total += data.total;
    sum.inlined += data.inlined;
    sum.guessed += data.guessed;
  }
  for (const { data } of paths) sum.self += data.self;
  return sum;
}

/** @param {Path[]} paths Depth first. @param {(path: Path) => Owner} ownerOf @returns {Sum[]} */
export function sumsBy(paths, ownerOf = (path) => path.data.owner) {
  return Array.from(grouped(paths, ownerOf), ([owner, own]) => sumOf(owner, own));
}

/** Each with the time that this function took under it. @param {Sum} sum */
export function callersOf({ paths }) {
  const called = paths.filter((path) => path.parent && !isHeading(path.parent));
  return sumsBy(called, (path) => (path.parent ?? path).data.owner);
}

/** @param {Sum} sum */
export function calleesOf({ paths }) {
  return sumsBy(paths.flatMap((path) => path.children).sort((a, b) => a.order - b.order));
}

export class Sampled {
  #stacks;
  #nodeTotals;
  #nodeSelves;
  /** @type {Path[]} From the top down, depth first. */
  paths = [];

  /**
   * @param {Stacks} stacks @param {Stack[]} chosen
   * @param {string} title Of the whole. @param {number} unexplained
   */
  constructor(stacks, chosen, title, unexplained) {
    this.#stacks = stacks;
    this.#nodeTotals = new Float64Array(stacks.sites.length);
    this.#nodeSelves = new Float64Array(stacks.sites.length);
    const root = this.#add(null, standIn(title, "whole"));
    for (const [activity, own] of grouped(chosen, (stack) => stack.activity)) {
      const wait = standIn(`blocked: ${stacks.activities[activity]}`, "wait");
      this.#grow(activity ? this.#add(root, wait) : root, own);
    }
    if (unexplained > 0) {
      const { data } = this.#add(root, standIn("(unexplained)", "unexplained"));
      data.total = data.self = unexplained;
    }
    for (const { data } of root.children) root.data.total += data.total;
    this.basis = basisOf(chosen, unexplained);
    this.paths = finish(this.paths);
    this.sums = new Map(sumsBy(this.paths.slice(1)).map((sum) => [sum.owner, sum]));
  }

  /** @param {Path | null} parent @param {Owner} owner */
  #add(parent, owner) {
    const path = addPath(parent, owner);
    this.paths.push(path);
    return path;
  }

  /** The lines of one function become one path. @param {Path} top @param {Stack[]} chosen */
  #grow(top, chosen) {
    const { parents, sites } = this.#stacks;
    const totals = new Float64Array(sites.length);
    for (const stack of chosen) totals[stack.node] += stack.ns;
    for (let node = sites.length - 1; node >= 0; node--) {
      if (parents[node] >= 0) totals[parents[node]] += totals[node];
    }
    /** @type {Map<Owner, Map<Path, Path>>} By the parent. */
    const known = new Map();
    /** @type {Path[]} */
    const pathOf = new Array(sites.length);
    sites.forEach(({ owner, isInlined, isGuessed }, node) => {
      if (!totals[node]) return;
      const parent = parents[node] < 0 ? top : pathOf[parents[node]];
      const own = known.get(owner) ?? new Map();
      const path = pathOf[node] = own.get(parent) ?? this.#add(parent, owner);
      known.set(owner, own.set(parent, path));
      path.data.total += totals[node];
      if (isInlined) path.data.inlined += totals[node];
      if (isGuessed) path.data.guessed += totals[node];
      this.#nodeTotals[node] += totals[node];
    });
    for (const stack of chosen.filter((stack) => stack.ns)) {
      pathOf[stack.node].data.self += stack.ns;
      this.#nodeSelves[stack.node] += stack.ns;
      if (top.parent) top.data.total += stack.ns;
    }
  }

  /** The widest path of these scopes, if any. @param {string[]} names From the outermost. */
  scopeAt(names) {
    let found = [this.paths[0], ...this.paths[0].children.filter(isHeading)];
    for (const name of names) {
      found = found.flatMap((path) => path.children)
        .filter((path) => path.data.owner.kind === "scope" && path.name === name);
    }
    return found.sort((a, b) => b.data.total - a.data.total).at(0);
  }

  /** Those that are known. A line's total includes what it called. @param {Owner} owner */
  linesOf(owner) {
    const { parents, sites } = this.#stacks;
    /** @type {Map<string, Line>} */
    const lines = new Map();
    /** @type {(Line | undefined)[]} */
    const lineOf = new Array(sites.length);
    const sameAbove = new Int32Array(sites.length); // The nearest node of this function, or -1.
    sites.forEach(({ owner: own, file, line }, node) => {
      const parent = parents[node];
      sameAbove[node] = parent < 0 || lineOf[parent] ? parent : sameAbove[parent];
      if (own !== owner || !line || !this.#nodeTotals[node]) return;
      const key = `${line} ${file}`;
      const found = lineOf[node] = lines.get(key) ?? { file, line, total: 0, self: 0 };
      lines.set(key, found);
      found.self += this.#nodeSelves[node];
      let outer = sameAbove[node];
      while (outer >= 0 && lineOf[outer] !== found) outer = sameAbove[outer];
      if (outer < 0) found.total += this.#nodeTotals[node];
    });
    return [...lines.values()];
  }

  /**
   * The tree from the bottom up: innermost functions first, and under each its callers.
   * `isWhole` is false if the callers of its rarest paths are left out.
   */
  inverted() {
    const whole = this.paths[0].data;
    /** @type {Path[]} */
    const made = [];
    /** @type {{ end: Weight, at: Path }[][]} The stacks through each, and where they are in it. */
    const walks = [];
    /** @param {Path | null} parent @param {Owner} owner @param {typeof walks[0]} through */
    const add = (parent, owner, through) => {
      const path = addPath(parent, owner);
      for (const { end, at: { data } } of through) {
        path.data.total += end.self;
        path.data.inlined += end.self * data.inlined / data.total;
        path.data.guessed += end.self * data.guessed / data.total;
      }
      made.push(path);
      walks.push(through);
      return path;
    };
    const root = add(null, whole.owner, []);
    root.data = whole;
    const waits = this.paths[0].children.filter(isHeading);
    for (const top of waits.length ? waits : [this.paths[0]]) {
      const heading = top.parent
        ? Object.assign(add(root, top.data.owner, []), { data: top.data })
        : root;
      const ends = this.paths.slice(top.order, top.order + top.size).filter(({ data }) =>
        data.self
      );
      for (const [owner, own] of grouped(ends, (path) => path.data.owner)) {
        const { data } = add(heading, owner, own.map((at) => ({ end: at.data, at })));
        data.self = data.total;
      }
    }
    let isWhole = true;
    for (let i = 0; i < made.length; i++) {
      const called = walks[i].filter(({ at }) => at.parent && !isHeading(at.parent));
      const isRare = made[i].data.total < OPENED_SHARE * whole.total;
      walks[i] = [];
      if (made.length > (isRare ? WHOLLY_INVERTED : MOST_INVERTED)) {
        isWhole &&= called.length === 0;
        continue;
      }
      for (const walk of called) walk.at = walk.at.parent ?? walk.at;
      for (const [owner, own] of grouped(called, ({ at }) => at.data.owner)) {
        add(made[i], owner, own);
      }
    }
    return { paths: finish(made), isWhole };
  }
}
