// Where a model starts, as the command's --init gives it.

import { sum } from "./matrix.js";
import { knownData, knownMaths, OPENING } from "./settings.js";

/** @import { Model } from "./model.js" */
/** @import { Setup } from "./settings.js" */

/** Short numbers keep the command short. */
const FIRST_DECIMALS = 3;

/**
 * A network's are for the data as training sees it, and any other model's for x as it is.
 * @type {(model: Model, setup: Setup) => number[]}
 */
export function firstWeightsOf(model, setup) {
  if (!model.isNetwork) return forDegree(model, setup.start);
  const isTeachers =
    String([setup.layers, setup.activation, setup.draw]) === String([OPENING.layers, OPENING.activation, 0]);
  return (isTeachers && knownData().firstWeights) || drawnWeights(model, setup);
}

/**
 * The start stays as the degree changes. A power that it lacks gets a weight of 0.
 * @type {(model: Model, start: number[]) => number[]}
 */
export function forDegree({ layers: [{ firstBias, end }] }, start) {
  const weights = start.slice(0, start.length - (end - firstBias));
  return [...Array.from({ length: firstBias }, (_, place) => weights[place] ?? 0), ...start.slice(weights.length)];
}

/**
 * They are sized as the trainer's are, but do not depend on the points, so they stay while one is dragged.
 * @type {(model: Model, setup: Setup) => number[]}
 */
function drawnWeights({ layers }, setup) {
  const { activations, biasSpread, firstOutput } = knownMaths();
  const { gain, centre, isOneSided } = activations[setup.activation];
  const normal = normalNumbers(setup.draw);
  const theta = layers.flatMap(({ inputs, units }, place) => {
    const isHidden = place < layers.length - 1;
    let size = isHidden ? gain : 1;
    // A one-sided unit passes on half of what it gets.
    if (isOneSided) size = isHidden ? Math.SQRT2 : firstOutput;
    /** @type {number[][]} Each unit's weights, and then its bias. */
    const byUnit = [];
    for (let unit = 0; unit < units; unit++) {
      const weights = Array.from({ length: inputs }, () => (size * normal()) / Math.sqrt(inputs));
      const bias = size * biasSpread * normal() - (place ? centre * sum(weights) : 0);
      // One-sided units come in pairs with opposite signs, so that one passes on what the other cuts off.
      const isMirror = isOneSided && isHidden && unit % 2 === 1;
      byUnit.push(isMirror ? byUnit[unit - 1].map((value) => -value) : [...weights, bias]);
    }
    return byUnit[0].flatMap((_, input) => byUnit.map((own) => own[input]));
  });
  return theta.map((value) => Number(value.toFixed(FIRST_DECIMALS)));
}

/**
 * The same numbers for the same seed in every browser, from the SplitMix32 generator and Box and Muller's transform.
 * @param {number} seed
 */
function normalNumbers(seed) {
  let counter = seed;
  const uniform = () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (((bits ^ (bits >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}
