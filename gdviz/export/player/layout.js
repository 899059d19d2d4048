// Fitting the page to its window: what goes where, and what is open.

// A window is upright if the picture, at its full width, takes no more than this share of its height.
const UPRIGHT_SHARE = 0.5;
// Pixels. In a narrower window, the contents would take too much from the picture beside them.
const WIDTH_FOR_CONTENTS = 900;

let layout = null;
// What the reader has opened or closed stays so when the window changes, as far as there is room.
const chosen = {};

const hasRoomForContents = () => layout === "upright" || layout === "wide";

function chooseContents(open) {
  if (hasRoomForContents()) chosen.contents = open;
  setContents(open);
}

function chooseDescription(open) {
  chosen.description = open;
  setDescription(open);
}

function layoutOfWindow() {
  const [width, height] = reel.lesson.size;
  // Unlike the window's, this size stays the same when two fingers zoom in.
  const { clientWidth, clientHeight } = document.documentElement;
  if ((clientWidth * height) / width <= UPRIGHT_SHARE * clientHeight) return "upright";
  if (byBeats && document.fullscreenElement) return "presenting";
  return clientWidth >= WIDTH_FOR_CONTENTS ? "wide" : "narrow";
}

function fitToWindow() {
  const { size, coveredRows } = reel.lesson;
  element("player").style.setProperty("--shape", size[0] / size[1]);
  element("player").style.setProperty("--caption-band", `${(100 * coveredRows) / size[0]}%`);
  const before = layout;
  layout = layoutOfWindow();
  if (layout === before) return;
  document.body.classList.remove(before);
  document.body.classList.add(layout);
  // An upright window has height to spare, for the contents or else for the description.
  const isUpright = layout === "upright";
  setContents(hasRoomForContents() && (chosen.contents ?? (byBeats && !embedded && (isUpright || lessons.length > 1))));
  setDescription(layout !== "presenting" && (chosen.description ?? (isUpright && !byBeats)));
  if (layout === "presenting") stage.focus();
}

document.addEventListener("lessonchange", fitToWindow);
document.addEventListener("fullscreenchange", fitToWindow);
window.addEventListener("resize", fitToWindow);
