// Resident memory through the phases: what each kept, and how high it went meanwhile.
import { html, legend } from "../dom.js";
import { marked, sortableTable } from "../table.js";
import { bytes, isKnown } from "../units.js";

/** @typedef {import("../report.d.ts").Phase} Phase */

/** Less movement than this share of the highest level is not worth a chart. */
const LEAST_MOVEMENT = 0.2;

const SAMPLED = "the largest sample; a shorter spike may have been missed";
const OF_SEVERAL = "Where several processes ran a phase, its row is of the one that went highest.";

/** @param {Phase} phase */
function levelsOf(phase) {
  const start = phase.start_rss_bytes ?? 0, end = phase.end_rss_bytes ?? 0;
  return { held: Math.min(start, end), end, peak: Math.max(start, end, phase.peak_rss_bytes ?? 0) };
}

/** @param {Phase} phase @param {number} highest */
function stack(phase, highest) {
  const { held, end, peak } = levelsOf(phase);
  const parts = Object.entries({ held, gained: end - held, freed: peak - end });
  return parts.map(([kind, size]) =>
    html("i", { class: kind, style: `--share:${size / highest}` })
  );
}

/** @param {Phase} phase */
function peakCell({ peak_rss_bytes: peak, peak_rss_method: method, unknown }) {
  if (peak === null) return marked("?", unknown?.peak_rss_bytes ?? "");
  return method === "sampled" ? marked("~", SAMPLED, bytes(peak)) : bytes(peak);
}

/**
 * Null if memory hardly moved.
 * @param {Phase[]} phases @param {(phase: Phase) => string} titleOf @param {boolean} isOfOneProcess
 */
export function memoryCard(phases, titleOf, isOfOneProcess) {
  const read = phases.filter((each) =>
    isKnown(each.start_rss_bytes) && isKnown(each.end_rss_bytes)
  );
  const levels = read.map(levelsOf);
  const highest = levels.reduce((most, { peak }) => Math.max(most, peak), 1);
  if (!levels.some(({ held, peak }) => peak - held >= highest * LEAST_MOVEMENT)) return null;
  /** @type {(title: string, key: (phase: Phase) => number | null) => import("../table.js").Column<Phase>} */
  const size = (title, key) => ({ title, key, cell: (phase) => bytes(key(phase)) });
  /** @type {import("../table.js").Column<Phase>[]} */
  const columns = [
    { title: "name", kind: "name", cell: titleOf },
    size("start", (phase) => phase.start_rss_bytes),
    size("end", (phase) => phase.end_rss_bytes),
    size("growth", (phase) => phase.rss_growth_bytes),
    { title: "peak", key: (phase) => phase.peak_rss_bytes, cell: peakCell },
    { title: `0 to ${bytes(highest)}`, kind: "bar", cell: (phase) => stack(phase, highest) },
  ];
  return html(
    "div",
    { class: "phase-memory" },
    html("h3", {}, "RSS"),
    sortableTable(columns, read, { label: "Resident memory of each phase" }).element,
    legend([
      ["held from before", "var(--held)"],
      ["gained", "var(--gained)"],
      ["freed by its end", "var(--freed)"],
    ]),
    !isOfOneProcess && html("p", { class: "note" }, OF_SEVERAL),
  );
}
