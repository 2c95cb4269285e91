// A flame graph, outermost scopes on top, with zoom, search and keyboard use.
import { ticks } from "../axis.js";
import { html } from "../dom.js";
import { drawToFit } from "../theme.js";
import { hideTooltip, showTooltip } from "../tooltip.js";
import * as units from "../units.js";
import { FlameLayout } from "./layout.js";
import { contains, lineage, matching, outermost } from "./tree.js";
/** @import { Branch } from "./tree.js" */
/** @import { Frame, Stretch } from "./layout.js" */

const LEVEL_PX = 24;
const LEVELS_IN_SIGHT = 16;
const SPARE_LEVELS = 4; // Drawn above and below those, so that scrolling shows no gap.
const LABEL_PX = 28;
const BUNDLE_LABEL_PX = 48;
const FIGURE_PX = 96;
const TICK_PX = 56;
const MOST_CRUMBS = 4;
const HINT = "Click to zoom. Keys: arrows move, Enter zooms in, Backspace out, Esc resets.";

/**
 * @typedef {object} Look
 * @property {string} figure Follows the name, where there is room.
 * @property {string} tone A class that gives the frame's hue.
 * @property {number} heat How much of that hue, from 0 to 1.
 * @property {number} [hatched] The part of the frame that is hatched.
 */

/**
 * @template T
 * @typedef {object} FlameOptions
 * @property {string} id
 * @property {string} label
 * @property {string} [noun] What a frame stands for, if not a scope.
 * @property {number} [levelsInSight]
 * @property {Branch<T>[]} branches Depth first.
 * @property {(data: T) => number} weigh Nanoseconds.
 * @property {(data: T) => Look} look
 * @property {(data: T) => [string, string][]} describe
 * @property {Node} key Says what the colours mean.
 * @property {Node[]} [controls]
 * @property {(branch: Branch<T>) => void} [onSelect] Called when the reader picks a frame.
 * @property {(query: string) => void} [onSearch]
 */

let framesMade = 0;

/** @template T */
export class FlameGraph {
  #options;
  #layout;
  #view;
  #selected;
  /** @type {Set<Branch<T>>} */
  #kin = new Set();
  /** @type {Branch<T>[]} */
  #matches = [];
  /** @type {Uint32Array} How many matches come before each place in depth-first order. */
  #matchesBefore = new Uint32Array();
  /** @type {WeakMap<EventTarget, Frame<T>>} */
  #frames = new WeakMap();

  #search = html("input", { type: "search", spellcheck: "false" });
  #found = html("span", { class: "flame-found", role: "status" });
  #reset = html("button", { type: "button", class: "flame-reset" }, "Reset zoom");
  #crumbs = html("nav", { class: "flame-crumbs", "aria-label": "Zoom" });
  #axis = html("div", { class: "flame-axis", "aria-hidden": "true" });
  #sheet = html("div", { class: "flame-sheet" });
  #port = html("div", { class: "flame-port", role: "tree", tabindex: "0" }, this.#sheet);

