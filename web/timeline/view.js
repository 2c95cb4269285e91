// The stretch of time that every part of the timeline shows, and the gestures that move it.

const NARROWEST_NS = 20;
const DRAG_PIXELS = 4;

export class View {
  /** The pixels between which time runs. */
  left = 0;
  right = 1;
  /** Lower-case text that the names to highlight contain. */
  sought = "";
  /** @type {(() => void)[]} */
  painters = [];
  #isDue = false;

  /** @param {number} total */
  constructor(total) {
    this.total = this.to = Math.max(total, NARROWEST_NS);
    this.from = 0;
  }

  get span() {
    return this.to - this.from;
  }

  get nsPerPixel() {
    return this.span / (this.right - this.left);
  }

  /** @param {number} time */
  x(time) {
    return this.left + (time - this.from) / this.nsPerPixel;
  }

  /** @param {number} x */
  time(x) {
    return this.from + (x - this.left) * this.nsPerPixel;
  }

  repaint() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      for (const paint of this.painters) paint();
    });
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const span = Math.min(Math.max(to - from, NARROWEST_NS), this.total);
    this.from = Math.min(Math.max((from + to - span) / 2, 0), this.total - span);
    this.to = this.from + span;
    this.repaint();
  }

  /** Fills most of the width with it. @param {{start: number, end: number}} item */
  frame({ start, end }) {
    const margin = (end - start) / 16 || this.span / 8;
    this.show(start - margin, end + margin);
  }

  /** Above 1 it zooms in. `fixed` stays where it is. @param {number} factor */
  zoom(factor, fixed = (this.from + this.to) / 2) {
    const shrink = Math.max(1 / factor, NARROWEST_NS / this.span);
    this.show(fixed - (fixed - this.from) * shrink, fixed + (this.to - fixed) * shrink);
  }

  /** @param {number} ns */
  pan(ns) {
    this.show(this.from + ns, this.to + ns);
  }
}

/**
 * Dragging pans. Pinching, or the wheel with Ctrl, zooms. The bare wheel is left to scroll the page.
 * @param {HTMLElement} element @param {View} view @param {(event: PointerEvent) => void} tap
 */
export function followGestures(element, view, tap) {
  /** @type {Map<number, number>} */
  const pressed = new Map();
  let travelled = 0;
  /** @param {number} clientX */
  const timeAt = (clientX) => view.time(clientX - element.getBoundingClientRect().left);

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    travelled = pressed.size ? DRAG_PIXELS : 0;
    pressed.set(event.pointerId, event.clientX);
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", ({ pointerId, clientX }) => {
    const before = pressed.get(pointerId);
    if (before === undefined) return;
    pressed.set(pointerId, clientX);
    travelled += Math.abs(clientX - before);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    /** @param {number} x */
    const reach = (x) => Math.max(Math.abs(x - (other ?? 0)), 16);
    if (other === undefined) view.pan((before - clientX) * view.nsPerPixel);
    else view.zoom(reach(clientX) / reach(before), timeAt(other));
  });
  element.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travelled < DRAG_PIXELS) tap(event);
  });
  element.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  element.addEventListener("wheel", (event) => {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const across = (event.deltaX || (event.shiftKey ? event.deltaY : 0)) * pixels;
    if (event.ctrlKey || event.metaKey) {
      const turn = Math.min(Math.max(event.deltaY * pixels, -50), 50);
      view.zoom(Math.exp(-turn / 100), timeAt(event.clientX));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.pan(across * view.nsPerPixel);
    } else return;
    event.preventDefault();
  }, { passive: false });
}

/**
 * Acts on a key that zooms or pans, and says whether it was one.
 * @param {KeyboardEvent} event @param {View} view @param {number} [fixed]
 */
export function followKey({ key, shiftKey }, view, fixed) {
  const letter = key.toLowerCase();
  if (["+", "=", "w"].includes(letter)) view.zoom(2, fixed);
  else if (["-", "s"].includes(letter)) view.zoom(0.5, fixed);
  else if (letter === "a" || shiftKey && key === "ArrowLeft") view.pan(-view.span / 5);
  else if (letter === "d" || shiftKey && key === "ArrowRight") view.pan(view.span / 5);
  else if (key === "0") view.show(0, view.total);
  else return false;
  return true;
}
