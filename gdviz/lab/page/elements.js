// Finding and making elements. Text only ever goes in as text.

/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
export function find(selector, within = document) {
  const found = within.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return /** @type {HTMLElement} */ (found);
}

/** @param {string} selector */
export function findInput(selector) {
  return /** @type {HTMLInputElement} */ (find(selector));
}

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => SVGElement} */
export function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.textContent = text;
  return made;
}

/**
 * Gives it a class's colour, which the style sheet uses as it needs.
 * @type {<Made extends HTMLElement | SVGElement>(made: Made, label: number) => Made}
 */
export function inColour(made, label) {
  made.style.setProperty("--own", `var(--class-${label})`);
  return made;
}

/**
 * Left alone if it is the same, so that a screen reader does not say it again.
 * @type {(target: Element, text: string) => void}
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Returns a function that says whether any of its arguments differs from the last call's. */
export function changeDetector() {
  /** @type {unknown[] | null} */
  let last = null;
  return (/** @type {unknown[]} */ ...values) => {
    const isSame = last?.length === values.length && last.every((value, place) => value === values[place]);
    last = values;
    return !isSame;
  };
}

/**
 * Text that wraps now and then would make the plots twitch while a slider moves. So its box only grows, until its
 * width changes or the returned function is called.
 * @param {HTMLElement} box
 */
export function keepGreatestHeight(box) {
  const hasNewWidth = changeDetector();
  const forget = () => {
    box.style.minHeight = "";
  };
  new ResizeObserver(() => {
    const { width, height } = box.getBoundingClientRect();
    // A change of size from in here would be reported as an error.
    if (hasNewWidth(width)) requestAnimationFrame(forget);
    else box.style.minHeight = `${height}px`;
  }).observe(box);
  return forget;
}
