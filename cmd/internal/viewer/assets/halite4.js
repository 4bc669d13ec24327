import { brief } from "./dom.js";
import { between, squareGrid } from "./pen.js";

/** @typedef {{id: string, seat: number, pos: number, cargo: number}} Unit */
/** @typedef {import("./types.js").Film<{halite: number, ships: Unit[], shipyards: Unit[]}>} Voyage */

/** @param {Voyage} film @returns {import("./types.js").Painter} */
export function halite4Painter(film) {
  const { size, maxCellHalite } = film.rules;
  const sea = squareGrid(size, size);
  const numbers = new DataView(film.blob.buffer, film.blob.byteOffset);
  /** @param {number} frame @param {number} cell */
  const haliteAt = (frame, cell) => numbers.getUint32(film.frames[frame].halite + 4 * cell, true);
  /** @param {number} halite */
  const fullness = (halite) => Math.sqrt(Math.min(halite / Math.max(maxCellHalite, 1), 1));
  /** @param {import("./pen.js").Pen} pen @param {import("./types.js").Scene} scene */
  function paintShips(pen, { frame, phase }) {
    const before = new Map(film.frames[Math.max(frame - 1, 0)].ships.map((ship) => [ship.id, ship.pos]));
    for (const { id, seat, pos, cargo } of film.frames[frame].ships) {
      const [to, from] = [sea.centre(pos), sea.centre(before.get(id) ?? pos)];
      const wrapped = Math.hypot(to.x - from.x, to.y - from.y) > 1;
      const [at, colour] = [wrapped ? to : between(from, to, phase), pen.theme.seats[seat]];
      if (!wrapped) pen.line(from, at).stroke(colour, 0.16, 0.35);
      pen.circle(at, 0.33 + 0.12 * fullness(cargo)).fill(colour);
      if (cargo > 0 && pen.scale >= 24) pen.text(brief(cargo), at, 0.32, pen.theme.paper);
      else pen.polygon(4, at, 0.36 * fullness(cargo)).fill(pen.theme.paper);
    }
  }
  return {
    pace: 6,
    modes: [],
    key: "A grey diamond grows with the halite in its cell. Circles are ships, with their cargo inside, and frames are shipyards. The board wraps at the edges.",
    paint(pen, scene) {
      pen.begin(size, size);
      for (let cell = 0; cell < size * size; cell++) {
        pen.square(sea.centre(cell), 0.94).fill(pen.theme.chalk, 0.045);
        pen.polygon(4, sea.centre(cell), 0.45 * fullness(haliteAt(scene.frame, cell))).fill(pen.theme.chalk, 0.24);
      }
      for (const { seat, pos } of film.frames[scene.frame].shipyards) {
        pen.square(sea.centre(pos), 0.86).fill(pen.theme.seats[seat], 0.25);
        pen.square(sea.centre(pos), 0.86).stroke(pen.theme.seats[seat], 0.12);
      }
      paintShips(pen, scene);
    },
    describe(_, { frame }, at) {
      const found = sea.find(at);
      if (!found) return "";
      const { ships, shipyards } = film.frames[frame];
      return [
        `(${found.x}, ${found.y})`,
        `halite ${haliteAt(frame, found.cell)}`,
        ...shipyards.filter(({ pos }) => pos === found.cell).map(({ seat }) => `shipyard of ${film.seats[seat].name}`),
        ...ships.filter(({ pos }) => pos === found.cell).map(({ id, seat, cargo }) => `ship ${id} of ${film.seats[seat].name} with ${cargo}`),
      ].join(" · ");
    },
  };
}
