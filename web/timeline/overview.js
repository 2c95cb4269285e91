// The whole run in small, with the stretch that is shown, and the time axis under it.
import { ticks } from "../axis.js";
import { html } from "../dom.js";
import { canvasContext, color } from "../theme.js";
import { fillFitted } from "./slices.js";
import { View } from "./view.js";

export const AXIS_HEIGHT = 30;
const HEIGHT = 36;
const BINS = 400;

/** @param {View} view */
export function timeTicks(view) {
  const digits = Math.max(Math.log10(view.to / view.span), 0);
  const most = (view.right - view.left) / (64 + digits * 8);
  return ticks({ low: view.from, high: view.to, unit: "ns" }, most);
}

/** @param {View} view @returns {import("./pane.js").Row} */
export function axisRow(view) {
  return {
    height: AXIS_HEIGHT,
    label(context) {
      context.fillStyle = color("ink-soft");
      context.font = context.font.replace("12px", "11px");
      fillFitted(context, view.left > 120 ? "Time from the start" : "Time", 12, 16, view.left - 20);
      context.textAlign = "center";
      for (const { value, label } of timeTicks(view)) {
        const x = Math.round(view.x(value)), half = context.measureText(label).width / 2;
        context.fillText(label, Math.min(x, view.right + 4 - half), 16);
        context.fillRect(x, 24, 1, 4);
      }
    },
  };
}

/** @typedef {{label: string, lanes: {start: number, end: number, count: number}[][]}} Activity */

/**
 * What outlines the run: its GPUs' work, or else its events, or without any its CPU time.
 * @param {import("./data.js").Timeline} timeline @param {import("../report.d.ts").Report} report
 * @returns {Activity}
 */
export function activityOf({ tracks }, { series }) {
  const work = tracks.filter((track) => track.kind === "stream").map(({ lanes }) =>
    lanes[0].map(({ start, end, busy }) => ({ start, end, count: busy }))
  );
  if (work.length) return { label: "GPU work", lanes: work };
  if (tracks.length) return { label: "event rate", lanes: tracks.flatMap((track) => track.lanes) };
  const lanes = series.filter((each) => each.unit === "cores").map(({ points }) =>
    points.map(([end, covered, mean]) => ({
      start: Math.max(end - covered, 0),
      end,
      count: mean * covered,
    }))
  );
  return { label: "CPU", lanes };
}

/** The count in each part of the run. @param {Activity} activity @param {number} total */
function density({ lanes }, total) {
  const bins = new Float64Array(BINS + 1);
  for (const lane of lanes) {
    for (const { start, end, count } of lane) {
      const from = start / total * BINS, to = end / total * BINS;
      for (let bin = Math.floor(from); bin <= to; bin++) {
        const overlap = Math.min(to, bin + 1) - Math.max(from, bin);
        bins[bin] += to > from ? count * overlap / (to - from) : count;
      }
    }
  }
  return bins;
}

/**
 * Dragging across it chooses a stretch, and dragging the chosen stretch moves it.
 * @param {View} view @param {Activity} activity
 * @param {(context: CanvasRenderingContext2D, whole: View, height: number) => void} shade
 */
export function overview(view, activity, shade) {
  const canvas = html("canvas", { class: "overview", "aria-hidden": "true" });
  const whole = new View(view.total), bins = density(activity, view.total);
  const busiest = Math.max(...bins) || 1;
  view.painters.push(() => {
    const { left, right } = Object.assign(whole, { left: view.left, right: view.right });
    const context = canvasContext(canvas, right + 4, HEIGHT), outline = new Path2D();
    context.fillStyle = color("sunken");
    context.fillRect(left, 0, right - left, HEIGHT);
    shade(context, whole, HEIGHT);
    outline.moveTo(left, HEIGHT);
    bins.subarray(0, BINS).forEach((events, bin) => {
      const y = HEIGHT - (events ? 2 + events / busiest * (HEIGHT - 8) : 0);
      for (const edge of [bin, bin + 1]) outline.lineTo(left + (right - left) * edge / BINS, y);
    });
    outline.lineTo(right, HEIGHT);
    context.fillStyle = color("rule-strong");
    context.fill(outline);
    const from = whole.x(view.from), width = Math.max(whole.x(view.to) - from, 2);
    context.strokeStyle = context.fillStyle = color("accent");
    context.lineWidth = 1.5;
    context.strokeRect(from, 1, width, HEIGHT - 2);
    context.globalAlpha = view.span < view.total ? 0.2 : 0;
    context.fillRect(from, 1, width, HEIGHT - 2);
    context.globalAlpha = 1;
    context.fillStyle = color("ink");
    fillFitted(context, "Whole run", 12, 11, left - 16);
    context.fillStyle = color("ink-soft");
    fillFitted(context, activity.label, 12, 27, left - 16);
  });

  /** @type {{at: number, isMoving: boolean} | undefined} */
  let grip;
  /** @param {PointerEvent} event */
  const timeAt = (event) => Math.min(Math.max(whole.time(event.offsetX), 0), view.total);
  canvas.addEventListener("pointerdown", (event) => {
    const at = timeAt(event), slack = whole.nsPerPixel * 4;
    const isInside = at > view.from - slack && at < view.to + slack;
    grip = { at, isMoving: isInside && view.span < view.total };
    if (!isInside) view.pan(at - view.from - view.span / 2);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const at = timeAt(event);
    if (grip?.isMoving) {
      view.pan(at - grip.at);
      grip.at = at;
    } else if (grip && Math.abs(at - grip.at) > whole.nsPerPixel * 3) {
      view.show(Math.min(at, grip.at), Math.max(at, grip.at));
    }
  });
  canvas.addEventListener("lostpointercapture", () => grip = undefined);
  return canvas;
}
