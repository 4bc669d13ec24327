// Follows the games of a server, which sends each turn as a document of one frame.

import { fromBase64 } from "./documents.js";
import { card, el, heading, refill } from "./dom.js";
import { replayPage } from "./replay.js";
import { unpackReplay } from "./scenes.js";

/** @typedef {import("./transport.js").Transport} Transport */
/** @typedef {import("./types.js").Replay} Replay */

/** @param {string} title @param {AbortSignal} signal */
export function livePage(title, signal) {
  const status = el("span", "badge", "connecting");
  const stage = el("div", "stack", heading(title, status), card("Waiting for a game", el("p", "muted", "It appears here as soon as the teams have joined. Players connect to ", el("code", "", `ws://${location.host}`), ".")));
  /** @type {{replay: Replay, transport: Transport, left: AbortController} | undefined} */
  let game;
  let [over, following] = [true, 0];

  /** @param {Replay} turn */
  function add(turn) {
    if (game && !over && turn.first === game.replay.first + game.replay.frames.length) {
      catchUp(game.transport);
      game.replay.frames.push(...turn.frames);
      return game.replay.seats.forEach((own, seat) => {
        own.score = turn.seats[seat].score;
        own.curves.forEach((curve, stat) => curve.push(...turn.seats[seat].curves[stat]));
      });
    }
    game?.left.abort();
    const left = new AbortController();
    const page = replayPage(turn, AbortSignal.any([signal, left.signal]), status);
    refill(stage, ...page.nodes);
    game = { replay: turn, left, transport: page.transport };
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

  const events = new EventSource("live");
  signal.addEventListener("abort", () => events.close());
  events.onopen = () => game || refill(status, "waiting");
  events.onerror = () => (game && over) || refill(status, "the server has gone");
  events.onmessage = ({ data }) => {
    const event = JSON.parse(data);
    const turn = unpackReplay({ ...event.document, blob: fromBase64(event.blob ?? "") });
    add(turn);
    over = event.over;
    const winner = turn.seats.find(({ score }) => score === 1);
    refill(status, !over ? "● live" : winner ? `${winner.name} won` : "a tie");
  };
  return [stage];
}
