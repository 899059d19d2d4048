// Evaluates the programs that Python traced from its own definitions. They are data, and are never run as code.

import { broadcast, matmul, matrix, REDUCTIONS, transpose } from "./matrix.js";
import { OPERATIONS } from "./operations.js";

/** @import { Matrix } from "./matrix.js" */
/** @import { Program } from "./settings.js" */
/** @typedef {{run: () => void, out: Matrix, operands: Matrix[]}} Step */

/** A program with room for each entry. The shapes follow from those of its inputs, as in NumPy. */
export class Evaluator {
  /** @type {Set<Matrix>} */
  #constants = new Set();

  /**
   * @param {Program} program
   * @param {number} width An input that is not given is one row of this length.
   * @param {Record<string, Matrix>} given Inputs that are read in place.
   */
  constructor({ entries, outputs }, width, given = {}) {
    this.width = width;
    /** @type {Record<string, Matrix>} The inputs, to write before a run, and the outputs, to read after it. */
    this.matrices = {};
    /** @type {Step[]} */
    this.steps = [];
    /** @type {Matrix[]} */
    const made = [];
    for (const entry of entries) {
      if (typeof entry === "number") {
        made.push(matrix(1, 1, Float64Array.of(entry)));
        this.#constants.add(made[made.length - 1]);
      } else if (typeof entry === "string") {
        this.matrices[entry] = given[entry] ?? matrix(1, width);
        made.push(this.matrices[entry]);
      } else {
        const [name, ...places] = entry;
        const operands = places.map((place) => made[place]);
        made.push(this.#plan(name, operands));
      }
    }
    for (const [name, place] of Object.entries(outputs)) this.matrices[name] = made[place];
    /** The same as `matrices`, without their shapes. */
    this.terms = Object.fromEntries(Object.entries(this.matrices).map(([name, { values }]) => [name, values]));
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
   * The steps that these outputs need.
   * @param {string[]} names
   */
  stepsFor(...names) {
    const needed = new Set(names.map((name) => this.terms[name]));
    for (const { out, operands } of this.steps.toReversed()) {
      if (needed.has(out.values)) for (const { values } of operands) needed.add(values);
    }
    return this.steps.filter(({ out }) => needed.has(out.values));
  }

  run() {
    runSteps(this.steps);
  }

  /**
   * Adds the steps of an operation, and returns where its result will be.
   * @type {(name: string, operands: Matrix[]) => Matrix}
   */
  #plan(name, operands) {
    const [first, second] = operands;
    const reduce = REDUCTIONS.get(name);
    if (reduce) {
      const { rows, columns, values } = first;
      return this.#add(matrix(rows, 1), operands, (out) => () => {
        for (let row = 0; row < rows; row++) out.values[row] = reduce(values, row * columns, (row + 1) * columns);
      });
    }
    if (name === "matmul") {
      return this.#add(matrix(first.rows, second.columns), operands, (out) => () => matmul(out, first, second));
    }
    if (name === "transpose") {
      if (first.rows === 1 || first.columns === 1) return matrix(first.columns, first.rows, first.values);
      return this.#add(matrix(first.columns, first.rows), operands, (out) => () => transpose(out, first));
    }
    const rows = Math.max(...operands.map((each) => each.rows));
    const columns = Math.max(...operands.map((each) => each.columns));
    const whole = operands.map((operand) => this.#broadcast(operand, rows, columns));
    const [apply, [a, b = a, c = a]] = [OPERATIONS[name], whole.map(({ values }) => values)];
    return this.#add(matrix(rows, columns), whole, (out) => apply.bind(null, rows * columns, out.values, a, b, c));
  }

  /** @type {(operand: Matrix, rows: number, columns: number) => Matrix} */
  #broadcast(operand, rows, columns) {
    if (operand.values.length === rows * columns) return operand;
    const whole = matrix(rows, columns);
    if (!this.#constants.has(operand)) return this.#add(whole, [operand], (out) => () => broadcast(out, operand));
    broadcast(whole, operand);
    return whole;
  }

  /** @type {(out: Matrix, operands: Matrix[], runInto: (out: Matrix) => () => void) => Matrix} */
  #add(out, operands, runInto) {
    this.steps.push({ run: runInto(out), out, operands });
    return out;
  }
}

/** @param {Step[]} steps */
export function runSteps(steps) {
  for (let place = 0; place < steps.length; place++) steps[place].run();
}

/** @type {(program: Program, inputs: Record<string, number>, output: string) => number} */
export function evaluateOnce(program, inputs, output) {
  const evaluator = new Evaluator(program, 1);
  for (const [name, value] of Object.entries(inputs)) evaluator.input(name)[0] = value;
  evaluator.run();
  return evaluator.terms[output][0];
}

/**
 * For a program of one input and one result.
 * @type {(program: Program, input: Matrix) => Matrix}
 */
export function applied(program, input) {
  const evaluator = new Evaluator(program, 1, { input });
  evaluator.run();
  return evaluator.matrices.result;
}
