// Numbers as a clip writes them: a real minus, powers of ten past the same sizes, and the teacher's decimal mark.

import { settings } from "./settings.js";

const LEAST_PLAIN = 1e-4;
const MOST_PLAIN = 1e7;
const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const THIN_SPACE = "\u202f";

/** @type {(text: string, grouped: boolean) => string} */
function forPrint(text, grouped) {
  const [mantissa, exponent] = text.split("e");
  let [whole, decimals] = mantissa.split(".");
  if (grouped) whole = whole.replace(/\B(?=(\d{3})+$)/g, settings.decimalMark === "." ? "," : THIN_SPACE);
  const digits = (decimals ? whole + settings.decimalMark + decimals : whole).replace("-", "−");
  if (exponent === undefined) return digits;
  const power = String(Number(exponent)).replace(/./g, (digit) => RAISED[Number(digit)] ?? "⁻");
  return digits === "1" ? `10${power}` : `${digits}×10${power}`;
}

/**
 * With its trailing zeros, so that it keeps its width as it changes.
 * @type {(value: number, digits?: number) => string}
 */
export function steady(value, digits = 4) {
  return written(value, digits, (text) => text);
}

/** @param {number} value */
export function withPower(value) {
  return value === 1 ? "1" : forPrint(value.toExponential(), false);
}

/** @type {(value: number, digits?: number) => string} */
export function short(value, digits = 4) {
  return written(value, digits, (text) => text.replace(/(\.\d*?)0+(?=e|$)/, "$1"));
}

/**
 * For a limit, in three digits: every rate below the number shown is then below the limit.
 * @param {number} value
 */
export function roundedDown(value) {
  // 0.049999999999 is 0.05 with rounding error.
  const [mantissa, exponent] = value.toExponential(9).split("e");
  return short(Number(`${mantissa.slice(0, 4)}e${exponent}`), 3);
}

/** @type {(value: number, digits: number, trim: (text: string) => string) => string} */
function written(value, digits, trim) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞").replace("-", "−");
  if (value === 0) return "0";
  const size = Math.abs(Number(value.toPrecision(digits)));
  if (size < LEAST_PLAIN || size >= MOST_PLAIN) return forPrint(trim(value.toExponential(digits - 1)), false);
  return forPrint(trim(value.toFixed(Math.max(0, digits - 1 - Math.floor(Math.log10(size))))), size >= 1e4);
}

/**
 * With every digit, and short enough for a field.
 * @param {number} value
 */
export function editable(value) {
  return (value < LEAST_PLAIN ? value.toExponential() : String(value)).replace(".", settings.decimalMark);
}

/** @param {number} value */
export function count(value) {
  return forPrint(String(value), true);
}

/** @type {(share: number, decimals?: number) => string} */
export function percent(share, decimals) {
  return `${decimals ? forPrint((100 * share).toFixed(decimals), false) : short(100 * share)}%`;
}

/**
 * A number as it was typed or pasted, with either decimal mark, and with a power as in 3e-5 or 3×10⁻⁵.
 * @param {string} text
 */
export function typedNumber(text) {
  // This makes raised digits plain, so 10⁻⁵ needs its caret first.
  const plain = text.replace(/10(?=[⁻⁰¹²³⁴-⁹])/, "10^").normalize("NFKC");
  const power = plain.replace(/\s/g, "").replace(/[−–]/g, "-").replace(/^10\^/, "1e");
  return Number(power.replace(/[×x*·]10\^/, "e").replace(",", "."));
}

/**
 * With the same decimals, and all plain or all powers of ten.
 * @type {(values: number[], gap: number) => string[]}
 */
export function tickLabels(values, gap) {
  const largest = Math.max(...values.map(Math.abs));
  const place = Math.floor(Math.log10(gap * 1.001));
  const power = Math.floor(Math.log10(largest * 1.000001));
  if (largest < 10 * LEAST_PLAIN || largest >= MOST_PLAIN) {
    const decimals = Math.max(power - place, 1);
    return values.map((value) =>
      value ? forPrint(`${(value / 10 ** power).toFixed(decimals)}e${power}`, false) : "0",
    );
  }
  const mayBeYears = values.every((value) => value >= 1000 && value <= 2500);
  return values.map((value) => forPrint((value + 0).toFixed(Math.max(-place, 0)), !mayBeYears));
}

/**
 * The number of fewest digits within `tolerance`, which keeps links and labels short.
 * @type {(value: number, tolerance: number) => number}
 */
export function roundest(value, tolerance) {
  if (Math.abs(value) <= tolerance) return 0;
  for (let digits = 1; digits < 16; digits++) {
    const rounded = Number(value.toPrecision(digits));
    const toFive = Number((Number((2 * value).toPrecision(digits)) / 2).toPrecision(digits + 1));
    for (const near of [rounded, toFive]) if (Math.abs(near - value) <= tolerance) return near;
  }
  return value;
}

/** @type {(value: number, low: number, high: number) => number} */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
