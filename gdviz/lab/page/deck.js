// In a deck, a clicker goes on turning the slides, whichever control has the focus.

import { embedded, releaseKeys, sendToDeck } from "../../export/player/embedding.js";
import { pause } from "./playback.js";
import { settings } from "./settings.js";

const CLICKER_KEYS = ["PageUp", "PageDown"];
const ARROW_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

export function startDeck() {
  if (!embedded || settings.inNotebook) return;
  document.addEventListener("keydown", (event) => {
    const usesArrows =
      event.target instanceof Element && event.target.matches("input, select, textarea, [role=application]");
    const turnsSlides = CLICKER_KEYS.includes(event.key) || (ARROW_KEYS.includes(event.key) && !usesArrows);
    if (event.key === "Escape") releaseKeys();
    if (!turnsSlides || event.repeat) return;
    event.preventDefault();
    releaseKeys();
    sendToDeck(event.key, event.code);
  });
  window.addEventListener("message", ({ source, data }) => {
    if (source !== window.parent || data !== "slide:stop") return;
    pause();
    releaseKeys();
  });
}
