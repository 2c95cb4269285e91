// The chart of a scope's calls by duration.
import { frame } from "../axis.js";
import { html, svg } from "../dom.js";
import { drawToFit } from "../theme.js";
import { hideTooltip, showTooltip } from "../tooltip.js";
import * as units from "../units.js";
import { axisFor, bucketBars } from "./bins.js";
import { isSampled } from "./figures.js";
/** @import { Samples } from "./bins.js" */
/** @import { Calls } from "../report.d.ts" */

const HEIGHT_PX = 170;
const LEAST_BAR_PX = 2; // A lone slow call stays in sight.

/** @param {Samples} buckets @param {Calls} calls @param {number} width */
function chart(buckets, calls, width) {
  const across = axisFor(buckets, "ns", "time of one call");
  const bars = bucketBars(buckets, across, Math.ceil(width / 9));
  const tallest = Math.max(...bars.map((bar) => bar.count));
  const title = isSampled(calls) ? "sampled calls" : "calls";
  const up = { low: 0, high: tallest, unit: /** @type {const} */ ("count"), title };
  const { root, x, y, top, bottom } = frame({
    width,
    height: HEIGHT_PX,
    x: across,
    y: up,
    top: 30,
  });
  for (const { from, to, count } of bars) {
    const height = Math.max(bottom - y(count), LEAST_BAR_PX), size = x(to) - x(from);
    const range = `${units.time(from)} to ${units.time(to)}`;
    root.append(svg("rect", {
      class: "histogram-bar",
      x: x(from),
      y: bottom - height,
      width: size > 3 ? size - 1 : Math.max(size, 1),
      height,
      "data-count": count,
      pointermove: (event) =>
        showTooltip(/** @type {PointerEvent} */ (event), range, [[title, units.count(count)]]),
      pointerleave: hideTooltip,
    }));
  }
  let free = -Infinity;
  for (const label of /** @type {const} */ (["p50", "p99"])) {
    const at = x(calls[`${label}_ns`] || NaN);
    if (!(at >= free)) continue;
    free = at + 28;
    root.append(
      svg("line", { class: "histogram-mark", x1: at, x2: at, y1: top - 4, y2: bottom }),
      svg("text", { x: at, y: top - 7, "text-anchor": "middle" }, label),
    );
  }
  root.role = "img";
  root.ariaLabel = `Histogram of calls from ${units.time(calls.min_ns)} to ${
    units.time(calls.max_ns)
  }`;
  return root;
}

/** One element that shows one histogram after another. */
export class Histogram {
  element = html("div", { class: "histogram" });
  #draw = () => {};

  constructor() {
    drawToFit(this.element, () => this.#draw());
  }

  /** @param {Samples} buckets @param {Calls} calls @param {string} absence Why there may be none. */
  show(buckets, calls, absence) {
    this.#draw = () => {
      const width = this.element.clientWidth;
      if (!buckets.length) this.element.replaceChildren(html("p", { class: "note" }, absence));
      else if (width) this.element.replaceChildren(chart(buckets, calls, width));
    };
    this.#draw();
  }
}
