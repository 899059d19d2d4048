// The state as the part of the address after #. A link can be typed or cut short, so whatever is unsound is ignored.

import { fingerprint } from "./fingerprint.js";
import { objection } from "./points.js";
import { hasValueAt, problemOf } from "./problem.js";
import { highestDegree, isLikeOpening, knownData, knownMaths, OPENING, offers, settings } from "./settings.js";
import { change, NO_GHOSTS, OPENING_POSITION, onRedraw, state } from "./state.js";
import { say } from "./typeset.js";

/** @import { Edits, Setup } from "./settings.js" */

/** Browsers refuse an address that changes too often. */
const QUIET_MILLISECONDS = 150;
const LARGEST_NUMBER = 1e30;

/** A page within a notebook or a self-contained deck has none of its own. */
const hasAddress = !["about:", "data:", "blob:"].includes(location.protocol);
const THIS_COMPUTER = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
/** Whether the page's address would open on another computer. */
export const isOnTheWeb = ["http:", "https:"].includes(location.protocol) && !THIS_COMPUTER.test(location.hostname);

/** A link holds only what differs from the opening, so on a page with another problem it would give another run. */
function pageFingerprint() {
  const { opening, controls, schedule, data } = settings;
  const cost = data
    ? [data.points, data.output, data.firstWeights, settings.maths?.losses[opening.loss]]
    : settings.function?.value;
  return fingerprint(JSON.stringify([opening, controls, schedule?.program, cost]));
}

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
    layers: setup.layers.join(",") || "none",
    activation: setup.activation,
    draw: String(setup.draw),
    degree: String(setup.degree),
    loss: setup.loss,
    l1: String(setup.l1),
    l2: String(setup.l2),
    test: String(setup.test),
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

export function stateAsText({ setup, position, showsArithmetic, otherRate, ghosts } = state) {
  const query = queryOf(setup);
  if (position !== OPENING_POSITION) query.set("step", position === null ? "end" : String(Math.round(position)));
  if (showsArithmetic) query.set("arithmetic", "on");
  if (otherRate !== null) query.set("other_lr", String(otherRate));
  for (const [place, ghost] of ghosts.entries()) if (ghost) query.set(`ghost${place + 1}`, String(queryOf(ghost)));
  return String(query).replace(/%(2C|3A|3B)/g, decodeURIComponent);
}

function pageAddress() {
  return location.href.split("#")[0];
}

/** Off the web, the address would only give away the sender's folders. That link is pasted into a copy of the page. */
export function link() {
  if (isOnTheWeb && !settings.hasOwnTable) return `${pageAddress()}#${stateAsText()}`;
  // A phone may give a file's whole path as one part of the address, with its slashes encoded.
  const file = hasAddress ? location.pathname.split(/\/|%2F|%5C/i).at(-1) : "";
  return `${file}#${[`page=${pageFingerprint()}`, stateAsText()].filter(Boolean).join("&")}`;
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
    const isSound = point ? point.length === knownData().xNames.length + 1 && !point.some(Number.isNaN) : values === "";
    if (!isSound || !isWholeWithin(numberIn(number), 0, Infinity)) return null;
    edits.set(Number(number), point);
  }
  return edits;
}

/**
 * The choices of a model and its cost.
 * @param {URLSearchParams} query
 */
function modelIn(query) {
  const { activations, losses, mostLayers, mostUnits } = knownMaths();
  const setup = { ...OPENING };
  const [draw, degree, test] = ["draw", "degree", "test"].map((name) => numberIn(query.get(name)));
  const [activation, loss] = [query.get("activation") ?? "", query.get("loss") ?? ""];
  const layers = query.get("layers") === "none" ? [] : (query.get("layers") ?? "").split(",").map(numberIn);
  const hasRoom = layers.length <= mostLayers && layers.every((units) => isWholeWithin(units, 1, mostUnits));
  if (offers("layers") && hasRoom) setup.layers = layers;
  if (offers("activation") && Object.hasOwn(activations, activation)) setup.activation = activation;
  if (offers("start") && isWholeWithin(draw, 0, Infinity)) setup.draw = draw;
  if (offers("degree") && isWholeWithin(degree, 1, highestDegree())) setup.degree = degree;
  if (offers("loss") && Object.hasOwn(losses, loss) && !losses[loss].forClasses) setup.loss = loss;
  for (const name of /** @type {const} */ (["l1", "l2"])) {
    if (offers("penalty") && numberIn(query.get(name)) >= 0) setup[name] = numberIn(query.get(name));
  }
  const edits = (offers("points") && editsIn(query.get("points") ?? "")) || OPENING.edits;
  const points = { edits, test: offers("test") && test >= 0 && test < 1 ? test : OPENING.test };
  return objection(points) ? setup : { ...setup, ...points };
}

