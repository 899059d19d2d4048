// The state as the part of the address after #. A link can be typed or cut short, so whatever is unsound is ignored.

import { objection } from "./points.js";
import { hasValueAt } from "./problem.js";
import { OPENING, offers, settings } from "./settings.js";
import { change, NO_GHOSTS, onRedraw, shownGhosts, state } from "./state.js";

/** @import { Edits, Setup } from "./settings.js" */

/** Browsers refuse an address that changes too often. */
const QUIET_MILLISECONDS = 150;
const LARGEST_NUMBER = 1e30;

/** A page within a notebook or a self-contained deck has none of its own. */
export const hasAddress = !["about:", "data:", "blob:"].includes(location.protocol);

/** @type {(setup: Setup) => Record<string, string>} */
function fieldsOf(setup) {
  return {
    lr: String(setup.lr ?? "auto"),
    optimizer: setup.optimizer,
    momentum: String(setup.momentum),
    batch: String(setup.batch ?? "full"),
    steps: String(setup.steps),
    scale: settings.views[setup.view].kind,
    start: setup.start.join(","),
    points: [...setup.edits].map(([number, point]) => `${number}:${point ?? ""}`).join(";"),
  };
}

/**
 * Only what differs from the opening.
 * @param {Setup} setup
 */
function queryOf(setup) {
  const opening = fieldsOf(OPENING);
  return new URLSearchParams(Object.entries(fieldsOf(setup)).filter(([name, text]) => text !== opening[name]));
}

export function stateAsText() {
  const query = queryOf(state.setup);
  if (state.position !== null) query.set("step", String(Math.round(state.position)));
  if (state.showsArithmetic) query.set("arithmetic", "on");
  if (state.otherRate !== null) query.set("other_lr", String(state.otherRate));
  for (const { ghost, place } of shownGhosts()) query.set(`ghost${place + 1}`, String(queryOf(ghost.setup)));
  return String(query).replace(/%(2C|3A|3B)/g, decodeURIComponent);
}

export function link() {
  return `${location.href.split("#")[0]}#${stateAsText()}`;
}

/**
 * NaN unless it is an ordinary number.
 * @param {string | null | undefined} text
 */
function numberIn(text) {
  const value = text?.trim() ? Number(text) : Number.NaN;
  return Math.abs(value) < LARGEST_NUMBER ? value : Number.NaN;
}

/** @type {(value: number, least: number, most: number) => boolean} */
function isWholeWithin(value, least, most) {
  return Number.isInteger(value) && value >= least && value <= most;
}

/** @type {(text: string) => Edits | null} */
function editsIn(text) {
  const edits = new Map();
  for (const entry of text.split(";")) {
    const [number, values] = entry.split(":");
    const point = values ? values.split(",").map(numberIn) : null;
    const isSound = point ? point.length === 2 && !point.some(Number.isNaN) : values === "";
    if (!isSound || !isWholeWithin(numberIn(number), 0, Infinity)) return null;
    edits.set(Number(number), point);
  }
  return objection(edits) ? null : edits;
}

/**
 * A link sets only what the page's controls could.
 * @param {URLSearchParams} query
 */
function setupIn(query) {
  const setup = { ...OPENING };
  const [lr, momentum, batch, steps] = ["lr", "momentum", "batch", "steps"].map((name) => numberIn(query.get(name)));
  const optimizer = query.get("optimizer") ?? "";
  const view = settings.views.findIndex(({ kind }) => kind === query.get("scale"));
  const start = query.get("start")?.split(",").map(numberIn) ?? [];
  const followsMomentum = offers("momentum") && optimizer === settings.optimizers[OPENING.optimizer].withMomentum;
  if (Object.hasOwn(settings.optimizers, optimizer) && (offers("optimizer") || followsMomentum)) {
    setup.optimizer = optimizer;
  }
  if (offers("scale") && view >= 0) setup.view = view;
  if (query.get("lr") === "auto" && (offers("lr") || setup.view !== OPENING.view)) setup.lr = null;
  if (lr > 0 && (offers("lr") || offers("momentum"))) setup.lr = lr;
  if (offers("momentum") && momentum >= 0 && momentum < 1) setup.momentum = momentum;
  if (offers("batch_size") && query.get("batch") === "full") setup.batch = null;
  if (offers("batch_size") && isWholeWithin(batch, 1, Infinity)) setup.batch = batch;
  if (offers("epochs") && isWholeWithin(steps, 1, settings.mostSteps)) setup.steps = steps;
  if (offers("points")) setup.edits = editsIn(query.get("points") ?? "") ?? OPENING.edits;
  if (offers("start") && start.length === OPENING.start.length && hasValueAt(setup, start)) setup.start = start;
  return setup;
}

/** @param {string} address */
function readAddress(address) {
  const query = new URLSearchParams(new URL(address).hash.slice(1));
  const step = numberIn(query.get("step"));
  const otherRate = numberIn(query.get("other_lr"));
  const ghosts = NO_GHOSTS.map((_, place) => (offers("ghost") ? query.get(`ghost${place + 1}`) : null));
  change({
    setup: setupIn(query),
    ghosts: ghosts.map((ghost) => (ghost === null ? null : setupIn(new URLSearchParams(ghost)))),
    otherRate: otherRate > 0 && (offers("lr") || offers("momentum")) ? otherRate : null,
    position: isWholeWithin(step, 0, Infinity) ? step : null,
    showsArithmetic: query.has("arithmetic"),
    playing: false,
    selected: null,
  });
}

export function followAddress() {
  if (!hasAddress) return;
  let timer = 0;
  readAddress(location.href);
  window.addEventListener("hashchange", (event) => readAddress(event.newURL));
  onRedraw(() => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (stateAsText() !== location.hash.slice(1)) history.replaceState(null, "", link().replace(/#$/, ""));
    }, QUIET_MILLISECONDS);
  });
}
