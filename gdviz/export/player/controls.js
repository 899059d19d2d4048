// The buttons, the scrubber and the words around the picture.

const scrubber = element("scrubber");
// Milliseconds for which a presentation shows its controls after the pointer has moved.
const POINTING_TIME = 2000;

let shownLesson = null;
let pointing = 0;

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
}

function showReel() {
  const { lesson } = reel;
  const title = lesson !== shownLesson && settings.isCourse ? lesson.title : "";
  announce([title, reel.caption].filter(Boolean).join(": "));
  element("description").textContent = reel.description;
  if (lesson === shownLesson) return;
  shownLesson = lesson;
  document.documentElement.className = lesson.scheme;
  document.documentElement.style.setProperty("--background", lesson.background);
  scrubber.max = lesson.frames - 1;
  const texts = lesson.reels.flatMap(({ steps }) => steps);
  element("step").dataset.longest = texts.reduce((longest, text) => (text.length >= longest.length ? text : longest));
}

function showPlayState() {
  element("play").title = element("play").ariaLabel = isPlaying() ? labels.pause : labels.play;
  element("loop").ariaPressed = looping;
  document.body.classList.toggle("playing", isPlaying());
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

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
}

function onFullScreenChange() {
  const presenting = byBeats && document.fullscreenElement !== null;
  document.body.classList.toggle("presenting", presenting);
  if (!presenting) return;
  setDescription(false);
  stage.focus();
}

function onPointerMove() {
  document.body.classList.add("pointing");
  clearTimeout(pointing);
  pointing = setTimeout(() => document.body.classList.remove("pointing"), POINTING_TIME);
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
  "previous-step": () => step(-1),
  "next-step": () => step(1),
  loop: () => setLoop(!looping),
  describe: () => setDescription(!describing()),
  "full-screen": toggleFullScreen,
};
for (const [id, action] of Object.entries(clicks)) element(id).addEventListener("click", () => action());
scrubber.addEventListener("input", scrub);
element("speed").addEventListener("change", ({ target }) => setSpeed(Number(target.value)));
document.addEventListener("framechange", showFrame);
document.addEventListener("reelchange", showReel);
document.addEventListener("playchange", showPlayState);
document.addEventListener("fullscreenchange", onFullScreenChange);
document.addEventListener("pointermove", onPointerMove);
onVideo("error", showStill);

element("previous-step").hidden = element("next-step").hidden = !byBeats;
element("full-screen").hidden = !document.fullscreenEnabled;
