// What the page holds. A lesson is a scene. A reel is one video: a beat, or the whole of a scene without beats.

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
  }
}

/** The reel after (1) or before (-1) another, if there is one. */
const neighbour = (reel, direction) => reels[reels.indexOf(reel) + direction];

/** The first frame of the picture that a frame shows. */
const pictureOf = (reel, at) => reel.shots.findLast((first) => first <= at);

/** Most frames lie between two steps. This gives one that is exactly the step which the frame's label names. */
function restingFrame(reel, at) {
  const earlier = reel.stops.findLast((stop) => stop <= at);
  if (earlier === pictureOf(reel, at)) return at;
  if (reel.steps[earlier] === reel.steps[at]) return earlier;
  return reel.stops.find((stop) => stop > at) ?? reel.lastFrame;
}
