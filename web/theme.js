// Light and dark, and drawing again when the theme or the width changes.
import { html, svg } from "./dom.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
const root = document.documentElement;

/** @type {Map<string, string>} */
const colors = new Map();

export function isDark() {
  return root.dataset.theme ? root.dataset.theme === "dark" : prefersDark.matches;
}

function announce() {
  colors.clear();
  changes.dispatchEvent(new Event("change"));
}

prefersDark.addEventListener("change", announce);

/** A colour of base.css, such as "series-1", in the form that a canvas takes. @param {string} token */
export function color(token) {
  let found = colors.get(token);
  if (!found) {
    const probe = root.appendChild(html("i", { style: `color:var(--${token})` }));
    found = getComputedStyle(probe).color;
    probe.remove();
    colors.set(token, found);
  }
  return found;
}

/**
 * Calls `draw` before the element is first painted, and whenever its width or the theme changes.
 * @param {Element} element @param {(width: number) => void} draw
 */
export function drawToFit(element, draw) {
  let drawn = 0;
  const refit = () => {
    if (element.clientWidth === drawn) return;
    drawn = element.clientWidth;
    if (drawn > 0) draw(drawn);
  };
  // Drawing changes heights, which is an error inside an observer's own callback.
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(element);
  queueMicrotask(refit);
  changes.addEventListener("change", () => {
    drawn = 0;
    refit();
  });
}

/**
 * Sizes and clears a canvas, and gives a context that draws in CSS pixels with the page's font.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function canvasContext(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return context;
}

export function themeButton() {
  const icon = svg(
    "svg",
    { viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("circle", { cx: 8, cy: 8, r: 6.25, fill: "none", stroke: "currentColor" }),
    svg("path", { d: "M8 1.75a6.25 6.25 0 010 12.5z", fill: "currentColor" }),
  );
  const label = "Switch between light and dark";
  return html("button", {
    type: "button",
    class: "theme",
    title: label,
    "aria-label": label,
    click() {
      root.dataset.theme = isDark() ? "light" : "dark";
      announce();
    },
  }, icon);
}
