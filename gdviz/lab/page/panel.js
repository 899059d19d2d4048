// The controls behind "More", which set how the run is trained.

import { find, findInput, setText } from "./elements.js";
import { Ladder } from "./ladder.js";
import { startMenu } from "./menu.js";
import { count, short } from "./numbers.js";
import { inEachDecade } from "./ranges.js";
import { isLikeOpening, OPENING, offers, settings } from "./settings.js";
import { change, changeSetup, onRedraw, shown, state } from "./state.js";
import { say } from "./typeset.js";

const MOMENTUMS = Array.from({ length: 100 }, (_, hundredths) => hundredths / 100);
const COUNT_DIGITS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
const POWERS_OF_TWO = [16, 32, 64, 128];
/** A teacher who offers no more of the panel's controls than this means them to be seen at once. */
const FEW_CONTROLS = 3;

/** @type {(low: number, high: number) => number[]} */
function roundCounts(low, high) {
  return inEachDecade(COUNT_DIGITS, low, high).filter(Number.isInteger);
}

function startOptimizer() {
  const choices = () =>
    Object.entries(settings.optimizers).map(([name, each]) => [
      name,
      each[shown().descent.batch ? "title" : "fullBatchTitle"],
    ]);
  startMenu(
    "#optimizer",
    choices,
    () => state.setup.optimizer,
    (optimizer) => changeSetup({ optimizer }),
  );
}

function startMomentum() {
  const ladder = new Ladder("#momentum", (momentum) => {
    const { lr, optimizer, setup } = shown().descent;
    // The rate stays as it is, even if this makes plain descent into another optimizer.
    changeSetup({ momentum, lr, optimizer: optimizer.withMomentum ?? setup.optimizer });
  });
  onRedraw(() => {
    const { optimizer, setup } = shown().descent;
    const momentum = optimizer.withMomentum === setup.optimizer ? setup.momentum : 0;
    const text = optimizer.withMomentum ? short(momentum, 7) : "–";
    ladder.show(MOMENTUMS, momentum, text);
    ladder.input.disabled = !optimizer.withMomentum;
    setText(find("#momentum-value"), text);
  });
}

function startBatchSize() {
  const ladder = new Ladder("#batch-size", (size) => {
    changeSetup({ batch: size < shown().descent.problem.rows ? size : null });
  });
  onRedraw(() => {
    const { batch, problem } = shown().descent;
    const sizes = [
      ...roundCounts(1, problem.rows),
      ...POWERS_OF_TWO.filter((size) => size < problem.rows),
      problem.rows,
    ];
    const text = batch ? count(batch) : say("full_batch");
    ladder.show(sizes, batch ?? problem.rows, text);
    setText(find("#batch-size-value"), text);
  });
}

function startSteps() {
  const ladder = new Ladder("#steps", (steps) => changeSetup({ steps }));
  onRedraw(() => {
    const { steps, setup, isLive } = shown().descent;
    setText(find("[for=steps]"), say(isLive ? "epochs" : "steps"));
    ladder.show(roundCounts(1, settings.mostSteps), setup.steps, count(steps));
    setText(find("#steps-value"), count(steps));
  });
}

/**
 * A rate means something else on scaled x, so each side of the switch has its own.
 * @param {number} view
 */
export function switchView(view) {
  const { setup, otherRate } = state;
  /** @param {number} side */
  const firstRate = (side) => (side === OPENING.view && isLikeOpening(setup) ? OPENING.lr : null);
  change({ otherRate: setup.lr === firstRate(setup.view) ? null : setup.lr });
  changeSetup({ view, lr: otherRate ?? firstRate(view) });
}

function startScale() {
  const toggle = findInput("#scale");
  toggle.addEventListener("change", () => switchView(Number(toggle.checked)));
  onRedraw(() => {
    toggle.checked = state.setup.view === 1;
  });
}

function showControls() {
  const isNetwork = state.setup.layers.length > 0;
  /** @type {Record<string, boolean>} */
  const applies = { activation: isNetwork, degree: !isNetwork };
  for (const control of document.querySelectorAll("[data-control]")) {
    const name = control.getAttribute("data-control") ?? "";
    control.toggleAttribute("hidden", !offers(name) || applies[name] === false);
  }
}

/** @param {boolean} isOpen */
function setPanel(isOpen) {
  find("#panel").hidden = !isOpen;
  find("#more").setAttribute("aria-expanded", String(isOpen));
  change({});
}

export function startPanel() {
  const starters = {
    optimizer: startOptimizer,
    momentum: startMomentum,
    batch_size: startBatchSize,
    epochs: startSteps,
    scale: startScale,
  };
  for (const [control, start] of Object.entries(starters)) if (settings.controls.includes(control)) start();
  onRedraw(showControls);
  const inPanel = settings.controls.filter((control) => offers(control) && control !== "lr" && control !== "start");
  const isFew = inPanel.length <= FEW_CONTROLS;
  find("#more").hidden = isFew;
  find("#more").addEventListener("click", () => setPanel(Boolean(find("#panel").hidden)));
  document.body.classList.toggle("few-controls", isFew);
  setPanel(isFew && inPanel.length > 0);
}
