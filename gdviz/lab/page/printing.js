// No script runs once a page is laid out for paper. So it takes a size that fits any sheet first, and is drawn at that.

import { change, redraw } from "./state.js";

/** @import { Plot } from "./plot.js" */

/** The first drawing sets the room for the ticks' labels, which changes the size for the second. */
const DRAWINGS = 2;

/** @param {Plot[]} plots */
export function allowPrinting(plots) {
  window.addEventListener("beforeprint", () => {
    document.body.classList.add("printing");
    for (let drawing = 0; drawing < DRAWINGS; drawing++) {
      for (const plot of plots) plot.measure();
      redraw();
    }
  });
  window.addEventListener("afterprint", () => {
    document.body.classList.remove("printing");
    for (const plot of plots) plot.measure();
    change({});
  });
}
