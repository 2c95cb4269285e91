// Language models: each figure side by side with its interval, and the times between tokens.
import { html } from "../dom.js";
import { report, section } from "../page.js";
import { chooser, markerLegend, partsOf } from "../runs/card.js";
import { distributionChart } from "../runs/distribution.js";
import { colorOf, MOST_SERIES } from "../runs/series.js";
import { drawToFit } from "../theme.js";
import * as units from "../units.js";
/** @import { Benchmark, Predictions, Tokens } from "../report.d.ts" */

/** @typedef {{name: string, tokens: Tokens}} Model */
/**
 * @typedef {object} Bar
 * @property {string} name @property {number} place Among the candidates.
 * @property {number} size @property {string} text
 * @property {number[]} [interval] @property {string} [verdict]
 */

const MOST_MODELS = 12, MOST_TIMES = 20000;
const WORDS = { axis: "Time between tokens", items: "Tokens", subject: "times between tokens" };

/** @type {[key: keyof Tokens["measures"], title: string, kind: "time" | "rate" | "bytes"][]} */
const MEASURES = [
  ["first_token", "First token", "time"],
  ["per_prompt_token", "Prompt tokens/s", "rate"],
  ["per_new_token", "New tokens/s", "rate"],
  ["next_p50", "Between tokens, p50", "time"],
  ["next_p99", "Between tokens, p99", "time"],
  ["load", "Load", "time"],
  ["peak_rss", "Peak RSS", "bytes"],
];
const SHOW = { time: units.time, rate: units.value, bytes: units.bytes };

/** @param {string} title @param {string} hint @param {Bar[]} bars @param {number} end Of the scale. */
function tile(title, hint, bars, end) {
  /** @param {number} size */
  const at = (size) => `${(Math.min(size / end || 0, 1) * 100).toFixed(2)}%`;
  const rows = bars.map(({ name, place, size, text, interval, verdict }) =>
    html("li", { style: `--series:${colorOf(place % MOST_SERIES)}` }, [
      html("span", { class: "whose" }, name),
      html("b", {}, text),
      html("div", { class: "track", "aria-hidden": "true" }, [
        html("i", { style: `width:${at(size)}` }),
        interval && html("i", {
          class: interval[1] > end ? "whisker is-cut" : "whisker",
          style: `left:${at(interval[0])};right:calc(100% - ${at(interval[1])})`,
        }),
      ]),
      verdict && html("span", { class: `badge is-${verdict}` }, verdict),
    ])
  );
  const heading = html("h4", {}, title, html("small", {}, hint));
  return bars.length > 0 && html("div", { class: "card" }, heading, html("ul", {}, rows));
}

/** @param {Model[]} models @param {typeof MEASURES[number]} measure */
function measureTile(models, [key, title, kind]) {
  /** @param {number} cost */
  const sizeOf = (cost) => kind === "rate" ? 1e9 / cost : cost;
  /** @type {Bar[]} */
  const bars = models.flatMap(({ name, tokens }, place) => {
    const { value, low, high, comparison } = tokens.measures[key];
    if (!value) return [];
    const size = sizeOf(value);
    const interval = low && high ? [low, high].map(sizeOf).sort((a, b) => a - b) : undefined;
    const verdict = comparison?.ratio ? comparison.verdict : undefined;
    return [{ name, place, size, text: SHOW[kind](size), interval, verdict }];
  });
  // A wild interval is cut, so that it does not flatten the bars.
  const end = Math.min(
    Math.max(...bars.map(({ size, interval }) => interval?.[1] ?? size)),
    Math.max(...bars.map(({ size }) => size)) * 1.5,
  );
  return tile(title, kind === "rate" ? "more is better" : "less is better", bars, end);
}

/** @param {Model[]} models @param {Predictions[]} predictions */
function agreementTile(models, predictions) {
  const bars = models.flatMap(({ name }, place) => {
    const size = predictions.find((each) => units.name(each.candidate) === name)?.top1_agreement;
    return units.isKnown(size) ? [{ name, place, size, text: units.share(size) }] : [];
  });
  return tile("Same top-1", `as ${models[0].name}`, bars, 1);
}

