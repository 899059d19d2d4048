// Which frame of which reel is showing, and whether it moves. Others follow by the events that `tell` sends.

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

let reel = null;
let frame = 0;
let speed = 1;
let looping = settings.loop;
let following = 0;
let confirming = 0;
let unconfirmed = false;
let adrift = false; // Playback has moved the picture since it was last put on a stop.
let playingThrough = false; // Play was pressed, so each beat leads to the next.
let holding = 0;

const tell = (change) => document.dispatchEvent(new Event(change));
const isPlaying = () => !video.paused || playingThrough;
const atEnd = () => frame >= reel.shots.at(-1);
/** A scene without beats goes round by itself, unless the whole course is playing. */
const repeats = () => looping && !reel.isBeat && !playingThrough;

function setFrame(shown) {
  frame = shown;
  tell("framechange");
}

/** `within` is a share of the frame. Its middle is safest: a time on its edge can round into its neighbour. */
function seek(within = 0.5) {
  if (video.readyState >= video.HAVE_METADATA) video.currentTime = (frame + within) / reel.fps;
}

/** A seek on the heels of playback or of another seek can leave the wrong picture up. Repeat it once all is quiet. */
function confirmSeek() {
  clearTimeout(confirming);
  confirming = setTimeout(() => {
    if (!unconfirmed || !video.paused || video.seeking) return;
    unconfirmed = false;
    seek(0.25);
  }, 120);
}

function show(target, wanted = reel) {
  clearTimeout(holding);
  unconfirmed = true;
  adrift = false;
  if (wanted !== reel) {
    reel = wanted;
    loadVideo(reel);
    tell("reelchange");
  }
  video.pause();
  // Even while paused, a looping video can jump to its start when it is sent to its last frame.
  video.loop = false;
  setFrame(target);
  seek();
}

function pauseAt(target, wanted = reel) {
  playingThrough = false;
  show(target, wanted);
  tell("playchange");
}

function pauseAtEndOf(wanted) {
  pauseAt(wanted.lastFrame, wanted);
}

function pause() {
  pauseAt(restingFrame(reel, frame));
}

function followPlayback() {
  cancelAnimationFrame(following);
  if (video.paused) return;
  adrift = true;
  if (video.readyState >= video.HAVE_METADATA) {
    setFrame(Math.min(Math.floor(video.currentTime * reel.fps), reel.lastFrame));
  }
  // WebKit can reach a video's end and never say so.
  if (frame === reel.lastFrame && !video.loop) arrive();
  else following = requestAnimationFrame(followPlayback);
}

function playToEnd() {
  // Such a beat only changes the caption.
  if (reel.isBeat && reel.lastFrame === 0) return arrive();
  unconfirmed = false;
  video.loop = repeats();
  video.playbackRate = speed;
  // A pause may come first, which is no error. A browser that refuses to play can still show where a beat rests.
  const asked = reel;
  video.play().catch(({ name }) => name === "NotAllowedError" && byBeats && reel === asked && pauseAtEndOf(reel));
}

function arrive() {
  // A busy browser may have dropped the last frames.
  show(reel.lastFrame);
  if (playingThrough) holding = setTimeout(playOn, (1000 * reel.hold) / speed);
}

function playOn() {
  const upcoming = neighbour(reel, 1);
  if (!upcoming && !looping) return pause();
  show(0, upcoming ?? reels[0]);
  playToEnd();
}

function play() {
  playingThrough = byBeats;
  if (atEnd()) show(0, neighbour(reel, 1) ?? reels[0]);
  playToEnd();
  tell("playchange");
}

function togglePlay() {
  if (isPlaying()) pause();
  else play();
}

function setSpeed(factor) {
  speed = video.playbackRate = factor;
}

function setLoop(on) {
  looping = on;
  video.loop = repeats() && !video.paused;
  tell("playchange");
}

onVideo("loadedmetadata", () => seek());
onVideo("seeked", confirmSeek);
onVideo("play", followPlayback);
onVideo("play", () => tell("playchange"));
onVideo("pause", () => tell("playchange"));
// The browser pauses too, as for a media key.
onVideo("pause", () => adrift && video.paused && !video.ended && pause());
// A seek to the last frame can count as the end, too.
onVideo("ended", () => video.ended && !unconfirmed && arrive());
reducedMotion.addEventListener("change", () => reducedMotion.matches && pause());
