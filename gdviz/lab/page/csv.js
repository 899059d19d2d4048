// A student's file as columns. It takes only plain tables, which `read/` would read in the same way. Python's reader
// knows far more, such as titles, totals, units and dates, so for those the student is sent to the command line.

import { columnOf, decimalMarkOf, isNumberCell, isWordCell } from "./csv_column.js";

/** @import { CsvColumn } from "./csv_column.js" */
/** @typedef {{columns: CsvColumn[], rows: number, decimalMark: string | null}} CsvTable */

/** A comma comes last, since it may be a decimal mark. */
const SEPARATORS = ["\t", ";", "|", ","];
const DECLARED_SEPARATOR = /^"?sep=(.)"?[,;]*$/i;
/** A comment, a fence or a rule; a quote after a space, which parsers disagree on; or bytes that are no text. */
const MARKUP = /^\s*(#(?![,;\t|]|N\/A)|\/\/|```|~~~)|\d\s+#\s|[-=_]{3}|(^|[,;\t|]) +"|[^\P{Cc}\t]/u;
/** "1,5 200,5" splits at its commas too, but into the wrong numbers. */
const NUMBERS_BESIDE_EACH_OTHER = /^[-+]?\d+\s+[-+]?\d/;
const TOTAL = /(^|\W|sub|grand)(totals?|totale|totaal|gesamt|summe|合计|合計|итого)(\W|$)/i;
const STATISTIC = /^\W*(sum|mean|average|avg|median|std|stdev|sd|overall|min|max|minimum|maximum|count)\W*$/i;
const YEAR = /^(19|20)\d\d$/;

/** Why a table cannot be used: a label's name as the message, and the values for its fields. */
export class Refusal extends Error {
  /**
   * @param {string} label
   * @param {Record<string, string>} values
   */
  constructor(label, values = {}) {
    super(label);
    this.values = values;
  }
}

/**
 * In the encodings that `read/source.py` takes.
 * @param {Uint8Array} bytes
 */
export function decodedText(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** @type {(text: string) => CsvTable} */
export function readCsv(text) {
  const { rows, separator } = rowsOf(text);
  const hasHeader = !rows[0].some(isNumberCell);
  const body = rows.slice(hasHeader ? 1 : 0);
  const cells = rows[0].map((_, place) => body.map((row) => row[place]));
  const decimalMark = decimalMarkOf(cells, separator);
  const names = rows[0].map((name) => (hasHeader ? name.replace(/\s+/g, " ") : ""));
  // Python numbers the columns from the first that has anything in it.
  const first = names.findIndex((name, place) => name || cells[place].some(Boolean));
  const columns = cells.map((each, place) => columnOf(names[place], place - first + 1, each, decimalMark));
  if (!hasHeader && mayBeHeader(rows[0], columns)) throw new Refusal("csv_not_plain");
  if (hasSummary(body, columns)) throw new Refusal("csv_has_total");
  return {
    columns: columns.filter((column, place) => column.name || cells[place].some(Boolean)),
    rows: body.length,
    decimalMark,
  };
}

/**
 * Those that are not blank. All have the same number of cells.
 * @param {string} text
 */
function rowsOf(text) {
  const lines = text
    .replace(/\ufeff|\u200b/g, "")
    .split(/[\r\n]/)
    .filter((line) => line.trim());
  const declared = lines[0]?.match(DECLARED_SEPARATOR)?.[1];
  if (declared) lines.shift();
  if (lines.some((line) => MARKUP.test(line))) throw new Refusal("csv_not_plain");
  for (const separator of declared ? [declared] : SEPARATORS) {
    // The parser takes whatever follows a closing quote for the separator.
    if (!lines.every((line) => line.includes(separator))) continue;
    /** @type {string[][]} The parser is in a script of its own. */
    const parsed = Reflect.get(window, "d3").dsvFormat(separator).parseRows(lines.join("\n"));
    const rows = parsed.map((row) => row.map((cell) => cell.trim())).filter((row) => row.some(Boolean));
    if (rows.length < 2 || rows.some((row) => row.length < 2 || row.length !== rows[0].length)) continue;
    // A quote that is left open swallows the lines after it.
    const isWhole = parsed.length === lines.length && !parsed.some((row) => row.some((cell) => cell.includes("\n")));
    const splitsNumbers =
      separator === "," && rows.some((row) => row.some((cell) => NUMBERS_BESIDE_EACH_OTHER.test(cell)));
    if (isWhole && !splitsNumbers) return { rows, separator };
  }
  throw new Refusal("csv_not_plain");
}

/**
 * A first row with numbers may still name the columns: "size,2020", "2019,2020", or pandas's ",0,1".
 * @type {(row: string[], columns: CsvColumn[]) => boolean}
 */
function mayBeHeader(row, columns) {
  const hasName = row.some((cell, place) => isWordCell(cell) && columns[place].kind !== "words");
  const numbers = row.filter(isNumberCell);
  return (
    hasName || (row[0] === "" && row[1] === "0") || (numbers.length > 1 && numbers.every((cell) => YEAR.test(cell)))
  );
}

/**
 * A total may lack a label, and then has an empty cell in its place.
 * @type {(body: string[][], columns: CsvColumn[]) => boolean}
 */
function hasSummary(body, columns) {
  const last = body[body.length - 1];
  /** @param {CsvColumn} column */
  const endsWithSum = ({ values }) => {
    const sum = values.reduce((total, value) => total + (value || 0), 0);
    return sum !== 0 && Math.abs(sum / values[values.length - 1] / 2 - 1) < 1e-6;
  };
  const isLabelled =
    body.some((row) => row.some((cell) => TOTAL.test(cell))) || last.some((cell) => STATISTIC.test(cell));
  return isLabelled || (last.includes("") && columns.some(endsWithSum));
}
