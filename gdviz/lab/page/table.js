// Putting another table in the teacher's place.

import { objection } from "./points.js";
import { highestDegree, knownData, knownMaths, replaceOpening, settings } from "./settings.js";
import { change, NO_GHOSTS, OPENING_POSITION, state } from "./state.js";
import { forgetHistory } from "./undo.js";

/**
 * @typedef {object} Table
 * @property {number[][]} points Each has its x columns, and then y. With classes, y is a place in their list.
 * @property {string[]} xNames
 * @property {string} yName
 * @property {string[]} classes Empty for a y of numbers.
 */

/**
 * The page opens anew on the table, with those of the student's choices that still apply.
 * If it cannot be trained on, nothing changes, and the result is the name of a label that says why.
 * @param {Table} table
 * @param {string[] | null} source The words by which a command reads it, if it is a file.
 */
export function useTable({ points, xNames, yName, classes }, source = null) {
  const [before, { outputs, losses }] = [knownData(), knownMaths()];
  const output = ["linear", "logistic", "logistic"][classes.length] ?? "softmax";
  /** @type {typeof before} */
  const data = {
    ...before,
    ...{ points, classes, xNames: xNames.map((name) => [name]), yName: [yName], yShift: 0, yScale: 1 },
    ...{ output, bias: true, needsPositiveMean: false, equation: outputs[output].equation ?? [] },
    ...{ threshold: null, powersTakeRange: true, firstWeights: null },
  };
  const reason = objection({ edits: new Map(), test: 0 }, data);
  if (reason) return reason;

  const { setup } = state;
  const command = { ...settings.command, source, namesModel: true, header: [...xNames, yName] };
  Object.assign(settings, { data, rows: points.length, command, views: settings.viewsOfAnyTable, hasOwnTable: true });
  const suiting = Object.keys(losses).filter((name) => losses[name].forClasses === classes.length > 0);
  const opening = replaceOpening({
    ...setup,
    ...{ lr: null, view: 1, draw: 0 },
    start: Array((xNames.length + 1) * (output === "softmax" ? classes.length : 1)).fill(0),
    degree: Math.min(setup.degree, highestDegree()),
    loss: suiting.includes(setup.loss) ? setup.loss : suiting[0],
    test: objection({ edits: new Map(), test: setup.test }) ? 0 : setup.test,
  });
  change({
    setup: opening,
    ghosts: NO_GHOSTS,
    otherRate: null,
    position: OPENING_POSITION,
    playing: false,
    message: "",
  });
  change({ selected: null, pointed: null, newClass: 0 });
  forgetHistory();
  return null;
}
