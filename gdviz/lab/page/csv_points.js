// The points that a student's choice of columns makes.

import { Refusal } from "./csv.js";
import { count } from "./numbers.js";
import { knownMaths } from "./settings.js";

/** @import { CsvColumn } from "./csv_column.js" */
/** @import { Table } from "./table.js" */

/** A command that read the student's file could not make the run on a sample, so none is taken. More would lag. */
export const MOST_ROWS = 2000;

/**
 * In order.
 * @param {number[]} values
 */
function distinct(values) {
  return [...new Set(values.filter(Number.isFinite))].sort((first, second) => first - second);
}

/**
 * How many classes a column of whole numbers could stand for, or 0.
 * @param {CsvColumn} column
 */
export function numberedClasses({ kind, values }) {
  const labels = distinct(values);
  const isFew = labels.length <= Math.min(knownMaths().mostClasses, values.length / 2);
  return kind === "numbers" && isFew && labels.every(Number.isInteger) ? labels.length : 0;
}

/**
 * As in Python, a row that lacks a value is skipped.
 * @type {(xs: CsvColumn[], y: CsvColumn, asClasses: boolean) => Table}
 */
export function tableFrom(xs, y, asClasses) {
  const { mostClasses, mostFeatures } = knownMaths();
  if (!xs.length || xs.length > mostFeatures) throw new Refusal("choose_x", { most: count(mostFeatures) });
  const rows = y.values.map((_, row) => [...xs, y].map(({ values }) => values[row]));
  const points = rows.filter((point) => point.every(Number.isFinite));
  const labels = asClasses || y.kind === "words" ? distinct(points.map((point) => point[xs.length])) : [];
  if (labels.length === 1 || labels.length > mostClasses) throw new Refusal("choose_y", { most: count(mostClasses) });
  return {
    points: labels.length ? points.map((point) => point.with(-1, labels.indexOf(point[xs.length]))) : points,
    xNames: xs.map(({ name }, place) => name || (xs.length > 1 ? `x${place + 1}` : "x")),
    yName: y.name || "y",
    classes: labels.map((label) => y.classes[label] ?? String(label)),
  };
}
