// Moving by single training steps.

/** Go to the next (1) or the previous (-1) stop. Returns false at the page's end, where there is none. */
function step(direction) {
  const picture = pictureOf(reel, frame);
  const { stops } = reel;
  const stop = direction > 0 ? stops.find((at) => at > picture) : stops.findLast((at) => at < picture);
  if (stop !== undefined) {
    pauseAt(stop > 0 && stop === stops.at(-1) ? reel.lastFrame : stop);
    announce(reel.steps[frame]);
    return true;
  }
  const other = neighbour(reel, direction);
  if (!other) pauseAt(direction > 0 ? reel.lastFrame : restingFrame(reel, 0));
  else if (direction > 0) pauseAt(restingFrame(other, 0), other);
  else pauseAtEndOf(other);
  return Boolean(other);
}

/** Go to a frame of the current lesson, counted from the start of its first reel. */
function scrubTo(wanted) {
  const target = reel.lesson.reels.findLast(({ offset }) => offset <= wanted);
  pauseAt(restingFrame(target, wanted - target.offset), target);
}
