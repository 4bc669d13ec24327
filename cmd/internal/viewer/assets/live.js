// Follows the games of a server, which sends each turn as a document of one frame.

import { card, el, heading, refill } from "./dom.js";
import { gameTable } from "./list.js";
import { resultOf } from "./panels.js";
import { replayPage } from "./replay.js";
import { appendTurn, unpackTurn } from "./scenes.js";

/** @typedef {import("./transport.js").Transport} Transport */
/** @typedef {import("./types.js").Replay} Replay */

/** The server sends no turn twice, so a page made anew for a theme takes the game over. @type {Replay | undefined} */
let watched;
addEventListener("hashchange", () => (watched = undefined));

/** @param {string} title @param {AbortSignal} signal */
export function livePage(title, signal) {
  const status = el("span", "badge", "connecting");
  const stage = el("div", "stack", heading(title, status), card("Waiting for a game", el("p", "muted", "It appears here as soon as the teams have joined. Players connect to ", el("code", "", `ws://${location.host}`), ".")));
  const finished = Object.assign(el("div"), { hidden: true });
  /** @type {{replay: Replay, transport: Transport, left: AbortController} | undefined} */
  let game;
  let following = 0;

  /** @param {Replay} turn */
  function add(turn) {
    if (game && turn.first === game.replay.first + game.replay.frames.length) {
      catchUp(game.transport);
      return appendTurn(game.replay, turn);
    }
    game?.left.abort();
    const left = new AbortController();
    const page = replayPage(turn, AbortSignal.any([signal, left.signal]), { liveStatus: status });
    refill(stage, ...page.nodes);
    game = { replay: (watched = turn), left, transport: page.transport };
    page.transport.seek(page.transport.last);
    cancelAnimationFrame(following); // it was for the last game
    following = 0;
  }

  /** Draws once for each frame of the screen, however fast the turns come, and leaves alone someone who has gone back. @param {Transport} transport */
  function catchUp(transport) {
    const { frame, last } = transport;
    following ||= requestAnimationFrame(() => {
      following = 0;
      if (frame === last && transport.frame === frame) transport.seek(transport.last);
      else transport.update();
    });
  }

  /** @param {Replay} turn */
  function show(turn) {
    add(turn);
    refill(status, resultOf(turn) || "● live");
  }

  if (watched) show(watched);
  const events = new EventSource("live");
  signal.addEventListener("abort", () => events.close());
  events.onopen = () => game || refill(status, "waiting");
  events.onerror = () => {
    finished.hidden = true; // they can no longer be opened
    if (!game || !resultOf(game.replay)) refill(status, "the server has gone");
  };
  events.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    if (!event.turn) return void (refill(finished, event.games && card("Finished games", gameTable(event.games))).hidden = !event.games);
    show(unpackTurn(event.turn));
  };
  return [stage, finished];
}
