// Everything that a page shows is made here, from nodes and never from markup, so that names stay text.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 */
export function el(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  return refill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function refill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {string} label
 */
export function labelled(element, label) {
  element.title = element.ariaLabel = label;
  return element;
}

/** @param {string} title @param {...Child} details */
export function heading(title, ...details) {
  document.title = `${title} · salvo`;
  return el("header", "", el("h1", "", title), ...details, el("span", "brand", "salvo"));
}

/** @param {string} title @param {...Child} children */
export const card = (title, ...children) => el("section", "card", el("h2", "", title), ...children);

/** @param {...Child} children */
export const note = (...children) => el("p", "note", ...children);

/** @param {string} href @param {string} text */
export const link = (href, text) => Object.assign(el("a", "", text), { href });

/** @param {string} classes @param {Child} content @param {() => unknown} action */
export const button = (classes, content, action) => Object.assign(el("button", classes, content), { onclick: () => void action() });

/** @param {number} seat */
export const seatColour = (seat) => (seat < 0 ? "var(--muted)" : `var(--seat${seat % 6})`);

/** @param {string} colour @param {number} strength From 0 to 1. */
export const tint = (colour, strength) => `color-mix(in srgb, ${colour} ${Math.round(100 * strength)}%, transparent)`;

/** @param {number} seat @param {string} name */
export function nameTag(seat, name, diamond = false) {
  const swatch = el("span", diamond ? "swatch diamond" : "swatch");
  return el("span", "name", styled(swatch, { background: seatColour(seat) }), name);
}

/**
 * @param {string} classes
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
export function table(classes, headings, rows) {
  /** @param {"td" | "th"} tag @param {Child[]} cells */
  const row = (tag, cells) => el("tr", "", ...cells.map((cell) => (cell instanceof HTMLTableCellElement ? cell : el(tag, "", cell))));
  const body = el("tbody");
  for (const cells of rows) body.append(row("td", cells));
  return el("div", "scroll", el("table", classes, el("thead", "", row("th", headings)), body));
}

/**
 * Makes a row of buttons, one of which is pressed.
 * @param {{id: string, label: string}[]} options
 * @param {(id: string) => void} choose
 */
export function choices(options, choose) {
  const buttons = options.map(({ id, label }) => button("", label, () => choose(id)));
  return {
    element: Object.assign(el("div", "choices", ...buttons), { hidden: options.length < 2 }),
    /** @param {string} id */
    press: (id) => buttons.forEach((own, i) => (own.ariaPressed = String(options[i].id === id))),
  };
}

export const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 }).format;

/** Writes three digits, as in 1.25M and 0.00421. @param {number} number */
export function brief(number) {
  const size = Math.abs(number);
  const [unit, suffix] = size >= 1e9 ? [1e9, "G"] : size >= 1e6 ? [1e6, "M"] : size >= 1e3 ? [1e3, "k"] : [1, ""];
  return Number((number / unit).toPrecision(3)) + suffix;
}

/** @param {number} share */
export const percent = (share) => (share < 0.01 ? "under 1%" : `${Math.round(100 * share)}%`);

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} number @param {number} low @param {number} high */
export const clamp = (number, low, high) => Math.max(low, Math.min(high, number));
