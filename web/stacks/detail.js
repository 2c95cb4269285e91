// What the panel shows of the selected function or scope, over all of its stacks.
import { html } from "../dom.js";
import { figureList, linkTable } from "../flame/panel.js";
import { lineage, outermost } from "../flame/tree.js";
import * as units from "../units.js";
import { shareOf } from "./basis.js";
import { baseName, kindOf, placeOf } from "./looks.js";
import { totalOf } from "./tables.js";
import { calleesOf, callersOf, sumsBy } from "./trees.js";
/** @import { Owner } from "./data.js" */
/** @import { Sampled, Sum } from "./trees.js" */

/** The functions in which the time under it was spent. @param {Sampled} sampled @param {Sum} sum */
function innermostOf({ paths }, sum) {
  const under = outermost(sum.paths).flatMap(({ order, size }) =>
    paths.slice(order + 1, order + size)
  );
  return sumsBy(under.filter((path) => path.data.self));
}

/** Its time by what it waited for. @param {Sum} sum */
function waitsOf({ paths }) {
  return sumsBy(paths, (path) => lineage(path)[0].data.owner);
}

/** @param {Sampled} sampled @param {Sum} sum @param {(owner: Owner) => void} select */
function tables(sampled, sum, select) {
  /** @param {string} title @param {Sum[]} others @param {"self" | "total"} measure */
  const links = (title, others, measure = "total") =>
    linkTable(
      [title, measure, "of it"],
      others.map(({ owner, [measure]: ns }) => ({
        label: owner.name,
        total: ns,
        cells: [units.time(ns), units.share(ns / sum.total)],
        go: () => select(owner),
      })),
      sum.total,
    );
  const lines = sampled.linesOf(sum.owner).map(({ file, line, total, self }) => ({
    label: `${baseName(file)}:${line}`,
    total,
    cells: [units.time(total), self ? units.time(self) : ""],
  }));
  const { kind } = sum.owner, isBlocked = sampled.paths[1].data.owner.kind === "wait";
  return [
    (kind === "scope" || kind === "wait") && links("Functions", innermostOf(sampled, sum), "self"),
    linkTable(["Lines", "total", "self"], lines, sum.total),
    isBlocked && kind !== "wait" && links("Waits", waitsOf(sum)),
    links("Callers", callersOf(sum)),
    links("Callees", calleesOf(sum)),
  ];
}

/** @param {Sampled} sampled @param {Sum} sum @param {(owner: Owner) => void} select */
export function detailOf(sampled, sum, select) {
  const { owner, total, self, guessed } = sum, { basis } = sampled;
  const notes = [
    owner.file && units.name(placeOf(owner, (path) => path)),
    kindOf(sum),
    guessed > 0 && `Its caller is a guess in ${units.share(guessed / total)} of its time.`,
  ];
  return html(
    "div",
    {},
    html("div", { class: "detail-title" }, html("h3", {}, units.name(owner.name))),
    notes.map((note) => note && html("p", { class: "note detail-place" }, note)),
    figureList([
      ["total", totalOf(sum)],
      ["share", shareOf(owner, total, basis)],
      ["self", units.time(self)],
      ["self share", shareOf(owner, self, basis)],
    ]),
    tables(sampled, sum, select),
  );
}
