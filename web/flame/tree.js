// A tree of names, for flame graphs and tables. Nothing here recurses: a tree may be of any depth.

/**
 * @template T
 * @typedef {object} Branch
 * @property {string} name
 * @property {T} data
 * @property {Branch<T> | null} parent Null for the root, which stands for the whole.
 * @property {Branch<T>[]} children
 * @property {number} depth The root's is 0.
 * @property {number} order Its place in `depthFirst`.
 * @property {number} size Itself and all under it, which follow it in that order.
 */

/**
 * @template T
 * @param {Branch<T> | null} parent
 * @param {string} name
 * @param {T} data
 * @returns {Branch<T>}
 */
export function addBranch(parent, name, data) {
  const depth = parent ? parent.depth + 1 : 0;
  const branch = { name, data, parent, children: [], depth, order: 0, size: 1 };
  parent?.children.push(branch);
  return branch;
}

/**
 * Lists `root` and what lies under it, each parent before its children.
 * @template T
 * @param {Branch<T>} root
 * @param {(branch: Branch<T>) => Branch<T>[]} childrenOf
 */
export function walk(root, childrenOf = (branch) => branch.children) {
  const list = [];
  const waiting = [root];
  for (let branch; (branch = waiting.pop());) {
    list.push(branch);
    const children = childrenOf(branch);
    for (let i = children.length - 1; i >= 0; i--) waiting.push(children[i]);
  }
  return list;
}

/**
 * Numbers a finished tree, and lists it.
 * @template T
 * @param {Branch<T>} root
 */
export function depthFirst(root) {
  const list = walk(root);
  list.forEach((branch, order) => branch.order = order);
  for (const branch of list.toReversed()) {
    if (branch.parent) branch.parent.size += branch.size;
  }
  return list;
}

/**
 * @template T
 * @param {Branch<T>} outer
 * @param {Branch<T>} inner
 */
export function contains(outer, inner) {
  return inner.order >= outer.order && inner.order < outer.order + outer.size;
}

/**
 * Of branches in depth-first order, those that lie under none of the others. Their times can be
 * added without counting any twice.
 * @template T
 * @param {Branch<T>[]} branches
 */
export function outermost(branches) {
  let end = 0;
  return branches.filter((branch) => {
    if (branch.order < end) return false;
    end = branch.order + branch.size;
    return true;
  });
}

/**
 * From the outermost scope down to `branch`, without the root.
 * @template T
 * @param {Branch<T>} branch
 */
export function lineage(branch) {
  const list = [];
  for (let at = branch; at.parent; at = at.parent) list.push(at);
  return list.reverse();
}

/**
 * The branches, other than the root, whose name holds `query` in either case.
 * @template T
 * @param {Branch<T>[]} branches
 * @param {string} query
 */
export function matching(branches, query) {
  const wanted = query.toLowerCase();
  return wanted ? branches.filter((b) => b.parent && b.name.toLowerCase().includes(wanted)) : [];
}
