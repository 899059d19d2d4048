// The buttons, the scrubber and the words around the picture.

const scrubber = element("scrubber");

let shownLesson = null;

function announce(text) {
  element("announcement").textContent = text;
}

function placeThumb(at) {
  scrubber.value = at;
  scrubber.style.setProperty("--played", `${(100 * at) / Math.max(reel.lesson.frames - 1, 1)}%`);
}

function showFrame() {
  placeThumb(reel.offset + frame);
  scrubber.setAttribute("aria-valuetext", reel.steps[frame]);
  element("step").textContent = reel.steps[frame];
  element("previous-step").classList.toggle("faint", !neighbouringStep(-1));
  element("next-step").classList.toggle("faint", !neighbouringStep(1));
  element("caption").firstChild.textContent = reel.captions.findLast(([first]) => first <= frame)?.[1] ?? reel.caption;
  showDescription();
}

/** A moving picture has no one step, so the numbers wait until it rests. */
function showDescription() {
  const stop = stopFor(reel, frame);
  const rests = video.paused && stop.frame === pictureOf(reel, frame);
  element("description").firstChild.textContent = rests ? describe(stop) : reel.description;
}

const describe = (stop) => `${stop.reel.description} ${stop.state}`.trim();

/** The longest text keeps its room, so that nothing around it moves as the lesson plays. */
function keepRoom(id, texts) {
  element(id).dataset.longest = texts.reduce((longest, text) => (text.length >= longest.length ? text : longest));
}

function showReel() {
  const { lesson } = reel;
  const title = lesson !== shownLesson && lessons.length > 1 ? lesson.title : "";
  announce([title, reel.caption].filter(Boolean).join(": "));
  if (lesson === shownLesson) return;
  shownLesson = lesson;
  document.documentElement.className = lesson.scheme;
  document.documentElement.style.setProperty("--background", lesson.background);
  scrubber.max = lesson.frames - 1;
  keepRoom("step", lesson.reels.flatMap(({ steps }) => steps));
  keepRoom("caption", lesson.reels.flatMap(({ caption, captions }) => [caption, ...captions.map(([, text]) => text)]));
  keepRoom("description", lesson.stops.map(describe));
  tell("lessonchange");
}

function showPlayState() {
  element("play").title = element("play").ariaLabel = isPlaying() ? labels.pause : labels.play;
  element("loop").ariaPressed = looping;
  document.body.classList.toggle("playing", isPlaying());
  showDescription();
}

function scrub() {
  const wanted = scrubber.valueAsNumber;
  scrubTo(wanted);
  // The thumb stays where it was put, or small moves could never leave a stop.
  placeThumb(wanted);
}

const describing = () => element("description").classList.contains("open");

function setDescription(open) {
  element("describe").ariaExpanded = element("description").classList.toggle("open", open);
}

function showStill() {
  document.body.classList.add("still");
  element("unplayable").hidden = false;
}

const clicks = {
  stage: byBeats ? next : togglePlay,
  play: togglePlay,
  previous: back,
  next,
  "previous-step": () => toStep(-1),
  "next-step": () => toStep(1),
  loop: () => setLoop(!looping),
  describe: () => chooseDescription(!describing()),
};
for (const [id, action] of Object.entries(clicks)) element(id).addEventListener("click", () => action());
scrubber.addEventListener("input", scrub);
element("speed").addEventListener("change", ({ target }) => setSpeed(Number(target.value)));
document.addEventListener("framechange", showFrame);
document.addEventListener("reelchange", showReel);
document.addEventListener("playchange", showPlayState);
onVideo("error", showStill);

element("previous-step").hidden = element("next-step").hidden = !byBeats;
