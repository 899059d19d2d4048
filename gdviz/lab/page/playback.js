// Play, pause, single steps and reset.

import { restoreState, stateAsText } from "./address.js";
import { find, setText } from "./elements.js";
import { clamp } from "./numbers.js";
import { change, onRedraw, shown, state } from "./state.js";
import { say } from "./typeset.js";

/** @import { Descent } from "./descent.js" */

/** Playing starts slowly enough to count the steps, and speeds up so as to end in time. */
const FIRST_STEPS_A_SECOND = 2.5;
const SECONDS = 7;
/** With reduced motion nothing glides: the picture changes this often, by whole steps. */
const SECONDS_FOR_A_STILL = 0.5;

/** A live run's epochs a second: at first, the gain for each epoch made, and at most. The first ones change the most. */
const LIVE_PACE = { first: 10, gain: 3, most: 200 };

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let playingFrame = 0;

/**
 * How much faster, for each step already made, a run of this length must play.
 * @param {number} steps
 */
function growthFor(steps) {
  let growth = 1;
  for (let round = 0; round < 30; round++) growth = Math.log1p((steps * growth) / FIRST_STEPS_A_SECOND) / SECONDS;
  return growth;
}

/** @type {(descent: Descent, reached: number) => number} */
function stepsASecond({ isLive, verdict }, reached) {
  if (isLive) return Math.min(LIVE_PACE.first + LIVE_PACE.gain * reached, LIVE_PACE.most);
  return FIRST_STEPS_A_SECOND + growthFor(verdict.lastShown) * reached;
}

function play() {
  const { descent: first, position } = shown();
  let reached = position < first.verdict.lastShown ? position : 0;
  let playedBefore = first;
  let [before, shownAt] = [performance.now(), performance.now()];
  change({ position: reached, playing: true });

  /** @param {number} now */
  function advance(now) {
    if (!state.playing) return;
    const { descent } = shown();
    const end = descent.verdict.lastShown;
    // Other settings make another run, and a live one is watched from its start.
    if (descent !== playedBefore && descent.isLive) reached = 0;
    playedBefore = descent;
    // After a time in a hidden tab, it goes on from where it was. Nor does it run ahead of a slow training.
    if (!reducedMotion.matches) reached = Math.min(reached, descent.last + 1);
    reached += clamp((now - before) / 1000, 0, 0.25) * stepsASecond(descent, reached);
    before = now;
    if (reached >= end) return change({ position: descent.isLive ? end : null, playing: false });
    if (!reducedMotion.matches) change({ position: descent.isLive ? Math.floor(reached) : reached });
    else if (now - shownAt >= 1000 * SECONDS_FOR_A_STILL) {
      shownAt = now;
      change({ position: Math.floor(reached) });
    }
    playingFrame = requestAnimationFrame(advance);
  }
  cancelAnimationFrame(playingFrame);
  playingFrame = requestAnimationFrame(advance);
}

/** The picture rests on a whole step. */
export function pause() {
  if (state.playing) change({ playing: false, position: shown().step });
}

/**
 * From the end, the next step is the first again.
 * @param {number} direction
 */
function stepBy(direction) {
  const { descent, step } = shown();
  const position = direction > 0 && step >= descent.verdict.lastShown ? 0 : Math.max(step + direction, 0);
  const showsArithmetic = descent.problem.size <= 2;
  const isFirst = showsArithmetic && !state.showsArithmetic;
  change({ position, playing: false, showsArithmetic });
  if (isFirst) requestAnimationFrame(bringStepIntoView);
}

/** Where both do not fit, the surface wins, since the step is seen there. */
function bringStepIntoView() {
  for (const part of ["#arithmetic", "#surface"]) find(part).scrollIntoView({ block: "nearest" });
}

function reset() {
  restoreState("");
  // Reset is about to be hidden, and the keyboard must not be left nowhere.
  find("#play").focus();
}

export function startPlayback() {
  find("#play").addEventListener("click", () => (state.playing ? pause() : play()));
  find("#previous-step").addEventListener("click", () => stepBy(-1));
  find("#next-step").addEventListener("click", () => stepBy(1));
  find("#reset").addEventListener("click", reset);
  onRedraw(() => {
    setText(find("#play span"), say(state.playing ? "pause" : "play"));
    document.body.classList.toggle("playing", state.playing);
    document.body.classList.toggle("untouched", stateAsText() === "");
  });
}
