import { hexAt, hexCentre, hexDisc, hexDistance } from "./hexes.js";
import { between } from "./pen.js";
import { botName, knownTo, narrateRound, seatOfBot } from "./tyckiting_knowledge.js";

/** @typedef {import("./pen.js").Pen} Pen */
/** @typedef {import("./types.js").Point} Point */
/** @typedef {import("./tyckiting_knowledge.js").Battle} Battle */
/** @typedef {import("./tyckiting_knowledge.js").Known} Known */

/** @param {Battle} film @returns {import("./types.js").Painter} */
export function tyckitingPainter(film) {
  const namesakes = film.seats[0].name === film.seats[1].name;
  const teams = film.frames[0].told ? film.seats.map(({ name }, seat) => ({ id: String(seat), label: `What ${namesakes ? `seat ${seat + 1}` : name} knows` })) : [];
  const radius = film.rules.fieldRadius;
  return {
    pace: 3,
    shapes: true,
    modes: [{ id: "truth", label: "The truth" }, ...teams],
    key: "A bot has its hit points above it, and sees the shaded cells around it. A dashed outline is a radar, a line ends in a blast, and a ring is an echo.",
    paint(pen, scene) {
      const known = knownTo(film, scene);
      pen.begin(Math.sqrt(3) * (2 * radius + 1) + 1, 3 * radius + 4.5);
      paintField(pen, film, known);
      paintActions(pen, film, known, scene);
      scene.options.forEach((options) => paintOptions(pen, options, pen.theme.seats[scene.seat]));
      paintContacts(pen, known);
      paintBots(pen, film, known, scene);
    },
    describe(_, scene, at) {
      const [cell, known] = [hexAt(at), knownTo(film, scene)];
      /** @param {Point} other */
      const here = (other) => hexDistance(other, cell) === 0;
      const things = [
        ...known.bots.filter((bot) => here(bot.pos)).map((bot) => `${botName(film, bot.botId)}, ${Math.max(bot.hp, 0)} hp`),
        ...known.asteroids.filter(here).map(() => "asteroid"),
        ...known.contacts.filter((c) => here(c.pos)).slice(0, 1).map((c) => `${c.seen ? "sighting" : "echo"}, age ${c.age}`),
        ...scene.options.flatMap((options, unit) => options.filter(here).map((o) => `bot ${unit + 1} ${o.kind} ${(100 * o.chance).toFixed(1)}%`)),
      ];
      return hexDistance(cell) > radius ? "" : [`(${cell.x}, ${cell.y})`, ...things].join(" · ");
    },
    narrate: (scene) => narrateRound(film, knownTo(film, scene)),
  };
}

/** Adds the cells around one to the pen's shapes, or just their outline if they are specks. @param {Pen} pen @param {Battle} film @param {Point} around @param {number} radius */
function traceDisc(pen, film, around, radius) {
  if (pen.scale < 2) return traceOutline(pen, around, Math.min(radius, film.rules.fieldRadius));
  for (const cell of hexDisc(around, radius, film.rules.fieldRadius)) pen.polygon(6, hexCentre(cell), 0.92);
  return pen;
}

/** @param {Pen} pen @param {Point} around @param {number} radius */
const traceOutline = (pen, around, radius) => pen.polygon(6, hexCentre(around), Math.sqrt(3) * (radius + 0.6), 1 / 12);

/** @param {Pen} pen @param {Battle} film @param {Known} known */
function paintField(pen, film, known) {
  const { chalk, muted, seats } = pen.theme;
  traceDisc(pen, film, { x: 0, y: 0 }, film.rules.fieldRadius).fill(chalk, known.fog ? 0.055 : 0.08);
  for (const bot of known.bots.filter((bot) => bot.hp > 0)) traceDisc(pen, film, bot.pos, film.rules.see).fill(seats[seatOfBot(film, bot.botId)], 0.11);
  for (const asteroid of known.asteroids) pen.polygon(7, hexCentre(asteroid), 0.75, (asteroid.x + 2 * asteroid.y) / 17).fill(muted);
}

