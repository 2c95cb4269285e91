// Figures and names as the text report shows them: see src/render/document/units.c. Null and NaN give "?".

/** @typedef {[suffix: string, size: number, limit: number][]} Units */
/** @typedef {number | null | undefined} Figure */

/** @type {Units} */
export const TIME_UNITS = [
  [" ns", 1, 999.5],
  [" µs", 1e3, 999.5],
  [" ms", 1e6, 999.5],
  [" s", 1e9, 999.5],
  [" h", 3600e9, 99.95],
  [" d", 86400e9, Infinity],
];

/** @type {Units} */
export const BYTE_UNITS = [" B", " KiB", " MiB", " GiB", " TiB", " PiB"].map((suffix, power) => [
  suffix,
  1024 ** power,
  power < 5 ? 999.5 : Infinity,
]);

/** @type {Units} */
export const PLAIN_UNITS = ["", "k", "M", "G", "T"].map((suffix, power) => [
  suffix,
  1000 ** power,
  power < 4 ? 999.5 : Infinity,
]);

/** @param {Figure} figure @returns {figure is number} */
export const isKnown = (figure) => Number.isFinite(figure);

/** @param {number} number */
function threeDigits(number) {
  // As printf does, an exact tie goes to the even digit.
  const tie = number.toExponential(40).match(/^(-?\d\.\d[02468])50+(e.*)$/);
  const scientific = tie ? tie[1] + tie[2] : number.toExponential(2);
  const exponent = Number(scientific.split("e")[1]);
  return exponent > 2 || exponent < -3
    ? scientific.replace("e+", "e")
    : Number(scientific).toFixed(2 - exponent);
}

/** @param {number} number @param {Units} units */
export function unitFor(number, units) {
  return units.find(([, size, limit]) => Math.abs(number) / size < limit) ?? units[0];
}

/** @param {Figure} figure @param {Units} units */
function scaled(figure, units) {
  if (!isKnown(figure)) return "?";
  const [suffix, size] = unitFor(figure, units);
  return (size === 1 && Number.isInteger(figure) ? figure : threeDigits(figure / size)) + suffix;
}

/** 12 ns, 1.50 ms. @param {Figure} ns */
export const time = (ns) => scaled(ns && Math.round(ns), TIME_UNITS);

/** As a time, but 0.312 ns. @param {Figure} ns */
export const fineTime = (ns) => scaled(ns, TIME_UNITS);

/** 512 B, 45.2 MiB. @param {Figure} size */
export const bytes = (size) => scaled(size && Math.round(size), BYTE_UNITS);

/** 7, -0.125, 12.3k. @param {Figure} figure */
export const value = (figure) =>
  isKnown(figure) && Math.abs(figure) >= 999.5e12
    ? threeDigits(figure)
    : scaled(figure, PLAIN_UNITS);

/** 12,345, then from a million 1.23M. @param {Figure} number */
export const count = (number) =>
  isKnown(number) && number < 1e6 ? number.toLocaleString("en-US") : value(number);

/** "1 run", "2 runs". @param {number} number @param {string} noun */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** 0.03, 3.98. @param {Figure} number */
export function cores(number) {
  if (!isKnown(number) || number < 0) return "?";
  if (number >= 0.995) return threeDigits(Math.max(number, 1));
  return (Math.round(number * 100) / 100).toFixed(2);
}

/** <0.1%, 62.5%, 100%. @param {Figure} fraction */
export function share(fraction) {
  if (!isKnown(fraction)) return "?";
  const tenths = Math.round(Math.min(Math.max(fraction, 0), 1) * 1000);
  if (tenths === 0) return fraction > 0 ? "<0.1%" : "0%";
  return tenths === 1000 ? "100%" : `${(tenths / 10).toFixed(1)}%`;
}

/** Of a setting: 2%, 97.5%. @param {Figure} fraction */
export const percent = (fraction) =>
  isKnown(fraction) ? `${Math.round(fraction * 1e4) / 100}%` : "?";

/** @param {number} ratio */
export const wantsFactor = (ratio) => ratio >= 2 || ratio <= 0.5;

/** A ratio: +0.25%, -12.5%, or as a factor 2.31×. @param {Figure} ratio */
export function change(ratio, asFactor = isKnown(ratio) && wantsFactor(ratio)) {
  if (!isKnown(ratio)) return "?";
  if (asFactor || ratio > 1e3) return `${threeDigits(ratio)}×`;
  const size = Math.abs(ratio - 1) * 100;
  const places = size < 0.995 ? 2 : 1;
  const rounded = Math.round(size * 10 ** places) / 10 ** places;
  return `${ratio < 1 ? "-" : "+"}${rounded.toFixed(places)}%`;
}

/** A name with its controls made visible, and quotes for an empty one. @param {string} text */
export function name(text) {
  /** @type {Record<string, string>} */
  const short = { "\n": "\\n", "\t": "\\t", "\r": "\\r" };
  return (text || '""').replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (control) => {
    const digits = control.charCodeAt(0).toString(16);
    const isAscii = control < "\x80";
    return short[control] ??
      (isAscii ? `\\x${digits.padStart(2, "0")}` : `\\u${digits.padStart(4, "0")}`);
  });
}
