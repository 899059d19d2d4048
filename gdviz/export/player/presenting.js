// Full screen, where a presentation hides its controls until they are wanted, and the blank screen.

// Milliseconds for which the controls stay. A finger takes longer to reach one than a mouse that is already moving.
const POINTING_TIME = { mouse: 2000, touch: 4000 };

let pointing = 0;
let touching = false;

const controlsAreHidden = () => document.body.matches(".presenting:not(.pointing)");

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
}

function showControlsFor(milliseconds) {
  document.body.classList.add("pointing");
  clearTimeout(pointing);
  pointing = setTimeout(() => document.body.classList.remove("pointing"), milliseconds);
}

function onPointerMove({ pointerType }) {
  if (pointerType === "mouse") showControlsFor(POINTING_TIME.mouse);
  // A tap wobbles, and must not press a button that has come up under it.
  else if (!controlsAreHidden()) showControlsFor(POINTING_TIME.touch);
}

/** A tap that brings back the controls does nothing else, so it gives no answer away. */
function onClick(event) {
  document.body.classList.remove("blank");
  if (!touching) return;
  if (controlsAreHidden() && event.target.closest("#stage")) event.stopPropagation();
  showControlsFor(POINTING_TIME.touch);
}

element("full-screen").addEventListener("click", toggleFullScreen);
element("full-screen").hidden = !document.fullscreenEnabled;
element("player").addEventListener("click", onClick, { capture: true });
document.addEventListener("pointermove", onPointerMove);
document.addEventListener("pointerdown", ({ pointerType }) => {
  touching = pointerType !== "mouse";
});
