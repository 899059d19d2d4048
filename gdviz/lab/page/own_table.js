// A student's own table: taking it in by a drop, a paste or the file picker, and choosing its columns.

import { quotedPath } from "./command.js";
import { decodedText, Refusal, readCsv } from "./csv.js";
import { MOST_ROWS, numberedClasses, tableFrom } from "./csv_points.js";
import { element, find, findInput } from "./elements.js";
import { count } from "./numbers.js";
import { pause } from "./playback.js";
import { useTable } from "./table.js";
import { say } from "./typeset.js";

/** @import { CsvTable } from "./csv.js" */
/** @import { CsvColumn } from "./csv_column.js" */

const MOST_BYTES = 2_000_000;
const LONGEST_CELL_SHOWN = 30;
/** Such a column numbers the rows, so it is not the first choice for x. */
const INDEX_NAME = /^(|#|id|index|no\.?|nr\.?|row|unnamed: \d+|.*[ _.]id)$/i;

const chooser = /** @type {HTMLDialogElement} */ (find("#chooser"));
const [yMenu, classesSwitch] = [findInput("#y-column"), findInput("#y-classes")];
/** @type {CsvTable | null} */
let csv = null;
/** @type {string | null} Null for a table that was pasted. */
let fileName = null;

/** @param {CsvColumn} column */
function titleOf({ name, position }) {
  return name || say("column", { number: count(position) });
}

/** @param {string} text */
function withTheCommand(text) {
  const command = `gdviz explore ${quotedPath(fileName ?? "table.csv")} -o mine.html`;
  return [`${text} ${say(fileName === null ? "save_and_run" : "run_instead")} `, element("code", "", command)];
}

/** @param {CsvTable} table */
function unreadNote({ columns }) {
  const unread = columns.filter(({ kind }) => kind === "unread");
  const names = unread.map((column) => `${titleOf(column)} (“${column.unreadCell.slice(0, LONGEST_CELL_SHOWN)}”)`);
  return unread.length ? withTheCommand(say("csv_unread", { columns: names.join(", ") })) : [];
}

/** @param {CsvTable} table */
function offerColumns({ columns }) {
  const readable = columns.filter(({ kind }) => kind !== "unread");
  const numeric = readable.filter(({ kind }) => kind === "numbers");
  const likely = numeric.filter(({ name }) => !INDEX_NAME.test(name));
  const y = readable.findLast((column) => column.classes.length < column.values.length / 2) ?? readable.at(-1);
  const x = [...likely, ...numeric].find((column) => column !== y);
  const boxes = numeric.map((column) => {
    const box = Object.assign(element("input", ""), {
      type: "checkbox",
      value: column.position,
      checked: column === x,
    });
    return element("label", "switch", box, element("bdi", "", titleOf(column)));
  });
  find("#x-columns").replaceChildren(...boxes);
  yMenu.replaceChildren(...readable.map((each) => new Option(titleOf(each), String(each.position), false, each === y)));
  followY();
}

function chosenY() {
  return csv?.columns.find(({ position }) => position === Number(yMenu.value));
}

function followY() {
  const y = chosenY();
  const classes = y ? numberedClasses(y) : 0;
  find("#y-classes-switch").hidden = classes < 2;
  classesSwitch.checked = classes === 2;
  for (const box of find("#x-columns").querySelectorAll("input")) {
    box.disabled = box.value === yMenu.value;
    box.checked &&= !box.disabled;
  }
}

/** @param {unknown} error */
function reasonIn(error) {
  if (error instanceof Refusal) return say(error.message, error.values);
  throw error;
}

/**
 * Says how many rows the choice keeps, or what is wrong with it.
 * @param {boolean} uses Whether to put it on the page.
 */
function tryChoice(uses) {
  const y = chosenY();
  if (!csv || !y) return;
  const ticked = [...find("#x-columns").querySelectorAll("input")].filter((box) => box.checked);
  const xs = csv.columns.filter(({ position }) => ticked.some((box) => Number(box.value) === position));
  const note = find("#choice-note");
  try {
    const table = tableFrom(xs, y, classesSwitch.checked);
    const kept = { some: count(table.points.length), all: count(csv.rows) };
    note.textContent = say(table.points.length < csv.rows ? "rows_skipped" : "rows_read", kept);
    if (!uses) return;
    // By number, since a name may be missing or repeated.
    const columns = ["--x", xs.map(({ position }) => position).join(), "--y", String(y.position)];
    if (csv.decimalMark) columns.push("--decimal", csv.decimalMark === "," ? "comma" : "point");
    const reason = useTable(table, fileName === null ? null : [quotedPath(fileName), ...columns]);
    if (reason) throw new Refusal(reason);
    chooser.close();
  } catch (error) {
    note.textContent = reasonIn(error);
  }
}

/** @type {(text: string | null, name: string | null) => void} The text is null if the file is too large to read. */
function takeTable(text, name) {
  [csv, fileName] = [null, name];
  let note = [];
  try {
    const table = text === null || text.length > MOST_BYTES ? null : readCsv(text);
    if (!table || table.rows > MOST_ROWS) throw new Refusal("csv_too_large", { most: count(MOST_ROWS) });
    const kinds = table.columns.map(({ kind }) => kind).filter((kind) => kind !== "unread");
    if (kinds.length > 1 && kinds.includes("numbers")) csv = table;
    note = unreadNote(table);
    if (!csv && !note.length) throw new Refusal("csv_not_plain");
  } catch (error) {
    note = withTheCommand(reasonIn(error));
  }
  find("#table-name").textContent = name;
  find("#table-note").replaceChildren(...note);
  find("#columns").hidden = find("#use-table").hidden = !csv;
  if (csv) offerColumns(csv);
  tryChoice(false);
  openChooser();
}

/** @param {File} file */
async function takeFile(file) {
  // A folder that was dropped has no bytes to give.
  const bytes = file.size > MOST_BYTES ? null : await file.arrayBuffer().catch(() => new ArrayBuffer(0));
  takeTable(bytes && decodedText(new Uint8Array(bytes)), file.name);
}

function openChooser() {
  pause();
  if (chooser.open) return;
  findInput("#table-text").value = "";
  chooser.showModal();
}

/** @type {(event: Event, given: DataTransfer | null) => void} */
function takeGiven(event, given) {
  const [text, file] = [given?.getData("text/plain") ?? "", given?.files[0]];
  // A spreadsheet puts a picture of its cells beside their text. One line is a link or a rate.
  if (/[\r\n]/.test(text.trim()) && event.target !== find("#open-link")) takeTable(text, null);
  else if (file) takeFile(file);
  else return;
  event.preventDefault();
}

export function startOwnTable() {
  const [picker, field] = [findInput("#table-file"), findInput("#table-text")];
  find("#own-table").addEventListener("click", openChooser);
  find("#choose-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", async () => {
    if (picker.files?.length) await takeFile(picker.files[0]);
    // The same file may be chosen again once it is mended.
    picker.value = "";
  });
  // A phone's keyboard can put in the clipboard's text without a paste.
  field.addEventListener("input", () => {
    if (field.value.trim().includes("\n")) takeTable(field.value, null);
  });
  window.addEventListener("paste", (event) => takeGiven(event, event.clipboardData));
  window.addEventListener("dragover", (event) => event.preventDefault());
  window.addEventListener("drop", (event) => takeGiven(event, event.dataTransfer));
  yMenu.addEventListener("change", followY);
  find("#columns").addEventListener("change", () => tryChoice(false));
  find("#use-table").addEventListener("click", () => tryChoice(true));
  find("#cancel-table").addEventListener("click", () => chooser.close());
  // The page's keys, such as those for undo, are not for the chooser.
  chooser.addEventListener("keydown", (event) => event.stopPropagation());
}
