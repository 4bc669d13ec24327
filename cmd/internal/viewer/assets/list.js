import { addressWriter, addressed, hashWith } from "./address.js";
import { loadDocument } from "./documents.js";
import { card, counted, el, grouped, heading, link, nameTag, note, refill, table } from "./dom.js";
import { lossesCard, outcomeOf, winnersOf } from "./losses.js";

/** @typedef {import("./types.js").Index} Index */
/** @typedef {import("./types.js").Listing} Listing */
/** @typedef {Record<"agent" | "result" | "fault" | "from" | "to" | "sort", string>} Filter Empty is for any. */

const POLL_MS = 100;

/** @param {Listing} game @param {string} agent Or "" for anyone. */
const hasFault = ({ agents = [], faults = [] }, agent) => faults.some((fault, seat) => fault && (!agent || agents[seat] === agent));

/** What each order sorts by. @type {Record<string, (game: Listing, agent: string) => number | string>} */
const ORDERS = {
  agent: ({ agents = [] }, agent) => agents.filter((name) => name !== agent).join(" "),
  result: (game, agent) => (agent ? ["lost", "drawn", "won", ""].indexOf(outcomeOf(game, agent)) : winnersOf(game).length === 1 ? (game.agents?.[winnersOf(game)[0]] ?? "") : ""),
  shortest: ({ turns }) => turns,
  longest: ({ turns }) => -turns,
  fault: (game, agent) => -hasFault(game, agent),
};

/** @param {Listing[]} games @param {Filter} filter */
function filtered(games, { agent, result, fault, from, to, sort }) {
  /** @param {Listing} game */
  const hasResult = (game) => (agent ? outcomeOf(game, agent) === result : result === "drawn" ? winnersOf(game).length > 1 : winnersOf(game).length === 1);
  const kept = games.filter((game) =>
    (!agent || game.agents?.includes(agent)) && (!result || hasResult(game)) && (!fault || hasFault(game, agent) === (fault === "with")) &&
    (!from || game.turns >= Number(from)) && (!to || game.turns <= Number(to)));
  if (!Object.hasOwn(ORDERS, sort)) return kept;
  return kept.map((game) => ({ game, key: ORDERS[sort](game, agent) })).sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ game }) => game);
}

/** @param {Index} index @param {AbortSignal} signal */
export function listPage(index, signal) {
  const [asked, remember] = [addressed(), addressWriter(signal)];
  const filter = /** @type {Filter} */ (Object.fromEntries(["agent", "result", "fault", "from", "to", "sort"].map((key) => [key, asked.get(key) ?? ""])));
  const [controls, count, listed, losses] = [filterControls(filter, show), note(), el("div"), el("div")];
  function show() {
    const games = index.games ?? [];
    controls.show(games);
    const shown = filtered(games, filter);
    const some = games.length < index.total ? `The list has ${grouped(games.length)} games from all along the ${grouped(index.total)}. ` : "";
    refill(count, some, shown.length < games.length && `Showing ${grouped(shown.length)} of ${grouped(games.length)}. `, index.unread ? `Still reading ${counted(index.unread, "game")}…` : "");
    refill(listed, gameTable(shown, filter));
    refill(losses, !index.unread && (!filter.result || filter.result === "lost") && lossesCard(games, filter.agent)).hidden = !losses.hasChildNodes();
    count.hidden = !count.hasChildNodes();
    remember(filter);
  }
  async function poll() {
    index = await loadDocument("main").catch(() => ({ ...index, unread: 0 }));
    if (signal.aborted) return;
    show();
    if (index.unread) setTimeout(poll, POLL_MS);
  }
  show();
  if (index.unread) setTimeout(poll, POLL_MS);
  const number = Object.assign(el("input"), { type: "number", min: "0", required: true });
  const form = el("form", "row", el("label", "", "Game number ", number), el("button", "", "Open"));
  form.onsubmit = (event) => (event.preventDefault(), (location.hash = hashWith({ ...filter, game: number.value })));
  const opener = index.served && (index.games ?? []).length < index.total && form;
  return [heading(index.title ?? "Games", el("span", "muted", counted(index.total, "game"))), el("section", "card", controls.element), losses, card("Pick a game to watch", count, opener, listed)];
}

