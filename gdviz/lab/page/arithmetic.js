// The update that leaves the present step: each line in symbols, and then with this step's numbers.

import { changeDetector, element, find, keepGreatestHeight } from "./elements.js";
import { count, short, steady } from "./numbers.js";
import { settings } from "./settings.js";
import { change, onRedraw, shown, state } from "./state.js";
import { inPlace, say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { SlotFiller } from "./typeset.js" */

/** Terms that differ from step to step, beside the optimizer's memory. They keep their trailing zeros. */
const CHANGING = /^(theta|g|alpha)1?$/;

const hasNewUpdate = changeDetector();
/** A rule of several lines is worked for one parameter at a time. */
let chosenColumn = 0;

/**
 * @param {Descent} descent
 * @param {number} column
 * @param {Record<string, Float64Array>} terms
 * @param {boolean} isKnown Whether the run makes this update. After its last, there are only symbols.
 */
function workedFor(descent, column, terms, isKnown) {
  const { optimizer, rule, setup, problem } = descent;
  const shrinks = descent.isProximal && column < problem.weights;
  const { lines, definitions } = (shrinks ? rule : optimizer.plain).formulas;
  const sloped = settings.sloped[shrinks ? (setup.l2 ? "shrunkWithL2" : "shrunk") : "plain"];

  /** @type {SlotFiller} */
  const fill = (term, place) => {
    if (term === "parameter") return settings.views[setup.view].names[column];
    if (term === "sloped") return sloped[descent.batch ? "batch" : "full"];
    const value = terms[term][column] ?? terms[term][0];
    if (term === "t") return [count(value)];
    const changes = CHANGING.test(term) || term.replace(/1$/, "") in rule.memory;
    return inPlace(changes ? steady(value) : short(value, 6), place);
  };
  const rows = lines.map(({ symbols, numbers }) =>
    element(
      "div",
      "row",
      element("span", "symbols", ...typeset(symbols, fill)),
      element("span", "numbers", ...(isKnown ? typeset(numbers, fill) : [])),
    ),
  );
  return { rows, definitions: definitions.map((parts) => element("span", "", ...typeset(parts, fill))) };
}

function drawArithmetic() {
  const { descent, step } = shown();
  // More parameters than a surface has are too many to work through.
  const isShown = state.showsArithmetic && descent.problem.size <= 2;
  find("#arithmetic").hidden = !isShown;
  if (!isShown || !hasNewUpdate(descent, step, chosenColumn)) return;
  const { optimizer, path, setup } = descent;
  const isKnown = step < descent.steps;
  const terms = descent.termsAt(Math.min(step, descent.steps - 1));
  const showsOne = path.length > 1 && optimizer.plain.formulas.lines.length > 1;
  const columns = showsOne ? [chosenColumn] : path.map((_, column) => column);
  if (settings.interceptFirst) columns.reverse();
  const worked = columns.map((column) => workedFor(descent, column, terms, isKnown));
  find("#arithmetic-heading").textContent = isKnown
    ? `${say("step")} ${count(step)} → ${count(step + 1)}`
    : say("ends_here");
  find("#definitions").replaceChildren(...worked.flatMap(({ definitions }) => definitions));
  find("#worked").replaceChildren(...worked.flatMap(({ rows }) => rows));
  find("#other-parameter").hidden = !showsOne;
  find("#other-parameter span").replaceChildren(...typeset(settings.views[setup.view].names[1 - chosenColumn] ?? []));
}

export function startArithmetic() {
  find("#other-parameter").addEventListener("click", () => {
    chosenColumn = 1 - chosenColumn;
    change({});
  });
  find("#hide-arithmetic").addEventListener("click", () => {
    change({ showsArithmetic: false });
    find("#play").focus();
  });
  const forgetHeight = keepGreatestHeight(find("#arithmetic"));
  const hasNewRule = changeDetector();
  onRedraw(() => {
    if (hasNewRule(state.setup.optimizer)) forgetHeight();
    drawArithmetic();
  });
}
