// Where a network's units and links lie in its picture.

import { clamp } from "./numbers.js";
import { Plot } from "./plot.js";

/** @import { Pointed } from "./state.js" */

/** In sizes of type: the largest tile, the largest that has no picture, and a name's height. */
const TILE_ROOM = { largest: 4.6, blank: 2, name: 1.25 };
/** In pixels. */
const LINK_REACH = 8;

export const networkPlot = new Plot("#network");

export class NetworkFrame {
  /** @param {number[]} widths The number of inputs, and then of each layer's units. */
  constructor(widths) {
    const { width, height, em } = networkPlot;
    const [last, name] = [widths.length - 1, TILE_ROOM.name * em];
    // The inputs and the outputs have their names above them.
    const names = widths.map((_, layer) => (layer === 0 || layer === last ? name : 0));
    const heights = widths.map((units, layer) => 0.86 * (height / units) - names[layer]);
    const largest = em * (widths[0] > 2 ? TILE_ROOM.blank : TILE_ROOM.largest);
    this.widths = widths;
    this.side = Math.floor(clamp(Math.min(...heights, (0.55 * width) / widths.length), 6, largest));
    const margin = this.side / 2 + 3;
    this.gap = (width - 2 * margin) / last;
    /** The middle of each unit's tile. */
    this.middles = widths.map((units, layer) => {
      const spacing = Math.min(height / units, 3 * this.side + names[layer]);
      const top = (height - spacing * (units - 1) + names[layer]) / 2;
      return Array.from({ length: units }, (_, unit) => [margin + layer * this.gap, top + unit * spacing]);
    });
  }

  /**
   * The two ends of a link. Across, it moves evenly, and up or down it sets off and arrives level.
   * @type {(layer: number, from: number, unit: number) => number[]}
   */
  endsOf(layer, from, unit) {
    const [[left, top], [right, bottom]] = [this.middles[layer - 1][from], this.middles[layer][unit]];
    return [left + this.side / 2, top, right - this.side / 2, bottom];
  }

  /** @type {(layer: number, from: number, unit: number) => string} */
  link(layer, from, unit) {
    const [left, top, right, bottom] = this.endsOf(layer, from, unit).map(Math.round);
    const third = Math.round((right - left) / 3);
    return `M${left} ${top}C${left + third} ${top} ${right - third} ${bottom} ${right} ${bottom}`;
  }

  /**
   * The unit under a place, or else the nearest link within reach.
   * @type {(place: number[]) => Pointed | null}
   */
  pointedAt([x, y]) {
    let [nearest, least] = [/** @type {Pointed | null} */ (null), LINK_REACH];
    for (const [layer, column] of this.middles.entries()) {
      for (const [unit, middle] of column.entries()) {
        const isOnTile = Math.max(Math.abs(x - middle[0]), Math.abs(y - middle[1])) <= this.side / 2 + 1;
        if (isOnTile) return { layer, unit, from: null };
        for (let from = 0; from < (this.widths[layer - 1] ?? 0); from++) {
          const [left, top, right, bottom] = this.endsOf(layer, from, unit);
          const along = (x - left) / (right - left);
          const height = top + (bottom - top) * along * along * (3 - 2 * along);
          const slope = ((bottom - top) * 6 * along * (1 - along)) / (right - left);
          const gap = Math.abs(y - height) / Math.hypot(1, slope);
          if (along >= 0 && along <= 1 && gap < least) [nearest, least] = [{ layer, unit, from }, gap];
        }
      }
    }
    return nearest;
  }
}
