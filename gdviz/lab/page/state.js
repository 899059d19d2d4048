// What the student has chosen. Every change goes through here, and leads to one redraw in the next frame.

import { descentOf } from "./descent.js";
import { isHomework, OPENING } from "./settings.js";

/** @import { Descent } from "./descent.js" */
/** @import { Setup } from "./settings.js" */

/** @type {(Setup | null)[]} A place for each colour, so that a ghost keeps its own when another goes. */
export const NO_GHOSTS = [null, null, null];

export const OPENING_POSITION = isHomework ? 0 : null;

export const state = {
  setup: OPENING,
  ghosts: NO_GHOSTS,
  /** @type {number | null} The rate on the other side of the switch for standardizing x. */
  otherRate: null,
  /** @type {number | null} A step, or between two while playing. Null stays with the run's end. */
  position: OPENING_POSITION,
  playing: false,
  /** While it is true, axes stay still. */
  dragging: false,
  /** @type {number | null} A point's number. */
  selected: null,
  showsArithmetic: false,
  /** An answer to the student's last action. */
  message: "",
};

/** @typedef {{ghost: Descent, position: number, place: number, className: string}} ShownGhost */

/** @type {(() => void)[]} */
const drawers = [];
let isFrameRequested = false;

/** @param {() => void} draw */
export function onRedraw(draw) {
  drawers.push(draw);
}

export function redraw() {
  for (const draw of drawers) draw();
}

/** @param {Partial<typeof state>} changes */
export function change(changes) {
  Object.assign(state, changes);
  if (isFrameRequested) return;
  isFrameRequested = true;
  requestAnimationFrame(() => {
    isFrameRequested = false;
    redraw();
  });
}

/** @param {Partial<Setup>} changes */
export function changeSetup(changes) {
  change({ setup: { ...state.setup, ...changes }, message: "" });
}

/** The run on show, where it is drawn, and the step whose numbers are shown. */
export function shown() {
  const descent = descentOf(state.setup);
  const position = Math.min(state.position ?? descent.last, descent.last);
  return { descent, position, step: Math.round(position) };
}

/**
 * Whether the rest of a run's way is drawn faint.
 * @type {(descent: Descent, position: number) => boolean}
 */
export function showsAhead(descent, position) {
  return position < descent.last && !isHomework;
}

/** Each is drawn at the same step as the run on show, or at its own end if it has no such step. */
export function shownGhosts() {
  return state.ghosts.flatMap((setup, place) => {
    if (!setup) return [];
    const ghost = descentOf(setup);
    return [{ ghost, position: Math.min(shown().position, ghost.last), place, className: `ghost-${place + 1}` }];
  });
}
