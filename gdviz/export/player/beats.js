// What "next" and "back" do. Each returns false at the page's end, where the press belongs to a deck around it.

function next() {
  if (!byBeats) return step(1);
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
  if (!byBeats) return step(-1);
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
  else pauseAt(0, reels[0]);
}

function start() {
  if (reducedMotion.matches) goToStart();
  else playBeat(reels[0]);
}
