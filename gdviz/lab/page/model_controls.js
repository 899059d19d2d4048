// The controls behind "More" that choose the model and its cost.

import { find, setText } from "./elements.js";
import { Ladder } from "./ladder.js";
import { startMenu } from "./menu.js";
import { count, percent, short } from "./numbers.js";
import { switchView } from "./panel.js";
import { objection } from "./points.js";
import { inEachDecade } from "./ranges.js";
import { highestDegree, isLikeOpening, knownData, knownMaths, OPENING, offers } from "./settings.js";
import { change, changeSetup, onRedraw, shown, state } from "./state.js";
import { say } from "./typeset.js";

/** @import { Setup } from "./settings.js" */

const STRENGTHS = inEachDecade([1, 2, 3, 5], 1e-5, 100);
const USUAL_STRENGTH = 0.01;
const TEST_SHARES = Array.from({ length: 19 }, (_, twentieths) => twentieths / 20);
const USUAL_UNITS = 4;
const USUAL_EPOCHS = 2000;

/**
 * Powers and hidden units are of little use on x as it is, so the first of them switches the scaling on.
 * @param {Partial<Setup>} changes
 */
function changeModel(changes) {
  const { degree, layers, view } = state.setup;
  if (degree === 1 && !layers.length && view === 0 && offers("scale")) switchView(1);
  changeSetup(changes);
}

/**
 * Another network starts from its own first weights.
 * @param {Partial<Setup>} changes
 */
export function changeNetwork(changes) {
  changeModel(changes);
  change({ position: state.playing ? 0 : null, pointed: null });
}

/** @param {number[]} layers */
function changeLayers(layers) {
  const { setup } = state;
  if (layers.length > knownMaths().mostLayers || layers.length === setup.layers.length) return;
  changeNetwork({ layers });
  if (layers.length && setup.layers.length) return;
  // A rate and a length mean something else with hidden layers than without.
  const isAsOpened = isLikeOpening({ layers });
  const lr = isAsOpened && state.setup.view === OPENING.view ? OPENING.lr : null;
  changeSetup({ lr, steps: isAsOpened ? OPENING.steps : USUAL_EPOCHS });
}

function startLayers() {
  find("#add-layer").addEventListener("click", () => {
    changeLayers([...state.setup.layers, state.setup.layers.at(-1) ?? USUAL_UNITS]);
  });
  find("#remove-layer").addEventListener("click", () => changeLayers(state.setup.layers.slice(0, -1)));
  onRedraw(() => {
    const { length } = state.setup.layers;
    setText(find("#layers-value"), count(length));
    find("#add-layer").setAttribute("aria-disabled", String(length === knownMaths().mostLayers));
    find("#remove-layer").setAttribute("aria-disabled", String(length === 0));
  });
}

function startDegree() {
  const ladder = new Ladder("#degree", (degree) => {
    // A curve takes far more steps to find than a line.
    const isFirstCurve = state.setup.degree === 1 && offers("epochs");
    changeModel({ degree, steps: Math.max(state.setup.steps, isFirstCurve ? USUAL_EPOCHS : 0) });
  });
  onRedraw(() => {
    const degrees = Array.from({ length: highestDegree() }, (_, below) => below + 1);
    ladder.show(degrees, state.setup.degree, count(state.setup.degree));
    setText(find("#degree-value"), count(state.setup.degree));
  });
}

function startLoss() {
  const choices = () =>
    Object.entries(knownMaths().losses)
      .filter(([, loss]) => loss.forClasses === knownData().classes.length > 0)
      .map(([name, loss]) => [name, loss.title]);
  startMenu(
    "#loss",
    choices,
    () => state.setup.loss,
    (loss) => changeSetup({ loss }),
  );
}

function startPenalty() {
  const kindOf = ({ l1, l2 } = state.setup) => `${l1 ? "l1" : ""}${l2 ? "l2" : ""}`;
  const strengthOf = ({ l1, l2 } = state.setup) => l1 || l2 || USUAL_STRENGTH;
  /** @type {(kind: string, strength: number) => void} */
  const setPenalty = (kind, strength) => {
    // Where the teacher gave both, they keep their proportion.
    const l2 = kind === "l1l2" ? Number(((strength * OPENING.l2) / OPENING.l1).toPrecision(6)) : strength;
    changeSetup({ l1: kind.includes("l1") ? strength : 0, l2: kind.includes("l2") ? l2 : 0 });
  };
  const choices = () => [
    ["", say("no_penalty")],
    ["l1", say("l1")],
    ["l2", say("l2")],
    ...(kindOf(OPENING) === "l1l2" ? [["l1l2", `${say("l1")} + ${say("l2")}`]] : []),
  ];
  startMenu("#penalty", choices, kindOf, (kind) => setPenalty(kind, strengthOf()));
  const ladder = new Ladder("#strength", (strength) => setPenalty(kindOf(), strength));
  onRedraw(() => {
    find("#strength-setting").hidden = !kindOf();
    ladder.show(STRENGTHS, strengthOf(), short(strengthOf()));
    setText(find("#strength-value"), short(strengthOf()));
  });
}

function startTestShare() {
  const ladder = new Ladder("#test", (test) => {
    if (objection({ ...state.setup, test })) change({ message: say("too_few_to_test") });
    else changeSetup({ test });
  });
  onRedraw(() => {
    const { setup, problem } = shown().descent;
    const rows = "points" in problem ? problem.points.size : 0;
    // A share that holds back no point would stop an arrow key short of those that do.
    const shares = TEST_SHARES.filter((share) => !share || share * rows >= 0.5);
    const text = setup.test ? percent(setup.test) : say("no_test");
    ladder.show(shares, setup.test, text);
    setText(find("#test-value"), text);
  });
}

export function startModelControls() {
  const activations = Object.entries(knownMaths().activations).map(([name, { title }]) => [name, title]);
  startMenu(
    "#activation",
    () => activations,
    () => state.setup.activation,
    (activation) => changeNetwork({ activation }),
  );
  startLayers();
  startDegree();
  startLoss();
  startPenalty();
  startTestShare();
}
