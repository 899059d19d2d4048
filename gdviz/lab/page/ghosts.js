// Runs that are kept for comparison. Each stays as it was trained, on its own points.

import { descentOf } from "./descent.js";
import { changeDetector, element, find } from "./elements.js";
import { phrasesOf, SEPARATOR } from "./readout.js";
import { change, MOST_GHOSTS, onRedraw, state } from "./state.js";
import { say } from "./typeset.js";

/** @import { Setup } from "./settings.js" */

const hasNewGhosts = changeDetector();

/** @param {Setup} ghost */
function ghostName(ghost) {
  const phrases = phrasesOf(descentOf(ghost));
  if (String([...ghost.edits]) !== String([...state.setup.edits])) phrases.push(say("other_points"));
  return phrases.join(SEPARATOR);
}

/** @type {(name: string, place: number) => HTMLElement} */
function ghostKey(name, place) {
  const remove = element("button", "quiet", "×");
  remove.setAttribute("aria-label", `${say("remove_ghost")}: ${name}`);
  remove.addEventListener("click", () => {
    change({ ghosts: state.ghosts.filter((_, other) => other !== place) });
    find("#play").focus();
  });
  return element("li", `ghost-${place + 1}`, element("span", "", name), remove);
}

export function startGhosts() {
  find("#keep-ghost").addEventListener("click", () => {
    const others = state.ghosts.filter((ghost) => ghost !== state.setup);
    change({ ghosts: [...others, state.setup].slice(-MOST_GHOSTS), message: say("ghost_kept") });
  });
  onRedraw(() => {
    const names = state.ghosts.map(ghostName);
    if (hasNewGhosts(...names)) find("#ghosts").replaceChildren(...names.map(ghostKey));
  });
}
