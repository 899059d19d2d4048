// A menu that shows one choice of the state.

import { changeDetector, findInput } from "./elements.js";
import { onRedraw } from "./state.js";

/**
 * `choices` gives each value with its text, and may change from one drawing to the next.
 * @type {(selector: string, choices: () => string[][], chosen: () => string, onChoice: (value: string) => void) => void}
 */
export function startMenu(selector, choices, chosen, onChoice) {
  const [menu, hasNewChoices] = [findInput(selector), changeDetector()];
  menu.addEventListener("change", () => onChoice(menu.value));
  onRedraw(() => {
    if (hasNewChoices(String(choices())))
      menu.replaceChildren(...choices().map(([value, text]) => new Option(text, value)));
    if (menu.value !== chosen()) menu.value = chosen();
  });
}