/** @param {Filter} filter @param {() => void} changed */
function filterControls(filter, changed) {
  /** @template {HTMLSelectElement | HTMLInputElement} E @param {keyof Filter} key @param {E} control */
  const bound = (key, control) => Object.assign(control, { name: key, value: filter[key], oninput: () => ((filter[key] = control.value), changed()) });
  /** @param {string[][]} pairs Values with their words. */
  const optionsOf = (pairs) => pairs.map(([value, words]) => new Option(words ?? value, value));
  const [agent, result] = [bound("agent", el("select")), bound("result", el("select"))];
  const fault = bound("fault", el("select", "", ...optionsOf([["", "any"], ["with"], ["without"]])));
  const sort = bound("sort", el("select", "", ...optionsOf([["", "number"], ["agent"], ["result"], ["shortest", "shortest first"], ["longest", "longest first"], ["fault", "faults first"]])));
  const [from, to] = /** @type {const} */ (["from", "to"]).map((key) => bound(key, Object.assign(el("input"), { type: "number", min: "0" })));
  const fields = { Agent: agent, Result: result, Fault: fault, "Turns from": from, "Turns to": to, "Sort by": sort };

  /** Leaves an open menu alone, unless its options change. @param {HTMLSelectElement} select @param {"agent" | "result"} key @param {string[]} values */
  function offer(select, key, values) {
    if (JSON.stringify(values) !== JSON.stringify([...select.options].slice(1).map(({ value }) => value)) || !select.length) refill(select, ...optionsOf([["", "any"], ...values.map((value) => [value])]));
    select.value = filter[key] = values.includes(filter[key]) ? filter[key] : "";
  }
  /** @param {Listing[]} games */
  function show(games) {
    offer(agent, "agent", [...new Set([filter.agent, ...games.flatMap(({ agents }) => agents ?? [])])].filter(Boolean).sort());
    offer(result, "result", filter.agent ? ["won", "lost", "drawn"] : ["decided", "drawn"]);
  }
  return { element: el("div", "filters", ...Object.entries(fields).map(([name, control]) => el("label", "", el("span", "note", name), control))), show };
}

/** @param {Listing[]} games @param {import("./address.js").Changes} kept What the way back from a game should restore. */
export function gameTable(games, kept = {}) {
  const boards = games.some(({ board }) => board);
  const rows = games.map((game) => [
    link(hashWith({ ...kept, game: String(game.number) }), `▶ ${game.number}`),
    el("span", "", ...seatsOf(game), game.file && el("p", game.agents ? "note" : "", game.file), game.problem && el("p", "note bad", game.problem)),
    el("td", "board-name", game.board),
    game.agents && String(game.turns),
  ]);
  const element = table("games", ["game", "players", boards && "board", "turns"], rows);
  element.addEventListener("click", ({ target }) => {
    if (target instanceof Element && !target.closest("a")) target.closest("tr")?.querySelector("a")?.click();
  });
  return element;
}

/** @param {Listing} game */
function seatsOf(game) {
  const { agents = [], updates = [], faults = [] } = game;
  const winners = winnersOf(game);
  return agents.map((name, seat) => {
    const tag = nameTag(seat, name);
    if (updates[seat]) tag.append(el("span", "muted", ` at update ${grouped(updates[seat])}`));
    if (winners.includes(seat)) tag.append(" ", el("span", "badge", winners.length > 1 ? "draw" : "won"));
    if (faults[seat]) tag.append(" ", el("span", "badge bad", `fault: ${faults[seat]}`));
    return tag;
  });
}
