// The `gdviz render` line that makes the present run as a clip, and the points that it may need.

import { fingerprint } from "./fingerprint.js";
import { settings } from "./settings.js";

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
 * Whether the teacher's own file would give another run.
 * @param {Descent} descent
 */
export function needsPoints(descent) {
  return settings.command.source === null || descent.setup.edits.size > 0;
}

/** @type {(descent: Descent, readsPoints: boolean) => string} */
export function commandFor(descent, readsPoints) {
  const { setup, problem, optimizer, batch } = descent;
  const { command, views, data } = settings;
  const words = ["gdviz", "render"];
  if (readsPoints) {
    // By number, since a name could be taken for one. Beside 950, a reader must be told that 1.234 is no thousand.
    const columns = command.header.map((_, column) => column + 1);
    words.push(pointsFileName(descent));
    words.push("--x", columns.slice(0, -1).join(), "--y", String(columns.length), "--decimal", "point");
  } else {
    words.push(...(command.source ?? []));
  }
  if ("factor" in problem) {
    const hasFactor = command.lossNeedsFactor && problem.factor !== 1;
    words.push("--loss", hasFactor ? `"${problem.factor}*${command.loss}"` : command.loss);
    words.push("--scale", isPrescaled(descent) ? "none" : views[setup.view].kind);
  }
  words.push("--optimizer", setup.optimizer);
  if (optimizer.withMomentum === setup.optimizer) words.push("--momentum", String(setup.momentum));
  const start = isPrescaled(descent) ? descent.thetaAt(0) : setup.start;
  words.push("--lr", String(descent.lr), "--init", start.join(), "--epochs", String(descent.epochs));
  if (batch)
    words.push(
      "--batch-size",
      String(batch),
      ...(data?.shuffle ? ["--shuffle", "--seed", command.seed] : ["--no-shuffle"]),
    );
  return [...words, ...command.fixed, "-o", "run.gif"].join(" ");
}

/** @param {Descent} descent */
export function pointsAsCsv(descent) {
  const { problem } = descent;
  if (!("points" in problem)) return "";
  let [header, rows] = [settings.command.header, [...problem.points.values()]];
  if (isPrescaled(descent)) {
    header = header.map((name) => `${name} (${settings.labels.scaled})`);
    rows = rows.map((_, row) => problem.columns.map((column) => column[row]));
  }
  const quoted = header.map((name) => `"${name.replaceAll('"', '""')}"`);
  return `${[quoted, ...rows].join("\r\n")}\r\n`;
}
