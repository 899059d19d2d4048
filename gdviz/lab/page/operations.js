// NumPy's operations, on the first `n` entries of arrays. Each has its own loop, so that the browser can compile it.

/** Browsers work out exp and log in half the time of their relatives, which need their own care only nearer 0. */
const NEAR_ZERO = 0.03;
/** @param {number} x */
const expm1 = (x) => (Math.abs(x) < NEAR_ZERO ? Math.expm1(x) : Math.exp(x) - 1);
/** @param {number} x */
const log1p = (x) => (Math.abs(x) < NEAR_ZERO ? Math.log1p(x) : Math.log(1 + x));
/** @param {number} x */
const tanh = (x) => (Math.abs(x) < NEAR_ZERO ? Math.tanh(x) : 1 - 2 / (Math.exp(2 * x) + 1));

/** @type {Record<string, (n: number, out: Float64Array, a: Float64Array, b: Float64Array, c: Float64Array) => void>} */
// biome-ignore format: a table
export const OPERATIONS = {
  add(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] + b[i]; },
  subtract(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] - b[i]; },
  multiply(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] * b[i]; },
  multiply_or_zero(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] === 0 || b[i] === 0 ? 0 : a[i] * b[i]; },
  divide(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] / b[i]; },
  power(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] ** b[i]; },
  negative(n, out, a) { for (let i = 0; i < n; i++) out[i] = -a[i]; },
  positive(n, out, a) { for (let i = 0; i < n; i++) out[i] = a[i]; },
  absolute(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.abs(a[i]); },
  sign(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.sign(a[i]); },
  floor(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.floor(a[i]); },
  sqrt(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.sqrt(a[i]); },
  exp(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.exp(a[i]); },
  expm1(n, out, a) { for (let i = 0; i < n; i++) out[i] = expm1(a[i]); },
  log(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.log(a[i]); },
  log1p(n, out, a) { for (let i = 0; i < n; i++) out[i] = log1p(a[i]); },
  sin(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.sin(a[i]); },
  cos(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.cos(a[i]); },
  tan(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.tan(a[i]); },
  arctan(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.atan(a[i]); },
  sinh(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.sinh(a[i]); },
  cosh(n, out, a) { for (let i = 0; i < n; i++) out[i] = Math.cosh(a[i]); },
  tanh(n, out, a) { for (let i = 0; i < n; i++) out[i] = tanh(a[i]); },
  minimum(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = Math.min(a[i], b[i]); },
  maximum(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = Math.max(a[i], b[i]); },
  less(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] < b[i] ? 1 : 0; },
  greater(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] > b[i] ? 1 : 0; },
  greater_equal(n, out, a, b) { for (let i = 0; i < n; i++) out[i] = a[i] >= b[i] ? 1 : 0; },
  where(n, out, a, b, c) { for (let i = 0; i < n; i++) out[i] = a[i] ? b[i] : c[i]; },
};
