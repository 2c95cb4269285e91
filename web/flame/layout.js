// Where a flame graph's frames go. Only what is in sight is laid out, so the size of the tree
// does not set the size of the document.
/** @import { Branch } from "./tree.js" */

const THINNEST_PX = 4;
const WIDEST_BUNDLE_PX = 64; // Zooming into a bundle thus always magnifies.

/**
 * A stretch of the time axis, at one branch or among its children.
 * @template T
 * @typedef {{ branch: Branch<T>, from: number, to: number }} Stretch
 */

/**
 * A branch, or a bundle of `count` siblings from `first` to `last` that are too thin to draw.
 * @template T
 * @typedef {{ first: Branch<T>, last: Branch<T>, count: number, from: number, to: number }} Frame
 */

/** @template T */
export class FlameLayout {
  /**
   * @param {Branch<T>[]} branches Depth first.
   * @param {(data: T) => number} weigh At least the sum over the branch's children.
   */
  constructor(branches, weigh) {
    this.root = branches[0];
    this.widths = Float64Array.from(branches, (branch) => weigh(branch.data));
    this.starts = new Float64Array(branches.length);
    for (const branch of branches) {
      let start = this.starts[branch.order];
      for (const child of branch.children) {
        this.starts[child.order] = start;
        start += this.widths[child.order];
      }
    }
    this.levels = branches.reduce((most, branch) => Math.max(most, branch.depth), 0) + 1;
  }

  /** @param {Branch<T>} branch */
  widthOf(branch) {
    return this.widths[branch.order];
  }

  /**
   * @param {Branch<T>} branch
   * @returns {Stretch<T>}
   */
  stretchOf(branch) {
    const from = this.starts[branch.order];
    return { branch, from, to: from + this.widthOf(branch) };
  }

  /**
   * Whether `branch` has a frame of its own when `view` fills `pixels`.
   * @param {Branch<T>} branch
   * @param {Stretch<T>} view
   * @param {number} pixels
   */
  isDrawn(branch, view, pixels) {
    const { from, to } = this.stretchOf(branch);
    const seen = Math.min(to, view.to) - Math.max(from, view.from);
    return seen / (view.to - view.from) * pixels >= THINNEST_PX;
  }

  /**
   * The frames from level `top` to level `bottom`, cut to the view.
   * @param {Stretch<T>} view
   * @param {number} pixels
   * @param {number} top
   * @param {number} bottom
   */
  frames(view, pixels, top, bottom) {
    const widest = (view.to - view.from) / pixels * WIDEST_BUNDLE_PX;
    /** @type {Frame<T>[]} */
    const frames = [];
    const waiting = [[this.root]];
    for (let siblings; (siblings = waiting.pop());) {
      /** @type {Frame<T> | null} */
      let bundle = null;
      for (const branch of siblings) {
        const whole = this.stretchOf(branch);
        const from = Math.max(whole.from, view.from), to = Math.min(whole.to, view.to);
        if (to <= from) continue;
        const isDrawn = this.isDrawn(branch, view, pixels);
        if (isDrawn && branch.depth < bottom) waiting.push(branch.children);
        if (branch.depth < top) continue;
        if (!isDrawn && bundle && to - bundle.from <= widest) {
          Object.assign(bundle, { last: branch, count: bundle.count + 1, to });
          continue;
        }
        const frame = { first: branch, last: branch, count: 1, from, to };
        frames.push(frame);
        bundle = isDrawn ? null : frame;
      }
    }
    return frames;
  }
}
