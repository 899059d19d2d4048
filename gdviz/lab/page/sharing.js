// Copying the command or the link, and downloading the points.

import { hasAddress, link } from "./address.js";
import { commandFor, needsPoints, POINTS_FILE, pointsAsCsv } from "./command.js";
import { element, find, findInput, setText } from "./elements.js";
import { pause } from "./playback.js";
import { settings } from "./settings.js";
import { change, onRedraw, redraw, shown, state } from "./state.js";
import { say } from "./typeset.js";

/** Excel reads a file as UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";

/** @type {"command" | "link" | null} */
let shared = null;
/** A student does not have the teacher's table. Once the points are downloaded, the command reads those. */
let hasDownloaded = false;

function readsPoints() {
  return settings.data !== null && (hasDownloaded || needsPoints(shown().descent));
}

/**
 * The text also stays on show, since a page in a frame may be denied the clipboard.
 * @param {"command" | "link"} what
 */
async function copy(what) {
  shared = what;
  pause();
  redraw();
  const field = findInput("#copied");
  field.select();
  field.scrollIntoView({ block: "nearest" });
  try {
    await navigator.clipboard.writeText(field.value);
    change({ message: say("copied") });
  } catch {
    field.focus();
    change({ message: say("copy_by_hand") });
  }
}

function downloadPoints() {
  const file = new Blob([BYTE_ORDER_MARK, pointsAsCsv(shown().descent)], { type: "text/csv" });
  const address = URL.createObjectURL(file);
  Object.assign(element("a", ""), { href: address, download: POINTS_FILE }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  if (readsPoints()) return;
  hasDownloaded = true;
  copy("command");
}

function drawShared() {
  find("#shared").hidden = shared === null;
  // A link that changed with every step could not be selected.
  if (shared === null || state.playing) return;
  const field = findInput("#copied");
  const text = shared === "link" ? link() : commandFor(shown().descent, readsPoints());
  if (field.value !== text) field.value = text;
  field.setAttribute("aria-label", say(shared));
  find("#download").hidden = shared !== "command" || !settings.data;
  setText(
    find("#needs-points"),
    shared === "command" && readsPoints() ? say("needs_points", { file: POINTS_FILE }) : "",
  );
}

export function startSharing() {
  find("#copy-command").addEventListener("click", () => copy("command"));
  find("#copy-link").addEventListener("click", () => copy("link"));
  find("#copy-link").hidden = !hasAddress;
  find("#download").addEventListener("click", downloadPoints);
  onRedraw(drawShared);
}
