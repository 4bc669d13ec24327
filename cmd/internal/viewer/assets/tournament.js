import { card, counted, el, grouped, heading, note, table } from "./dom.js";
import { gameTable } from "./list.js";
import { bounds, crossTable, intervalBar } from "./scores.js";

/** @typedef {import("./types.js").Result} Result */

/** @param {import("./types.js").Index} index @param {Result} result */
export function tournamentPage(index, result) {
  const { agents, cross } = result;
  const ranked = agents.map((_, i) => i).sort((a, b) => (agents[b].rating?.elo ?? agents[b].score) - (agents[a].rating?.elo ?? agents[a].score));
  const names = ranked.map((i) => agents[i].name);
  /** @param {number} row @param {number} column */
  function meeting(row, column) {
    const met = cross?.[ranked[row]][ranked[column]];
    return met?.games ? { score: met.score, sure: met.low > 0.5 || met.high < 0.5, about: `${bounds(met)} in ${counted(met.games, "game")}` } : undefined;
  }
  const remarks = remarksOn(result);
  const crossCard = cross && card("Cross table", crossTable(names, names, meeting), note("The row's score against the column. Bold is a lead, either way, that luck does not explain."));
  return [
    heading(index.title ?? result.game, el("span", "muted", `${counted(agents.length, "agent")} · ${counted(result.games, "game")}`)),
    ...(remarks.length ? [card("Worth knowing", el("ul", "", ...remarks.map((remark) => el("li", "", remark))))] : []),
    card("Standings", standings(ranked.map((i) => agents[i])), note("A score is the share of rivals outranked, a tie counting half. A lead of 400 in rating means odds of 10 to 1. Ranges are 95% intervals.")),
    el("div", agents.length > 8 ? "stack" : "cards wide", crossCard, index.games && card("Games to watch", gameTable(index.games))),
  ];
}

/** @param {import("./types.js").AgentResult[]} agents */
function standings(agents) {
  /** @param {number} elo */
  const signed = (elo) => (Math.round(elo) > 0 ? "+" : "") + Math.round(elo);
  /** @param {"td" | "th"} tag @param {...import("./dom.js").Child} children */
  const roomy = (tag, ...children) => el(tag, "roomy muted", ...children);
  const rows = agents.map((agent) => [
    el("b", "name", agent.name),
    el("b", "", agent.score.toFixed(3)),
    el("span", "muted", bounds(agent)),
    roomy("td", intervalBar(agent)),
    el("b", "", agent.rating && signed(agent.rating.elo)),
    roomy("td", agent.rating && `${signed(agent.rating.low)} to ${signed(agent.rating.high)}`),
    ...[agent.wins, agent.draws, agent.losses].map((count) => roomy("td", grouped(count))),
  ]);
  return table("standings", ["agent", "score", "", roomy("th"), agents[0].rating && "rating", ...["", "wins", "draws", "losses"].map((name) => roomy("th", name))], rows);
}

/** @param {Result} result */
function remarksOn({ agents, cycles, sprt }) {
  const verdicts = new Map([["accepted", `leads by more than ${sprt?.elo0} Elo`], ["rejected", `leads by less than ${sprt?.elo1} Elo, if at all`]]);
  return [
    ...(sprt ? [`The sequential test is ${sprt.verdict}: ${agents[0].name} ${verdicts.get(sprt.verdict) ?? "needs more games"}.`] : []),
    ...(cycles ?? []).map((ring) => `Ratings hide a cycle: ${[...ring, ring[0]].map((i) => agents[i].name).join(" beats ")}.`),
    ...agents.flatMap(({ name, fault_reports: faults }) => (faults ?? []).map((f) => `${name} had a fault (${f.kind}) in ${counted(f.games, "game")}, first in game ${f.first_game}: ${f.detail}`)),
  ];
}
