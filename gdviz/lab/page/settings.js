// What Python wrote into the page. `lab/settings.py` makes it.

/**
 * @typedef {{entries: (string | number | [string, ...number[]])[], outputs: Record<string, number>}} Program
 * @typedef {string | [string, ...any[]]} Part Text, or a kind and then the parts within it.
 * @typedef {[number, number]} Range
 * @typedef {{lines: {symbols: Part[], numbers: Part[]}[], definitions: Part[][]}} Formulas
 */

/**
 * @typedef {object} Setup All that decides a run. It is never changed, only replaced.
 * @property {string} optimizer
 * @property {number | null} lr Null stands for the rate that suits the optimizer and the scaling.
 * @property {number} momentum
 * @property {number | null} batch Null stands for every point.
 * @property {number} steps
 * @property {number} view
 * @property {number[]} start For x as it is, whatever the scaling.
 * @property {Edits} edits
 *
 * @typedef {ReadonlyMap<number, number[] | null>} Edits A point's new x and y by its number, or null if it is gone.
 */

/**
 * @typedef {object} Optimizer
 * @property {string} title
 * @property {string} fullBatchTitle
 * @property {string | null} withMomentum The optimizer that the momentum slider makes of it.
 * @property {boolean} proximal Whether an L1 penalty takes a step of its own.
 * @property {Program} update
 * @property {Record<string, number>} memory Its first values.
 * @property {Program | null} limit
 * @property {Formulas} plain
 * @property {Formulas | null} shrunk
 */

/**
 * @typedef {object} View One side of the switch for standardizing x.
 * @property {"none" | "standard" | "minmax" | "fixed"} kind
 * @property {number[]} shift
 * @property {number[]} scale
 * @property {Record<string, number>} rates For each optimizer, one that suits.
 * @property {Range[]} window For each parameter, what must be in view.
 * @property {number} stretch Units per pixel across, over units per pixel up. With it, a bowl looks round.
 * @property {number[]} rises Of the contours above the lowest cost.
 * @property {Range | null} heights The costs to show, where a function has a pole.
 * @property {Part[][]} names
 * @property {Part[][]} axes
 * @property {string} phrase
 */

/**
 * @typedef {object} Data
 * @property {number[][]} points Each has its x columns, and then y.
 * @property {string[]} classes
 * @property {Part[]} xName
 * @property {Part[]} yName
 * @property {number} yShift
 * @property {number} yScale
 * @property {boolean} bias
 * @property {boolean} isQuadratic
 * @property {boolean} needsPositiveMean
 * @property {Part[]} equation
 * @property {Program} height
 * @property {Program} loss
 * @property {Program} gradient
 * @property {Program} factor
 * @property {Program | null} penalty
 * @property {number} l1
 * @property {{state: string, increment: string} | null} shuffle
 */

/**
 * @typedef {object} CostFunction
 * @property {Program} value
 * @property {Program} gradient
 * @property {number[][]} minima
 * @property {number | null} curvature The greatest, where the function is a quadratic bowl.
 * @property {Part[]} formula
 */

/**
 * @typedef {object} Command Its words are quoted for a shell.
 * @property {string[] | null} source Null where no file of the teacher's has just these points.
 * @property {string[]} fixed
 * @property {string} loss
 * @property {boolean} lossNeedsFactor
 * @property {string} seed
 * @property {string[]} header
 */

/**
 * @typedef {object} Settings
 * @property {Part[]} title
 * @property {string} task
 * @property {("limit" | "minimum")[]} hidden
 * @property {string | null} font
 * @property {boolean} inNotebook
 * @property {string[]} controls
 * @property {number} rows Of the teacher's data, of which the points may be a sample.
 * @property {Command} command
 * @property {Omit<Setup, "edits">} opening
 * @property {number} mostSteps
 * @property {{name: string, program: Program} | null} schedule
 * @property {Record<string, Optimizer>} optimizers
 * @property {View[]} views
 * @property {Record<"plain" | "shrunk", Record<"full" | "batch", Part[]>>} sloped
 * @property {CostFunction | null} function
 * @property {Data | null} data
 * @property {Record<string, string>} labels
 * @property {string} decimalMark
 * @property {boolean} interceptFirst
 * @property {Record<"cost" | "rate" | "costAxis", Part[]>} symbols
 */

/** @type {Settings} */
export const settings = JSON.parse(document.getElementById("settings")?.textContent ?? "");

/** @type {Setup} */
export const OPENING = { ...settings.opening, edits: new Map() };

/** @type {(control: string) => boolean} */
export function offers(control) {
  return settings.controls.includes(control);
}

/** @param {"limit" | "minimum"} answer */
export function hides(answer) {
  return settings.hidden.includes(answer);
}

/** Such a page opens at step 0, and shows nothing of a run before it happens. A run's end would give the minimum. */
export const isHomework = settings.task !== "" || hides("minimum");

/** For code that runs only on a page with data. */
export function knownData() {
  if (!settings.data) throw new Error("This page has no data.");
  return settings.data;
}
