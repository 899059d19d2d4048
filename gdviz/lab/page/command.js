// The `gdviz render` line that makes the present run as a clip, and the points that it may need.

import { columnsOf } from "./data_problem.js";
import { fingerprint } from "./fingerprint.js";
import { firstWeightsOf } from "./first_weights.js";
import { isLikeOpening, knownData, settings } from "./settings.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Descent } from "./descent.js" */

/**
 * Named by its contents, so that a command can never read the points of an earlier download.
 * @param {Descent} descent
 */
export function pointsFileName(descent) {
  return `points-${fingerprint(pointsAsCsv(descent))}.csv`;
}

/**
 * No option scales y, or scales x by a loop's own numbers. The file then has the points as training sees them.
 * @param {Descent} descent
 */
function isPrescaled({ setup }) {
  const { data, views } = settings;
  return views[setup.view].kind === "fixed" || (data !== null && (data.yShift !== 0 || data.yScale !== 1));
}

/**
 * Whether the table's own file would give another run.
 * @param {Descent} descent
 */
export function needsPoints({ setup }) {
  // With or without a network's name, the command may take another column for y.
  const mayTakeOtherY = !settings.hasOwnTable && !isLikeOpening(setup);
  return settings.command.source === null || setup.edits.size > 0 || mayTakeOtherY;
}

/**
 * A file's name for a shell, as `lab/command.py` writes the teacher's.
 * @param {string} name
 */
export function quotedPath(name) {
  const path = name.startsWith("-") ? `./${name}` : name;
  if (/^[\p{L}\p{N}_.,/+=-]+$/u.test(path)) return path;
  // Windows's shell knows only double quotes, and PowerShell takes curly ones for those.
  return /["“”„\\$`!%]/.test(path) ? `'${path.replaceAll("'", `'"'"'`)}'` : `"${path}"`;
}

/** @type {(descent: Descent, problem: DataProblem, readsPoints: boolean) => string[]} */
function modelWords(descent, { model, loss, factor, threshold, scaling }, readsPoints) {
  const [{ setup }, { output, bias }] = [descent, knownData()];
  const words = [];
  if (model.isNetwork) words.push("--model", `mlp:${setup.layers}`, "--activation", setup.activation);
  else if (readsPoints || settings.command.namesModel) words.push("--model", bias ? output : `${output}:nobias`);
  if (model.degree > 1) words.push("--degree", String(model.degree));
  const spec = loss.takesThreshold ? `${setup.loss}:${threshold}` : setup.loss;
  words.push("--loss", loss.convention ?? (factor === 1 ? spec : `"${factor}*${spec}"`));
  for (const name of /** @type {const} */ (["l1", "l2", "test"])) {
    if (setup[name]) words.push(`--${name}`, String(setup[name]));
  }
  // Scaling by the range has no name, and is what powers get by default.
  if (isPrescaled(descent)) words.push("--scale", "none");
  else if (scaling.kind !== "range") words.push("--scale", scaling.kind);
  return words;
}

/**
 * A live run is given as far as the student has watched it, unless a schedule depends on its whole length.
 * @type {(shown: {descent: Descent, step: number}, readsPoints: boolean) => string}
 */
export function commandFor({ descent, step }, readsPoints) {
  const { setup, problem, optimizer, batch } = descent;
  const { command, data } = settings;
  const words = ["gdviz", "render"];
  if (readsPoints) {
    // By number, since a name could be taken for one. Beside 950, a reader must be told that 1.234 is no thousand.
    const columns = command.header.map((_, column) => column + 1);
    words.push(pointsFileName(descent));
    words.push("--x", columns.slice(0, -1).join(), "--y", String(columns.length), "--decimal", "point");
  } else {
    words.push(...(command.source ?? []));
  }
  if ("model" in problem) words.push(...modelWords(descent, problem, readsPoints));
  words.push("--optimizer", setup.optimizer);
  if (optimizer.withMomentum === setup.optimizer) words.push("--momentum", String(setup.momentum));
  const given = "model" in problem ? firstWeightsOf(problem.model, setup) : setup.start;
  const start = isPrescaled(descent) ? descent.thetaAt(0) : given;
  const epochs = (descent.isLive && !settings.schedule && step) || descent.epochs;
  words.push("--lr", String(descent.lr), "--init", start.join(), "--epochs", String(epochs));
  if (batch) words.push("--batch-size", String(batch), data?.shuffle ? "--shuffle" : "--no-shuffle");
  if (setup.test || (batch && data?.shuffle)) words.push("--seed", command.seed);
  return [...words, ...command.fixed, "-o", "run.gif"].join(" ");
}

/** @param {Descent} descent */
export function pointsAsCsv(descent) {
  const { problem } = descent;
  if (!("points" in problem)) return "";
  let [header, rows] = [settings.command.header, [...problem.points.values()]];
  if (isPrescaled(descent)) {
    header = header.map((name) => `${name} (${settings.labels.scaled})`);
    rows = columnsOf(problem.scaling.scaled(columnsOf(rows)));
  }
  // After an apostrophe, a name is neither a formula to a spreadsheet nor a row of data to gdviz.
  header = header.map((name) => (/^\p{L}/u.test(name) ? name : `'${name}`));
  const quoted = header.map((name) => `"${name.replaceAll('"', '""')}"`);
  return `${[quoted, ...rows].join("\r\n")}\r\n`;
}
