// What is known in a round of Space Tyckiting. A team's picture is made of its own bots and orders
// and of the events that it was told, so that it cannot show more than the team knew.

/** @typedef {import("./types.js").Point} Point */
/** @typedef {{botId: number, pos: Point, hp: number}} Bot */
/** @typedef {{type: string, botId: number, pos: Point}} Action */
/** @typedef {{event: string, source: number, botId: number, pos: Point, damage: number}} BotEvent Not every kind has every field. */
/** @typedef {{bots: Bot[], actions: Action[], events: BotEvent[], told?: BotEvent[][]}} Round */
/** @typedef {import("./types.js").Film<Round, {asteroids: Point[]}>} Battle */
/** @typedef {{pos: Point, age: number, seen: boolean, seat: number}} Contact */
/** @typedef {Round & {fog: boolean, asteroids: Point[], contacts: Contact[]}} Known */

const CONTACT_ROUNDS = 4;

/** @param {Battle} film @param {number} id */
export const seatOfBot = (film, id) => Math.floor(id / film.rules.bots);

/** @param {Battle} film @param {number} id */
export const botName = (film, id) => `${film.seats[seatOfBot(film, id)].name} ${(id % film.rules.bots) + 1}`;

/** @param {Battle} film @param {import("./types.js").Scene} scene @returns {Known} */
export function knownTo(film, { frame, mode }) {
  const round = film.frames[frame];
  if (mode === "truth") {
    const detected = round.events.filter((e) => e.event === "detected");
    const contacts = detected.map(({ botId }) => ({ pos: round.bots[botId].pos, age: 0, seen: false, seat: seatOfBot(film, botId) }));
    return { ...round, fog: false, asteroids: film.setup.asteroids, contacts };
  }
  const seat = Number(mode);
  /** @param {{botId: number}} thing */
  const own = ({ botId }) => seatOfBot(film, botId) === seat;
  const told = film.frames.slice(0, frame + 1).map((past) => past.told?.[seat] ?? []).reverse();
  const asteroids = new Map(told.flat().filter((e) => e.event === "seeAsteroid").map(({ pos }) => [`${pos.x},${pos.y}`, pos]));
  const contacts = told.slice(0, CONTACT_ROUNDS).flatMap((events, age) =>
    events
      .filter(({ event, pos }) => event === "see" || (event === "radarEcho" && !asteroids.has(`${pos.x},${pos.y}`)))
      .map(({ event, pos }) => ({ pos, age, seen: event === "see", seat: 1 - seat })),
  );
  return { fog: true, bots: round.bots.filter(own), actions: round.actions.filter(own), events: told[0], asteroids: [...asteroids.values()], contacts };
}

/** @param {Battle} film @param {Known} known */
export function narrateRound(film, known) {
  /** @param {number} id @param {string} what */
  const about = (id, what) => [{ seat: seatOfBot(film, id), text: `${botName(film, id)} ${what}` }];
  return known.events.flatMap(({ event, source, botId, pos, damage }) => {
    if (event === "hit") return about(source, `hits ${botName(film, botId)}`);
    if (event === "see") return about(source, `sees ${botName(film, botId)}`);
    if (event === "damaged") return about(botId, `loses ${damage} hp`);
    if (event === "die") return about(botId, "is destroyed");
    if (event === "detected") return about(botId, "is caught on radar");
    if (event === "radarEcho" && known.fog) return [{ seat: 1 - seatOfBot(film, known.bots[0].botId), text: `An echo from (${pos.x}, ${pos.y})` }];
    return [];
  });
}