/** @param {Pen} pen @param {Battle} film @param {Known} known @param {import("./types.js").Scene} scene */
function paintActions(pen, film, known, { frame, phase }) {
  for (const { type, botId, pos } of known.actions.filter((action) => hexDistance(action.pos) <= film.rules.fieldRadius)) {
    const colour = pen.theme.seats[seatOfBot(film, botId)];
    if (type === "radar") {
      traceDisc(pen, film, pos, film.rules.radar).fill(colour, 0.13 * phase);
      traceOutline(pen, pos, film.rules.radar).stroke(colour, 0.11, 0.9 * phase, [0.35, 0.35]);
    } else if (type === "cannon") {
      const gun = hexCentre(film.frames[frame].bots[botId].pos);
      traceDisc(pen, film, pos, film.rules.cannon).fill(colour, 0.42 * phase ** 3);
      pen.line(gun, between(gun, hexCentre(pos), phase)).stroke(colour, 0.11, 0.85);
      for (const turn of [0, 1 / 6]) pen.polygon(3, hexCentre(pos), 0.62 * phase ** 3, turn);
      pen.fill(colour);
    }
  }
}

/** Draws each with an area in proportion to its chance. @param {Pen} pen @param {import("./types.js").Option[]} options @param {string} colour */
function paintOptions(pen, options, colour) {
  for (const option of options) {
    const [at, size] = [hexCentre(option), 1.1 * Math.sqrt(option.chance)];
    if (option.kind === "move") pen.circle(at, 0.75 * size).fill(colour, 0.6);
    if (option.kind === "cannon") pen.polygon(3, at, 1.3 * size).fill(pen.theme.chalk, 0.85);
    if (option.kind === "radar") pen.square(at, 1.5 * size).stroke(pen.theme.chalk, 0.12, 0.85);
  }
}

/** @param {Pen} pen @param {Known} known */
function paintContacts(pen, known) {
  for (const { pos, age, seen, seat } of known.contacts) {
    const [at, colour, opacity] = [hexCentre(pos), pen.theme.seats[seat], 0.55 ** age];
    if (seen) pen.piece(seat, at, 0.75).fill(colour, opacity);
    else if (known.fog) pen.circle(at, 0.7).stroke(colour, 0.22, opacity);
    else pen.circle(at, 1.45).stroke(pen.theme.seats[1 - seat], 0.14);
  }
}

/** @param {Pen} pen @param {Battle} film @param {Known} known @param {import("./types.js").Scene} scene */
function paintBots(pen, film, known, { frame, phase }) {
  const { paper, chalk, seats } = pen.theme;
  for (const bot of known.bots) {
    const [seat, before] = [seatOfBot(film, bot.botId), film.frames[Math.max(frame - 1, 0)].bots[bot.botId]];
    const [from, hp] = [hexCentre(before.pos), phase < 1 ? before.hp : bot.hp];
    const at = between(from, hexCentre(bot.pos), phase);
    if (hp <= 0) {
      pen.cross(at, 0.45).stroke(seats[seat], 0.24, 0.8);
      continue;
    }
    if (hexDistance(before.pos, bot.pos) > 0) pen.line(from, at).stroke(seats[seat], 0.5, 0.35);
    pen.piece(seat, at, 0.98).fill(paper);
    pen.piece(seat, at, 0.84).fill(seats[seat]);
    pen.text(String((bot.botId % film.rules.bots) + 1), at, 1.05, paper);
    const [left, right] = [-1, 1].map((side) => ({ x: at.x + side, y: at.y - 1.5 }));
    pen.line(left, right).stroke(chalk, 0.3, 0.2);
    pen.line(left, between(left, right, hp / film.rules.startHp)).stroke(seats[seat], 0.3);
    if (hp < before.hp) pen.text(`−${before.hp - hp}`, { x: at.x + 1.9, y: at.y - 1.4 }, 1.2, chalk);
  }
}
