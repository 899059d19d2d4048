// The contours as shaded bands, with the levels of a few written on their lines.

import { shape } from "./elements.js";
import { short } from "./numbers.js";
import { closed } from "./strokes.js";

/** @import { Contour } from "./contours.js" */
/** @import { Plot } from "./plot.js" */

/** In sizes of type: the least way from a label to any other mark, and to the next contour. */
const ROOM = { marks: 2.6, lines: 0.75 };
const MOST_LABELS = 5;

/** @type {(place: number, count: number) => string} */
function shade(place, count) {
  return `color-mix(in srgb, var(--valley) ${100 - (90 * place) / count}%, var(--background))`;
}

/** @type {(plot: Plot, contours: Contour[]) => SVGElement[]} */
export function bands(plot, contours) {
  const ground = shape("rect", { width: plot.width, height: plot.height });
  ground.style.fill = shade(1, 1);
  const filled = contours.map(({ rings }, place) => {
    const band = shape("path", { class: "band", d: rings.map(closed).join("") });
    band.style.fill = shade(place, contours.length);
    return band;
  });
  return [ground, ...filled.reverse()];
}

/**
 * `busy` has the places to keep clear of.
 * @type {(plot: Plot, contours: Contour[], busy: number[][]) => SVGElement[]}
 */
export function levelLabels(plot, contours, busy) {
  const taken = [...busy];
  const labels = [];
  for (let place = contours.length - 1; place >= 0 && labels.length < MOST_LABELS; place--) {
    const text = short(contours[place].level, 10);
    const neighbours = [place - 1, place + 1].flatMap((other) => contours[other]?.rings ?? []).flatMap(filledIn);
    const spot = bestSpot(plot, contours[place].rings, 0.3 * text.length * plot.em, taken, neighbours);
    if (!spot) continue;
    taken.push(spot.at);
    const label = shape(
      "text",
      { class: "level", dy: "0.35em", transform: `translate(${spot.at}) rotate(${spot.angle})` },
      text,
    );
    label.style.stroke = shade(place + 0.5, contours.length);
    labels.push(label);
  }
  return labels;
}

/**
 * A ring's corners, with more along any long side.
 * @param {number[][]} ring
 */
function filledIn(ring) {
  return ring.flatMap(([x, y], place) => {
    const [toX, toY] = ring[(place + 1) % ring.length];
    const length = Math.min(Math.ceil(Math.hypot(toX - x, toY - y) / 6), 20);
    return Array.from({ length }, (_, part) => [x + ((toX - x) * part) / length, y + ((toY - y) * part) / length]);
  });
}

/**
 * @param {Plot} plot
 * @param {number[][][]} rings
 * @param {number} halfLength The label's, in pixels.
 * @param {number[][]} taken
 * @param {number[][]} neighbours Places on the contours above and below.
 */
function bestSpot(plot, rings, halfLength, taken, neighbours) {
  /** @type {(at: number[], others: number[][]) => number} */
  const nearest = ([x, y], others) =>
    Math.sqrt(others.reduce((least, other) => Math.min(least, (other[0] - x) ** 2 + (other[1] - y) ** 2), Infinity));
  const spots = rings.flatMap((ring) =>
    ring.flatMap((at, place) => {
      if (!plot.holds(at, halfLength + 0.6 * plot.em) || nearest(at, taken) < ROOM.marks * plot.em) return [];
      const [before, after] = [ring.at(place - 1) ?? at, ring[(place + 1) % ring.length]];
      const angle = (Math.atan((after[1] - before[1]) / (after[0] - before[0])) * 180) / Math.PI;
      return Number.isNaN(angle) ? [] : [{ at, angle }];
    }),
  );
  // Level text is the easiest to read.
  spots.sort((first, second) => Math.abs(first.angle) - Math.abs(second.angle));
  return spots.find(({ at }) => nearest(at, neighbours) > ROOM.lines * plot.em) ?? null;
}
