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
 * @property {number} steps With hidden layers, these are epochs.
 * @property {number} view
 * @property {number[]} start For x as it is, whatever the scaling, and without hidden layers.
 * @property {Edits} edits
 * @property {number[]} layers The number of units in each hidden layer.
 * @property {string} activation
 * @property {number} draw Which first weights a network has.
 * @property {number} degree It counts only without hidden layers.
 * @property {string} loss
 * @property {number} l1
 * @property {number} l2
 * @property {number} test The share of the points that is held back.
 *
 * @typedef {ReadonlyMap<number, number[] | null>} Edits A point's new x and y by its number, or null if it is gone.
 */

/**
 * @typedef {object} Optimizer
 * @property {string} title
 * @property {string} fullBatchTitle
 * @property {string | null} withMomentum The optimizer that the momentum slider makes of it.
 * @property {Program | null} limit
 * @property {Record<"full" | "batch", number>} networkRates
 * @property {number | null} distanceInRates How far a good run goes, if its steps do not scale with the gradient.
 * @property {Rule} plain
 * @property {Rule | null} proximal For an L1 penalty, if that takes a step of its own.
 *
 * @typedef {{update: Program, memory: Record<string, number>, formulas: Formulas}} Rule With the memory's first values.
 */

/**
 * @typedef {object} View One side of the switch for standardizing x.
 * @property {"none" | "standard" | "minmax" | "fixed"} kind
 * @property {number[]} shift
 * @property {number[]} scale
 * @property {Record<string, number>} rates For each optimizer, one that suits the teacher's model, if Python chose any.
 * @property {Range[] | null} window For each parameter, what must be in view.
 * @property {number} stretch Units per pixel across, over units per pixel up. With it, a bowl looks round.
 * @property {number[] | null} rises Of the contours above the lowest cost.
 * @property {Range | null} heights The costs to show, where a function has a pole.
 * @property {Part[][]} names
 * @property {Part[][]} axes
 * @property {string} phrase
 * @property {string} scaled The scaling's name.
 */

/**
 * @typedef {object} Data All that belongs to one table. `table.js` replaces it.
 * @property {number[][]} points Each has its x columns, and then y.
 * @property {string[]} classes
 * @property {Part[][]} xNames
 * @property {Part[]} yName
 * @property {number} yShift
 * @property {number} yScale
 * @property {boolean} bias
 * @property {string} output One of the outputs in `Maths`.
 * @property {boolean} needsPositiveMean
 * @property {Part[]} equation
 * @property {number | null} threshold The teacher's, for a loss that takes one.
 * @property {boolean} powersTakeRange Whether x is scaled by its range for powers, where it is otherwise standardized.
 * @property {number[] | null} firstWeights Those of the teacher's network.
 * @property {boolean} shuffle
 * @property {{state: string, increment: string}} stream NumPy's generator, as the seed sets it.
 */

/**
 * @typedef {{forward: Program, backward: Program}} Layer
 * @typedef {Layer & {title: string, gain: number, centre: number, isOneSided: boolean}} Activation
 * @typedef {{height: Program, gain: Program, isLinear: boolean, equation: Part[]}} OfOneSum
 * @typedef {Layer & {prediction: Program} & Partial<OfOneSum>} Output
 *
 * @typedef {object} Loss
 * @property {string} title
 * @property {string} name
 * @property {string | null} convention The command's name for it, where that includes its factor.
 * @property {boolean} forClasses
 * @property {boolean} isQuadratic
 * @property {boolean} takesThreshold
 * @property {Program} points
 * @property {Program | null} softmax
 * @property {Program} factor
 * @property {Program} curvature
 *
 * @typedef {object} Maths What any model is built from.
 * @property {Record<string, Activation>} activations
 * @property {Record<string, Output>} outputs
 * @property {Record<string, Loss>} losses
 * @property {Program} penalty
 * @property {number[][][]} powers For one x and for two: the power of each x in each term, up to the highest degree.
 * @property {number} mostLayers
 * @property {number} mostUnits
 * @property {number} mostFeatures
 * @property {number} mostClasses
 * @property {number} biasSpread
 * @property {number} firstOutput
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
 * @property {boolean} namesModel Whether the teacher's file is read alike when the model is named.
 * @property {string} seed
 * @property {string[]} header
 */

/**
 * @typedef {object} Settings
 * @property {Part[]} title
 * @property {boolean} [hasOwnTable] Whether the student has put one in the teacher's place.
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
 * @property {Record<"plain" | "shrunk" | "shrunkWithL2", Record<"full" | "batch", Part[]>>} sloped
 * @property {CostFunction | null} function
 * @property {Data | null} data
 * @property {Maths | null} maths
 * @property {View[]} viewsOfAnyTable
 * @property {Record<string, string>} labels
 * @property {string} decimalMark
 * @property {boolean} interceptFirst
 * @property {Record<"cost" | "testCost" | "rate" | "costAxis", Part[]> & {weight: string}} symbols
 */

/**
 * The reverse of `lab/repeats.py`.
 * @type {(parts: unknown[], place?: number) => any}
 */
function withRepeats(parts, place = parts.length - 1) {
  return JSON.parse(JSON.stringify(parts[place]), (_, part) =>
    part?.[""] === undefined ? part : withRepeats(parts, part[""]),
  );
}

const packedSettings = JSON.parse(document.getElementById("settings")?.textContent ?? "");
/** @type {Settings} */
export const settings = { ...packedSettings, optimizers: withRepeats(packedSettings.optimizers) };

/** @type {Setup} */
export let OPENING = { ...settings.opening, edits: new Map() };

/** @param {Omit<Setup, "edits">} opening */
export function replaceOpening(opening) {
  settings.opening = opening;
  OPENING = { ...opening, edits: new Map() };
  return OPENING;
}

/**
 * Whether the teacher offers it, and it suits the table.
 * @param {string} control
 */
export function offers(control) {
  if (!settings.controls.includes(control)) return false;
  if (!settings.data) return true;
  const { xNames, classes, bias, output } = settings.data;
  const canGrow = bias && output !== "exponential";
  /** @type {Record<string, boolean>} */
  const suits = {
    scale: settings.views.length > 1,
    layers: canGrow,
    activation: canGrow,
    degree: canGrow && highestDegree() > 1,
    loss: !classes.length,
    points: xNames.length <= (classes.length ? 2 : 1),
  };
  return suits[control] ?? true;
}

/**
 * Whether both have hidden layers, or neither has.
 * @param {Pick<Setup, "layers">} setup
 */
export function isLikeOpening({ layers }) {
  return layers.length > 0 === OPENING.layers.length > 0;
}

export function highestDegree() {
  return Math.max(...(knownMaths().powers[knownData().xNames.length - 1]?.at(-1) ?? [1]));
}

/** For code that runs only on a page with data. */
export function knownMaths() {
  if (!settings.maths) throw new Error("This page has no model.");
  return settings.maths;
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
