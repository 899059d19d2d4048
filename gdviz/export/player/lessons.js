// What the page holds. A lesson is a scene. A reel is one video: a beat, or the whole of a scene without beats.
// A stop is a picture in a reel that is exactly one training step, and fits its caption.

const element = (id) => document.getElementById(id);
const { lessons, labels, byBeats, ...settings } = JSON.parse(element("settings").textContent);
const reels = lessons.flatMap((lesson) => lesson.reels);

for (const lesson of lessons) {
  lesson.frames = 0;
  for (const reel of lesson.reels) {
    reel.lesson = lesson;
    reel.offset = lesson.frames;
    reel.lastFrame = reel.steps.length - 1;
    lesson.frames += reel.steps.length;
    for (const stop of reel.stops) stop.reel = reel;
  }
  lesson.stops = lesson.reels.flatMap((reel) => reel.stops);
}

/** The reel after (1) or before (-1) another, if there is one. */
const neighbour = (reel, direction) => reels[reels.indexOf(reel) + direction];

/** The first frame of the picture that a frame shows. */
const pictureOf = (reel, at) => reel.shots.findLast((first) => first <= at);

/** Most frames lie between two stops. This gives the one that the frame's label names, or else the next. */
function stopFor(reel, at) {
  const earlier = reel.stops.findLast((stop) => stop.frame <= at);
  if (earlier && reel.steps[earlier.frame] === reel.steps[at]) return earlier;
  return reel.stops.find((stop) => stop.frame > at) ?? earlier;
}

function restingFrame(reel, at) {
  const { frame } = stopFor(reel, at);
  return frame === pictureOf(reel, at) ? at : frame;
}
