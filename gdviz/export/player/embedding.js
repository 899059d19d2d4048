// Handing the keyboard back to the deck around an embedded page.

export const embedded = window.parent !== window;

/** @type {Record<string, number>} */
const DECK_KEY_CODES = {
  PageUp: 33,
  PageDown: 34,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  b: 66,
  B: 66,
  ".": 190,
};

export function releaseKeys() {
  if (document.fullscreenElement) document.exitFullscreen();
  if (document.hasFocus()) window.parent.focus();
}

/** @type {(key: string, code: string) => void} */
export function sendToDeck(key, code) {
  const keyCode = DECK_KEY_CODES[key];
  if (window.frameElement) {
    window.frameElement.dispatchEvent(new KeyboardEvent("keydown", { key, code, keyCode, bubbles: true }));
  } else {
    // Another origin, as every file:// page is, can only be reached by a message. This one is reveal.js's.
    window.parent.postMessage(JSON.stringify({ method: "triggerKey", args: [keyCode] }), "*");
  }
}
