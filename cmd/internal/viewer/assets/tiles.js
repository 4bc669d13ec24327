import { between, squareGrid } from "./pen.js";

/** @typedef {import("./pen.js").Pen} Pen */
/** @typedef {{seat: number, x: number, y: number, dead: boolean}} Monster */
/** @typedef {import("./types.js").Film<{tiles: number[][], monsters: Monster[]}>} Haunting */

const FLOOR = 7;
const TEAM = 3;

/** @param {Haunting} film @returns {import("./types.js").Painter} */
export function tilesPainter(film) {
  const floor = squareGrid(FLOOR, FLOOR);
  /** @param {number} frame */
  const before = (frame) => film.frames[Math.max(frame - 1, 0)];
  return {
    pace: 1.5,
    shapes: true,
    modes: [],
    key: "A tile's dots are its strength. Each landing takes one, and whoever takes the last falls through. A cross marks where a monster fell.",
    paint(pen, { frame, phase }) {
      const [now, last] = [film.frames[frame], before(frame)];
      pen.begin(FLOOR + 0.6, FLOOR + 0.6);
      (phase < 1 ? last : now).tiles.flat().forEach((strength, cell) => paintTile(pen, floor.centre(cell), strength));
      const order = now.monsters.map((_, i) => i).sort((a, b) => Number(now.monsters[b].dead) - Number(now.monsters[a].dead));
      for (const i of order) {
        const [{ seat, dead }, from] = [now.monsters[i], monsterSpot(last.monsters, i)];
        const [at, colour] = [between(from, monsterSpot(now.monsters, i), phase), pen.theme.seats[seat]];
        if (phase < 1 ? last.monsters[i].dead : dead) {
          pen.cross(at, 0.11).stroke(colour, 0.06, 0.85);
          continue;
        }
        const size = (at.x % 1 || at.y % 1) && phase === 1 ? 0.18 : 0.25 + 0.06 * Math.sin(Math.PI * phase);
        pen.line(from, at).stroke(colour, 0.08, 0.4);
        pen.piece(seat, at, size + 0.03).fill(pen.theme.paper);
        pen.piece(seat, at, size).fill(colour);
        pen.text(String((i % TEAM) + 1), at, size, pen.theme.paper);
      }
    },
    describe(_, { frame }, at) {
      const found = floor.find(at);
      return found ? `row ${found.y}, column ${found.x} · strength ${film.frames[frame].tiles[found.y][found.x]}` : "";
    },
    narrate: ({ frame }) =>
      film.frames[frame].monsters.flatMap(({ seat, x, y, dead }, i) => {
        const last = before(frame).monsters[i];
        const way = x > last.x ? "east" : x < last.x ? "west" : y > last.y ? "south" : y < last.y ? "north" : "on the spot";
        return frame === 0 || last.dead ? [] : [{ seat, text: `${film.seats[seat].name} ${(i % TEAM) + 1} jumps ${way}${dead ? ", and falls" : ""}` }];
      }),
  };
}

/** @param {Pen} pen @param {import("./types.js").Point} at @param {number} strength */
function paintTile(pen, at, strength) {
  if (strength <= 0) return pen.square(at, 0.9, 0.08).stroke(pen.theme.chalk, 0.012, 0.18, [0.04, 0.06]);
  pen.square(at, 0.92, 0.08).fill(pen.theme.chalk, [0.07, 0.17, 0.3][strength - 1]);
  for (let i = 0; i < strength; i++) pen.circle({ x: at.x - 0.36 + 0.09 * i, y: at.y + 0.37 }, 0.03);
  pen.fill(pen.theme.chalk, 0.7);
}

/** Spreads out the monsters on one tile, and keeps those that jumped off the floor in the picture. @param {Monster[]} monsters @param {number} i */
function monsterSpot(monsters, i) {
  const own = monsters[i];
  const crowd = monsters.filter(({ x, y }) => x === own.x && y === own.y);
  const [angle, apart] = [(2 * Math.PI * crowd.indexOf(own)) / crowd.length, crowd.length > 1 ? 0.22 : 0];
  /** @param {number} place @param {number} shift */
  const shown = (place, shift) => Math.max(-3.65, Math.min(3.65, place - (FLOOR - 1) / 2 + apart * shift));
  return { x: shown(own.x, Math.cos(angle)), y: shown(own.y, Math.sin(angle)) };
}
