// Dragging in a plot, by mouse, finger or arrow keys.

import { find } from "./elements.js";
import { change } from "./state.js";

/** @import { Plot } from "./plot.js" */
/** @typedef {(place: number[]) => void} Mover Takes the dragged thing's new place, in pixels. */
/** @typedef {{at: number[], begin: () => Mover, isHandle?: boolean}} Target A handle is drawn as a ring. */
/** @typedef {(place: number[], reach: number, isTouch: boolean) => Target | null} Finder */

/** In pixels. */
const REACH = { mouse: 12, touch: 22 };
const LEAST_DRAG = { mouse: 3, touch: 6 };
const KEY_MOVE = { usual: 4, shift: 20 };
const HOLD_MILLISECONDS = 300;
/** @type {Record<string, number[]>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(first: number[], second: number[]) => number} */
export function distance(first, second) {
  return Math.hypot(first[0] - second[0], first[1] - second[1]);
}

/**
 * A deck such as reveal.js scales its slides.
 * @type {(plot: Plot, event: {clientX: number, clientY: number}) => number[]}
 */
export function pointerIn(plot, { clientX, clientY }) {
  const box = plot.area.getBoundingClientRect();
  return [((clientX - box.left) * plot.width) / box.width, ((clientY - box.top) * plot.height) / box.height];
}

/**
 * Points and lines cover much of a plot, so a finger that swipes up or down from one is scrolling. To drag it, the
 * finger rests there first, or sets off sideways.
 * @type {(down: PointerEvent, now: PointerEvent) => boolean}
 */
function isScrolling(down, now) {
  const canScroll = [document.documentElement, find("main")].some((box) => box.scrollHeight > box.clientHeight + 1);
  const isUpright = Math.abs(now.clientY - down.clientY) > Math.abs(now.clientX - down.clientX);
  return down.pointerType === "touch" && canScroll && isUpright && now.timeStamp - down.timeStamp < HOLD_MILLISECONDS;
}

/**
 * A click that was no drag picks up its target and leaves it where it is, and then goes to `onTap`.
 * @type {(plot: Plot, findTarget: Finder, onTap?: Mover) => void}
 */
export function allowDragging(plot, findTarget, onTap) {
  const { area } = plot;
  /** @param {PointerEvent} event */
  const kindOf = (event) => (event.pointerType === "touch" ? "touch" : "mouse");
  /** @param {PointerEvent} event */
  const targetOf = (event) => findTarget(pointerIn(plot, event), REACH[kindOf(event)], kindOf(event) === "touch");
  /** @type {{down: PointerEvent, from: number[], target: Target, move: Mover | null} | null} */
  let press = null;
  let hasMoved = false;

  area.addEventListener("pointerdown", (event) => {
    if (press || event.button !== 0) return;
    hasMoved = false;
    const target = targetOf(event);
    if (!target) return;
    area.setPointerCapture(event.pointerId);
    press = { down: event, from: pointerIn(plot, event), target, move: null };
  });
  area.addEventListener("pointermove", (event) => {
    if (!press) area.classList.toggle("grabbable", targetOf(event) !== null);
    if (press?.down.pointerId !== event.pointerId) return;
    const { down, from, target } = press;
    const [x, y] = pointerIn(plot, event);
    // A click that trembles only selects.
    hasMoved ||= distance([x, y], from) >= LEAST_DRAG[kindOf(event)];
    if (!hasMoved) return;
    if (!press.move && !target.isHandle && isScrolling(down, event)) {
      press = null;
      return;
    }
    press.move ??= target.begin();
    change({ dragging: true });
    press.move([target.at[0] + x - from[0], target.at[1] + y - from[1]]);
  });
  /** @param {TouchEvent} event */
  const keepFromScrolling = (event) => {
    if (press?.move || press?.target.isHandle) event.preventDefault();
  };
  area.addEventListener("touchmove", keepFromScrolling, { passive: false });
  area.addEventListener("pointerup", (event) => {
    if (press?.down.pointerId === event.pointerId && !hasMoved) press.target.begin();
  });
  area.addEventListener("click", (event) => {
    // A screen reader's click has no place.
    if (!hasMoved && event.detail) onTap?.(pointerIn(plot, event));
  });
  // A finger that rests would open the browser's menu.
  area.addEventListener("contextmenu", (event) => press && event.preventDefault());
  area.addEventListener("lostpointercapture", (event) => {
    if (press?.down.pointerId !== event.pointerId) return;
    press = null;
    change({ dragging: false });
  });
}

/** @type {(handle: HTMLElement, findTarget: () => Target | null) => void} */
export function allowArrowKeys(handle, findTarget) {
  handle.addEventListener("keydown", (event) => {
    const [way, target] = [ARROWS[event.key], findTarget()];
    if (!way || !target || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const length = event.shiftKey ? KEY_MOVE.shift : KEY_MOVE.usual;
    target.begin()(target.at.map((value, axis) => value + way[axis] * length));
  });
}

/** @type {(handle: HTMLElement, place: number[] | null) => void} */
export function placeHandle(handle, place) {
  handle.hidden = place === null;
  if (place) handle.style.translate = `${place[0]}px ${place[1]}px`;
}
