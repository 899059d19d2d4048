// Training between frames, for runs that take too long to make at once.

import { change, onRedraw, shown, shownGhosts, state } from "./state.js";

/** For each frame. While nothing plays, a run that is ready in one frame matters more than the frame's time. */
const TRAINING_MILLISECONDS = { playing: 7, paused: 30 };

/** Before any part that draws. A live run goes only as far as it is shown, and any other to its end. */
export function startTraining() {
  onRedraw(() => {
    const wanted = state.position ?? 0;
    const runs = [{ ghost: shown().descent, pace: 1 }, ...shownGhosts()];
    const milliseconds = TRAINING_MILLISECONDS[state.playing ? "playing" : "paused"] / runs.length;
    for (const { ghost: run, pace } of runs) {
      const until = run.isLive && shown().descent.isLive ? Math.ceil(wanted * pace) : run.steps;
      if (!run.train(until, milliseconds)) change({});
    }
  });
}
