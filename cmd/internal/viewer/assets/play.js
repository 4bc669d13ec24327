// A person's game. The server holds it, and sends only what their seat knows.

import { plainBoard, sceneBoard } from "./board.js";
import { fetchFromSalvo } from "./documents.js";
import { button, card, el, heading, nameTag, note, refill } from "./dom.js";
import { Draft } from "./draft.js";
import { gameTable } from "./list.js";
import { outcomeOf } from "./losses.js";
import { keysNote, ordersPanel } from "./orders.js";
import { eventsPanel, playersPanel, theatre } from "./panels.js";
import { appendTurn, hasDiamonds, unpackTurn, viewsOf } from "./scenes.js";
import { Transport } from "./transport.js";

/** @typedef {import("./types.js").Status} Status */

/** @param {string} path @param {unknown} [posted] @returns {Promise<Status>} */
async function ask(path, posted) {
  const response = await fetchFromSalvo(path, posted === undefined ? {} : { method: "POST", body: JSON.stringify(posted) });
  return response.json();
}

/**
 * Leads from a finished game to the one that is under way, or to a new one.
 * @param {import("./types.js").Listing} [finished] Its result goes beside the button, as on a phone the verdict is below the screen.
 */
export async function playButton(finished) {
  const [{ units, seat }, said] = [await ask("play"), el("span", "bad")];
  const outcome = finished?.agents && outcomeOf(finished, finished.agents[seat]);
  const play = () => ask("play/again", {}).then(() => (location.hash ? (location.hash = "") : location.reload()), (error) => refill(said, ` ${error.message}`));
  return el("span", "", button("primary", units ? "Back to your game" : "Play again", play), outcome && el("b", "", outcome === "drawn" ? " You drew" : ` You ${outcome}`), said);
}

/** @param {import("./types.js").Index} index @param {AbortSignal} signal @returns {Promise<Node[]>} */
export async function playPage(index, signal) {
  const status = await ask("play");
  const earlier = index.games?.length ? [card("Finished games", gameTable(index.games))] : [];
  if (status.problem) return [heading(index.title ?? ""), card("The game has stopped", el("p", "bad", status.problem), await playButton()), ...earlier];
  if (status.finished === undefined) return [...gamePage(status, signal), ...earlier];
  location.replace(`#game=${status.finished}&turn=end`);
  return [];
}

/** @param {Status} status @param {AbortSignal} signal */
function gamePage(status, signal) {
  const [replay, ...later] = (status.turns ?? []).map(unpackTurn);
  later.forEach((turn) => appendTurn(replay, turn));
  /** @type {import("./types.js").Cursor} */
  const cursor = { frame: 0, phase: 1, view: "", options: [], seat: status.seat };
  const [badge, problem] = [Object.assign(el("span", "badge"), { role: "status" }), Object.assign(el("p", "bad"), { role: "alert", hidden: true })];
  // Orders that are not yet sent survive a reload.
  const kept = JSON.parse(sessionStorage.getItem("draft") ?? "{}");
  const thisTurn = () => `id=${status.id}&turns=${replay.frames.length}`;
  const newDraft = (/** @type {string[]} */ tools) => new Draft(status.units ?? [], replay.frames.at(-1)?.[0].grid, tools);
  /** @type {import("./orders.js").Desk} */
  const desk = { draft: newDraft(kept.tools ?? []), hint: status.hint, adviser: status.adviser, hinting: Boolean(kept.hinting), changed, endTurn };
  if (kept.turn === thisTurn()) Object.assign(desk.draft, { aims: kept.aims, selected: kept.selected });
  if (kept.refused === status.id) refill(problem, `Your orders were not taken: another page had already played that ${replay.info.turn}.`).hidden = false;
  let waiting = false;

  const transport = new Transport(replay, show, signal);
  const board = viewsOf(replay).length ? sceneBoard(replay, cursor, (cell) => (desk.draft.click(cell), changed())) : plainBoard(replay, cursor);
  const [orders, events, players] = [ordersPanel(desk, signal), eventsPanel(replay, cursor), playersPanel(replay, cursor)];

  /** @param {number} frame @param {number} phase */
  function show(frame, phase) {
    const [present, anew] = [frame === transport.last && phase === 1, frame !== cursor.frame || !transport.request];
    if (!anew && phase === cursor.phase) return;
    Object.assign(cursor, { frame, phase, draft: present ? desk.draft : undefined, options: (present && desk.hinting && desk.draft.reach && desk.hint) || [] });
    if (anew) [events, players].forEach((panel) => panel.show());
    board.show();
  }

  function changed() {
    showDesk();
    transport.seek(transport.last);
  }

  function showDesk() {
    const { aims, selected, tools } = desk.draft;
    sessionStorage.setItem("draft", JSON.stringify({ turn: thisTurn(), aims, selected, tools, hinting: desk.hinting }));
    refill(badge, waiting ? "waiting for the others" : `your ${replay.info.turn} ${transport.last + 1}`);
    orders.show();
  }

  async function endTurn() {
    if (waiting || desk.draft.answer.includes(null)) return;
    const before = transport.last;
    [waiting, problem.hidden] = [true, true];
    showDesk();
    try {
      status = await ask(`play/orders?${thisTurn()}`, desk.draft.answer);
    } catch (error) {
      const { message, cause } = /** @type {Error} */ (error);
      if (cause === 409) {
        sessionStorage.setItem("draft", JSON.stringify({ tools: desk.draft.tools, hinting: desk.hinting, refused: status.id }));
        return location.reload();
      }
      [waiting, refill(problem, message).hidden] = [false, false];
      return showDesk();
    }
    if (signal.aborted) return;
    if (status.problem) return location.reload();
    if (status.finished !== undefined) return location.replace(`#game=${status.finished}&turn=end`);
    status.turns?.forEach((turn) => appendTurn(replay, unpackTurn(turn)));
    [waiting, desk.draft, desk.hint] = [false, newDraft(desk.draft.tools), status.hint];
    showDesk();
    transport.playFrom(before);
  }

  changed();
  orders.element.append(problem);
  const rivals = replay.seats.flatMap(({ name }, seat) => (seat === status.seat ? [] : [" ", nameTag(seat, name, hasDiamonds(replay, seat))]));
  const sides = el("span", "muted", nameTag(status.seat, "You", hasDiamonds(replay, status.seat)), rivals.length > 0 && " against ", ...rivals);
  const side = [orders.element, events.element, replay.info.stats.length > 0 && players.element, card("Look back", transport.element)];
  return [heading(replay.info.title, sides, badge), theatre([board.element], [replay.info.legend && note(replay.info.legend), keysNote(desk.draft, Boolean(desk.hint))], side)];
}
