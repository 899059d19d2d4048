// Undo and redo. One press or drag is one change, whatever it did to the settings, the points and the ghosts.

import { restoreState, stateAsText } from "./address.js";
import { find } from "./elements.js";
import { onRedraw, state } from "./state.js";

/** Whatever the page changes, it does so after one of these. */
const NEW_ACTIONS = ["pointerdown", "keydown", "click", "change", "paste", "hashchange"];

/** @type {{work: string, whole: string}[]} As text, since a setup would keep its whole run in memory. */
const checkpoints = [];
let present = -1;

/** Going to another step loses nothing, so it is no change. */
function workAsText() {
  return stateAsText({ ...state, position: null, showsArithmetic: false });
}

function keepCheckpoint() {
  const work = workAsText();
  if (work !== checkpoints[present]?.work) checkpoints.length = ++present;
  checkpoints[present] = { work, whole: stateAsText() };
}

/** Checkpoints mean nothing on another table. */
export function forgetHistory() {
  checkpoints.length = 0;
  present = -1;
}

/** @param {-1 | 1} direction */
function moveInHistory(direction) {
  keepCheckpoint();
  if (!checkpoints[present + direction]) return;
  present += direction;
  restoreState(checkpoints[present].whole);
  // Text that is read back in another form must not pass for a new change.
  checkpoints[present].work = workAsText();
}

/** @param {KeyboardEvent} event */
function onUndoKey(event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  // On a keyboard without Latin letters, the key's place counts.
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
  if (letter !== "Z" && !(letter === "Y" && event.ctrlKey)) return;
  event.preventDefault();
  moveInHistory(letter === "Y" || event.shiftKey ? 1 : -1);
}

function drawUndo() {
  if (present < 0) keepCheckpoint();
  const hasChanged = workAsText() !== checkpoints[present].work;
  const [canUndo, canRedo] = [hasChanged || present > 0, !hasChanged && present < checkpoints.length - 1];
  // The keyboard must not be left on a button that is hidden.
  const focused = document.activeElement?.id;
  if ((focused === "undo" && !canUndo) || (focused === "redo" && !canRedo)) find("#play").focus();
  find("#undo").classList.toggle("idle", !canUndo);
  find("#redo").hidden = !canRedo;
}

/** Before the address is followed, so that a checkpoint is kept before a new address is read. */
export function startUndo() {
  /** @param {Event} event */
  const onAction = (event) => {
    const isHeldKey = event instanceof KeyboardEvent && event.repeat;
    if (!isHeldKey) keepCheckpoint();
  };
  for (const action of NEW_ACTIONS) window.addEventListener(action, onAction, { capture: true });
  document.addEventListener("keydown", onUndoKey);
  find("#undo").addEventListener("click", () => moveInHistory(-1));
  find("#redo").addEventListener("click", () => moveInHistory(1));
  onRedraw(drawUndo);
}
