"use strict";

const element = (id) => document.getElementById(id);
const { fps, steps, shots, stops, labels, ...settings } = JSON.parse(element("settings").textContent);
const video = element("video");
const scrubber = element("scrubber");
const lastFrame = steps.length - 1;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const embedded = window.parent !== window;

let frame = 0;
let looping = settings.loop;
let following = 0;
let confirming = 0;
let unconfirmed = false;
let adrift = false; // Playback has moved the picture since it was last put on a stop.

// Position

function placeThumb(at) {
  scrubber.value = at;
  scrubber.style.setProperty("--played", `${(100 * at) / Math.max(lastFrame, 1)}%`);
}

function label(shown) {
  frame = shown;
  placeThumb(frame);
  scrubber.setAttribute("aria-valuetext", steps[frame]);
  element("step").textContent = steps[frame];
}

/** A seek on the heels of playback or of another seek can leave the wrong picture up. Repeat it once all is quiet. */
function confirmSeek() {
  clearTimeout(confirming);
  confirming = setTimeout(() => {
    if (!unconfirmed || !video.paused || video.seeking) return;
    unconfirmed = false;
    video.currentTime = (frame + 0.25) / fps;
  }, 120);
}

/** The first frame of the picture that a frame shows. */
const pictureOf = (at) => shots.findLast((first) => first <= at);

/** Most frames lie between two steps. This gives one that is exactly the step which the frame's label names. */
function restingFrame(at) {
  const earlier = stops.findLast((stop) => stop <= at);
  if (earlier === pictureOf(at)) return at;
  return steps[earlier] === steps[at] ? earlier : (stops.find((stop) => stop > at) ?? lastFrame);
}

function pauseAt(target) {
  unconfirmed = true;
  adrift = false;
  video.pause();
  // Even while paused, a looping video can jump to its start when it is sent to its last frame.
  video.loop = false;
  // The middle of the frame: a time on its edge can round into its neighbour.
  video.currentTime = (target + 0.5) / fps;
  label(target);
}

function pause() {
  pauseAt(restingFrame(frame));
}

function scrub() {
  const wanted = scrubber.valueAsNumber;
  pauseAt(restingFrame(wanted));
  // The thumb stays where it was put, or small moves could never leave a stop.
  placeThumb(wanted);
}

function followPlayback() {
  cancelAnimationFrame(following);
  if (video.paused) return;
  adrift = true;
  label(Math.min(Math.floor(video.currentTime * fps), lastFrame));
  following = requestAnimationFrame(followPlayback);
}

function play() {
  if (frame >= shots.at(-1)) pauseAt(0);
  unconfirmed = false;
  video.loop = looping;
  // A browser may refuse to play, or a pause may come first. Either way the play button still shows.
  video.play().catch(() => {});
}

function togglePlay() {
  if (video.paused) play();
  else pause();
}

function start() {
  pauseAt(0);
  if (!reducedMotion.matches) play();
}

/** Go to the next or the previous stop. Returns false at the clip's end, where there is none. */
function step(direction) {
  const picture = pictureOf(frame);
  const stop = direction > 0 ? stops.find((at) => at > picture) : stops.findLast((at) => at < picture);
  if (stop === undefined) {
    pauseAt(direction > 0 ? lastFrame : 0);
    return false;
  }
  pauseAt(stop > 0 && stop === stops.at(-1) ? lastFrame : stop);
  element("announcement").textContent = steps[frame];
  return true;
}

// Controls

function showPlayState() {
  const name = video.paused ? labels.play : labels.pause;
  element("play").title = name;
  element("play").setAttribute("aria-label", name);
  document.body.classList.toggle("playing", !video.paused);
  followPlayback();
}

function setLoop(on) {
  looping = on;
  video.loop = on && !video.paused;
  element("loop").setAttribute("aria-pressed", on);
}

function toggleDescription() {
  element("describe").setAttribute("aria-expanded", element("description").classList.toggle("open"));
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
}

function showStill() {
  document.body.classList.add("still");
  element("unplayable").hidden = false;
}

// The deck around an embedded player

const DECK_KEY_CODES = {
  PageUp: 33, PageDown: 34, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, ".": 190,
};

function releaseKeys() {
  if (document.fullscreenElement) document.exitFullscreen();
  if (document.hasFocus()) window.parent.focus();
}

function passToDeck({ key, code, repeat }) {
  // A key held down to run through the clip must not go on to run through the deck.
  if (!embedded || repeat) return;
  const keyCode = DECK_KEY_CODES[key];
  // In a notebook, one step too many should not cost the reader the keyboard.
  if (!settings.inNotebook) releaseKeys();
  if (window.frameElement) {
    window.frameElement.dispatchEvent(new KeyboardEvent("keydown", { key, code, keyCode, bubbles: true }));
  } else {
    // Another origin, as every file:// page is, can only be reached by a message. This one is reveal.js's.
    window.parent.postMessage(JSON.stringify({ method: "triggerKey", args: [keyCode] }), "*");
  }
}

function onDeckMessage({ source, data }) {
  if (source !== window.parent) return;
  if (data === "slide:start") start();
  if (data === "slide:stop") {
    pause();
    releaseKeys();
  }
}

// Keys

function onKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const on = (selector) => event.target.matches?.(selector);
  switch (event.key) {
    case "ArrowRight":
    case "PageDown":
      if (!step(1)) passToDeck(event);
      break;
    case "ArrowLeft":
    case "PageUp":
      if (!step(-1)) passToDeck(event);
      break;
    case "ArrowUp":
    case "ArrowDown":
      if (on("select, input, #description")) return;
      passToDeck(event);
      break;
    case ".": // A clicker's button for a blank screen.
      passToDeck(event);
      break;
    case "Home":
      pauseAt(0);
      break;
    case "End":
      pauseAt(lastFrame);
      break;
    case " ":
      if (on("button, select")) return;
      togglePlay();
      break;
    case "f":
    case "F":
      toggleFullScreen();
      break;
    case "Escape":
      if (embedded) releaseKeys();
      return;
    default:
      return;
  }
  event.preventDefault();
}

// Wiring

const clicks = {
  video: togglePlay,
  play: togglePlay,
  previous: () => step(-1),
  next: () => step(1),
  loop: () => setLoop(!looping),
  describe: toggleDescription,
  "full-screen": toggleFullScreen,
};
for (const [id, action] of Object.entries(clicks)) element(id).addEventListener("click", action);
scrubber.addEventListener("input", scrub);
element("speed").addEventListener("change", ({ target }) => (video.playbackRate = Number(target.value)));
video.addEventListener("play", showPlayState);
video.addEventListener("pause", showPlayState);
// The browser pauses too, as for a media key.
video.addEventListener("pause", () => adrift && video.paused && !video.ended && pause());
video.addEventListener("ended", () => video.ended && label(lastFrame));
video.addEventListener("seeked", confirmSeek);
video.addEventListener("error", showStill);
reducedMotion.addEventListener("change", () => reducedMotion.matches && pause());
document.addEventListener("keydown", onKey);
window.addEventListener("message", onDeckMessage);

element("step").dataset.longest = steps.reduce((longest, text) => (text.length >= longest.length ? text : longest));
element("full-screen").hidden = !document.fullscreenEnabled;
document.body.classList.remove("still");

// Browsers seek in a blob more reliably than in a data: address.
const bytes = Uint8Array.from(atob(settings.video), (character) => character.charCodeAt(0));
video.src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
setLoop(looping);
start();
