import { button, el, labelled, note, percent, refill } from "./dom.js";
import { onKeys } from "./keys.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./types.js").Option} Option */

/** @type {[string, string, number, number][]} */
const ARROWS = [["Left", "←", -1, 0], ["Up", "↑", 0, -1], ["Down", "↓", 0, 1], ["Right", "→", 1, 0]];
const HINTS_FOR_A_UNIT = 3;

/**
 * What the card of orders shows and does.
 * @typedef {object} Desk
 * @property {Draft} draft
 * @property {Option[][] | undefined} hint
 * @property {string | undefined} adviser
 * @property {boolean} hinting
 * @property {() => void} changed
 * @property {() => void} endTurn
 */

/** The buttons and keys with which a person gives orders. @param {Desk} desk @param {AbortSignal} signal */
export function ordersPanel(desk, signal) {
  /** @template {unknown[]} A @param {(...args: A) => unknown} change */
  const edit = (change) => (/** @type {A} */ ...args) => void (change(...args), desk.changed());
  const [units, kinds, told, hints] = [el("div", "units"), labelled(el("div", "choices kinds"), "Orders"), note(), el("div", "hints")];
  const arrows = ARROWS.map(([name, sign, dx, dy]) => ({ name, sign, nudge: edit(() => desk.draft.nudge(dx, dy)) }));
  const pad = el("div", "choices pad", ...arrows.map(({ name, sign, nudge }) => labelled(button("", sign, nudge), `Aim ${name.toLowerCase()}`)));
  const toggleHint = edit(() => (desk.hinting = !desk.hinting));
  const takeHint = edit(() => desk.hint?.forEach((_, unit) => desk.draft.set(unit, likeliest(desk, unit)[0] ?? null)));
  const [hint, take, end] = [button("", "Hint", toggleHint), button("", "Take it", takeHint), el("button", "primary", "End turn")];
  end.onclick = ({ detail }) => void (detail > 1 || desk.endTurn()); // a double click would play the next turn unseen
  const element = el("section", "card orders", units, kinds, el("div", "row aiming", pad, told), el("div", "row spread", el("div", "choices", hint, take), end), hints);
  element.onmousedown = (event) => event.target instanceof Element && event.target.closest("button") && event.preventDefault(); // so that Enter still ends the turn

  /** @param {KeyboardEvent} event */
  function pickByLetter({ key }) {
    const reach = desk.draft.reach && desk.draft.reaches.find(({ kind }) => kind[0] === key.toLowerCase());
    return reach ? edit(() => desk.draft.choose(reach))() : false;
  }
  onKeys({
    ...Object.fromEntries([..."abcdefghijklmnopqrstuvwxyz"].map((letter) => [letter, pickByLetter])),
    ...Object.fromEntries([..."123456789"].map((digit, unit) => [digit, edit(() => desk.draft.select(unit))])),
    ...Object.fromEntries(arrows.map(({ name, nudge }) => [`Arrow${name}`, (event) => event.target instanceof HTMLInputElement ? false : nudge()])),
    " ": edit(() => desk.draft.selectNext()),
    Backspace: edit(() => desk.draft.set(desk.draft.selected, null)),
    Enter: ({ target, repeat }) => (target instanceof Element && target.closest("a, button, select") ? false : repeat || desk.endTurn()),
    "?": toggleHint,
  }, signal);

  /** @type {{draft?: Draft, selected?: number}} */
  let built = {};
  /** Keeps its buttons as long as it can, and with them the focus. */
  function show() {
    const { draft } = desk;
    const { selected, reaches, reach, answer } = draft;
    if (built.draft !== draft) refill(units, ...draft.units.map((unit, i) => Object.assign(button("", "", edit(() => draft.select(i))), { hidden: !unit.reaches })));
    if (built.draft !== draft || built.selected !== selected) {
      refill(kinds, ...reaches.map((own) => Object.assign(button("", own.kind, edit(() => draft.choose(own))), { title: own.about ?? "" })));
    }
    built = { draft, selected };
    for (const [i, { name, idle }] of draft.units.entries()) {
      const aim = draft.aims[i];
      const words = aim ? draft.describe(i, aim) : idle ? (draft.reachOf(i, idle)?.radius ? `${idle.kind} in place` : idle.kind) : "needs an order";
      refill(units.children[i], el("b", "", name), el("span", aim ? "" : "unset", words)).ariaPressed = String(i === selected);
    }
    const aim = draft.aims[selected];
    const pressed = (!draft.armed && aim && draft.reachOf(selected, aim)) || reach;
    reaches.forEach((own, i) => (kinds.children[i].ariaPressed = String(own === pressed)));
    [kinds.hidden, pad.hidden, end.disabled] = [reaches.length < 2, !reach, answer.includes(null)];
    refill(told, reach ? `Pick a cell for the ${reach.kind} of ${draft.units[selected].name}.` : (pressed?.about ?? "Pick an action."));
    [hint.hidden, hint.ariaPressed] = [!desk.hint, String(desk.hinting)];
    hints.hidden = take.hidden = !desk.hint || !desk.hinting;
    if (!hints.hidden) refill(hints, el("h3", "", `What ${desk.adviser} would do`), ...draft.units.flatMap((_, unit) => hintFor(desk, unit)));
  }
  return { element, show };
}

/** @param {Desk} desk @param {number} unit */
const likeliest = ({ draft, hint }, unit) => (hint?.[unit] ?? []).filter((option) => draft.reachOf(unit, option)).slice(0, HINTS_FOR_A_UNIT);

/** @param {Desk} desk @param {number} unit */
function hintFor(desk, unit) {
  const options = likeliest(desk, unit).map((option) => el("span", "", desk.draft.describe(unit, option), el("span", "muted", ` ${percent(option.chance)}`)));
  return options.length ? [el("b", "", desk.draft.units[unit].name), el("p", "", ...options)] : [];
}

/** @param {Draft} draft @param {boolean} hasHints */
export function keysNote({ units, reach, reaches }, hasHints) {
  const keys = [
    units.length > 1 && "1 to 9 or Space picks a unit",
    reach && reaches.length > 1 && `${reaches.map(({ kind }) => kind[0].toUpperCase()).join(", ")} pick its order`,
    reach ? "the arrows aim" : "the arrows pick an action",
    "Backspace takes it back",
    hasHints && "? shows a hint",
    "Enter ends the turn",
  ];
  return el("p", "note keys", `Keys: ${keys.filter(Boolean).join("; ")}.`);
}