  /** @param {FlameOptions<T>} options */
  constructor(options) {
    this.#options = { noun: "scope", levelsInSight: LEVELS_IN_SIGHT, ...options };
    this.#layout = new FlameLayout(options.branches, options.weigh);
    this.#selected = this.#layout.root;
    this.#view = this.#layout.stretchOf(this.#selected);
    this.#search.placeholder = `Search ${this.#options.noun}s`;
    this.#search.setAttribute("aria-label", `Search: ${options.label}`);
    this.#port.setAttribute("aria-label", options.label);
    this.#port.style.maxHeight = `${(this.#options.levelsInSight + 0.5) * LEVEL_PX}px`;
    this.#sheet.style.height = `${this.#layout.levels * LEVEL_PX}px`;
    this.element = html(
      "div",
      { class: "card flame", id: options.id },
      html("div", { class: "toolbar" }, this.#search, this.#found, ...options.controls ?? []),
      html("div", { class: "flame-place" }, this.#crumbs, this.#reset),
      this.#axis,
      this.#port,
      html("div", { class: "flame-key" }, options.key, html("p", { class: "note" }, HINT)),
    );
    this.#listen();
  }

  /**
   * @param {Branch<T>} branch
   * @param {Branch<T>[]} kin Others to outline with it.
   */
  outline(branch, kin) {
    this.#selected = branch;
    this.#kin = new Set(kin);
    this.#draw();
  }

  /**
   * Outlines the branch, and zooms only as far as it takes to show it.
   * @param {Branch<T>} branch
   * @param {Branch<T>[]} [kin]
   */
  select(branch, kin = []) {
    const pixels = this.#sheet.clientWidth;
    if (!this.#layout.isDrawn(branch, this.#view, pixels) && this.#layout.widthOf(branch) > 0) {
      const views = [this.#layout.root, ...lineage(branch)].map((b) => this.#layout.stretchOf(b));
      this.#view = views.find((view) => this.#layout.isDrawn(branch, view, pixels / 8)) ??
        this.#view;
    }
    this.#scrollTo(branch.depth);
    this.outline(branch, kin);
  }

  /** @param {Branch<T>} branch */
  zoom(branch) {
    if (this.#layout.widthOf(branch) > 0) this.#view = this.#layout.stretchOf(branch);
    this.#selected = branch;
    this.#kin.clear();
    this.#scrollTo(
      Math.min(branch.depth + this.#options.levelsInSight / 2, this.#layout.levels - 1),
    );
    this.#scrollTo(branch.depth);
    this.#draw();
  }

  /** Shows another tree, whole, with the same search. @param {Branch<T>[]} branches Depth first. */
  replace(branches) {
    this.#options.branches = branches;
    this.#layout = new FlameLayout(branches, this.#options.weigh);
    this.#selected = this.#layout.root;
    this.#view = this.#layout.stretchOf(this.#selected);
    this.#sheet.style.height = `${this.#layout.levels * LEVEL_PX}px`;
    this.#port.scrollTop = 0;
    this.#find();
  }

  /** @param {(data: T) => number} weigh */
  reweigh(weigh) {
    this.#layout = new FlameLayout(this.#options.branches, weigh);
    const { branch } = this.#view;
    this.#view = this.#layout.stretchOf(this.#layout.widthOf(branch) ? branch : this.#layout.root);
    this.#find();
  }

  #listen() {
    drawToFit(this.#axis, () => this.#draw());
    this.#port.addEventListener("scroll", () => this.#drawFrames());
    this.#port.addEventListener("keydown", (event) => this.#press(event));
    this.#sheet.addEventListener("click", ({ target }) => {
      const frame = target && this.#frames.get(target);
      if (frame) this.#open(frame);
    });
    this.#reset.addEventListener("click", () => this.#zoomFromButton(this.#layout.root));
    this.#search.addEventListener("input", () => {
      this.#find();
      this.#options.onSearch?.(this.#search.value);
    });
    this.#search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.#stepMatch(event.shiftKey ? -1 : 1);
    });
    this.#sheet.addEventListener("pointermove", (event) => this.#explain(event));
    this.#sheet.addEventListener("pointerleave", hideTooltip);
  }

  /** @param {Frame<T>} frame */
  #open({ first, count, from, to }) {
    hideTooltip();
    if (count > 1 && first.parent) {
      this.#view = { branch: first.parent, from, to };
      this.#pick(first.parent);
    } else {
      this.zoom(first);
      this.#options.onSelect?.(first);
    }
  }

  /**
   * The button is about to vanish or be disabled, so the graph takes the focus.
   * @param {Branch<T>} branch
   */
  #zoomFromButton(branch) {
    this.#view = this.#layout.stretchOf(branch);
    this.#scrollTo(branch.depth);
    this.#draw();
    this.#port.focus({ preventScroll: true });
  }

  /** @param {Branch<T> | null | undefined} branch */
  #pick(branch) {
    if (!branch) return;
    this.select(branch);
    this.#options.onSelect?.(branch);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const at = this.#selected, layout = this.#layout;
    const timed = (/** @type {Branch<T>[]} */ list) => list.filter((b) => layout.widthOf(b) > 0);
    const siblings = timed(at.parent?.children ?? []);
    const byWidth = timed(at.children).sort((a, b) => layout.widthOf(b) - layout.widthOf(a));
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.#pick(at.parent),
      ArrowDown: () => this.#pick(byWidth[0]),
      ArrowLeft: () => this.#pick(siblings.findLast((sibling) => sibling.order < at.order)),
      ArrowRight: () => this.#pick(siblings.find((sibling) => sibling.order > at.order)),
      Enter: () => this.zoom(at),
      " ": () => this.zoom(at),
      Backspace: () => this.#zoomFromButton(this.#view.branch.parent ?? layout.root),
      Escape: () => this.#zoomFromButton(layout.root),
      "/": () => this.#search.focus(),
    };
    if (!Object.hasOwn(actions, event.key) || event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    event.preventDefault();
    actions[event.key]();
  }

  #find() {
    const layout = this.#layout, { branches } = this.#options;
    const matches = matching(branches, this.#search.value);
    this.#matchesBefore = new Uint32Array(branches.length + 1);
    for (const match of matches) this.#matchesBefore[match.order + 1] = 1;
    for (let i = 0; i < branches.length; i++) this.#matchesBefore[i + 1] += this.#matchesBefore[i];

    const time = outermost(matches).reduce((sum, match) => sum + layout.widthOf(match), 0);
    const paths = units.plural(matches.length, "path");
    const share = units.share(time / layout.widthOf(layout.root) || 0);
    const none = this.#search.value ? "No match" : "";
    this.#found.textContent = matches.length ? `${paths}, ${share} of the time` : none;
    this.#matches = matches.sort((a, b) => layout.widthOf(b) - layout.widthOf(a));
    this.#port.classList.toggle("is-searched", this.#search.value !== "");
    this.#draw();
  }

  /** @param {1 | -1} step */
  #stepMatch(step) {
    const at = this.#matches.indexOf(this.#selected);
    this.#pick(this.#matches.at((at < 0 ? Math.min(step, 0) : at + step) % this.#matches.length));
  }

  /** @param {number} depth */
  #scrollTo(depth) {
    const port = this.#port;
    const lowest = (depth + 1) * LEVEL_PX - port.clientHeight;
    port.scrollTop = Math.min(Math.max(port.scrollTop, lowest), depth * LEVEL_PX);
  }

  #draw() {
    const whole = this.#layout.stretchOf(this.#layout.root);
    const { branch, from, to } = this.#view;
    this.#reset.disabled = branch === whole.branch && from === whole.from && to === whole.to;
    this.#drawCrumbs();
    this.#drawAxis();
    this.#drawFrames();
  }

  #drawCrumbs() {
    const steps = lineage(this.#view.branch);
    const crumb = (/** @type {Branch<T>} */ branch) => {
      const button = html("button", { type: "button" }, units.name(branch.name));
      button.addEventListener("click", () => this.#zoomFromButton(branch));
      return button;
    };
    const skipped = steps.length - MOST_CRUMBS;
    this.#crumbs.replaceChildren(
      crumb(this.#layout.root),
      ...skipped > 0 ? [html("span", {}, `${units.count(skipped)} more`)] : [],
      ...steps.slice(-MOST_CRUMBS).map(crumb),
    );
  }

  #drawAxis() {
    const span = this.#view.to - this.#view.from, pixels = this.#sheet.clientWidth;
    const marks = ticks({ low: 0, high: span, unit: "ns" }, pixels / 80)
      .map(({ value, label }) => ({ label, left: value / span * pixels }))
      .filter(({ left }) => pixels - left > TICK_PX)
      .map(({ label, left }) => html("span", { style: `left:${left}px` }, label));
    this.#axis.replaceChildren(...marks);
  }

  #drawFrames() {
    const pixels = this.#sheet.clientWidth;
    const top = Math.floor(this.#port.scrollTop / LEVEL_PX) - SPARE_LEVELS;
    const bottom = top + this.#options.levelsInSight + 2 * SPARE_LEVELS;
    this.#port.removeAttribute("aria-activedescendant");
    const drawn = document.createDocumentFragment();
    for (const frame of pixels ? this.#layout.frames(this.#view, pixels, top, bottom) : []) {
      drawn.append(this.#frameElement(frame, pixels));
    }
    this.#sheet.replaceChildren(drawn);
  }

  /**
   * @param {Frame<T>} frame
   * @param {number} pixels
   */
  #frameElement(frame, pixels) {
    const { first, last, count } = frame, view = this.#view;
    const scale = pixels / (view.to - view.from), width = (frame.to - frame.from) * scale;
    const element = html("div", { class: "frame" });
    element.style.cssText = `left:${(frame.from - view.from) * scale}px;width:${width}px;` +
      `top:${first.depth * LEVEL_PX}px;height:${LEVEL_PX}px`;
    this.#frames.set(element, frame);

    // A frame that hides others answers for their matches.
    const isThin = count > 1 || !this.#layout.isDrawn(first, view, pixels);
    const end = last.order + (isThin ? last.size : 1);
    element.classList.toggle(
      "is-match",
      this.#matchesBefore[end] > this.#matchesBefore[first.order],
    );
    if (count > 1) element.classList.add("is-bundle");
    else this.#dress(element, first, width);
    if (count > 1 && width >= BUNDLE_LABEL_PX) {
      element.append(html("span", { class: "frame-name" }, `×${units.count(count)}`));
    }
    return element;
  }

  /**
   * @param {HTMLElement} element
   * @param {Branch<T>} branch
   * @param {number} width
   */
  #dress(element, branch, width) {
    const { figure, tone, heat, hatched } = this.#options.look(branch.data);
    const isAbove = branch !== this.#view.branch && contains(branch, this.#view.branch);
    element.classList.add(isAbove ? "is-above" : tone);
    element.style.setProperty("--heat", heat.toFixed(3));
    if (hatched && !isAbove) {
      element.classList.add("is-hatched");
      element.style.setProperty("--hatched", `${hatched * 100}%`);
    }
    element.classList.toggle("is-kin", this.#kin.has(branch));
    element.role = "treeitem";
    element.ariaLevel = String(branch.depth + 1);
    element.ariaLabel = `${units.name(branch.name)}, ${figure}`;
    if (width >= LABEL_PX) {
      element.append(html("span", { class: "frame-name" }, units.name(branch.name)));
    }
    if (width >= FIGURE_PX) element.append(html("span", { class: "frame-figure" }, figure));
    if (branch === this.#selected) {
      element.id = `frame-${framesMade++}`;
      element.ariaSelected = "true";
      this.#port.setAttribute("aria-activedescendant", element.id);
    }
  }

  /** @param {PointerEvent} event */
  #explain(event) {
    const frame = event.target && this.#frames.get(event.target);
    if (!frame) return hideTooltip();
    const { first, count, from, to } = frame;
    if (count === 1) showTooltip(event, units.name(first.name), this.#options.describe(first.data));
    else {showTooltip(event, `${units.count(count)} narrow ${this.#options.noun}s`, [[
        "total",
        units.time(to - from),
      ]]);}
  }
}
