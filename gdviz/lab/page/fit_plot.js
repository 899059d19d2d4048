// The points with what the model predicts, or with what the unit that is pointed at gives.

import { lineAt } from "./curve.js";
import { allowDragging } from "./dragging.js";
import { changeDetector, find, keepGreatestHeight, setText } from "./elements.js";
import { curvesNow, drawEquation } from "./fit_curve.js";
import { curvePlaces, fit, fitGround, frameFit, hasRegions, placeInFit } from "./fit_frame.js";
import { drawPoints, keyTo } from "./fit_points.js";
import { drawLineHandles, handleNear, lineNear, startLineHandles } from "./line_handles.js";
import { rowOf } from "./matrix.js";
import { count, short } from "./numbers.js";
import { drawPointHandle, pointNear, startPointHandles } from "./point_handles.js";
import { padded } from "./ranges.js";
import { classOutlines, classRegions, rangeOfUnit, regionPlaces, shadedRangeOf, valueRegions } from "./regions.js";
import { knownData, offers } from "./settings.js";
import { onRedraw, shown, shownGhosts, state } from "./state.js";
import { dots, stroke, through } from "./strokes.js";
import { asPlainText, say, typeset } from "./typeset.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Range } from "./settings.js" */
/** @import { Pointed } from "./state.js" */
/** @typedef {{title: string, ground: SVGElement[], lines: SVGElement[], shaded: Range | null}} Picture */

const LONGEST_CLASS_NAME = 12;

const [hasNewPoints, hasNewNames, hasNewKey] = [changeDetector(), changeDetector(), changeDetector()];

function classTicks() {
  const { classes, xNames } = knownData();
  if (!classes.length || xNames.length > 1) return undefined;
  const ticks = classes.map((name, value) => ({
    value,
    text: name.length > LONGEST_CLASS_NAME ? `${name.slice(0, LONGEST_CLASS_NAME - 1)}…` : name,
  }));
  return ticks.length === 2 ? [ticks[0], { value: 0.5, text: short(0.5) }, ticks[1]] : ticks;
}

/** @type {(problem: DataProblem, theta: number[]) => Picture} */
function modelPicture(problem, theta) {
  const shaded = shadedRangeOf(problem);
  if (!hasRegions()) return { title: say("predictions"), ground: [], lines: curvesNow(problem.trainingPoints), shaded };
  if (shaded) {
    const ground = valueRegions(problem.predictionsAt(theta, regionPlaces().columns).values, shaded);
    return { title: say("predicted", { name: asPlainText(knownData().yName) }), ground, lines: [], shaded };
  }
  // Each stretch of a boundary belongs to two classes, so the first class's outline is not needed.
  const ghosts = shownGhosts().map(({ ghost, position, className }) => {
    const outlines = "model" in ghost.problem ? classOutlines(ghost.problem, ghost.thetaAt(position)) : [];
    return stroke(outlines.slice(1).join(""), `line ghost ${className}`);
  });
  const outlines = classOutlines(problem, theta);
  const ground = [...classRegions(problem, theta, outlines), ...ghosts, stroke(outlines.slice(1).join(""), "boundary")];
  return { title: say("regions"), ground, lines: [], shaded };
}

/**
 * With one x, the unit's values take over the upright axis.
 * @type {(problem: DataProblem, theta: number[], pointed: Pointed) => Picture}
 */
function unitPicture(problem, theta, { layer, unit }) {
  const title = say("unit", { layer: count(layer), unit: count(unit + 1) });
  const { xs, columns } = problem.model.features > 1 ? regionPlaces() : curvePlaces();
  const values = rowOf(problem.valuesAt(theta, columns)[layer], unit);
  const range = rangeOfUnit(values);
  if (problem.model.features > 1) return { title, ground: valueRegions(values, range), lines: [], shaded: range };
  fit.up = padded(range, 0.08);
  const ys = values.map((value) => fit.y(value));
  return { title, ground: [], lines: [stroke(through(fit, xs, ys).d, "line")], shaded: null };
}

function drawFit() {
  const { descent, position, step } = shown();
  const { problem } = descent;
  if (!fit.width || !fit.height || !("model" in problem)) return;
  const [{ xNames, yName }, { pointed }] = [knownData(), state];
  const isHiddenUnit = pointed?.from === null && pointed.layer > 0 && pointed.layer < problem.model.layers.length;
  const hidesPoints = isHiddenUnit && xNames.length === 1;
  if (!state.dragging) frameFit([...problem.points.values()], problem.isLine ? lineAt(descent, 0) : null);
  const theta = descent.thetaAt(position);
  const picture = isHiddenUnit ? unitPicture(problem, theta, pointed) : modelPicture(problem, theta);

  if (hasNewNames(xNames, hidesPoints)) {
    find(".x-name", fit.figure).replaceChildren(...typeset(xNames[0]));
    find(".y-name", fit.figure).replaceChildren(...typeset(hidesPoints ? [] : (xNames[1] ?? yName)));
  }
  fit.drawAxes({ yTicks: hidesPoints ? undefined : classTicks() });
  fit.still.toggleAttribute("hidden", hidesPoints);
  if (hasNewPoints(problem, fit.layout)) drawPoints(problem, shadedRangeOf(problem));
  if (hasNewKey(problem, String(picture.shaded)))
    find(".key", fit.figure).replaceChildren(...keyTo(problem, picture.shaded));
  fit.figure.classList.toggle("has-equation", problem.isLine);
  if (problem.isLine) drawEquation();
  else setText(find(".heading", fit.figure), picture.title);

  const batch = step < descent.last && !descent.isLive ? [...(descent.batchAt(step) ?? [])] : [];
  const inBatch = batch.map((row) => placeInFit(problem.trainingPoints[row]));
  fitGround.replaceChildren(...picture.ground);
  fit.moving.replaceChildren(dots(fit, inBatch, "batch"), ...picture.lines);
  drawLineHandles(canMoveLine());
  drawPointHandle();
}

function canMoveLine() {
  const { problem } = shown().descent;
  return offers("start") && "isLine" in problem && problem.isLine;
}

export function startFitPlot() {
  fit.measure();
  // A unit has another key than the model, and the plot must not jump as the pointer passes over one.
  keepGreatestHeight(find(".key", fit.figure));
  onRedraw(drawFit);
  startLineHandles();
  startPointHandles();
  // The line runs through the points, so a point wins only where the pointer is right on it, or no line is near.
  allowDragging(fit, (place, reach) => {
    const [movesLine, movesPoints] = [canMoveLine(), offers("points")];
    return (
      (movesLine && handleNear(place, reach)) ||
      (movesPoints && pointNear(place, 0.4 * reach)) ||
      (movesLine && lineNear(place, 0.6 * reach)) ||
      (movesPoints && pointNear(place, reach)) ||
      null
    );
  });
}
