// Unpacks the sampled stacks that cli/html/stacks.c wrote. An index of -1 leads nowhere.
import { data } from "../page.js";

/**
 * "cut" stands for frames that were not found, and "gap" for those that the page has no room for.
 * "wait" heads the stacks that waited for one kind of thing.
 * @typedef {"native" | "python" | "jit" | "scope" | "cut" | "gap" | "unexplained" | "wait" | "whole"} Kind
 */

/**
 * A function, or whatever else a frame is named for.
 * @typedef {object} Owner
 * @property {string} name
 * @property {Kind} kind
 * @property {string} module
 * @property {string} file
 * @property {number} line Or 0.
 * @property {boolean} isPartial It is also among frames that the page has no room for.
 */

/** @typedef {{ owner: Owner, file: string, line: number, isInlined: boolean, isGuessed: boolean }} Site */
/** @typedef {{ name: string, program: string, id: number, rank: number | null, members: number }} Thread */

/**
 * @typedef {object} Stack
 * @property {number} node Its innermost.
 * @property {number} thread
 * @property {number} activity 0 is running.
 * @property {boolean} isIdle
 * @property {boolean} hasGap
 * @property {number} samples
 * @property {number} ns
 */

/**
 * @typedef {object} Stacks
 * @property {number[]} parents Of each node: an earlier one.
 * @property {Site[]} sites Of each node.
 * @property {Stack[]} list
 * @property {Thread[]} threads
 * @property {string[]} activities
 * @property {number | null} unexplained CPU time that no sample explains.
 */

/**
 * @typedef {object} Packed
 * @property {number | null} unexplained_ns
 * @property {string[]} activities
 * @property {Thread[]} threads
 * @property {string[]} paths
 * @property {[name: string, kind: Kind, module: number, file: number, line: number, isPartial: number][]} names
 * @property {[name: number, file: number, line: number, isInlined: number, isGuessed: number][]} sites
 * @property {number[]} nodes Pairs of a parent and a site.
 * @property {number[]} rows Each is a node, whether a gap follows it, the site after that, a thread,
 *   an activity, whether it is idle, its samples and its time.
 */

const ROW_LENGTH = 8;

/** @param {string} name @param {Kind} kind @returns {Owner} */
export const standIn = (name, kind) => ({
  name,
  kind,
  module: "",
  file: "",
  line: 0,
  isPartial: false,
});

/** @param {Owner} owner @returns {Site} */
const siteOf = (owner) => ({ owner, file: "", line: 0, isInlined: false, isGuessed: false });

/** The paths of one scope's name have one owner. @param {Packed} packed */
function unpackSites({ names, sites, paths }) {
  /** @type {Map<string, Owner>} */
  const scopes = new Map();
  const owners = names.map(([name, kind, module, file, line, isPartial]) => {
    const owner = kind === "scope" && scopes.get(name) ||
      { ...standIn(name, kind), module: paths[module], file: paths[file], line };
    if (kind === "scope") scopes.set(name, owner);
    owner.isPartial ||= isPartial > 0;
    return owner;
  });
  return sites.map(([name, file, line, isInlined, isGuessed]) => ({
    owner: owners[name],
    file: paths[file],
    line,
    isInlined: isInlined > 0,
    isGuessed: isGuessed > 0,
  }));
}

/** @returns {Stacks | null} */
export function unpackStacks() {
  const packed = /** @type {Packed | null} */ (data("stacks"));
  if (!packed) return null;
  const { nodes, rows, threads, activities, unexplained_ns: unexplained } = packed;
  const known = unpackSites(packed);
  const gap = siteOf(standIn("(left out)", "gap")), none = siteOf(standIn("(no frames)", "cut"));
  /** @type {Stacks} */
  const stacks = { parents: [], sites: [], list: [], threads, activities, unexplained };
  /** @param {number} parent @param {Site} site */
  const addNode = (parent, site) => (stacks.parents.push(parent), stacks.sites.push(site) - 1);
  for (let at = 0; at < nodes.length; at += 2) addNode(nodes[at], known[nodes[at + 1]]);
  for (let at = 0; at < rows.length; at += ROW_LENGTH) {
    const [outer, hasGap, leaf, thread, activity, isIdle, samples, ns] = rows.slice(
      at,
      at + ROW_LENGTH,
    );
    let node = hasGap ? addNode(outer, gap) : outer;
    if (leaf >= 0) node = addNode(node, known[leaf]);
    if (node < 0) node = addNode(node, none);
    stacks.list.push({
      node,
      thread,
      activity,
      isIdle: isIdle > 0,
      hasGap: hasGap > 0,
      samples,
      ns,
    });
  }
  return stacks;
}
