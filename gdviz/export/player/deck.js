// The deck around an embedded player.

/** With `keepKeys`, the slide is expected to stay. */
function passToDeck({ key, code, repeat }, { keepKeys = false } = {}) {
  // A key held down to run through the clip must not go on to run through the deck.
  if (!embedded || repeat) return;
  // In a notebook, one step too many should not cost the reader the keyboard.
  if (!settings.inNotebook && !keepKeys) releaseKeys();
  sendToDeck(key, code);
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