/** Of very many gaps, evenly spaced ones stand for the rest. @param {Model} model */
function gapSeries({ name, tokens }) {
  const total = tokens.histogram.reduce((sum, [, count]) => sum + count, 0);
  const stride = Math.ceil(total / MOST_TIMES), times = [];
  let passed = 0;
  for (const [ns, count] of tokens.histogram) {
    // Spread over the report's bin, or the chart's narrow bars would look like a comb.
    const step = ns && 2 ** Math.floor(Math.log2(ns)) / 256;
    while (times.length * stride < passed + count) {
      times.push(ns + step * ((times.length * stride - passed + 0.5) / count - 0.5));
    }
    passed += count;
  }
  /** @type {[string, number][]} */
  const percentiles = [];
  if (tokens.next_p50_ns !== null) percentiles.push(["p50", tokens.next_p50_ns]);
  if (tokens.next_p99_ns !== null) percentiles.push(["p99", tokens.next_p99_ns]);
  return { name, times, stride, weight: stride, runs: total, percentiles, interval: null };
}

/** @param {import("../runs/series.js").RunSeries[]} series */
function gapsChart(series) {
  const chart = html("div"), tail = html("p", { class: "note" });
  const height = Math.max(220, 60 + series.length * 100);
  chart.style.minHeight = `${height}px`;
  drawToFit(chart, (width) => {
    const { root, beyond, end } = distributionChart(series, width, height, WORDS);
    chart.replaceChildren(root);
    tail.textContent = beyond
      ? `It stops at ${units.time(end)}, short of ${units.plural(beyond, "slower token")}.`
      : "";
  });
  return html(
    "div",
    { class: "run-charts" },
    series.length > 1 && markerLegend(series),
    chart,
    tail,
  );
}

/** @param {Model[]} models */
function gapsCard(models) {
  const series = models.map(gapSeries).filter(({ times }) => times.length > 1);
  if (series.length === 0) return null;
  const parts = partsOf({ title: "Candidates", series }), body = html("div");
  /** @param {number} index */
  const show = (index) => body.replaceChildren(gapsChart(parts[index].series));
  show(0);
  const heading = html("div", { class: "toolbar" }, [
    html("h3", {}, "Time between tokens"),
    parts.length > 1 && chooser("Candidates", parts.map(({ title }) => title), show, 0),
  ]);
  return html("div", { class: "card runs-card gaps" }, heading, body);
}

/** @param {Benchmark} benchmark @returns {Model[]} */
const modelsOf = ({ candidates }) =>
  candidates.flatMap(({ name, tokens }) => tokens ? [{ name: units.name(name), tokens }] : []);

export function draw() {
  const found = report(), latest = found?.benchmarks.findLast(({ kind }) => kind === "models");
  const models = latest ? modelsOf(latest) : [];
  if (!found || models.length === 0 || models.length < (latest?.candidates.length ?? 0)) return;
  const parent = section("tokens", "Tokens"), shown = models.slice(0, MOST_MODELS);
  if (models.length > 1) {
    const tiles = MEASURES.map((measure) => measureTile(shown, measure));
    const more = shown.length < models.length && ` Only the first ${MOST_MODELS} are drawn.`;
    parent.querySelector("h2")?.after(
      html("div", { class: "tiles" }, tiles, agreementTile(shown, found.predictions)),
      html("p", { class: "note" }, [
        `Bars start at 0, and a line is the 95% interval. Verdicts are against ${models[0].name}. `,
        "They pair the runs of each round, so lines that overlap can still give one.",
        more,
      ]),
    );
  }
  const next = [...parent.querySelectorAll(":scope > h3")].at(-1), card = gapsCard(models);
  if (card) parent.insertBefore(card, found.predictions.length && next || null);
}
