// The report's scopes as a tree and as a list of names, with open calls counted as the text
// report counts them (src/profile/view/costs.c).
import { addBranch, depthFirst, outermost } from "./tree.js";
/** @import { Branch } from "./tree.js" */
/** @import { Calls, Scope, Scopes } from "../report.d.ts" */

/**
 * @typedef {object} Cost
 * @property {Scope | null} scope Null for the root.
 * @property {number} total
 * @property {number} self
 * @property {number} unlisted The time in its callees that the page has no room for.
 * @property {Name | null} name Its row among the names.
 */

/** @typedef {Branch<Cost>} Path */

/**
 * @typedef {object} Name
 * @property {string} label
 * @property {Calls} calls
 * @property {Path[]} paths Depth first.
 * @property {number} total
 * @property {number} self
 */

/** @param {Calls} calls */
function ownTotal(calls) {
  return (calls.total_ns ?? 0) + (calls.open_ns ?? 0);
}

/**
 * Depth first, after a root that stands for all outermost scopes.
 * @param {Scopes} report
 */
export function weighPaths({ scopes, left_out: leftOut }, title = "All scopes") {
  /** @type {(scope: Scope | null) => Cost} */
  const noCost = (scope) => ({ scope, total: 0, self: 0, unlisted: 0, name: null });
  const root = addBranch(null, title, noCost(null));
  /** @type {Path[]} */
  const made = [];
  for (const scope of scopes) {
    const parent = scope.parent === null ? root : made[scope.parent];
    made.push(addBranch(parent, scope.name, noCost(scope)));
  }
  for (const [parent, , ns] of leftOut) {
    const { data } = parent === null ? root : made[parent];
    data.total = data.unlisted = ns;
  }
  const paths = depthFirst(root);
  for (const { data: cost, parent } of paths.toReversed()) {
    if (!cost.scope || !parent) continue;
    const inChildren = cost.total;
    cost.total = Math.max(ownTotal(cost.scope), inChildren);
    cost.self = Math.max(cost.scope.self_ns ?? 0, cost.scope.open ? cost.total - inChildren : 0);
    parent.data.total += cost.total;
  }
  return paths;
}

/**
 * Also links each path to its name.
 * @param {Scopes} report
 * @param {Path[]} paths
 */
export function weighNames(report, paths) {
  /** @type {Map<string | null, Map<string, Name>>} */
  const owners = new Map();
  const names = report.flat.map((calls) => {
    const label = calls.candidate === null ? calls.name : `${calls.name} (${calls.candidate})`;
    /** @type {Name} */
    const name = { label, calls, paths: [], total: ownTotal(calls), self: calls.self_ns ?? 0 };
    owners.set(calls.candidate, (owners.get(calls.candidate) ?? new Map()).set(calls.name, name));
    return name;
  });
  let candidate = null;
  for (const path of paths) {
    const { scope, total, self } = path.data;
    if (!scope) continue;
    if (path.depth === 1) candidate = owners.has(path.name) ? path.name : null;
    const name = owners.get(path.depth > 1 ? candidate : null)?.get(scope.step ?? scope.name);
    if (!name) continue;
    path.data.name = name;
    name.paths.push(path);
    if (!scope.open) continue;
    name.self += self - (scope.self_ns ?? 0);
    name.total = Math.max(name.total, total, name.self);
  }
  return names;
}

/**
 * The time in these paths, without counting twice one that lies under another.
 * @param {Path[]} paths Depth first.
 */
function timeIn(paths) {
  return outermost(paths).reduce((sum, path) => sum + path.data.total, 0);
}

/**
 * @typedef {object} Neighbour
 * @property {Name} name
 * @property {number} calls
 * @property {number} total
 * @property {boolean} isEstimate
 * @property {boolean} isOpen
 */

/**
 * @param {Path[]} paths
 * @param {(path: Path) => Name | null | undefined} nameOf
 * @returns {Neighbour[]}
 */
function tally(paths, nameOf) {
  /** @type {Map<Name, Path[]>} */
  const groups = new Map();
  for (const path of paths.toSorted((a, b) => a.order - b.order)) {
    const name = nameOf(path);
    if (name && !groups.get(name)?.push(path)) groups.set(name, [path]);
  }
  return [...groups].map(([name, members]) => ({
    name,
    calls: members.reduce((sum, { data: { scope } }) => sum + (scope?.count ?? 0), 0),
    total: timeIn(members),
    isEstimate: members.some((path) => path.data.scope?.estimated),
    isOpen: members.some((path) => path.data.scope?.open),
  }));
}

/**
 * The names that call this one, each with the calls and the time that it accounts for.
 * @param {Name} name
 */
export function callersOf(name) {
  return tally(name.paths, (path) => path.parent?.data.name);
}

/** @param {Name} name */
export function calleesOf(name) {
  return tally(name.paths.flatMap((path) => path.children), (path) => path.data.name);
}
