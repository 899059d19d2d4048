// Matrices, and those of NumPy's operations that change a shape.

/** @typedef {{rows: number, columns: number, values: Float64Array}} Matrix Its values go row by row. */

/** @type {(rows: number, columns: number, values?: Float64Array) => Matrix} */
export function matrix(rows, columns, values = new Float64Array(rows * columns)) {
  return { rows, columns, values };
}

/** @param {ArrayLike<number>[]} rows */
export function matrixOf(rows) {
  const made = matrix(rows.length, rows[0].length);
  for (const [place, row] of rows.entries()) made.values.set(row, place * made.columns);
  return made;
}

/** @type {(of: Matrix, row: number) => Float64Array} */
export function rowOf({ columns, values }, row) {
  return values.subarray(row * columns, (row + 1) * columns);
}

/**
 * Four columns at a time, so that an addition need not wait for the one before.
 * @type {(out: Matrix, left: Matrix, right: Matrix) => void}
 */
export function matmul({ rows, columns, values: out }, { columns: inner, values: a }, { values: b }) {
  for (let row = 0; row < rows; row++) {
    const [first, end, to] = [row * inner, (row + 1) * inner, row * columns];
    let column = 0;
    for (; column + 3 < columns; column += 4) {
      let w = 0;
      let x = 0;
      let y = 0;
      let z = 0;
      for (let i = first, j = column; i < end; i++, j += columns) {
        const factor = a[i];
        w += factor * b[j];
        x += factor * b[j + 1];
        y += factor * b[j + 2];
        z += factor * b[j + 3];
      }
      out[to + column] = w;
      out[to + column + 1] = x;
      out[to + column + 2] = y;
      out[to + column + 3] = z;
    }
    for (; column < columns; column++) {
      let total = 0;
      for (let i = first, j = column; i < end; i++, j += columns) total += a[i] * b[j];
      out[to + column] = total;
    }
  }
}

/** @type {(out: Matrix, of: Matrix) => void} */
export function transpose({ values: out }, { rows, columns, values }) {
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) out[column * rows + row] = values[row * columns + column];
  }
}

/**
 * Repeats one number, one row or one column.
 * @type {(out: Matrix, of: Matrix) => void}
 */
export function broadcast({ rows, columns, values: out }, of) {
  const { values } = of;
  for (let row = 0; row < rows; row++) {
    const value = values[of.rows > 1 ? row : 0];
    if (of.columns > 1) out.set(values, row * columns);
    else for (let i = row * columns, end = i + columns; i < end; i++) out[i] = value;
  }
}

/** @type {(values: ArrayLike<number>, first?: number, end?: number) => number} */
export function sum(values, first = 0, end = values.length) {
  // Two totals, so that an addition need not wait for the one before.
  let even = (end - first) % 2 ? values[end - 1] : 0;
  let odd = 0;
  for (let i = first + 1; i < end; i += 2) {
    even += values[i - 1];
    odd += values[i];
  }
  return even + odd;
}

/** @type {typeof sum} */
function greatest(values, first = 0, end = values.length) {
  let most = -Infinity;
  for (let i = first; i < end; i++) most = Math.max(most, values[i]);
  return most;
}

/** @type {typeof sum} */
function logSumExp(values, first = 0, end = values.length) {
  const most = greatest(values, first, end);
  let total = 0;
  for (let i = first; i < end; i++) total += Math.exp(values[i] - most);
  return most + Math.log(total);
}

/** Each makes one number of a row. */
export const REDUCTIONS = new Map([
  ["add.reduce", sum],
  ["maximum.reduce", greatest],
  ["logaddexp.reduce", logSumExp],
]);
