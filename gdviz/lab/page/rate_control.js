// The rate: a logarithmic slider with the stability limit on it, and a field to type in.

import { changeDetector, find, findInput, setText } from "./elements.js";
import { Ladder } from "./ladder.js";
import { editable, roundedDown, short, typedNumber } from "./numbers.js";
import { inEachDecade } from "./ranges.js";
import { hides, settings } from "./settings.js";
import { change, changeSetup, onRedraw, shown } from "./state.js";
import { suitableRate } from "./suiting.js";
import { say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */

/** Round numbers that lie about evenly on a logarithmic scale. */
const RATE_DIGITS = [1, 1.1, 1.2, 1.3, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.3, 3.6, 4, 4.5, 5, 5.5, 6, 6.5, 7, 8, 9];
/** The slider reaches this many times below and above a rate that suits. */
const RATE_REACH = 100;
/** In units of 1 / the curvature. Plain descent diverges from 2, and any momentum from 4. */
const WELL_PAST_THE_LIMIT = 8;
const HIGHEST_RATE = 1e29;

/**
 * Plain descent and momentum share one range, so that the limit can be seen to move.
 * @param {Descent} descent
 */
function ratesFor(descent) {
  const { setup, optimizer, problem } = descent;
  const suitable = suitableRate(descent, optimizer.limit ? "sgd" : setup.optimizer);
  // The slider's end would tell a hidden limit.
  const curvature = optimizer.limit && !hides("limit") && problem.curvature;
  const highest = curvature ? WELL_PAST_THE_LIMIT / curvature : suitable * RATE_REACH;
  return inEachDecade(RATE_DIGITS, Math.min(suitable, highest) / RATE_REACH, highest);
}

export function startRateControl() {
  const ladder = new Ladder("#rate", (lr) => changeSetup({ lr }));
  const field = findInput("#rate-value");
  const track = find("#rate-track");
  const hasNewRate = changeDetector();
  let isTyping = false;
  find("#rate-name").append(...typeset(settings.symbols.rate));

  field.addEventListener("input", () => {
    isTyping = true;
  });
  field.addEventListener("keydown", (event) => {
    // Until a rate is entered, the key for undo takes back the typing.
    if (isTyping && (event.ctrlKey || event.metaKey)) event.stopPropagation();
  });
  field.addEventListener("blur", () => {
    isTyping = false;
    change({});
  });
  field.addEventListener("change", () => {
    const lr = typedNumber(field.value);
    isTyping = false;
    if (lr > 0 && lr < HIGHEST_RATE) changeSetup({ lr });
    else change({ message: say("bad_rate", { example: short(0.01) }) });
  });

  onRedraw(() => {
    const { descent } = shown();
    const [lr, limit] = [descent.lr, hides("limit") ? null : descent.limit];
    const limitText = limit === null ? "" : say("limit", { limit: roundedDown(limit) });
    ladder.show(ratesFor(descent), lr, [short(lr), limitText].filter(Boolean).join("; "));
    if (hasNewRate(lr)) isTyping = false;
    if (!isTyping) field.value = editable(lr);
    track.style.setProperty("--limit", String(limit === null ? 1 : ladder.shareOf(limit)));
    track.classList.toggle("limited", limit !== null);
    setText(find("#limit"), limitText);
  });
}
