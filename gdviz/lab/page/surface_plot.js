// What moves on the surface: the paths, the dot, and the start and the minimum with their names.

import { distance } from "./dragging.js";
import { changeDetector, find, shape } from "./elements.js";
import { clamp } from "./numbers.js";
import { costAxisOf } from "./readout.js";
import { hides, settings } from "./settings.js";
import { allowMovingStart, drawStartHandle } from "./start_handle.js";
import { onRedraw, shown, shownGhosts, showsAhead, state } from "./state.js";
import { dots, marker, stroke, through } from "./strokes.js";
import { drawLandscape, frameSurface, placeOnSurface, surface } from "./surface_frame.js";
import { trail } from "./trail.js";
import { say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { Problem } from "./problem.js" */
/** @import { ShownGhost } from "./state.js" */

const STAR = "M0-10 2.9-3.6 9.5-3.1 4.6 1.6 5.9 8.1 0 4.8-5.9 8.1-4.6 1.6-9.5-3.1-2.9-3.6Z";
const CROSS = "M-7-7 7 7M-7 7 7-7";

const hasNewView = changeDetector();

/**
 * A ghost may have been trained under another scaling than the surface's.
 * @type {(onto: Problem, descent: Descent, position: number) => number[]}
 */
function thetaFor(onto, descent, position) {
  const [from, theta] = [descent.problem, descent.thetaAt(position)];
  return from !== onto && "scaling" in from ? onto.toTrained(from.scaling.toRaw(theta).slice(0, from.size)) : theta;
}

/**
 * In pixels, up to a position.
 * @type {(descent: Descent, position: number) => [Float64Array, Float64Array]}
 */
function pixelsOf(descent, position) {
  const [from, onto] = [descent.problem, shown().descent.problem];
  const length = Math.ceil(position) + 1;
  const [xs, ys] = [new Float64Array(length), new Float64Array(length)];
  for (let step = 0; step < length; step++) {
    const theta = thetaFor(onto, descent, Math.min(step, position));
    xs[step] = surface.x(theta[0]);
    if (onto.size === 2) ys[step] = surface.y(theta[1]);
    else ys[step] = surface.y(from === onto && step <= position ? descent.costs[step] : onto.cost(theta));
  }
  return [xs, ys];
}

/** @type {(descent: Descent, position: number, className: string) => SVGElement[]} */
function pathOf(descent, position, className) {
  return trail(surface, ...pixelsOf(descent, position), Math.floor(position), className);
}

/** @param {ShownGhost} shownGhost */
function ghostOnSurface({ ghost, position, className }) {
  const { problem } = shown().descent;
  const place = placeOnSurface(problem, thetaFor(problem, ghost, position));
  return [
    ...pathOf(ghost, position, `path ghost ${className}`),
    ...(showsAhead(position, ghost.last)
      ? [stroke(through(surface, ...pixelsOf(ghost, ghost.last)).d, `ghost-ahead ${className}`)]
      : []),
    dots(surface, [place], `ghost-marker ${className}`),
  ];
}

/**
 * A name on that side of a mark which has room, and which faces away from another place.
 * @type {(text: string, at: number[], other: number[]) => SVGElement}
 */
function nameBeside(text, [x, y], [otherX, otherY]) {
  const { em, width, height } = surface;
  const half = 0.3 * text.length * em;
  const middle = clamp(x, half, width - half);
  const sides = [
    [middle, y - 1.25 * em],
    [middle, y + 1.25 * em],
    [x - half - em, y],
    [x + half + em, y],
  ];
  const fitting = sides.filter(
    ([left, top]) => left >= half && left <= width - half && top > em / 2 && top < height - em / 2,
  );
  /** @param {number[]} side */
  const facing = (side) => ((side[0] - x) * (otherX - x) + (side[1] - y) * (otherY - y)) / distance(side, [x, y]);
  const [left, top] = fitting.sort((first, second) => facing(first) - facing(second))[0] ?? sides[0];
  return shape("text", { class: "name", x: left, y: top, dy: "0.35em" }, text);
}

/**
 * The dot or, as in a clip, a cross where the path left the plot.
 * @type {(descent: Descent, position: number) => SVGElement[]}
 */
function whereItIs(descent, position) {
  const { em, width, height } = surface;
  const place = placeOnSurface(descent.problem, descent.thetaAt(position));
  if (surface.holds(place, -em / 4)) return marker(surface, place);
  const [xs, ys] = pixelsOf(descent, position);
  const { end } = through(surface, xs, ys);
  const at = [clamp(end[0], em / 2, width - em / 2), clamp(end[1], em / 2, height - em / 2)];
  const cross = shape("path", { class: "exit", d: CROSS, transform: `translate(${at}) scale(${em / 20})` });
  const start = [xs[0], ys[0]];
  return distance(at, start) > 3 * em ? [cross, nameBeside(say("left_view"), at, start)] : [cross];
}

function drawSurface() {
  const { descent, position } = shown();
  const { problem } = descent;
  if (problem.size > 2) return;
  const { axes } = settings.views[descent.setup.view];
  if (hasNewView(axes, problem)) {
    find(".x-name", surface.figure).replaceChildren(...typeset(axes[0]));
    find(".y-name", surface.figure).replaceChildren(...typeset(axes[1] ?? costAxisOf(problem)));
  }
  if (!surface.width || !surface.height) return;
  if (!state.dragging) frameSurface(descent);
  surface.drawAxes();
  drawLandscape(descent);

  const start = placeOnSurface(problem, descent.thetaAt(0));
  const minima = hides("minimum") ? [] : problem.minima;
  const stars = minima.map((theta) => placeOnSurface(problem, theta)).filter((star) => surface.holds(star));
  const isClear = stars.length === 1 && distance(stars[0], start) > 3 * surface.em;
  // A curve rises on both sides of its minimum, which leaves room only below.
  const awayFrom = isClear && problem.size === 1 ? [stars[0][0], 0] : start;
  surface.moving.replaceChildren(
    ...(showsAhead(position, descent.last) ? pathOf(descent, descent.last, "path ahead") : []),
    ...pathOf(descent, position, "path"),
    // Above the path, which often takes the same way.
    ...shownGhosts()
      .filter(({ ghost }) => ghost.problem.size === problem.size)
      .flatMap(ghostOnSurface),
    ...whereItIs(descent, position),
    ...stars.map((star) =>
      shape("path", { class: "star", d: STAR, transform: `translate(${star}) scale(${surface.em / 20})` }),
    ),
    ...(isClear ? [nameBeside(say("minimum"), stars[0], awayFrom)] : []),
    nameBeside(say("start"), start, stars[0] ?? start),
  );
  drawStartHandle();
}

export function startSurfacePlot() {
  find(".heading", surface.figure).append(
    ...(settings.function ? typeset(settings.function.formula) : [say("surface")]),
  );
  surface.measure();
  onRedraw(drawSurface);
  allowMovingStart();
}
