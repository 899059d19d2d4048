// A unit's tile: what it gives over the whole plot of the points, as a small map for two x and a curve for one.

import { element, find, inColour } from "./elements.js";
import { fit, placesAcross } from "./fit_frame.js";
import { rowOf } from "./matrix.js";
import { clamp } from "./numbers.js";
import { padded, rangeOf } from "./ranges.js";
import { rangeOfUnit, shadedRangeOf } from "./regions.js";
import { knownData } from "./settings.js";
import { stroke } from "./strokes.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { NetworkFrame } from "./network_frame.js" */
/** @import { Range } from "./settings.js" */

const TILE_SIDE = 28;
/** Of 255. A tile is never as strong as a link. */
const STRONGEST_ALPHA = 205;

const tilePixels = new ImageData(TILE_SIDE, TILE_SIDE);
/** @type {Map<number, number[]>} */
const classColours = new Map();
/** @type {(CanvasRenderingContext2D | null)[][]} */
let tileCanvases = [];

/**
 * As red, green and blue, however the theme wrote it.
 * @param {number} label
 */
function colourOfClass(label) {
  if (!classColours.has(label)) {
    const probe = document.body.appendChild(inColour(element("i", ""), label));
    probe.style.color = "var(--own)";
    classColours.set(label, (getComputedStyle(probe).color.match(/[\d.]+/g) ?? []).map(Number));
    probe.remove();
  }
  return classColours.get(label) ?? [];
}

/** @type {(frame: NetworkFrame, names: string[][]) => void} */
export function layOutTiles({ middles, side, gap }, names) {
  const tiles = middles.map((column, layer) =>
    column.map(([x, y], unit) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: TILE_SIDE, height: TILE_SIDE });
      const tile = element(
        "div",
        layer === middles.length - 1 ? "tile of-output" : "tile",
        canvas,
        element("span", "", names[layer]?.[unit] ?? ""),
      );
      tile.style.cssText = `left: ${x - side / 2}px; top: ${y - side / 2}px; --side: ${side}px; --gap: ${gap}px`;
      return { tile, canvas };
    }),
  );
  tileCanvases = tiles.map((column) =>
    column.map(({ canvas }) => canvas.getContext("2d", { willReadFrequently: true })),
  );
  find("#tiles").replaceChildren(...tiles.flat().map(({ tile }) => tile));
}

/**
 * Low values have the first class's colour, and high ones that of `highLabel`.
 * @type {(canvas: CanvasRenderingContext2D | null, values: Float64Array, range: Range, highLabel: number) => void}
 */
function paintTile(canvas, values, [low, high], highLabel) {
  const [below, above, { data }] = [colourOfClass(0), colourOfClass(highLabel), tilePixels];
  for (let place = 0; place < values.length; place++) {
    const strength = (2 * (values[place] - low)) / (high - low) - 1;
    const colour = strength < 0 ? below : above;
    for (let channel = 0; channel < 3; channel++) data[4 * place + channel] = colour[channel];
    data[4 * place + 3] = STRONGEST_ALPHA * Math.min(Math.abs(strength), 1);
  }
  canvas?.putImageData(tilePixels, 0, 0);
}

/** @type {(middle: number[], side: number, values: Float64Array, range: Range) => string} */
function tileCurve([x, y], side, values, [low, high]) {
  const corners = Array.from(values, (value, place) => {
    const height = clamp((value - low) / (high - low), 0, 1) - 0.5;
    return `${(x + 0.94 * side * (place / (values.length - 1) - 0.5)).toFixed(1)} ${(y - 0.86 * side * height).toFixed(1)}`;
  });
  return `M${corners.join("L")}`;
}

/**
 * Paints the maps, and returns the curves. With more than two x, a tile stays blank.
 * @type {(frame: NetworkFrame, problem: DataProblem, theta: number[]) => SVGElement[]}
 */
export function drawTiles({ middles, side }, problem, theta) {
  const { features, layers } = problem.model;
  if (features > 2 || !fit.width) return [];
  const { columns } = placesAcross(TILE_SIDE, 0, features > 1 ? TILE_SIDE : 1);
  const predictions = problem.predictionsAt(theta, columns);
  const values = problem.valuesAt(theta, columns).with(layers.length, predictions);
  const isSoftmax = predictions.rows > 1;
  /** @type {Range} */
  const ofOutput = knownData().classes.length
    ? [isSoftmax && features > 1 ? -1 : 0, 1]
    : (shadedRangeOf(problem) ?? rangeOf([...problem.points.values()].map(([, y]) => y)));
  const curves = middles.flatMap((column, layer) =>
    column.flatMap((middle, unit) => {
      const [own, isOutput] = [rowOf(values[layer], unit), layer === layers.length];
      const range = isOutput ? padded(ofOutput, 0) : rangeOfUnit(own);
      if (features === 1) return tileCurve(middle, side, own, range);
      paintTile(tileCanvases[layer][unit], own, range, isOutput && isSoftmax ? unit : 1);
      return [];
    }),
  );
  return [stroke(curves.join(""), "tile-curve")];
}
