// Runs that are kept for comparison. Each stays as it was trained, on its own points.

import { changeDetector, element, find } from "./elements.js";
import { phrasesOf, SEPARATOR } from "./readout.js";
import { change, onRedraw, shownGhosts, state } from "./state.js";
import { say } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { ShownGhost } from "./state.js" */

const hasNewGhosts = changeDetector();

/** @param {Descent} ghost */
function ghostName(ghost) {
  const phrases = phrasesOf(ghost);
  if (String(ghost.setup.start) !== String(state.setup.start)) phrases.push(say("other_start"));
  if (ghost.isLive && ghost.setup.draw !== state.setup.draw) phrases.push(say("other_weights"));
  if (String([...ghost.setup.edits]) !== String([...state.setup.edits])) phrases.push(say("other_points"));
  return phrases.join(SEPARATOR);
}

/** @param {ShownGhost} shownGhost */
function ghostKey({ ghost, place, className }) {
  const remove = element("button", "quiet", "×");
  remove.setAttribute("aria-label", `${say("remove_ghost")}: ${ghostName(ghost)}`);
  remove.addEventListener("click", () => {
    change({ ghosts: state.ghosts.with(place, null), message: "" });
    find("#play").focus();
  });
  return element("li", className, element("span", "", ghostName(ghost)), remove);
}

function keepGhost() {
  const place = state.ghosts.indexOf(state.ghosts.includes(state.setup) ? state.setup : null);
  if (place < 0) change({ message: say("ghosts_full") });
  else change({ ghosts: state.ghosts.with(place, state.setup), message: say("ghost_kept") });
}

export function startGhosts() {
  find("#keep-ghost").addEventListener("click", keepGhost);
  onRedraw(() => {
    const ghosts = shownGhosts();
    const names = ghosts.map(({ ghost }) => ghostName(ghost));
    if (hasNewGhosts(state.ghosts, ...names)) find("#ghosts").replaceChildren(...ghosts.map(ghostKey));
  });
}
