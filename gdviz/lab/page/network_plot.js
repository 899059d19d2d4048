// The network: a tile for each unit and a link for each weight, the buttons that change it, and what is pointed at.

import { ARROWS, pointerIn } from "./dragging.js";
import { changeDetector, element, find, inColour, setText, shape } from "./elements.js";
import { changeNetwork } from "./model_controls.js";
import { NetworkFrame, networkPlot } from "./network_frame.js";
import { clamp, count, steady } from "./numbers.js";
import { knownData, knownMaths } from "./settings.js";
import { change, onRedraw, shown, state } from "./state.js";
import { stroke } from "./strokes.js";
import { drawTiles, layOutTiles } from "./tiles.js";
import { asPlainText, say } from "./typeset.js";

/** @import { Model } from "./model.js" */
/** @import { Pointed } from "./state.js" */

/** The widest link, in sizes of type, and the weight at which a link has three quarters of that. */
const LINK_WIDTH = { widest: 0.5, atWeight: 3.5 };

const hasNewShape = changeDetector();
let networkFrame = new NetworkFrame([1, 1]);

/** @type {(layer: number, more: number) => HTMLElement} */
function unitButton(layer, more) {
  const button = element("button", "quiet", more > 0 ? "+" : "−");
  button.id = `${more > 0 ? "add" : "remove"}-unit-${layer + 1}`;
  button.title = say(more > 0 ? "add_unit" : "remove_unit", { layer: count(layer + 1) });
  button.setAttribute("aria-label", button.title);
  const units = state.setup.layers[layer] + more;
  if (units < 1 || units > knownMaths().mostUnits) button.setAttribute("aria-disabled", "true");
  else button.addEventListener("click", () => changeNetwork({ layers: state.setup.layers.with(layer, units) }));
  return button;
}

/** @param {Model} model */
function layOutNetwork({ widths }) {
  const { xNames, yName, classes } = knownData();
  const chances = classes.slice(classes.length === 2 ? 1 : 0).map((name) => say("chance_of", { name }));
  const outputs = classes.length ? chances : [asPlainText(yName)];
  networkFrame = new NetworkFrame(widths);
  layOutTiles(networkFrame, [xNames.map(asPlainText), ...state.setup.layers.map(() => []), outputs]);
  setText(find(".heading span", networkPlot.figure), say("network", { shape: widths.join("-") }));
  networkPlot.figure.classList.toggle("blank", xNames.length > 2);
  const focused = document.activeElement?.closest("#unit-counts button")?.id;
  const pairs = state.setup.layers.map((_, layer) => {
    const pair = element("div", "", unitButton(layer, -1), unitButton(layer, 1));
    pair.style.cssText = `left: ${networkFrame.middles[layer + 1][0][0]}px; max-width: ${0.88 * networkFrame.gap}px`;
    return pair;
  });
  find("#unit-counts").replaceChildren(...pairs);
  if (focused) document.getElementById(focused)?.focus();
}

/**
 * Links of one sign and width are one path, since a browser is slow with hundreds.
 * @type {(model: Model, theta: number[]) => SVGElement[]}
 */
function linksOf({ layers }, theta) {
  /** @type {Map<number, string>} By their width in half pixels, with the weight's sign. */
  const paths = new Map();
  for (const [before, { inputs, units, firstWeight }] of layers.entries()) {
    for (let place = 0; place < inputs * units; place++) {
      const weight = theta[firstWeight + place];
      const width = LINK_WIDTH.widest * networkPlot.em * Math.tanh(Math.abs(weight) / LINK_WIDTH.atWeight);
      const kind = Math.sign(weight) * Math.ceil(2 * width);
      // A weight that an L1 penalty holds at 0 has no link.
      if (kind)
        paths.set(
          kind,
          (paths.get(kind) ?? "") + networkFrame.link(before + 1, Math.floor(place / units), place % units),
        );
    }
  }
  return [...paths]
    .sort(([first], [second]) => Math.abs(first) - Math.abs(second))
    .map(([kind, d]) =>
      inColour(shape("path", { d, class: "link", "stroke-width": Math.abs(kind) / 2 }), Number(kind > 0)),
    );
}

/**
 * Writes the number of what is pointed at, and returns its outline.
 * @type {(model: Model, theta: number[]) => SVGElement[]}
 */
function drawPointed({ layers, widths }, theta) {
  const [tip, { pointed }] = [find("#pointed"), state];
  const isThere = pointed !== null && pointed.layer > 0 && pointed.unit < widths[pointed.layer];
  tip.setAttribute("aria-live", state.playing ? "off" : "polite");
  if (!isThere) {
    setText(tip, "");
    return [];
  }
  const [{ layer, unit, from }, { side }] = [pointed, networkFrame];
  const { firstWeight, firstBias, units } = layers[layer - 1];
  const [x, y] = networkFrame.middles[layer][unit];
  const [left, top, right, bottom] =
    from === null ? [x, y - side / 2, x, y - side / 2] : networkFrame.endsOf(layer, from, unit);
  const value = theta[from === null ? firstBias + unit : firstWeight + from * units + unit];
  setText(tip, `${say(from === null ? "bias" : "weight")} = ${steady(value)}`);
  const half = tip.offsetWidth / 2;
  tip.style.translate = `${clamp((left + right) / 2, half, networkPlot.width - half) - half}px calc(${(top + bottom) / 2}px - 120%)`;
  const square = `M${x - side / 2} ${y - side / 2}h${side}v${side}h${-side}z`;
  return [stroke(from === null ? square : networkFrame.link(layer, from, unit), "pointed")];
}

function drawNetwork() {
  const { descent, step } = shown();
  const { problem } = descent;
  if (!descent.isLive || !networkPlot.width || !("model" in problem)) return;
  const [{ model }, theta] = [problem, descent.thetaAt(step)];
  if (hasNewShape(String(model.widths), networkPlot.layout, knownData())) layOutNetwork(model);
  networkPlot.still.replaceChildren(...linksOf(model, theta));
  networkPlot.moving.replaceChildren(...drawTiles(networkFrame, problem, theta), ...drawPointed(model, theta));
}

/** @param {Pointed | null} pointed */
function pointTo(pointed) {
  if (JSON.stringify(pointed) !== JSON.stringify(state.pointed)) change({ pointed });
}

/** @param {KeyboardEvent} event */
function onNetworkKey(event) {
  const [across, down] = ARROWS[event.key] ?? [];
  if (across === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!state.pointed) return pointTo({ layer: 1, unit: 0, from: null });
  const { widths } = networkFrame;
  const layer = clamp(state.pointed.layer + across, 1, widths.length - 1);
  const unit = clamp(state.pointed.unit + (event.shiftKey ? 0 : down), 0, widths[layer] - 1);
  const from = clamp((state.pointed.from ?? -1) + down, 0, widths[layer - 1] - 1);
  pointTo({ layer, unit, from: event.shiftKey ? from : null });
}

export function startNetworkPlot() {
  const { area } = networkPlot;
  /** @param {PointerEvent} event */
  const point = (event) => pointTo(networkFrame.pointedAt(pointerIn(networkPlot, event)));
  area.addEventListener("pointermove", (event) => event.pointerType !== "touch" && point(event));
  // What a finger has tapped stays, until it taps something else.
  area.addEventListener("click", point);
  area.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && pointTo(null));
  area.addEventListener("blur", () => pointTo(null));
  area.addEventListener("keydown", onNetworkKey);
  find("#new-weights").addEventListener("click", () => changeNetwork({ draw: state.setup.draw + 1 }));
  onRedraw(drawNetwork);
}
