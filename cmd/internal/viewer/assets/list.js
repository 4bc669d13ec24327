import { card, counted, el, grouped, heading, link, nameTag, note, table } from "./dom.js";

/** @typedef {import("./types.js").Index} Index */
/** @typedef {import("./types.js").Listing} Listing */

/** @param {Index} index */
export function listPage(index) {
  const games = index.games ?? [];
  const number = Object.assign(el("input"), { type: "number", min: "0", required: true });
  const form = el("form", "row", el("label", "", "Game number ", number), el("button", "", "Open"));
  form.onsubmit = (event) => (event.preventDefault(), (location.hash = `game=${number.value}`));
  const some = games.length < index.total;
  return [
    heading(index.title ?? "Games", el("span", "muted", counted(index.total, "game"))),
    card("Pick a game to watch", some && note(`These are ${grouped(games.length)} from all along the list.`), index.served && some && form, gameTable(games)),
  ];
}

/** @param {Listing[]} games */
export function gameTable(games) {
  const known = games.some(({ agents }) => agents);
  const rows = games.map((game) => [link(`#game=${game.number}`, `▶ ${game.number}`), game.file ?? seatsOf(game), known && String(game.turns ?? 0)]);
  const element = table("games", ["game", known ? "players" : "file", known && "turns"], rows);
  element.addEventListener("click", ({ target }) => {
    if (target instanceof Element && !target.closest("a")) target.closest("tr")?.querySelector("a")?.click();
  });
  return element;
}

/** @param {Listing} game */
function seatsOf({ agents = [], scores = [], updates = [] }) {
  const best = Math.max(...scores);
  const alone = scores.length > 1 && scores.filter((score) => score === best).length === 1;
  const tags = agents.map((name, seat) => {
    const tag = nameTag(seat, name);
    if (updates[seat]) tag.append(el("span", "muted", ` at update ${grouped(updates[seat])}`));
    if (alone && scores[seat] === best) tag.append(" ", el("span", "badge", "won"));
    return tag;
  });
  return el("span", "", ...tags);
}
