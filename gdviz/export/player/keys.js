// The keyboard, which is also what a clicker is, and which an embedded player shares with the deck around it.

// A control that was clicked keeps the focus, but only one that was reached by Tab keeps its own keys.
let tabbing = true;

function move(direction, event, { onScrubber = false } = {}) {
  if (byBeats && event.shiftKey) return toStep(direction);
  const byBeat = direction > 0 ? next : back;
  const moved = onScrubber ? toStop(direction) : byBeat();
  if (!moved) passToDeck(event);
}

/** With `keepKeys`, the slide is expected to stay. */
function passToDeck({ key, code, repeat }, { keepKeys = false } = {}) {
  // A key held down to run through the clip must not go on to run through the deck.
  if (!embedded || repeat) return;
  // In a notebook, one step too many should not cost the reader the keyboard.
  if (!settings.inNotebook && !keepKeys) releaseKeys();
  sendToDeck(key, code);
}

function onEscape() {
  if (describing()) chooseDescription(false);
  else if (contentsAreOpen()) chooseContents(false);
  else if (embedded) releaseKeys();
}

function onKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const on = (selector) => event.target.matches?.(selector);
  if (document.body.classList.contains("blank")) {
    document.body.classList.remove("blank");
    return event.preventDefault();
  }
  switch (event.key) {
    case "PageDown":
    case "PageUp":
      move(event.key === "PageDown" ? 1 : -1, event);
      break;
    case "ArrowRight":
    case "ArrowLeft":
      move(event.key === "ArrowRight" ? 1 : -1, event, { onScrubber: tabbing && on("#scrubber") });
      break;
    case "ArrowDown":
    case "ArrowUp":
      if (on("select, input, #description") && (tabbing || !byBeats)) return;
      // Some clickers send these.
      if (byBeats) move(event.key === "ArrowDown" ? 1 : -1, event);
      else passToDeck(event);
      break;
    case ".": // A clicker's button for a blank screen sends one of these.
    case "b":
    case "B":
      // To Jupyter, B means a new cell.
      if (settings.inNotebook) return;
      if (embedded) passToDeck(event, { keepKeys: byBeats });
      else if (byBeats) document.body.classList.add("blank");
      break;
    case "Home":
      goToStart();
      break;
    case "End":
      pauseAtEndOf(reels.at(-1));
      break;
    case " ":
      if (on("button, select")) {
        if (tabbing) return;
        // Or the key's release would press that button again.
        stage.focus({ preventScroll: true });
      }
      togglePlay();
      break;
    case "f":
    case "F":
      toggleFullScreen();
      break;
    case "Escape":
      onEscape();
      return;
    case "Tab":
      tabbing = true;
      return;
    default:
      return;
  }
  event.preventDefault();
}

// The stills of a browser that cannot play need the keys for scrolling.
document.addEventListener("keydown", (event) => document.body.classList.contains("still") || onKey(event));
document.addEventListener("pointerdown", () => {
  tabbing = false;
});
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
