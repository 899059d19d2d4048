// The words round the plots: the present numbers, the settings, and what went wrong.

import { changeDetector, element, find, keepGreatestHeight, setText } from "./elements.js";
import { count, roundedDown, short, steady } from "./numbers.js";
import { hides, isHomework, offers, settings } from "./settings.js";
import { onRedraw, shown, state } from "./state.js";
import { say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */

export const SEPARATOR = settings.decimalMark === "." ? ", " : "; ";

const hasNewNumbers = changeDetector();

/**
 * How a run is trained, in a clip's words.
 * @param {Descent} descent
 */
export function phrasesOf({ optimizer, setup, lr, batch }) {
  const title = batch ? optimizer.title : optimizer.fullBatchTitle;
  const rate = say("rate", { lr: short(lr) }) + (settings.schedule ? ` (${settings.schedule.name})` : "");
  const phrases = [
    optimizer.withMomentum === setup.optimizer ? `${title} ${short(setup.momentum, 7)}` : title,
    `${rate} ${settings.views[setup.view].phrase}`.trim(),
  ];
  if (batch) phrases.push(batch === 1 ? say("per_sample") : say("batches", { size: count(batch) }));
  else if (settings.data) phrases.push(say("full_batch"));
  return phrases;
}

/** @type {(descent: Descent, step: number) => string} */
function verdictText({ verdict: { reason, divergedAt }, limit, last }, step) {
  if (!reason || (isHomework && step < last)) return "";
  if (hides("limit") && reason === "at_limit") return "";
  if (hides("limit") && reason === "swings_grow") return say("swings_grow_unmarked");
  if (divergedAt === null) return say(reason);
  const diverged = say("diverged", { unit: say("step"), step: count(divergedAt) });
  const namesLimit = limit !== null && reason === "overshoots" && !hides("limit");
  const stable = namesLimit ? `; ${say("stable", { limit: roundedDown(limit) })}` : "";
  return `${diverged.charAt(0).toUpperCase()}${diverged.slice(1)}${stable}. ${say(reason)}`;
}

function hintText() {
  const hints = [];
  if (offers("start")) hints.push(say(find("#fit").hidden ? "hint_start" : "hint_line"));
  if (offers("points") && !find("#panel").hidden) hints.push(say("hint_points"));
  return hints.join(" ");
}

/** @type {(descent: Descent, step: number) => void} */
function drawNumbers(descent, step) {
  const { names } = settings.views[descent.setup.view];
  const parameters = descent
    .thetaAt(step)
    .map((value, column) => element("span", "", ...typeset(names[column]), ` = ${steady(value)}`));
  if (settings.interceptFirst) parameters.reverse();
  const stepText = element("span", "", `${say("step")} ${count(step)}`);
  stepText.style.minWidth = `${say("step").length + count(descent.steps).length + 1}ch`;
  const cost = element("span", "", ...typeset(settings.symbols.cost), ` = ${steady(descent.costs[step])}`);
  find("#numbers").replaceChildren(stepText, " ", ...parameters.flatMap((each) => [each, " "]), cost);
}

function drawReadout() {
  const { descent, step } = shown();
  if (hasNewNumbers(descent, step)) drawNumbers(descent, step);
  setText(find("#phrases"), phrasesOf(descent).join(SEPARATOR));

  const verdict = verdictText(descent, step);
  setText(find("#verdict"), verdict);
  setText(find("#message"), state.message);
  setText(find("#hint"), state.message || verdict ? "" : hintText());
  // A screen reader would fall behind a run that is playing or being dragged.
  find("#numbers").setAttribute("aria-live", state.playing || state.dragging ? "off" : "polite");
}

export function startReadout() {
  const points = settings.data?.points.length ?? 0;
  find("#title").append(...typeset(settings.title));
  find("#title").hidden = settings.title.length === 0;
  find("#task").append(settings.task);
  find("#task").hidden = settings.task === "";
  if (settings.rows > points) find("#sample").append(say("sample", { some: count(points), all: count(settings.rows) }));
  keepGreatestHeight(find("header"));
  onRedraw(drawReadout);
}
