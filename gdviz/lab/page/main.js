// Starts each part of the page that applies.

import { followAddress } from "./address.js";
import { startArithmetic } from "./arithmetic.js";
import { costPlot, startCostPlot } from "./cost_plot.js";
import { startDeck } from "./deck.js";
import { find } from "./elements.js";
import { fit } from "./fit_frame.js";
import { startFitPlot } from "./fit_plot.js";
import { startGhosts } from "./ghosts.js";
import { startPanel } from "./panel.js";
import { startPlayback } from "./playback.js";
import { allowPrinting } from "./printing.js";
import { startRateControl } from "./rate_control.js";
import { startReadout } from "./readout.js";
import { offers, settings } from "./settings.js";
import { startSharing } from "./sharing.js";
import { redraw } from "./state.js";
import { surface } from "./surface_frame.js";
import { startSurfacePlot } from "./surface_plot.js";
import { startUndo } from "./undo.js";

const hasFit = settings.data?.points[0].length === 2;
if (settings.font) document.body.style.fontFamily = `"${CSS.escape(settings.font)}", system-ui, sans-serif`;
for (const control of document.querySelectorAll("[data-control]")) {
  control.toggleAttribute("hidden", !offers(control.getAttribute("data-control") ?? ""));
}
find("#fit").hidden = !hasFit;

startUndo();
followAddress();
startReadout();
startPanel();
startPlayback();
startArithmetic();
startDeck();
if (offers("lr")) startRateControl();
if (offers("ghost")) startGhosts();
if (offers("command")) startSharing();
if (hasFit) startFitPlot();
startSurfacePlot();
startCostPlot();
allowPrinting([fit, surface, costPlot]);
redraw();
