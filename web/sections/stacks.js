// The sampled stacks: the choice of time, threads and direction, and notes on what is missing.
import { html, segments } from "../dom.js";
import { section } from "../page.js";
import { unpackStacks } from "../stacks/data.js";
import { Explorer } from "../stacks/explorer.js";
import { key } from "../stacks/looks.js";
import { Sampled } from "../stacks/trees.js";
import * as units from "../units.js";
/** @import { Stack, Stacks, Thread } from "../stacks/data.js" */

/** @param {Stack[]} list */
const timeOf = (list) => list.reduce((sum, stack) => sum + stack.ns, 0);

/** @param {Thread} thread */
function labelOf({ name, program, id, rank, members }) {
  const names = [...new Set([program, name])].filter(Boolean).map(units.name).join(": ");
  const which = members > 1 ? units.plural(members, "thread") : id;
  return `${rank === null ? "" : `Rank ${rank}, `}${names} (${which})`;
}

/** Busiest first. @param {Stacks} stacks @param {() => void} change */
function threadMenu({ threads, list }, change) {
  /** @type {Map<number, number>} */
  const cpu = new Map();
  for (const { thread, activity, ns } of list) {
    cpu.set(thread, (cpu.get(thread) ?? 0) + (activity ? 0 : ns));
  }
  const options = [...cpu].sort((a, b) => b[1] - a[1]).map(([value]) =>
    html("option", { value }, value < 0 ? "Other threads" : labelOf(threads[value]))
  );
  const all = html("option", { value: "" }, "All threads");
  return html("select", { "aria-label": "Thread", hidden: cpu.size < 2, change }, all, options);
}

/** @param {Stack[]} chosen @param {boolean} hasAllCallers */
function leftOutNote(chosen, hasAllCallers) {
  const gaps = timeOf(chosen.filter((stack) => stack.hasGap));
  return [
    gaps > 0 && html(
      "p",
      { class: "thinned" },
      html("strong", {}, "The rarest frames are left out. "),
      `The stacks of ${
        units.share(gaps / timeOf(chosen))
      } of this time have "(left out)" in their `,
      "place. The pprof profile and the folded stacks have every frame.",
    ),
    !hasAllCallers &&
    html("p", { class: "thinned" }, "The rarest paths stop short of their outer callers."),
  ];
}

class StackSection {
  #stacks;
  #isBlocked;
  #isInverted = false;
  #idle = html("input", { type: "checkbox", change: () => this.#show() });
  #idleChoice = html("label", { class: "stack-idle" }, this.#idle, "Idle threads too");
  #thread;
  #notes = html("div", { class: "stack-notes" });
  #explorer;
  #toolbar;
  #sampled;
  /** @type {Stack[]} */
  #chosen = [];

  /** @param {Stacks} stacks */
  constructor(stacks) {
    this.#stacks = stacks;
    this.#isBlocked = stacks.list.every((stack) => stack.activity);
    this.#thread = threadMenu(stacks, () => this.#show());
    this.#sampled = this.#choose();
    this.#explorer = new Explorer(this.#sampled, key(stacks));
    this.#toolbar = html("div", { class: "toolbar stack-choice" });
    const title = section("stacks", "Sampled stacks").firstElementChild;
    title?.after(this.#toolbar, this.#notes, this.#explorer.element);
    this.#drawToolbar();
    this.#draw();
  }

  /** The names of the scopes, from the outermost, that some sample has. */
  scopePaths() {
    const { parents, sites } = this.#stacks;
    /** @type {Map<number, string>} */
    const paths = new Map();
    sites.forEach(({ owner }, node) => {
      if (owner.kind === "scope") {
        paths.set(node, `${paths.get(parents[node]) ?? ""}\0${owner.name}`);
      }
    });
    return new Set(paths.values());
  }

  /** Shows a scope's CPU time, or if it has none, its blocked time. @param {string[]} names */
  openScope(names) {
    this.#isInverted = false;
    this.#thread.value = "";
    for (const [isBlocked, hasIdle] of [[false, false], [true, false], [true, true]]) {
      this.#isBlocked = isBlocked;
      this.#idle.checked = hasIdle;
      this.#sampled = this.#choose();
      const found = this.#sampled.scopeAt(names);
      if (!found) continue;
      this.#drawToolbar();
      this.#draw();
      this.#explorer.open(found);
      this.#toolbar.scrollIntoView();
      return;
    }
  }

  #drawToolbar() {
    this.#toolbar.replaceChildren(
      segments("Time", ["CPU time", "Blocked time"], (index) => {
        this.#isBlocked = index === 1;
        this.#show();
      }, Number(this.#isBlocked)),
      segments("Direction", ["Top down", "Bottom up"], (index) => {
        this.#isInverted = index === 1;
        this.#draw();
      }, Number(this.#isInverted)),
      this.#thread,
      this.#idleChoice,
    );
  }

  #choose() {
    const { list, unexplained } = this.#stacks, isBlocked = this.#isBlocked;
    const thread = this.#thread.value ? Number(this.#thread.value) : null;
    const hasIdle = this.#idle.checked;
    this.#chosen = list.filter((stack) =>
      stack.activity > 0 === isBlocked && (hasIdle || !stack.isIdle) &&
      (thread === null || stack.thread === thread)
    );
    const rest = isBlocked || thread !== null ? 0 : unexplained ?? 0;
    return new Sampled(this.#stacks, this.#chosen, isBlocked ? "Blocked time" : "CPU time", rest);
  }

  #show() {
    this.#sampled = this.#choose();
    this.#draw();
  }

  #draw() {
    const sampled = this.#sampled, { total } = sampled.paths[0].data;
    const { paths, isWhole } = this.#isInverted
      ? sampled.inverted()
      : { ...sampled, isWhole: true };
    this.#idleChoice.hidden = !this.#isBlocked || !this.#stacks.list.some((stack) => stack.isIdle);
    const basis = this.#isBlocked
      ? "Times are estimates from samples, added up over threads."
      : `Times are estimates from ${
        units.plural(sampled.basis.samples, "sample")
      }, added up over threads. ` +
        "± gives a share's 95% interval, in points.";
    const words = total
      ? basis
      : `No ${this.#isBlocked ? "blocked" : "CPU"} time was sampled here.`;
    this.#notes.replaceChildren(
      html("div", {}, html("p", { class: "note" }, words), leftOutNote(this.#chosen, isWhole)),
    );
    this.#explorer.element.hidden = !total;
    if (total) this.#explorer.show(sampled, paths);
  }
}

/** @type {StackSection | undefined} */
let drawn;
/** @type {Set<string> | undefined} */
let sampledScopes;

/** What opens a scope's sampled stacks, or null if it has none. @param {string[]} names From the outermost. */
export function stackOpener(names) {
  draw();
  sampledScopes ??= drawn?.scopePaths();
  const path = names.map((name) => `\0${name}`).join("");
  return sampledScopes?.has(path) ? () => drawn?.openScope(names) : null;
}

export function draw() {
  const stacks = drawn ? null : unpackStacks();
  if (stacks) drawn = new StackSection(stacks);
}
