// The spectator of a Space Tyckiting server. It is a client like any other, and makes a film of the log's entries.

import { card, el, heading, refill } from "./dom.js";
import { replayPage } from "./replay.js";

/** @typedef {import("./tyckiting_knowledge.js").Battle} Battle */
/** @typedef {import("./tyckiting_knowledge.js").Round} Round */
/** @typedef {{name: string, teamId: number, bots: Round["bots"]}} Team */
/** @typedef {Round & {type: string, roundId: number, config: Battle["rules"], teams: Team[], asteroids: import("./types.js").Point[], winnerTeamId: number}} Entry */

const RETRY_MS = 2000;

/** @param {AbortSignal} signal */
export function livePage(signal) {
  const status = el("span", "badge", "connecting");
  const stage = el("div", "stack", heading("Space Tyckiting", status), card("Waiting for a game", el("p", "muted", "It appears here as soon as the teams have joined. Players connect to ", el("code", "", `ws://${location.host}`), ".")));
  /** @type {{film: Battle, transport: import("./transport.js").Transport, left: AbortController} | undefined} */
  let game;
  let [over, following] = [true, 0];

  /** @param {Entry} entry */
  function addRound(entry) {
    if (!game || over || entry.roundId === 0) {
      game?.left.abort();
      const [film, left] = [filmFrom(entry), new AbortController()];
      const page = replayPage(film, AbortSignal.any([signal, left.signal]), status);
      refill(stage, ...page.nodes);
      [game, over] = [{ film, left, transport: page.transport }, false];
      return void refill(status, "● live");
    }
    catchUp(game.transport);
    addFrame(game.film, entry);
  }

  /** Draws once for each frame of the screen, however fast the rounds come, and leaves alone someone who has gone back. @param {import("./transport.js").Transport} transport */
  function catchUp(transport) {
    const { frame, last } = transport;
    following ||= requestAnimationFrame(() => {
      following = 0;
      if (frame === last && transport.frame === frame) transport.seek(transport.last);
      else transport.update();
    });
  }

  /** @param {Entry} entry */
  function finish({ teams, winnerTeamId }) {
    const winner = teams.find(({ teamId }) => teamId === winnerTeamId);
    if (game && !over) {
      game.film.seats.forEach((seat, i) => (seat.score = winner ? Number(winner === teams[i]) : 0.5));
      catchUp(game.transport);
    }
    over = true;
    refill(status, winner ? `${winner.name} won` : "a tie");
  }

  function connect() {
    const socket = new WebSocket(location.href.replace(/^http/, "ws").replace(/#.*/, ""));
    signal.addEventListener("abort", () => socket.close());
    socket.onopen = () => (socket.send(JSON.stringify({ type: "spectate" })), game || refill(status, "waiting"));
    socket.onmessage = ({ data }) => {
      const entry = JSON.parse(data);
      if (entry.type === "round") addRound(entry);
      if (entry.type === "endSummary") finish(entry);
    };
    socket.onclose = () => {
      if (!game || !over) refill(status, "the server has gone");
      over = true;
      if (!signal.aborted) setTimeout(connect, RETRY_MS);
    };
  }
  connect();
  return [stage];
}

/** @param {Entry} entry @returns {Battle} */
function filmFrom(entry) {
  const film = {
    game: "tyckiting", title: "Space Tyckiting", turn: "round", drawn: true, first: entry.roundId, rules: entry.config,
    seats: entry.teams.map(({ name }) => ({ name, score: null, curves: [[], []] })), measures: ["hit points", "bots"],
    setup: { asteroids: entry.asteroids }, frames: [], blob: new Uint8Array(),
  };
  addFrame(film, entry);
  return film;
}

/** The log's ids follow the order of joining, and a film's are indices. @param {Battle} film @param {Entry} entry */
function addFrame(film, { teams, actions, events }) {
  const bots = teams.flatMap((team) => team.bots);
  /** @param {number} id */
  const index = (id) => bots.findIndex(({ botId }) => botId === id);
  film.frames.push({
    bots: bots.map(({ pos, hp }, botId) => ({ botId, pos, hp })),
    actions: actions.map((action) => ({ ...action, botId: index(action.botId) })),
    events: events.map((event) => ({ ...event, botId: index(event.botId), source: index(event.source) })),
  });
  teams.forEach((team, seat) => {
    const living = team.bots.filter(({ hp }) => hp > 0);
    film.seats[seat].curves[0].push(living.reduce((sum, { hp }) => sum + hp, 0));
    film.seats[seat].curves[1].push(living.length);
  });
}
