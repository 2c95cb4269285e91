// A stacked column of times for each rank or participant, however many there are.
import { frame } from "../axis.js";
import { html, svg } from "../dom.js";
import { drawToFit } from "../theme.js";
import { hideTooltip, showTooltip } from "../tooltip.js";

/**
 * Each layer has a time for each id. `mark` singles one out.
 * @typedef {object} Columns
 * @property {number[]} ids @property {string} noun @property {string} title
 * @property {{color: string, values: number[]}[]} layers
 * @property {{id: number, label: string}} [mark]
 * @property {(index: number) => [string, string][]} describe
 */

const HEIGHT = 260;
const HEADROOM = 1.12; // For the mark.
const WIDEST_COLUMN = 72;

/** @param {Columns} columns @param {number} width */
function plot({ ids, noun, title, layers, mark }, width) {
  const totals = ids.map((_, at) => layers.reduce((sum, layer) => sum + layer.values[at], 0));
  const high = (totals.reduce((a, b) => Math.max(a, b), 0) || 1) * HEADROOM;
  const { root, y, left, right, top, bottom } = frame({
    width,
    height: HEIGHT,
    x: { low: 0, high: 0, unit: "count", title: noun },
    y: { low: 0, high, unit: "ns", title },
  });
  const pitch = (right - left) / ids.length;
  const thickness = pitch < 4 ? pitch : Math.min(pitch * 0.72, WIDEST_COLUMN);
  /** @param {number} index */
  const middle = (index) => left + (index + 0.5) * pitch;
  const band = svg("rect", { class: "pointed", y: top, height: bottom - top, width: 0 });
  root.prepend(band);
  const reached = ids.map(() => 0);
  for (const { color, values } of layers) {
    const boxes = values.map((value, at) =>
      `M${middle(at) - thickness / 2} ${y(reached[at])}V${y(reached[at] += value)}` +
      `h${thickness}V${y(reached[at] - value)}z`
    );
    const kind = pitch < 8 ? "layer" : "layer parted";
    root.append(svg("path", { class: kind, d: boxes.join(""), style: `fill:${color}` }));
  }
  root.append(...root.querySelectorAll(".axis")); // Over the columns' edges.
  const stride = 2 **
    Math.max(0, Math.ceil(Math.log2((String(ids.at(-1)).length * 7 + 14) / pitch)));
  ids.forEach((id, at) => {
    const place = { x: middle(at), y: bottom + 16, "text-anchor": "middle" };
    if (at % stride === 0) root.append(svg("text", place, String(id)));
  });
  const marked = mark ? ids.indexOf(mark.id) : -1;
  if (mark && marked >= 0) {
    const x = middle(marked), tip = y(ids.length > 16 ? high / HEADROOM : totals[marked]) - 4;
    const label = `${noun} ${mark.id}: ${mark.label}`, half = label.length * 3.8;
    const place = { x: Math.min(Math.max(x, left + half), width - half), y: tip - 11 };
    root.append(svg(
      "g",
      { class: "mark" },
      svg("path", { d: `M${x} ${tip}l-5-7h10z` }),
      svg("text", { ...place, "text-anchor": "middle" }, label),
    ));
  }
  return { root, band, left, pitch, top };
}

/** An element that shows whatever `show` was last given. @param {string} label */
export function columnChart(label) {
  const element = html("div", {
    class: "ranked",
    tabindex: 0,
    role: "application",
    "aria-label": label,
  });
  /** @type {Columns} */
  let columns;
  /** @type {ReturnType<typeof plot>} */
  let drawn;
  let pointed = -1;

  function redraw() {
    drawn = plot(columns, element.clientWidth);
    element.replaceChildren(drawn.root);
  }

  /** @param {number} index */
  function point(index) {
    const { band, left, pitch, top } = drawn, { ids, noun, mark, describe } = columns;
    pointed = index in ids ? index : -1;
    band.setAttribute("x", String(left + pointed * pitch));
    band.setAttribute("width", String(pointed < 0 ? 0 : Math.max(pitch, 1)));
    if (pointed < 0) return hideTooltip();
    const box = element.getBoundingClientRect();
    const clientX = box.left + left + (index + 0.5) * pitch + Math.min(pitch, WIDEST_COLUMN) / 2;
    const title = `${noun} ${ids[index]}` + (ids[index] === mark?.id ? `: ${mark.label}` : "");
    showTooltip({ clientX, clientY: box.top + top }, title, describe(index));
  }

  for (const kind of /** @type {const} */ (["pointermove", "pointerdown"])) {
    element.addEventListener(kind, ({ clientX }) => {
      point(
        Math.floor((clientX - element.getBoundingClientRect().left - drawn.left) / drawn.pitch),
      );
    });
  }
  element.addEventListener("mouseleave", () => point(-1));
  element.addEventListener("blur", () => point(-1));
  element.addEventListener("keydown", (event) => {
    const last = columns.ids.length - 1;
    const to = { ArrowLeft: pointed - 1, ArrowRight: pointed + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    point(Math.min(Math.max(to, 0), last));
  });
  drawToFit(element, redraw);
  return {
    element,
    /** @param {Columns} next */
    show(next) {
      columns = next;
      if (element.clientWidth) redraw();
    },
  };
}

/**
 * A menu that calls `choose` now and on each change. With one option it is hidden.
 * @param {string} label @param {string[]} options @param {(index: number) => void} choose
 */
export function chooser(label, options, choose, chosen = 0) {
  const items = options.map((text, at) => html("option", { selected: at === chosen }, text));
  const select = html("select", { "aria-label": label, hidden: options.length < 2 }, items);
  select.addEventListener("change", () => choose(select.selectedIndex));
  choose(chosen);
  return select;
}
