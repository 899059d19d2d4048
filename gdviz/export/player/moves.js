// Moving by beats and by steps. A move returns false at the page's end, where the press belongs to a deck around it.

function next() {
  if (!byBeats) return toStop(1);
  const upcoming = neighbour(reel, 1);
  if (atEnd() && upcoming) {
    playBeat(upcoming);
  } else if (atEnd()) {
    pauseAtEndOf(reel);
    return false;
  } else if (isPlaying()) {
    pauseAtEndOf(reel);
  } else {
    playBeat(reel, frame);
  }
  return true;
}

function back() {
  if (!byBeats) return toStop(-1);
  const earlier = neighbour(reel, -1);
  pauseAtEndOf(earlier ?? reel);
  return Boolean(earlier);
}

function playBeat(wanted, from = 0) {
  if (reducedMotion.matches) return pauseAtEndOf(wanted);
  pauseAt(from, wanted);
  playToEnd();
}

function goToStart() {
  if (reels[0].isBeat) pauseAtEndOf(reels[0]);
  else pauseAt(reels[0].stops[0].frame, reels[0]);
}

function start() {
  if (reducedMotion.matches) goToStart();
  else playBeat(reels[0]);
}

/** Without a stop to go to, it rests where it is. */
function restOn(stop) {
  if (!stop) pause();
  // The last picture is held, and the scrubber should reach its end.
  else if (stop.frame > 0 && stop === stop.reel.stops.at(-1)) pauseAtEndOf(stop.reel);
  else pauseAt(stop.frame, stop.reel);
  announce(reel.steps[frame]);
}

/** Go to the next (1) or the previous (-1) stop. */
function toStop(direction) {
  const picture = pictureOf(reel, frame);
  const stop =
    direction > 0
      ? (reel.stops.find((each) => each.frame > picture) ?? neighbour(reel, 1)?.stops[0])
      : (reel.stops.findLast((each) => each.frame < picture) ?? neighbour(reel, -1)?.stops.at(-1));
  restOn(stop);
  return Boolean(stop);
}

/** The nearest stop at a later (1) or an earlier (-1) training step. There is none across a rewind. */
function neighbouringStep(direction) {
  const here = stopFor(reel, frame);
  const inOrder = direction > 0 ? reel.lesson.stops : [...reel.lesson.stops].reverse();
  const other = inOrder.slice(inOrder.indexOf(here)).find(({ step }) => step !== here.step);
  return other && Math.sign(other.step - here.step) === direction ? other : undefined;
}

function toStep(direction) {
  restOn(neighbouringStep(direction));
}

/** Go to a frame of the current lesson, counted from the start of its first reel. */
function scrubTo(wanted) {
  const target = reel.lesson.reels.findLast(({ offset }) => offset <= wanted);
  pauseAt(restingFrame(target, wanted - target.offset), target);
}
