// How long each participant of a barrier kept the others waiting.
import { html } from "../dom.js";
import { report, section } from "../page.js";
import { chooser, columnChart } from "../ranks/columns.js";
import { worstBarrier } from "../ranks/straggler.js";
import { count, name, plural, share, time } from "../units.js";

/** @typedef {import("../report.d.ts").Barrier} Barrier */

/** @param {Barrier} barrier @returns {import("../ranks/columns.js").Columns} */
function columnsOf({ participants, straggler, of_ranks, rounds }) {
  const sorted = participants.toSorted((a, b) => a.id - b.id);
  /** @param {boolean} ofStraggler */
  const waits = (ofStraggler) =>
    sorted.map((each) => (each.id === straggler) === ofStraggler ? each.waiting_caused_ns ?? 0 : 0);
  return {
    ids: sorted.map(({ id }) => id),
    noun: of_ranks ? "Rank" : "Participant",
    title: "Waiting caused",
    layers: [
      { color: "var(--series-1)", values: waits(false) },
      { color: "var(--slower)", values: waits(true) },
    ],
    mark: straggler === null ? undefined : { id: straggler, label: "straggler" },
    describe: (at) => [
      ["Last in", `${count(sorted[at].times_last)} of ${plural(rounds, "round")}`],
      ["Waiting caused", time(sorted[at].waiting_caused_ns)],
      ["Share of the time", share(sorted[at].share)],
    ],
  };
}

export function draw() {
  const facts = report();
  const barriers = facts?.barriers.filter((each) => each.rounds && each.participants.length > 1);
  if (!facts || !barriers?.length) return;
  const names = barriers.map(({ set, pid, ...barrier }) =>
    name(barrier.name) + (set ? ` in ${name(set)}` : "") +
    (pid !== null && facts.processes.length > 1 ? ` (pid ${pid})` : "")
  );
  const chart = columnChart("Waiting caused. The arrow keys read each participant.");
  const first = barriers.indexOf(worstBarrier(barriers) ?? barriers[0]);
  const menu = chooser("Barrier", names, (at) => chart.show(columnsOf(barriers[at])), first);
  const toolbar = html(
    "div",
    { class: "toolbar" },
    menu.hidden ? html("strong", {}, names[0]) : menu,
  );
  const card = html("div", { class: "card" }, toolbar, chart.element);
  section("barriers", "Barriers").querySelector("h2")?.after(card);
}
