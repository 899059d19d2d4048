// Dragging in a plot, by mouse, finger or arrow keys.

import { change } from "./state.js";

/** @import { Plot } from "./plot.js" */
/** @typedef {(place: number[]) => void} Mover Takes the dragged thing's new place, in pixels. */
/** @typedef {{at: number[], begin: () => Mover}} Target */
/** @typedef {(place: number[], reach: number, isTouch: boolean) => Target | null} Finder */

/** In pixels. */
const REACH = { mouse: 12, touch: 22 };
const LEAST_DRAG = 3;
const KEY_MOVE = { usual: 4, shift: 20 };
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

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
 * `onTap` gets a click that was no drag.
 * @type {(plot: Plot, findTarget: Finder, onTap?: Mover) => void}
 */
export function allowDragging(plot, findTarget, onTap) {
  const { area } = plot;
  /** @type {(event: {clientX: number, clientY: number}, isTouch: boolean) => Target | null} */
  const targetOf = (event, isTouch) => findTarget(pointerIn(plot, event), isTouch ? REACH.touch : REACH.mouse, isTouch);
  /** @type {{pointer: number, from: number[], at: number[], move: Mover} | null} */
  let drag = null;
  let hasMoved = false;

  // A finger that lands on nothing is left to scroll the page.
  /** @param {TouchEvent} event */
  const keepFromScrolling = (event) => {
    if (drag) event.preventDefault();
  };
  area.addEventListener("touchstart", keepFromScrolling, { passive: false });
  area.addEventListener("pointerdown", (event) => {
    const target = event.button === 0 && !drag ? targetOf(event, event.pointerType === "touch") : null;
    if (!drag) hasMoved = false;
    if (!target) return;
    area.setPointerCapture(event.pointerId);
    drag = {
      pointer: event.pointerId,
      from: pointerIn(plot, event),
      at: target.at,
      move: target.begin(),
    };
  });
  area.addEventListener("pointermove", (event) => {
    if (!drag) area.classList.toggle("grabbable", targetOf(event, false) !== null);
    if (drag?.pointer !== event.pointerId) return;
    const [x, y] = pointerIn(plot, event);
    // A click that trembles only selects.
    hasMoved ||= distance([x, y], drag.from) >= LEAST_DRAG;
    if (!hasMoved) return;
    change({ dragging: true });
    drag.move([drag.at[0] + x - drag.from[0], drag.at[1] + y - drag.from[1]]);
  });
  area.addEventListener("click", (event) => {
    // A screen reader's click has no place.
    if (!hasMoved && event.detail) onTap?.(pointerIn(plot, event));
  });
  area.addEventListener("lostpointercapture", (event) => {
    if (drag?.pointer !== event.pointerId) return;
    drag = null;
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
