// A column's cells as numbers or as classes, by the plainer rules of `read/cells.py` and `read/column.py`.

/**
 * @typedef {object} CsvColumn
 * @property {string} name Empty without a header.
 * @property {number} position Counted from 1, as on the command line.
 * @property {"numbers" | "words" | "unread"} kind
 * @property {number[]} values A number, or the place of a word in `classes`. NaN where the cell has no value.
 * @property {string[]} classes
 * @property {string} unreadCell One that shows why the column is unread.
 */

/** @type {Record<string, RegExp>} By decimal mark. The other mark, or a space, may group the thousands. */
const NUMBER_FORMS = {
  ".": /^[-+−]?(?=\.?\d)(\d*|[1-9]\d{0,2}([,' \u00a0\u202f]\d{3})+)(\.\d*)?(e[-+]?\d+)?$/i,
  ",": /^[-+−]?(?=,?\d)(\d*|[1-9]\d{0,2}([.' \u00a0\u202f]\d{3})+)(,\d+)?(e[-+]?\d+)?$/i,
};
const NO_VALUE = /^(|nan|n\.?\/?a\.?|<na>|nat|null|missing|\\n|[–—?.]|[-–—?.]{2,3}|#{3,}|#n\/a|#[a-z/0]+[!?])$/i;
/** These may be the names of classes. */
const NO_NUMBER = /^(none|nil|unknown|-|[-+]?(nan|inf|infinity))$/i;
const AMOUNT_OF_MONEY = /^([A-Z]{3}|Rs|[A-Z]+\$)\W*\d/;

/** @type {(cell: string, mark: string) => number} */
function numberUnder(cell, mark) {
  if (!NUMBER_FORMS[mark].test(cell)) return Number.NaN;
  const [whole, decimals = ""] = cell.replace("−", "-").split(mark);
  return Number(whole.replace(/[^-+\de]/gi, "") + (decimals && `.${decimals.replace(/^e/i, "0e")}`));
}

/** @param {string} cell */
function marksThatFit(cell) {
  return Object.keys(NUMBER_FORMS).filter((mark) => NUMBER_FORMS[mark].test(cell));
}

/** @param {string} cell */
export function isNumberCell(cell) {
  return marksThatFit(cell).length > 0;
}

/** @param {string} cell */
export function isWordCell(cell) {
  return !isNumberCell(cell) && !NO_VALUE.test(cell) && !NO_NUMBER.test(cell);
}

/**
 * Those of cells that can be read in only one way, as 2,5 can and 1,234 cannot.
 * @param {string[]} cells
 */
function provenMarks(cells) {
  return [...new Set(cells.map(marksThatFit).flatMap((marks) => (marks.length === 1 ? marks : [])))];
}

/**
 * The mark for a column whose own cells prove none, or null if the table leaves it open.
 * @type {(columns: string[][], separator: string) => string | null}
 */
export function decimalMarkOf(columns, separator) {
  const proven = provenMarks(columns.filter((cells) => !cells.some(isWordCell)).flat());
  // Python may count a column with some words in it as numbers too, so it can speak against a mark.
  const anywhere = provenMarks(columns.flat());
  if (anywhere.length) return anywhere.length === 1 ? (proven[0] ?? null) : null;
  // Beside a comma in a number, or as 1.200 beside 950, a point may group thousands.
  const isOpen = columns.some(
    (cells) =>
      cells.some((cell) => /\d,\d/.test(cell)) ||
      (cells.some((cell) => cell.includes(".")) && cells.some((cell) => /^[-+−]?[1-9]\d*$/.test(cell))),
  );
  return separator === ";" || isOpen ? null : ".";
}

/** @type {(name: string, position: number, cells: string[], tableMark: string | null) => CsvColumn} */
export function columnOf(name, position, cells, tableMark) {
  /** @type {CsvColumn} */
  const unread = { name, position, kind: "unread", values: [], classes: [], unreadCell: "" };
  const filled = cells.filter((cell) => !NO_VALUE.test(cell));
  if (!cells.some(isNumberCell)) {
    const odd = filled.find((cell) => !/^(\p{L}|-$)/u.test(cell) || AMOUNT_OF_MONEY.test(cell));
    return odd || !cells.some(isWordCell)
      ? { ...unread, unreadCell: odd ?? cells[0] }
      : { ...unread, kind: "words", ...classesIn(cells) };
  }
  const proven = provenMarks(cells);
  const mark = proven[0] ?? tableMark;
  /** @param {string} cell */
  const isUnclear = (cell) =>
    isNumberCell(cell) && (mark ? !NUMBER_FORMS[mark].test(cell) : numberUnder(cell, ".") !== numberUnder(cell, ","));
  const odd = filled.find((cell) => isWordCell(cell) || isUnclear(cell));
  if (odd) return { ...unread, unreadCell: odd };
  return { ...unread, kind: "numbers", values: cells.map((cell) => numberUnder(cell, mark ?? ".")) };
}

/**
 * "Yes" and "yes" are one class, spelled as it first appears. Classes are numbered in the order of their names.
 * @param {string[]} cells
 */
function classesIn(cells) {
  const spellings = new Map(
    cells
      .filter((cell) => !NO_VALUE.test(cell))
      .reverse()
      .map((cell) => [cell.toLowerCase(), cell]),
  );
  const classes = [...spellings.values()].sort();
  const places = new Map(classes.map((name, place) => [name.toLowerCase(), place]));
  return { classes, values: cells.map((cell) => places.get(cell.toLowerCase()) ?? Number.NaN) };
}
