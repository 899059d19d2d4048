// Runs that are kept for comparison. Each stays as it was trained, on its own points.

import { changeDetector, element, find, keepGreatestHeight, setText } from "./elements.js";
import { count, short, steady } from "./numbers.js";
import { progressPhrase } from "./outcome.js";
import { costAxisOf, phrasesOf, plainPhrases, SEPARATOR } from "./readout.js";
import { settings } from "./settings.js";
import { change, onRedraw, shown, shownGhosts, state } from "./state.js";
import { asText, say } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { ShownGhost } from "./state.js" */

const hasNewGhosts = changeDetector();
const hasNewGhostNames = changeDetector();

/** @param {Descent} descent */
function startPhrase(descent) {
  const { setup, problem, isLive } = descent;
  if (isLive) return say("weights_drawn", { number: count(setup.draw + 1) });
  if (problem.size > 2) return say("other_start");
  const { names } = settings.views[setup.view];
  const values = descent.thetaAt(0).map((value, column) => `${asText(names[column])} = ${short(value, 3)}`);
  return say("from", { start: (settings.interceptFirst ? values.reverse() : values).join(SEPARATOR) });
}

/**
 * What sets a ghost apart from the run on show, or all its settings if nothing does.
 * @type {(ghost: Descent, present: Descent) => string}
 */
function ghostName(ghost, present) {
  const { setup, steps, unit } = ghost;
  /** @param {"draw" | "start" | "steps"} name */
  const differs = (name) => String(setup[name]) !== String(present.setup[name]);
  const [own, others] = [phrasesOf(ghost), phrasesOf(present)];
  const phrases = [...plainPhrases(ghost, present), ...own.filter((phrase) => !others.includes(phrase))];
  if (differs(ghost.isLive ? "draw" : "start")) phrases.push(startPhrase(ghost));
  if (differs("steps")) phrases.push(say(`${unit}_count`, { count: count(steps) }));
  if (String([...setup.edits]) !== String([...present.setup.edits])) phrases.push(say("other_points"));
  return (phrases.length ? phrases : own).join(SEPARATOR);
}

/**
 * Where the costs are of different kinds, each is named.
 * @param {ShownGhost} shownGhost
 */
function ghostNumbers({ ghost, position }) {
  const step = Math.round(position);
  const [own, present] = [ghost, shown().descent].map(({ problem }) => asText(costAxisOf(problem)));
  const cost = `${own === present ? asText(settings.symbols.cost) : own} = ${steady(ghost.costs[step])}`;
  const test = ghost.testCosts && `${asText(settings.symbols.testCost)} = ${steady(ghost.testCosts[step])}`;
  return [cost, test, step && progressPhrase(ghost, step)].filter(Boolean).join(SEPARATOR);
}

/** @type {(shownGhost: ShownGhost, name: string) => HTMLElement} */
function ghostKey({ place, className }, name) {
  const remove = element("button", "quiet", "×");
  remove.setAttribute("aria-label", `${say("remove_ghost")}: ${name}`);
  remove.addEventListener("click", () => {
    change({ ghosts: state.ghosts.with(place, null), message: "" });
    find("#play").focus();
  });
  const words = element("p", "", element("span", "", name), ": ", element("span", "ghost-numbers"));
  return element("li", className, words, remove);
}

function keepGhost() {
  const place = state.ghosts.indexOf(state.ghosts.includes(state.setup) ? state.setup : null);
  if (place < 0) change({ message: say("ghosts_full") });
  else change({ ghosts: state.ghosts.with(place, state.setup), message: say("ghost_kept") });
}

/** @param {() => void} forgetHeight */
function drawGhostKeys(forgetHeight) {
  const ghosts = shownGhosts();
  const names = ghosts.map(({ ghost }) => ghostName(ghost, shown().descent));
  if (hasNewGhosts(state.ghosts)) forgetHeight();
  if (hasNewGhostNames(state.ghosts, ...names)) {
    find("#ghosts").replaceChildren(...ghosts.map((each, place) => ghostKey(each, names[place])));
  }
  for (const each of ghosts) setText(find(`#ghosts .${each.className} .ghost-numbers`), ghostNumbers(each));
}

export function startGhosts() {
  find("#keep-ghost").addEventListener("click", keepGhost);
  const forgetHeight = keepGreatestHeight(find("#ghosts"));
  onRedraw(() => drawGhostKeys(forgetHeight));
}
