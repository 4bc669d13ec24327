// A Space Tyckiting client on the original WebSocket protocol. Run `npm install`
// in this folder, and then:
//
//   salvo eval tyckiting "exec:node examples/tyckiting/bot.js -H {host} -P {port}" dummy
"use strict";

const { parseArgs } = require("node:util");
const WebSocket = require("ws");

/** @typedef {{x: number, y: number}} Pos */
/** @typedef {{botId: number, alive: boolean, pos: Pos, hp: number}} Bot */
/** @typedef {{event: string, botId?: number, pos?: Pos}} GameEvent */
/** @typedef {{type: "move" | "radar" | "cannon", botId: number, pos: Pos}} Action */

/**
 * @param {number} radius
 * @returns {Pos} a random cell within the radius of the centre
 */
function randomCell(radius) {
  for (;;) {
    const [x, y] = [0, 0].map(() => Math.floor(Math.random() * (2 * radius + 1)) - radius);
    if (Math.abs(x + y) <= radius) return { x, y };
  }
}

/**
 * Dodges when detected, fires at what was found, and otherwise scans.
 * @param {{fieldRadius: number, move: number}} config
 * @param {Bot} bot
 * @param {GameEvent[]} events
 * @returns {Action}
 */
function decide(config, { botId, pos }, events) {
  if (events.some((e) => e.event === "detected" && e.botId === botId)) {
    const step = randomCell(config.move);
    return { type: "move", botId, pos: { x: pos.x + step.x, y: pos.y + step.y } };
  }
  const target = events.find((e) => e.event === "radarEcho" || e.event === "see")?.pos;
  if (target) return { type: "cannon", botId, pos: target };
  return { type: "radar", botId, pos: randomCell(config.fieldRadius) };
}

const { values: flags } = parseArgs({
  options: {
    host: { type: "string", short: "H", default: "localhost" },
    port: { type: "string", short: "P", default: "3000" },
    name: { type: "string", short: "n", default: "node" },
  },
});
const socket = new WebSocket(`ws://${flags.host}:${flags.port}`);

socket.on("message", (text) => {
  const message = JSON.parse(text.toString());
  if (message.type === "connected") {
    socket.send(JSON.stringify({ type: "join", teamName: flags.name }));
  } else if (message.type === "events") {
    /** @type {Bot[]} */
    const bots = message.you.bots;
    const actions = bots.filter((bot) => bot.alive).map((bot) => decide(message.config, bot, message.events));
    socket.send(JSON.stringify({ type: "actions", roundId: message.roundId, actions }));
  } else if (message.type === "end") {
    console.error(`team ${message.you.teamId}, winner ${message.winnerTeamId}`);
  } else if (message.type === "error") {
    throw new Error(message.data);
  }
});
