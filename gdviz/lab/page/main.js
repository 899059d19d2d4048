// Starts each part of the page that applies.

import { followAddress } from "./address.js";
import { startArithmetic } from "./arithmetic.js";
import { costPlot, startCostPlot } from "./cost_plot.js";
import { startDeck } from "./deck.js";
import { find } from "./elements.js";
import { fit } from "./fit_frame.js";
import { startFitPlot } from "./fit_plot.js";
import { startGhosts } from "./ghosts.js";
import { startModelControls } from "./model_controls.js";
import { networkPlot } from "./network_frame.js";
import { startNetworkPlot } from "./network_plot.js";
import { startOwnTable } from "./own_table.js";
import { startPanel } from "./panel.js";
import { startPlayback } from "./playback.js";
import { allowPrinting } from "./printing.js";
import { startRateControl } from "./rate_control.js";
import { startReadout } from "./readout.js";
import { offers, settings } from "./settings.js";
import { startSharing } from "./sharing.js";
import { onRedraw, redraw, shown } from "./state.js";
import { surface } from "./surface_frame.js";
import { startSurfacePlot } from "./surface_plot.js";
import { startTraining } from "./training.js";
import { startUndo } from "./undo.js";
import { startWeightsPlot, weightsPlot } from "./weights_plot.js";

const plots = [fit, surface, networkPlot, weightsPlot, costPlot];

/** With more than two parameters, the surface gives way to the network, or to the weights. */
function choosePlots() {
  const { problem, isLive } = shown().descent;
  const inside = isLive ? networkPlot : problem.size > 2 ? weightsPlot : surface;
  const wanted = [inside, costPlot, ...("model" in problem && problem.model.features <= 2 ? [fit] : [])];
  const changing = plots.filter((plot) => plot.figure.hidden === wanted.includes(plot));
  for (const plot of changing) plot.figure.hidden = !wanted.includes(plot);
  find("#plots").classList.toggle("network-and-fit", isLive && wanted.includes(fit));
  if (changing.length) for (const plot of plots) plot.measure();
}

if (settings.font) document.body.style.fontFamily = `"${CSS.escape(settings.font)}", system-ui, sans-serif`;

startUndo();
followAddress();
startTraining();
onRedraw(choosePlots);
startReadout();
startPanel();
startPlayback();
startArithmetic();
startDeck();
if (offers("lr")) startRateControl();
if (offers("ghost")) startGhosts();
if (offers("command")) startSharing();
if (offers("table")) startOwnTable();
if (settings.data) {
  startModelControls();
  startFitPlot();
  startNetworkPlot();
  startWeightsPlot();
}
startSurfacePlot();
startCostPlot();
allowPrinting(plots);
redraw();