/**
 * A link sets only what the page's controls could.
 * @param {URLSearchParams} query
 */
function setupIn(query) {
  const setup = settings.data ? modelIn(query) : { ...OPENING };
  // The first hidden layer, and the last to go, set the rate and the length too.
  const isOtherKind = !isLikeOpening(setup);
  const [lr, momentum, batch, steps] = ["lr", "momentum", "batch", "steps"].map((name) => numberIn(query.get(name)));
  const optimizer = query.get("optimizer") ?? "";
  const view = settings.views.findIndex(({ kind }) => kind === query.get("scale"));
  const start = query.get("start")?.split(",").map(numberIn) ?? [];
  const followsMomentum = offers("momentum") && optimizer === settings.optimizers[OPENING.optimizer].withMomentum;
  if (Object.hasOwn(settings.optimizers, optimizer) && (offers("optimizer") || followsMomentum)) {
    setup.optimizer = optimizer;
  }
  if (offers("scale") && view >= 0) setup.view = view;
  if (query.get("lr") === "auto" && (offers("lr") || isOtherKind || setup.view !== OPENING.view)) setup.lr = null;
  if (lr > 0 && (offers("lr") || offers("momentum"))) setup.lr = lr;
  if (offers("momentum") && momentum >= 0 && momentum < 1) setup.momentum = momentum;
  if (offers("batch_size") && query.get("batch") === "full") setup.batch = null;
  if (offers("batch_size") && isWholeWithin(batch, 1, Infinity)) setup.batch = batch;
  if ((offers("epochs") || isOtherKind) && isWholeWithin(steps, 1, settings.mostSteps)) setup.steps = steps;
  // Only a model that has a surface can be given another start, whichever the page opened with.
  const { size } = problemOf({ ...setup, layers: [], degree: 1 });
  if (offers("start") && start.length === size && hasValueAt(setup, start)) setup.start = start;
  return setup;
}

/**
 * The reverse of `stateAsText`.
 * @param {string} text
 */
export function restoreState(text) {
  const query = new URLSearchParams(text);
  const step = numberIn(query.get("step"));
  const restingPosition = query.get("step") === "end" ? null : OPENING_POSITION;
  const otherRate = numberIn(query.get("other_lr"));
  const ghosts = NO_GHOSTS.map((_, place) => (offers("ghost") ? query.get(`ghost${place + 1}`) : null));
  change({
    setup: setupIn(query),
    ghosts: ghosts.map((ghost) => (ghost === null ? null : setupIn(new URLSearchParams(ghost)))),
    otherRate: otherRate > 0 && (offers("lr") || offers("momentum")) ? otherRate : null,
    position: isWholeWithin(step, 0, Infinity) ? step : restingPosition,
    showsArithmetic: query.has("arithmetic"),
    playing: false,
    selected: null,
    pointed: null,
    message: "",
  });
}

/**
 * Another site's link may have a # too. To open it would put every setting back.
 * @param {string} text
 */
export function isLinkToARun(text) {
  const afterHash = text.split("#")[1];
  const names = [...Object.keys(fieldsOf(OPENING)), "page", "step", "arithmetic", "other_lr"];
  const fields = [...new URLSearchParams(afterHash).keys()];
  return afterHash === "" || fields.some((name) => names.includes(name) || /^ghost\d$/.test(name));
}

/**
 * Only the part after # counts, since each copy of the page has its own address.
 * @param {string} text
 */
export function openLink(text) {
  const afterHash = text.split("#")[1] ?? "";
  const page = new URLSearchParams(afterHash).get("page");
  if (page !== null && page !== pageFingerprint()) change({ message: say("other_page") });
  else restoreState(afterHash);
}

export function followAddress() {
  if (!hasAddress) return;
  let timer = 0;
  openLink(location.href);
  window.addEventListener("hashchange", (event) => openLink(event.newURL));
  onRedraw(() => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // The address opens the teacher's table, for which the settings of a student's own are not meant.
      const text = settings.hasOwnTable ? "" : stateAsText();
      if (text !== location.hash.slice(1)) history.replaceState(null, "", pageAddress() + (text && `#${text}`));
    }, QUIET_MILLISECONDS);
  });
}
