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
  /** @type {number | null} A step, or between two while playing. Null is a live run's start, and any other's end. */
  position: OPENING_POSITION,
  playing: false,
  /** While it is true, axes stay still. */
  dragging: false,
  /** @type {number | null} A point's number. */
  selected: null,
  /** The class of the next point that is added. */
  newClass: 0,
  /** @type {Pointed | null} */
  pointed: null,
  showsArithmetic: false,
  /** An answer to the student's last action. */
  message: "",
};

/**
 * @typedef {{layer: number, unit: number, from: number | null}} Pointed A unit, or a link to it. Layer 0 is the inputs.
 * @typedef {{ghost: Descent, position: number, pace: number, place: number, className: string}} ShownGhost
 *   `pace` is how many of its steps make one of the run on show, since a live run's are epochs.
 */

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
  const position = Math.min(state.position ?? (descent.isLive ? 0 : descent.last), descent.last);
  return { descent, position, step: Math.round(position) };
}

/**
 * Whether the rest of a run's way is drawn faint.
 * @type {(position: number, last: number) => boolean}
 */
export function showsAhead(position, last) {
  return position < last && !isHomework;
}

/** Each is drawn at the same step as the run on show, or at its own end if it has no such step. */
export function shownGhosts() {
  return state.ghosts.flatMap((setup, place) => {
    if (!setup) return [];
    const ghost = descentOf(setup);
    const { descent, position } = shown();
    const pace = (descent.isLive ? ghost.perEpoch : 1) / ghost.stride;
    return [{ ghost, position: Math.min(position * pace, ghost.last), pace, place, className: `ghost-${place + 1}` }];
  });
}
