// The words round the plots: the present numbers, the settings, and what went wrong.

import { changeDetector, element, find, keepGreatestHeight, setText } from "./elements.js";
import { count, percent, short, steady } from "./numbers.js";
import { progressOf, verdictText } from "./outcome.js";
import { knownMaths, OPENING, offers, settings } from "./settings.js";
import { onRedraw, shown, state } from "./state.js";
import { say, typeset } from "./typeset.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Descent } from "./descent.js" */
/** @import { Problem } from "./problem.js" */
/** @import { Part } from "./settings.js" */

export const SEPARATOR = settings.decimalMark === "." ? ", " : "; ";

const hasNewNumbers = changeDetector();
/** @type {Map<string, number>} In digits. */
const greatestWidths = new Map();

/** @param {DataProblem} problem */
export function scalePhraseOf({ scaling, setup }) {
  const { phrase, scaled } = settings.views[setup.view];
  if (scaling.scalesY) return say("on_x_and_y", { scaled });
  return scaling.kind === "range" ? say("on_x", { scaled: say("range_scaled") }) : phrase;
}

/** @param {DataProblem} problem */
function penaltyTerms({ setup: { l1, l2 } }) {
  const { weight } = settings.symbols;
  return [...(l1 ? [`${short(l1)} Σ|${weight}|`] : []), ...(l2 ? [`${short(l2)} Σ${weight}²`] : [])];
}

/**
 * The cost's symbol with its convention and any penalty, as a clip's axis has it.
 * @param {Problem} problem
 */
export function costAxisOf(problem) {
  if (!("model" in problem)) return settings.symbols.costAxis;
  const { loss, scaling, setup } = problem;
  let name = [loss.name, ...penaltyTerms(problem)].join(" + ");
  if (scaling.yShift !== 0 || scaling.yScale !== 1) {
    name = say("of_scaled_y", { cost: name, scaled: settings.views[setup.view].scaled });
  }
  return settings.symbols.costAxis.map((part) => (typeof part === "string" ? part.split("{name}").join(name) : part));
}

/**
 * What sets a model and its cost apart from a plain line's. The cost's axis names the teacher's own loss.
 * @param {DataProblem} problem
 */
function modelPhrases(problem) {
  const { model, setup, loss, threshold } = problem;
  const phrases = [];
  if (model.isNetwork) phrases.push(model.widths.join("-"), knownMaths().activations[setup.activation].title);
  if (model.degree > 1) phrases.push(say("of_degree", { degree: count(model.degree) }));
  if (setup.loss !== OPENING.loss) phrases.push(loss.title + (loss.takesThreshold ? ` (δ = ${short(threshold)})` : ""));
  phrases.push(...penaltyTerms(problem));
  if (setup.test) phrases.push(say("held_back", { share: percent(setup.test) }));
  return phrases;
}

/**
 * The settings that a plain line has, and so leaves unsaid, where another run has others.
 * @type {(descent: Descent, other: Descent) => string[]}
 */
export function plainPhrases({ problem }, { problem: other }) {
  if (!("model" in problem && "model" in other)) return [];
  const phrases = [];
  if (other.model.isNetwork && !problem.model.isNetwork) phrases.push(say("no_layers"));
  if (other.model.degree > 1 && problem.model.degree === 1) phrases.push(say("of_degree", { degree: count(1) }));
  if (other.setup.loss !== OPENING.loss && problem.setup.loss === OPENING.loss) phrases.push(problem.loss.title);
  if (other.penalty && !problem.penalty) phrases.push(say("without_penalty"));
  if (other.setup.test && !problem.setup.test) phrases.push(say("held_back", { share: percent(0) }));
  return phrases;
}

/**
 * How a run is trained, in a clip's words.
 * @param {Descent} descent
 */
export function phrasesOf({ optimizer, setup, lr, batch, problem }) {
  const title = batch ? optimizer.title : optimizer.fullBatchTitle;
  const rate = say("rate", { lr: short(lr) }) + (settings.schedule ? ` (${settings.schedule.name})` : "");
  const phrases = [
    ...("model" in problem ? modelPhrases(problem) : []),
    optimizer.withMomentum === setup.optimizer ? `${title} ${short(setup.momentum, 7)}` : title,
    "model" in problem ? `${rate} ${scalePhraseOf(problem)}` : rate,
  ];
  if (batch) phrases.push(batch === 1 ? say("per_sample") : say("batches", { size: count(batch) }));
  else if (settings.data) phrases.push(say("full_batch"));
  return phrases;
}

