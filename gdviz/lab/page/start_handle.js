// Dragging the start on the surface.

import { allowArrowKeys, allowDragging, distance, placeHandle } from "./dragging.js";
import { find } from "./elements.js";
import { offers } from "./settings.js";
import { moveStart } from "./start.js";
import { change, shown } from "./state.js";
import { placeOnSurface, surface } from "./surface_frame.js";

/** @import { Finder } from "./dragging.js" */

const startHandle = find("#start-handle");

/** @param {number[]} place */
function moveStartTo(place) {
  const { size } = shown().descent.problem;
  const slack = surface.perPixel.map((each) => each / 2);
  moveStart(surface.valuesAt(place).slice(0, size), slack);
}

function startTarget() {
  const { descent } = shown();
  return { at: placeOnSurface(descent.problem, descent.thetaAt(0)), begin: beginMovingStart, isHandle: true };
}

function beginMovingStart() {
  change({ selected: null });
  return moveStartTo;
}

/** @type {Finder} */
function targetOnSurface(place, reach, isTouch) {
  const target = startTarget();
  if (distance(place, target.at) <= 1.5 * reach) return target;
  // A mouse may pick the start up from anywhere. A finger there means to scroll, or to tap.
  return isTouch ? null : { ...target, at: place };
}

export function drawStartHandle() {
  placeHandle(startHandle, startTarget().at);
}

export function allowMovingStart() {
  startHandle.inert = !offers("start");
  if (!offers("start")) return;
  allowArrowKeys(startHandle, startTarget);
  allowDragging(surface, targetOnSurface, (place) => {
    if (distance(place, startTarget().at) > surface.em) moveStartTo(place);
  });
}
