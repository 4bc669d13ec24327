import { pixelOf, squareGrid } from "./pen.js";

/** @typedef {import("./types.js").Film<{owner: number, strength: number}, {width: number, height: number, production: number}>} Conquest */

/** @param {Conquest} film @returns {import("./types.js").Painter} */
export function halite1Painter(film) {
  const { width, height } = film.setup;
  const sites = squareGrid(width, height);
  /** @param {number} offset */
  const plane = (offset) => film.blob.subarray(offset, offset + width * height);
  const production = plane(film.setup.production);
  const richest = production.reduce((a, b) => Math.max(a, b), 1);
  let picture = new ImageData(1, 1);
  return {
    pace: 12,
    modes: [{ id: "all", label: "Owner and strength" }, { id: "owner", label: "Owner" }, { id: "production", label: "Production" }],
    key: "A site has its owner's colour, which is deeper where it produces more. The square within grows with its strength. The map wraps at the edges.",
    paint(pen, { frame, mode }) {
      const [owners, strengths] = [plane(film.frames[frame].owner), plane(film.frames[frame].strength)];
      pen.begin(width, height);
      // Setting pixels is several times quicker than drawing thousands of shapes, and leaves no seams.
      const cell = Math.max(Math.floor(pen.scale * devicePixelRatio), 1);
      pen.scale = cell / devicePixelRatio;
      if (picture.width !== cell * width || picture.height !== cell * height) picture = new ImageData(cell * width, cell * height);
      const pixels = new Uint32Array(picture.data.buffer);
      const inks = [pen.theme.chalk, ...pen.theme.seats].map(pixelOf);
      /** @param {number} site @param {number} margin @param {number} opacity */
      function fillSite(site, margin, opacity) {
        const [colour, side] = [inks[owners[site]] | (Math.round(255 * opacity) << 24), cell - margin];
        let start = (Math.floor(site / width) * cell + (margin >> 1)) * picture.width + (site % width) * cell + (margin >> 1);
        for (let row = 0; row < side; row++, start += picture.width) {
          for (let at = start; at < start + side; at++) pixels[at] = colour;
        }
      }
      owners.forEach((owner, site) => {
        const ground = siteOpacity(mode, owner > 0, production[site] / richest);
        fillSite(site, 0, ground);
        if (mode === "all") fillSite(site, cell - Math.ceil(0.8 * cell * Math.sqrt(strengths[site] / 255)), owner ? 1 : ground + 0.13);
      });
      pen.context.putImageData(picture, (pen.canvas.width - picture.width) >> 1, (pen.canvas.height - picture.height) >> 1);
    },
    describe(_, { frame }, at) {
      const found = sites.find(at);
      if (!found) return "";
      const [owner, strength] = [film.frames[frame].owner, film.frames[frame].strength].map((offset) => film.blob[offset + found.cell]);
      return `(${found.x}, ${found.y}) · ${owner ? film.seats[owner - 1].name : "neutral"} · strength ${strength} · production ${production[found.cell]}`;
    },
  };
}

/** @param {string} mode @param {boolean} owned @param {number} richness From 0 to 1. */
function siteOpacity(mode, owned, richness) {
  if (mode === "owner") return owned ? 1 : 0.06;
  if (mode === "production") return 0.03 + (owned ? 0.97 : 0.7) * richness;
  return owned ? 0.22 + 0.33 * richness : 0.03 + 0.2 * richness;
}
