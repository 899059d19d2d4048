// Copying the command or the link, downloading the points, and opening a classmate's link.

import { isLinkToARun, isOnTheWeb, link, openLink } from "./address.js";
import { commandFor, needsPoints, pointsAsCsv, pointsFileName } from "./command.js";
import { element, find, findInput, setText } from "./elements.js";
import { pause } from "./playback.js";
import { settings } from "./settings.js";
import { change, onRedraw, redraw, shown, state } from "./state.js";
import { say } from "./typeset.js";

/** Excel reads a file as UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";

/** @type {"command" | "link" | null} */
let shared = null;
/** @type {object | null} A student may not have a table's file. Once its points are downloaded, commands read those. */
let downloadedData = null;

function readsPoints() {
  return settings.data !== null && (downloadedData === settings.data || needsPoints(shown().descent));
}

/**
 * The text also stays on show, in case the browser denies the page the clipboard.
 * @type {(what: "command" | "link", advice?: string) => Promise<void>}
 */
async function copy(what, advice = "") {
  shared = what;
  pause();
  redraw();
  const field = findInput("#copied");
  field.select();
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // The older way copies the selection, which a frame is allowed to.
    field.focus({ preventScroll: true });
    isCopied = document.execCommand("copy");
  }
  // Where not all fits, as on a phone, the download comes first.
  for (const part of ["#shared", "#needs-points"]) find(part).scrollIntoView({ block: "nearest" });
  change({ message: `${say(isCopied ? "copied" : "copy_by_hand")} ${advice}`.trim() });
}

function linkAdvice() {
  if (settings.hasOwnTable) return say("link_needs_table");
  return isOnTheWeb ? "" : say("paste_into_copy");
}

function downloadPoints() {
  const { descent } = shown();
  const file = new Blob([BYTE_ORDER_MARK, pointsAsCsv(descent)], { type: "text/csv" });
  const address = URL.createObjectURL(file);
  Object.assign(element("a", ""), { href: address, download: pointsFileName(descent) }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  if (readsPoints()) return;
  downloadedData = settings.data;
  copy("command", say("copied_again"));
}

function drawShared() {
  find("#shared").hidden = shared === null;
  // A link that changed with every step could not be selected.
  if (shared === null || state.playing) return;
  const field = findInput("#copied");
  const text = shared === "link" ? link() : commandFor(shown(), readsPoints());
  if (field.value !== text) field.value = text;
  field.setAttribute("aria-label", say(shared));
  find("#download").hidden = shared !== "command" || !settings.data;
  setText(find("#needs-points"), shared === "command" && settings.data ? neededFileText() : "");
}

function neededFileText() {
  if (readsPoints()) return say("needs_points", { file: pointsFileName(shown().descent) });
  return say("needs_table", { file: settings.command.source?.[0] ?? "" });
}

function startOpeningLinks() {
  const field = findInput("#open-link");
  const open = () => {
    const text = field.value.trim();
    field.value = "";
    if (isLinkToARun(text)) openLink(text);
    else if (text) change({ message: say("bad_link") });
  };
  field.addEventListener("change", open);
  field.addEventListener("input", (event) => {
    if (event instanceof InputEvent && event.inputType === "insertFromPaste") open();
  });
}

export function startSharing() {
  find("#copy-command").addEventListener("click", () => copy("command"));
  find("#copy-link").addEventListener("click", () => copy("link", linkAdvice()));
  find("#download").addEventListener("click", downloadPoints);
  startOpeningLinks();
  onRedraw(drawShared);
}
