// The page's data, its sections and the bar that links to them.
import { html } from "./dom.js";
import { unpackScopes } from "./scope_tables.js";
import { themeButton } from "./theme.js";

/** The ids of the sections, from the top. One that is not listed goes before the last. */
const ORDER = [
  "summary",
  "tokens",
  "benchmarks",
  "comparison",
  "gpus",
  "phases",
  "stacks",
  "scopes",
  "flame",
  "workers",
  "timeline",
  "ranks",
  "barriers",
  "stats",
  "resources",
  "machine",
];

const SHORT_TITLES = new Map([["stacks", "Stacks"], ["scopes", "Costliest"], [
  "flame",
  "Flame graph",
], [
  "workers",
  "Workers",
], ["machine", "Machine"]]);

/** @type {Map<string, unknown>} */
const parsed = new Map();

/**
 * What cli_html_data embedded under this name, or null.
 * @param {string} name @returns {unknown}
 */
export function data(name) {
  if (!parsed.has(name)) {
    const script = document.querySelector(`script[data-name="${name}"]`);
    parsed.set(name, JSON.parse(script?.textContent ?? "null"));
  }
  return parsed.get(name);
}

/** The JSON report, or null on a page that has none. */
export function report() {
  const found = /** @type {import("./report.d.ts").Report | null} */ (data("report"));
  return found && !found.scopes ? Object.assign(found, unpackScopes(data("scopes"))) : found;
}

/** @param {string} id */
const placeOf = (id) => ORDER.includes(id) ? ORDER.indexOf(id) : ORDER.length - 1.5;

/** Gives a section that is not made yet another place. @param {string} id @param {string} next */
export function placeBefore(id, next) {
  ORDER.splice(ORDER.indexOf(id), 1);
  ORDER.splice(ORDER.indexOf(next), 0, id);
}

const sections = () => [...document.querySelectorAll("main > section")];

/**
 * The section with this id, to add to. If the page's text has none, it is made in its place.
 * @param {string} id @param {string} title
 */
export function section(id, title) {
  const found = document.getElementById(id);
  if (found) return found;
  const made = html("section", { id }, html("h2", {}, title));
  const next = sections().find((other) => placeOf(other.id) > placeOf(id));
  document.querySelector("main")?.insertBefore(made, next ?? null);
  return made;
}

/** Marks the link of the section that is being read. @param {HTMLAnchorElement[]} links */
function markPlace(links) {
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 1;
  const line = atEnd ? innerHeight : innerHeight / 4;
  const reached = sections().findLastIndex((each) => each.getBoundingClientRect().top < line);
  links.forEach((link, at) => link.setAttribute("aria-current", String(at === reached)));
  // A narrow window has room for only a few links.
  const link = links[reached], bar = link?.parentElement;
  if (
    !bar ||
    bar.contains(document.activeElement) && document.activeElement?.matches(":focus-visible")
  ) return;
  bar.scrollLeft += link.getBoundingClientRect().left - bar.getBoundingClientRect().left -
    (bar.clientWidth - link.clientWidth) / 2;
}

/** Call once, when every section has drawn. */
export function finishPage() {
  const links = sections().map((each) => {
    const title = each.querySelector("h2")?.textContent ?? "Summary";
    return html("a", { href: `#${each.id}` }, SHORT_TITLES.get(each.id) ?? title);
  });
  const bar = html("nav", { "aria-label": "Sections" }, links.length > 1 && links);
  document.querySelector("header")?.append(bar, themeButton());
  addEventListener("scroll", () => markPlace(links), { passive: true });
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  markPlace(links);
  requestAnimationFrame(() =>
    setTimeout(() => document.documentElement.dataset.drawnMs = performance.now().toFixed())
  );
}
