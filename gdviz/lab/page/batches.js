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

/** Each epoch's order does not depend on any slider, so it is drawn once for a number of rows. */
let shuffled = { rows: 0, epochs: /** @type {Int32Array[]} */ ([]), random: /** @type {RandomBits | null} */ (null) };

/** @type {(rows: number, epoch: number) => Int32Array} */
function orderOfEpoch(rows, epoch) {
  const { shuffle } = knownData();
  if (shuffled.rows !== rows) shuffled = { rows, epochs: [], random: shuffle && new RandomBits(shuffle) };
  const { epochs, random } = shuffled;
  const wanted = random ? epoch : 0;
  while (epochs.length <= wanted) {
    const order = new Int32Array(rows).map((_, row) => row);
    for (let last = rows - 1; random && last > 0; last--) {
      const other = random.upTo(last);
      [order[last], order[other]] = [order[other], order[last]];
    }
    epochs.push(order);
  }
  return epochs[wanted];
}

/**
 * The rows of the update that leaves a step.
 * @type {(rows: number, size: number, step: number) => Int32Array}
 */
export function batchAt(rows, size, step) {
  const perEpoch = Math.ceil(rows / size);
  const first = (step % perEpoch) * size;
  return orderOfEpoch(rows, Math.floor(step / perEpoch)).subarray(first, first + size);
}