function hintText() {
  const hints = [];
  const { isLive, problem } = shown().descent;
  if (isLive && !state.position) hints.push(say("hint_train"));
  if (isLive) hints.push(say("hint_network"));
  if (offers("start") && problem.size <= 2)
    hints.push(say("isLine" in problem && problem.isLine ? "hint_line" : "hint_start"));
  if (offers("points") && !find("#panel").hidden) hints.push(say("hint_points"));
  return hints.join(" ");
}

/**
 * A number keeps the room that it once needed, so that those after it stay still while a run plays.
 * @type {(name: Part[], value: string) => HTMLElement}
 */
function inGreatestWidth(name, value) {
  const [box, key] = [element("span", "value", value), String(name)];
  greatestWidths.set(key, Math.max(value.length, (state.playing && greatestWidths.get(key)) || 0));
  if (state.playing) box.style.minWidth = `${greatestWidths.get(key)}ch`;
  return box;
}

/** @type {(descent: Descent, step: number) => void} */
function drawNumbers(descent, step) {
  const { problem, setup, testCosts, unit } = descent;
  const theta = descent.thetaAt(step);
  /** @type {(name: Part[], value: string) => HTMLElement} */
  const entry = (name, value) => element("span", "", ...typeset(name), " = ", inGreatestWidth(name, value));
  const { names } = settings.views[setup.view];
  const entries = problem.size <= 2 ? theta.map((value, column) => entry(names[column], steady(value))) : [];
  if (settings.interceptFirst) entries.reverse();
  entries.push(entry(settings.symbols.cost, steady(descent.costs[step])));
  if (testCosts) entries.push(entry(settings.symbols.testCost, steady(testCosts[step])));
  if ("model" in problem && problem.loss.forClasses && (testCosts || problem.size > 2)) {
    const sets = testCosts ? ["training_accuracy", "test_accuracy"] : ["accuracy"];
    entries.push(...problem.accuracies(theta).map((share, set) => entry([say(sets[set])], percent(share, 1))));
  }
  const stepText = element("span", "", `${say(unit)} ${count(step)}`);
  stepText.style.minWidth = `${say(unit).length + count(descent.steps).length + 1}ch`;
  find("#numbers").classList.toggle("many", entries.length > 3);
  find("#numbers").replaceChildren(stepText, ...entries.flatMap((each) => [" ", each]));
}

function drawReadout() {
  const { descent, step } = shown();
  if (hasNewNumbers(descent, step)) drawNumbers(descent, step);
  setText(find("#phrases"), phrasesOf(descent).join(SEPARATOR));

  const points = settings.data?.points.length ?? 0;
  setText(
    find("#sample"),
    settings.rows > points ? say("sample", { some: count(points), all: count(settings.rows) }) : "",
  );

  const verdict = verdictText(descent, step);
  setText(find("#verdict"), verdict);
  // While a point is dragged, every frame has another least cost, which would take too long to find.
  if (!state.dragging) {
    const { progress, reasons } = verdict ? { progress: "", reasons: [] } : progressOf(descent, step, state.playing);
    setText(find("#progress"), progress);
    setText(find("#diagnosis"), reasons.join(" "));
  }
  setText(find("#message"), state.message);
  setText(find("#hint"), state.message || verdict || find("#diagnosis").textContent ? "" : hintText());
  // A screen reader would fall behind a run that is playing or being dragged.
  find("#numbers").setAttribute("aria-live", state.playing || state.dragging ? "off" : "polite");
}

export function startReadout() {
  find("#title").append(...typeset(settings.title));
  find("#title").hidden = settings.title.length === 0;
  find("#task").append(settings.task);
  find("#task").hidden = settings.task === "";
  keepGreatestHeight(find("header"));
  // The notes keep their room while a slider moves, and give it back once that is let go.
  window.addEventListener("click", keepGreatestHeight(find("#notes")));
  onRedraw(drawReadout);
}
