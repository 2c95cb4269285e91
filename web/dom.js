// Building elements. A string only ever becomes text, never markup.

/** @typedef {Node | string | null | undefined | false} Child */
/**
 * A function listens for the event of its name, as `click`. Null and false set nothing.
 * @typedef {Record<string, string | number | boolean | null | undefined | EventListener>} Attributes
 */

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} [attributes] @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag @param {Attributes} [attributes] @param {...(Child | Child[])} children
 * @returns {SVGElementTagNameMap[K]}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A row of buttons of which one is pressed, at first `chosen`.
 * @param {string} label @param {string[]} options @param {(index: number) => void} choose
 */
export function segments(label, options, choose, chosen = 0) {
  const buttons = options.map((option, index) =>
    html("button", {
      type: "button",
      "aria-pressed": String(index === chosen),
      click() {
        buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(at === index)));
        choose(index);
      },
    }, option)
  );
  return html("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

/**
 * Names the colours of a chart. Each is a CSS colour, as `var(--series-1)`.
 * @param {[name: string, color: string][]} entries
 */
export function legend(entries) {
  const items = entries.map(([name, color]) =>
    html("li", {}, html("i", { style: `background:${color}` }), name)
  );
  return html("ul", { class: "legend" }, items);
}
