// Evaluates the programs that Python traced from its own definitions. They are data, and are never run as code.

import { OPERATIONS } from "./operations.js";

/** @import { Program } from "./settings.js" */

/** A program with room for `width` values in each entry: one for each point, or for each parameter. */
export class Evaluator {
  /**
   * @param {Program} program
   * @param {number} width
   */
  constructor({ entries, outputs }, width) {
    const arrays = entries.map((entry) => new Float64Array(width).fill(typeof entry === "number" ? entry : 0));
    this.width = width;
    /** @type {Record<string, Float64Array>} The inputs, to write before a run, and the outputs, to read after it. */
    this.terms = {};
    /** @type {({apply: (typeof OPERATIONS)[string]} & Record<"out" | "a" | "b" | "c", Float64Array>)[]} */
    this.steps = [];
    entries.forEach((entry, place) => {
      if (typeof entry === "string") this.terms[entry] = arrays[place];
      if (Array.isArray(entry)) {
        const [name, a, b = a, c = a] = entry;
        this.steps.push({ apply: OPERATIONS[name], out: arrays[place], a: arrays[a], b: arrays[b], c: arrays[c] });
      }
    });
    for (const [name, place] of Object.entries(outputs)) this.terms[name] = arrays[place];
  }

  /**
   * An input that the program does not read gets a spare array.
   * @param {string} name
   */
  input(name) {
    this.terms[name] ??= new Float64Array(this.width);
    return this.terms[name];
  }

  /**
   * The steps to run again when only these inputs have changed.
   * @param {Float64Array[]} inputs
   */
  stepsAfter(inputs) {
    const changed = new Set(inputs);
    for (const { out, a, b, c } of this.steps) if ([a, b, c].some((operand) => changed.has(operand))) changed.add(out);
    return this.steps.filter(({ out }) => changed.has(out));
  }

  run(count = this.width, steps = this.steps) {
    for (const step of steps) step.apply(count, step.out, step.a, step.b, step.c);
  }
}

/** @type {(program: Program, inputs: Record<string, number>, output: string) => number} */
export function evaluateOnce(program, inputs, output) {
  const evaluator = new Evaluator(program, 1);
  for (const [name, value] of Object.entries(inputs)) evaluator.input(name)[0] = value;
  evaluator.run();
  return evaluator.terms[output][0];
}

/** @type {(values: ArrayLike<number>, count?: number) => number} */
export function sum(values, count = values.length) {
  // Two totals, so that an addition need not wait for the one before.
  let [even, odd] = [count % 2 ? values[count - 1] : 0, 0];
  for (let i = 1; i < count; i += 2) {
    even += values[i - 1];
    odd += values[i];
  }
  return even + odd;
}
