// A bar for each weight, for a model that has too many parameters for a surface and no hidden layer.

import { changeDetector, element, find, inColour, setText, shape } from "./elements.js";
import { steady } from "./numbers.js";
import { Plot } from "./plot.js";
import { padded, rangeOf } from "./ranges.js";
import { SEPARATOR, scalePhraseOf } from "./readout.js";
import { knownData } from "./settings.js";
import { onRedraw, shown } from "./state.js";
import { stroke } from "./strokes.js";
import { asPlainText, say } from "./typeset.js";

/** @import { Model } from "./model.js" */

const [SUPERSCRIPTS, SUBSCRIPTS] = ["⁰¹²³⁴⁵⁶⁷⁸⁹", "₁₂"];
/** In sizes of type: a letter's width, and the least room that a bar needs for its number. */
const BAR_ROOM = { letter: 0.55, number: 3 };
/** The share of a term's room that its bars fill. */
const BARS_FILL = 0.76;

export const weightsPlot = new Plot("#weights");
const hasNewPath = changeDetector();

/** @param {Model} model */
function termNames({ terms, degree, features }) {
  if (degree === 1) return knownData().xNames.map(asPlainText);
  /** @type {(power: number, x: number) => string} */
  const factor = (power, x) => {
    const raised = power > 1 ? String(power).replace(/\d/g, (digit) => SUPERSCRIPTS[Number(digit)]) : "";
    return power ? `x${features > 1 ? SUBSCRIPTS[x] : ""}${raised}` : "";
  };
  return terms.map((term) => term.map(factor).join(""));
}

/**
 * A column's name is cut to its room. Of the powers, as many are named as have room.
 * @param {Model} model
 */
function termTicks(model) {
  const names = termNames(model);
  const letters = Math.floor(weightsPlot.width / names.length / (BAR_ROOM.letter * weightsPlot.em));
  const stride =
    model.degree > 1 ? Math.ceil(Math.max(...names.map(({ length }) => length)) / Math.max(letters, 0.5)) : 1;
  const cut = (/** @type {string} */ name) =>
    model.degree === 1 && name.length > letters ? `${name.slice(0, Math.max(letters - 1, 1))}…` : name;
  return names.map((name, value) => ({ value, text: cut(name) })).filter(({ value }) => value % stride === 0);
}

function drawWeights() {
  const { descent, position, step } = shown();
  const { problem, path, last } = descent;
  if (!weightsPlot.width || !weightsPlot.height || !("model" in problem)) return;
  const [{ inputs, units, firstBias }] = problem.model.layers;
  if (hasNewPath(descent, last)) {
    const ranges = path.slice(0, firstBias).flatMap((values) => rangeOf(values.subarray(0, last + 1)));
    weightsPlot.across = [-0.5, inputs - 0.5];
    weightsPlot.up = padded(rangeOf([0, ...ranges]), 0.16);
    setText(find(".heading", weightsPlot.figure), say("weights") + SEPARATOR + scalePhraseOf(problem));
    const { degree, features } = problem.model;
    const columns = degree > 1 && features > 1 ? knownData().xNames : [];
    const key = columns.map((name, x) => element("span", "", `x${SUBSCRIPTS[x]}: ${asPlainText(name)}`));
    find(".key", weightsPlot.figure).replaceChildren(...key);
  }
  weightsPlot.drawAxes({ xTicks: termTicks(problem.model) });
  const [zero, width] = [weightsPlot.y(0), (BARS_FILL * weightsPlot.width) / firstBias];
  const weights = descent.thetaAt(position).slice(0, firstBias);
  const bars = weights.flatMap((weight, place) => {
    const middle = weightsPlot.x(Math.floor(place / units)) + ((place % units) - (units - 1) / 2) * width;
    const end = weightsPlot.y(weight);
    const bar = stroke(`M${middle} ${end}h${width / 2}V${zero}h${-width}V${end}z`, "bar");
    if (units > 1) inColour(bar, place % units);
    const number = steady(path[place][step], 3);
    const room = Math.max(BAR_ROOM.number, BAR_ROOM.letter * number.length);
    if (width < room * weightsPlot.em * (units > 1 ? 0.8 : BARS_FILL)) return [bar];
    const at = { class: "bar-number", x: middle, y: end, dy: weight < 0 ? "1.1em" : "-0.35em" };
    return [bar, shape("text", at, number)];
  });
  weightsPlot.moving.replaceChildren(stroke(`M0 ${zero}H${weightsPlot.width}`, "zero"), ...bars);
}

export function startWeightsPlot() {
  onRedraw(drawWeights);
}
