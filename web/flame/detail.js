// The panel for the selected path or name: its figures, histogram, callers and callees.
import { html } from "../dom.js";
import * as units from "../units.js";
import { calleesOf, callersOf } from "./costs.js";
import {
  asCell,
  asText,
  callsOf,
  deviceFigures,
  isShown,
  selfOf,
  timeOf,
  totalOf,
} from "./figures.js";
import { Histogram } from "./histogram.js";
import { figureList, linkTable } from "./panel.js";
import { lineage } from "./tree.js";
/** @import { Child } from "../dom.js" */
/** @import { Name, Path } from "./costs.js" */
/** @import { Costed } from "./figures.js" */
/** @import { Link } from "./panel.js" */

const MOST_STEPS = 6;

/** @param {Costed} cost */
function figures(cost) {
  /** @type {[string, Child | Child[]][]} */
  const pairs = [
    ["calls", callsOf(cost.calls)],
    ["total", asCell(totalOf(cost))],
    ["self", asCell(selfOf(cost))],
  ];
  for (const label of /** @type {const} */ (["min", "p50", "p90", "p99", "max"])) {
    const key = /** @type {const} */ (`${label}_ns`);
    if (isShown(cost.calls, key)) pairs.push([label, asCell(timeOf(cost.calls, key))]);
  }
  pairs.push(...deviceFigures(cost.calls));
  return figureList(pairs);
}

/** @param {string} title @param {Link[]} links @param {number} whole */
const neighbours = (title, links, whole) => linkTable([title, "calls", "total"], links, whole);

/** @param {Path[]} paths */
function mergedBuckets(paths) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const path of paths) {
    for (const [ns, count] of path.data.scope?.histogram ?? []) {
      counts.set(ns, (counts.get(ns) ?? 0) + count);
    }
  }
  return [...counts];
}

/** @param {Path} path */
function placeOf(path) {
  const callers = lineage(path).slice(0, -1);
  const names = callers.slice(-MOST_STEPS).map((step) => units.name(step.name));
  const skipped = callers.length > MOST_STEPS ? "… › " : "";
  return callers.length ? `in ${skipped}${names.join(" › ")}` : "An outermost scope";
}

export class Detail {
  #head = html("div");
  #histogram = new Histogram();
  #links = html("div");
  #selectPath;
  #selectName;
  #stackOpener;
  element = html(
    "aside",
    { class: "card detail", tabindex: -1, "aria-label": "Selected scope" },
    [this.#head, this.#histogram.element, this.#links],
  );

  /**
   * @param {string} id
   * @param {(path: Path) => void} selectPath @param {(name: Name) => void} selectName
   * @param {(names: string[]) => (() => void) | null} stackOpener For a path with sampled stacks.
   */
  constructor(id, selectPath, selectName, stackOpener) {
    this.#stackOpener = stackOpener;
    this.element.id = `${id}-detail`;
    this.#selectPath = selectPath;
    this.#selectName = selectName;
  }

  /** @param {Path} path */
  showPath(path) {
    const { scope, name, total, self } = path.data;
    if (!scope) return;
    /** @type {(other: Path, measured?: Path) => Link[]} */
    const link = (other, { data: { scope: calls, ...times } } = other) =>
      other.parent && calls
        ? [{
          label: other.name,
          total: times.total,
          cells: [units.count(calls.count), asText(totalOf({ calls, ...times }))],
          go: () => this.#selectPath(other),
        }]
        : [];
    const widen = name && name.paths.length > 1 &&
      html(
        "button",
        { type: "button", click: () => this.#selectName(name) },
        `All ${units.plural(name.paths.length, "path")}`,
      );
    const click = this.#stackOpener(lineage(path).map((step) => step.name));
    this.#show(path.name, placeOf(path), widen, { calls: scope, total, self }, [path], [
      click &&
      html("button", { type: "button", class: "detail-stacks", click }, "Show its functions"),
      neighbours("Callers", link(path.parent ?? path, path), total),
      neighbours("Callees", path.children.flatMap((child) => link(child)), total),
    ]);
  }

  /** @param {Name} name */
  showName(name) {
    /** @param {import("./costs.js").Neighbour} other @returns {Link} */
    const link = ({ name: other, calls, total, isEstimate, isOpen }) => ({
      label: other.label,
      total,
      cells: [units.count(calls), (isEstimate ? "~" : isOpen ? "≥" : "") + units.time(total)],
      go: () => this.#selectName(other),
    });
    this.#show(
      name.label,
      `over ${units.plural(name.paths.length, "path")}`,
      null,
      name,
      name.paths,
      [
        neighbours("Callers", callersOf(name).map(link), name.total),
        neighbours("Callees", calleesOf(name).map(link), name.total),
      ],
    );
  }

  /**
   * @param {string} title @param {string} place @param {Child} action
   * @param {Costed} cost @param {Path[]} paths @param {Child[]} links
   */
  #show(title, place, action, cost, paths, links) {
    // The button that led here is about to go.
    if (this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.#head.replaceChildren(
      html("div", { class: "detail-title" }, html("h3", {}, units.name(title)), action),
      html("p", { class: "note detail-place" }, place),
      figures(cost),
    );
    const lost = paths.find((path) => path.data.scope?.unknown?.histogram)?.data.scope;
    const reason = lost?.unknown?.histogram ?? cost.calls.unknown?.p50_ns ?? "no call was timed";
    this.#histogram.show(lost ? [] : mergedBuckets(paths), cost.calls, `No histogram: ${reason}.`);
    this.#links.replaceChildren(html("div", {}, links));
  }
}
