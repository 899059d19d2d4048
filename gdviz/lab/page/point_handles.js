// Dragging, adding and removing points.

import { allowArrowKeys, distance, placeHandle, pointerIn } from "./dragging.js";
import { find } from "./elements.js";
import { fit, placeInFit, pointsOf } from "./fit_frame.js";
import { startMenu } from "./menu.js";
import { clamp, count, roundest } from "./numbers.js";
import { objection, unusedNumber, withEdit } from "./points.js";
import { knownData, offers } from "./settings.js";
import { change, changeSetup, redraw, shown, state } from "./state.js";
import { say } from "./typeset.js";

/** @import { Target } from "./dragging.js" */

const pointHandle = find("#point-handle");
const removeButton = find("#remove-point");

function currentPoints() {
  return pointsOf(shown().descent);
}

/** From left to right, which is the order in which Enter goes through them. */
function numbersByX() {
  return [...currentPoints()].sort(([, first], [, second]) => first[0] - second[0]).map(([number]) => number);
}

/**
 * Returns whether the fit can do with that.
 * @type {(number: number, point: number[] | null) => boolean}
 */
function editPoint(number, point) {
  const edits = withEdit(state.setup.edits, number, point);
  const reason = objection({ ...state.setup, edits });
  if (reason) change({ message: say(reason) });
  else changeSetup({ edits });
  return !reason;
}

/** @param {number} height */
function nearestClass(height) {
  return clamp(Math.round(height), 0, knownData().classes.length - 1);
}

/** @param {number[]} place */
function pointAt(place) {
  const [x, y] = fit.valuesAt(place).map((value, axis) => roundest(value, fit.perPixel[axis] / 2));
  const { xNames, classes } = knownData();
  if (xNames.length > 1) return [x, y, state.newClass];
  return [x, classes.length ? nearestClass(y) : y];
}

/** @param {number[]} place */
function addPoint(place) {
  const number = unusedNumber(state.setup.edits);
  if (editPoint(number, pointAt(place))) change({ selected: number });
}

/** @param {number | null} number */
function removePoint(number) {
  if (number !== null && editPoint(number, null)) change({ selected: null });
}

/** @type {(number: number) => Target} */
function pointTarget(number) {
  const before = currentPoints().get(number);
  const at = placeInFit(before);
  const begin = () => {
    change({ selected: number });
    const stretchTo = fit.stretcher(knownData().xNames.length > 1 || knownData().classes.length === 0);
    return (/** @type {number[]} */ place) => {
      // A value that was not moved is not rounded either, and a class that has no axis stays.
      editPoint(
        number,
        pointAt(stretchTo(place)).map((value, axis) => (place[axis] === at[axis] ? before[axis] : value)),
      );
    };
  };
  return { at, begin, isHandle: number === state.selected };
}

/** @type {(place: number[], reach: number) => number | null} */
function numberNear(place, reach) {
  let [nearest, least] = [null, reach];
  for (const [number, point] of currentPoints()) {
    const gap = distance(placeInFit(point), place);
    if (gap <= least) [nearest, least] = [number, gap];
  }
  return nearest;
}

/** @type {(place: number[], reach: number) => Target | null} */
export function pointNear(place, reach) {
  const number = numberNear(place, reach);
  return number === null ? null : pointTarget(number);
}

/** With no point selected, the handle waits unseen on the first, so that Tab can reach the points. */
export function drawPointHandle() {
  find("#new-class-setting").hidden = knownData().xNames.length === 1;
  if (!offers("points")) return placeHandle(pointHandle, null);
  const order = numbersByX();
  const number = state.selected ?? order[0];
  const name = say("move_point", { number: count(order.indexOf(number) + 1), count: count(order.length) });
  placeHandle(pointHandle, placeInFit(currentPoints().get(number)));
  pointHandle.classList.toggle("waiting", state.selected === null);
  pointHandle.setAttribute("aria-label", name);
  removeButton.setAttribute("aria-disabled", String(state.selected === null));
}

/** @param {KeyboardEvent} event */
function onPointKey(event) {
  const order = numbersByX();
  const number = state.selected ?? order[0];
  const next = order.at((order.indexOf(number) + (event.shiftKey ? -1 : 1)) % order.length) ?? null;
  const [{ classes, xNames }, [x, y]] = [knownData(), currentPoints().get(number)];
  const flipsClass = classes.length > 0 && xNames.length === 1 && ["ArrowUp", "ArrowDown"].includes(event.key);
  if (event.key === "Enter") change({ selected: next });
  else if (flipsClass) editPoint(number, [x, nearestClass(y + (event.key === "ArrowUp" ? 1 : -1))]);
  else if (!["Delete", "Backspace"].includes(event.key)) return;
  else if (editPoint(number, null)) change({ selected: next });
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {MouseEvent} event */
function addOrRemove(event) {
  if (!offers("points")) return;
  const place = pointerIn(fit, event);
  // The first of the two clicks has selected any point that was within its reach.
  const isOnSelected = state.selected !== null && state.selected === numberNear(place, fit.em);
  const number = isOnSelected ? state.selected : numberNear(place, 0.5 * fit.em);
  if (number === null) addPoint(place);
  else removePoint(number);
}

export function startPointHandles() {
  const classes = () => knownData().classes.map((name, label) => [String(label), name]);
  startMenu(
    "#new-class",
    classes,
    () => String(state.newClass),
    (label) => change({ newClass: Number(label) }),
  );
  pointHandle.addEventListener("focus", () => change({ selected: state.selected ?? numbersByX()[0] }));
  pointHandle.addEventListener("keydown", onPointKey);
  allowArrowKeys(pointHandle, () => pointTarget(state.selected ?? numbersByX()[0]));
  fit.area.addEventListener("dblclick", addOrRemove);
  find("#add-point").addEventListener("click", () => {
    // Clear of the line, where it is easy to see and has an effect. Each new one lands beside the last.
    const shift = (unusedNumber(state.setup.edits) - knownData().points.length) % 12;
    addPoint([fit.width * (0.25 + 0.05 * shift), fit.height * 0.15]);
    redraw();
    pointHandle.focus();
  });
  removeButton.addEventListener("click", () => {
    if (state.selected === null) change({ message: say("select_first") });
    removePoint(state.selected);
  });
}
