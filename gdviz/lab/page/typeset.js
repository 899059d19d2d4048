// Labels and formulas, with this moment's values in their slots.

import { element } from "./elements.js";
import { settings } from "./settings.js";

/** @import { Part } from "./settings.js" */
/** @typedef {(name: string, place: string) => Part[]} SlotFiller */

/** @type {Record<string, string>} */
const TAGS = { variable: "i", sub: "sub", sup: "sup" };

/** @type {(label: string, values?: Record<string, string>) => string} */
export function say(label, values = {}) {
  return settings.labels[label].replace(/\{(\w+)\}/g, (field, name) => values[name] ?? field);
}

/** @type {(parts: Part[], fill?: SlotFiller) => (Node | string)[]} */
export function typeset(parts, fill = () => []) {
  return parts.flatMap((part) => {
    if (typeof part === "string") return [part];
    const [kind, ...inner] = part;
    if (kind === "slot") return typeset(fill(inner[0], inner[1]), fill);
    const children = typeset(inner, fill);
    // These signs are drawn by the style sheet, and written for screen readers and the clipboard.
    if (kind === "fraction")
      return [element("span", kind, unseen("("), children[0], unseen(") / ("), children[1], unseen(")"))];
    if (kind === "root") return [element("span", kind, unseen("√("), ...children, unseen(")"))];
    return [element(TAGS[kind] ?? "span", kind, ...children)];
  });
}

/** @param {Part[]} parts */
export function asPlainText(parts) {
  return element("span", "", ...typeset(parts)).textContent ?? "";
}

/** @param {Part[]} parts */
export function asText(parts) {
  return element("span", "", ...typeset(parts)).textContent ?? "";
}

/** @param {string} text */
function unseen(text) {
  return element("span", "unseen", text);
}

/**
 * A number, bracketed or signed as its place in a formula needs.
 * @type {(text: string, place: string) => Part[]}
 */
export function inPlace(text, place) {
  const isNegative = text.startsWith("−");
  if (place === "ADDED") return [isNegative ? ` − ${text.slice(1)}` : ` + ${text}`];
  const hasPower = /[×⁰¹²³⁴-⁹]/.test(text);
  return (isNegative && place !== "FIRST") || (hasPower && place === "BASE") ? [`(${text})`] : [text];
}
