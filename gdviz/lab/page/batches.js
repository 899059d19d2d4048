// Mini-batches, in the order that `train/batches.py` takes them, so that the copied command makes the same run.

import { knownData } from "./settings.js";

const PCG_MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;

/** NumPy's default generator: PCG64, whose each 64 bits are used as two numbers, the low half first. */
class RandomBits {
  /** @param {{state: string, increment: string}} seeded */
  constructor({ state, increment }) {
    this.state = BigInt(state);
    this.increment = BigInt(increment);
    /** @type {number[]} */
    this.waiting = [];
  }

  next() {
    if (!this.waiting.length) {
      this.state = BigInt.asUintN(128, this.state * PCG_MULTIPLIER + this.increment);
      const folded = BigInt.asUintN(64, (this.state >> 64n) ^ this.state);
      const turn = this.state >> 122n;
      const bits = BigInt.asUintN(64, (folded >> turn) | (folded << (64n - turn)));
      this.waiting = [Number(bits >> 32n), Number(BigInt.asUintN(32, bits))];
    }
    return this.waiting.pop() ?? 0;
  }

  /**
   * A whole number from 0 to `most`.
   * @param {number} most
   */
  upTo(most) {
    const mask = -1 >>> Math.clz32(most);
    let value = this.next() & mask;
    while (value > most) value = this.next() & mask;
    return value;
  }
}

/** A run and its ghosts may each have another number of rows. */
const MOST_ROW_COUNTS = 8;
/** @type {Map<number, {epochs: Uint16Array[], random: RandomBits}>} No slider changes these, so they are drawn once. */
const shuffles = new Map();

/** @param {number} rows */
function inOrder(rows) {
  const order = new Uint16Array(rows);
  for (let row = 0; row < rows; row++) order[row] = row;
  return order;
}

/**
 * The order that NumPy's generator gives, after it has given this many others.
 * @type {(rows: number, epoch: number) => Uint16Array}
 */
export function shuffledRows(rows, epoch) {
  let known = shuffles.get(rows);
  if (!known) {
    if (shuffles.size === MOST_ROW_COUNTS) shuffles.clear();
    known = { epochs: [], random: new RandomBits(knownData().stream) };
    shuffles.set(rows, known);
  }
  const { epochs, random } = known;
  while (epochs.length <= epoch) {
    const order = inOrder(rows);
    for (let last = rows - 1; last > 0; last--) {
      const other = random.upTo(last);
      [order[last], order[other]] = [order[other], order[last]];
    }
    epochs.push(order);
  }
  return epochs[epoch];
}

/**
 * The rows of the update that leaves a step.
 * @type {(rows: number, size: number, step: number) => Uint16Array}
 */
export function batchAt(rows, size, step) {
  const perEpoch = Math.ceil(rows / size);
  const first = (step % perEpoch) * size;
  if (knownData().shuffle) return shuffledRows(rows, Math.floor(step / perEpoch)).subarray(first, first + size);
  return inOrder(Math.min(size, rows - first)).map((place) => first + place);
}
