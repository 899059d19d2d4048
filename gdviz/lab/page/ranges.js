// Ranges of numbers, and round numbers within them.

/** @import { Range } from "./settings.js" */

/** @type {(range: Range, margin: number) => Range} */
export function padded([low, high], margin) {
  const room = (high - low || Math.abs(high) || 1) * margin;
  return [low - room, high + room];
}

/**
 * Of those that are finite.
 * @type {(values: Iterable<number>) => Range}
 */
export function rangeOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return [low, high];
}

/**
 * These leading digits in each power of ten, between two ends.
 * @type {(digits: number[], low: number, high: number) => number[]}
 */
export function inEachDecade(digits, low, high) {
  const values = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
    values.push(...digits.map((leading) => Number(`${leading}e${power}`)));
  }
  return values.filter((value) => value >= low && value <= high);
}
