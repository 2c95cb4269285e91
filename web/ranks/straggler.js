// Who the others wait for, chosen as the text report's headline chooses.

/** @typedef {import("../report.d.ts").Barrier} Barrier */

/** @param {Barrier} barrier */
const waitingCaused = ({ participants, straggler }) =>
  participants.find(({ id }) => id === straggler)?.waiting_caused_ns ?? 0;

/** The barrier whose straggler causes the most waiting, if any names one. @param {Barrier[]} barriers */
export function worstBarrier(barriers) {
  const named = barriers.filter((barrier) => barrier.straggler !== null);
  return named.sort((a, b) => waitingCaused(b) - waitingCaused(a)).at(0);
}

/** @param {import("../report.d.ts").Report} report */
export function stragglerRank({ barriers }) {
  return worstBarrier(barriers.filter((barrier) => barrier.of_ranks))?.straggler ?? undefined;
}
