// The deck around an embedded player.

const embedded = window.parent !== window;
const DECK_KEY_CODES = {
  PageUp: 33, PageDown: 34, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, b: 66, ".": 190,
};

function releaseKeys() {
  if (document.fullscreenElement) document.exitFullscreen();
  if (document.hasFocus()) window.parent.focus();
}

/** With `keepKeys`, the slide is expected to stay. */
function passToDeck({ key, code, repeat }, { keepKeys = false } = {}) {
  // A key held down to run through the clip must not go on to run through the deck.
  if (!embedded || repeat) return;
  const keyCode = DECK_KEY_CODES[key];
  // In a notebook, one step too many should not cost the reader the keyboard.
  if (!settings.inNotebook && !keepKeys) releaseKeys();
  if (window.frameElement) {
    window.frameElement.dispatchEvent(new KeyboardEvent("keydown", { key, code, keyCode, bubbles: true }));
  } else {
    // Another origin, as every file:// page is, can only be reached by a message. This one is reveal.js's.
    window.parent.postMessage(JSON.stringify({ method: "triggerKey", args: [keyCode] }), "*");
  }
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent) return;
  if (data === "slide:start") {
    start();
    // Otherwise a clicker's next press would skip every beat.
    if (byBeats) stage.focus({ preventScroll: true });
  }
  if (data === "slide:stop") {
    pause();
    releaseKeys();
  }
});
