// What came of a run, in words: that it blew up, that it arrived, or why it is not there yet.

import { arrivalBy, goalOf, hasLevelledOff } from "./arrival.js";
import { diagnosisOf } from "./diagnosis.js";
import { count, roundedDown, steady } from "./numbers.js";
import { hides, isHomework } from "./settings.js";
import { say } from "./typeset.js";

/** @import { Descent } from "./descent.js" */

/** A least cost under this share of an untrained one is written as 0. */
const ONLY_ROUNDING = 1e-8;

/** @param {string} text */
function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * The name of the label that says why a run blows up, as far as that may be told at this step.
 * @type {(descent: Descent, step: number) => string | null}
 */
function reasonAt({ verdict: { reason }, last }, step) {
  if (isHomework && step < last) return null;
  if (!hides("limit")) return reason;
  if (reason === "at_limit") return null;
  return reason === "swings_grow" ? "swings_grow_unmarked" : reason;
}

/** @param {Descent} descent */
function divergedPhrase({ verdict: { divergedAt }, unit }) {
  return divergedAt === null ? null : say("diverged", { unit: say(unit), step: count(divergedAt) });
}

/** @type {(descent: Descent, step: number) => string} */
export function verdictText(descent, step) {
  const [reason, diverged, { limit }] = [reasonAt(descent, step), divergedPhrase(descent), descent];
  if (!reason) return "";
  if (!diverged) return say(reason);
  const namesLimit = limit !== null && reason === "overshoots" && !hides("limit");
  const stable = namesLimit ? `; ${say("stable", { limit: roundedDown(limit) })}` : "";
  return `${capitalized(diverged)}${stable}. ${say(reason)}`;
}

/**
 * In a few words, as of a step.
 * @type {(descent: Descent, step: number) => string}
 */
export function progressPhrase(descent, step) {
  const diverged = divergedPhrase(descent);
  if (diverged && reasonAt(descent, step)) return diverged;
  const arrival = arrivalBy(descent, step);
  if (arrival !== null) return say("arrived", { unit: say(descent.unit), step: count(arrival) });
  return say(hasLevelledOff(descent, step) ? "levelled_off" : "not_there");
}

/**
 * For a run without a verdict. It is explained once it has ended or, if it is live, wherever it rests.
 * @type {(descent: Descent, step: number, isPlaying: boolean) => {progress: string, reasons: string[]}}
 */
export function progressOf(descent, step, isPlaying) {
  const progress = step ? capitalized(progressPhrase(descent, step)) : "";
  const rests = descent.isLive ? !isPlaying : descent.isFinished && step === descent.last;
  if (!step || !rests) return { progress: progress && `${progress}.`, reasons: [] };
  const { least, unlearnt } = goalOf(descent);
  const isShort = least !== null && arrivalBy(descent, step) === null && !hides("minimum");
  const gap = isShort
    ? say("least_cost", { least: steady(Math.abs(least) < ONLY_ROUNDING * unlearnt ? 0 : least) })
    : "";
  return { progress: `${progress}.`, reasons: [gap, diagnosisOf(descent, step)].filter(Boolean) };
}
