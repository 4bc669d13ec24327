import { card, counted, el, grouped, heading, note, table } from "./dom.js";
import { gameTable } from "./list.js";
import { bounds, crossTable, estimateCell, estimateHeading } from "./scores.js";

/** @typedef {import("./types.js").Result} Result */

/** @param {import("./types.js").Index} index @param {Result} result */
export function tournamentPage(index, result) {
  const { agents, cross } = result;
  const ranked = agents.map((_, i) => i).sort((a, b) => (agents[b].rating?.elo ?? agents[b].score) - (agents[a].rating?.elo ?? agents[a].score));
  const names = ranked.map((i) => agents[i].name);
  /** @param {number} row @param {number} column */
  function meeting(row, column) {
    const met = cross?.[ranked[row]][ranked[column]];
    return met?.games ? { score: met.score, sure: met.low > 0.5 || met.high < 0.5, about: `${bounds(outwards(met))} in ${counted(met.games, "game")}` } : undefined;
  }
  const crossCard = cross && card("Cross table", crossTable(names, names, meeting), note("The row's score against the column. Bold is a lead, either way, that luck does not explain."));
  return [
    heading(index.title ?? result.game, el("span", "muted", `${counted(agents.length, "agent")} · ${counted(result.games, "game")}`)),
    el("section", "card", el("p", "remarks", index.verdict?.remarks.trim())),
    card("Standings", standings(ranked.map((i) => agents[i]), Boolean(cross)), cross && note("A score is the share of rivals outranked, a tie counting half. A lead of 400 in rating means odds of 10 to 1. Ranges are 95% intervals.")),
    el("div", agents.length > 8 ? "stack" : "cards wide", crossCard, index.games && card("Games to watch", gameTable(index.games))),
    el("details", "card", el("summary", "", "All tables, as the terminal printed them"), el("pre", "printed", index.verdict?.whole)),
  ];
}

/** Rounds an interval as eval prints it. @param {import("./types.js").Estimate} estimate */
const outwards = ({ low, high }) => ({ low: Math.floor(1000 * low) / 1000, high: Math.ceil(1000 * high) / 1000 });

/** @param {import("./types.js").AgentResult[]} agents @param {boolean} rivalled An agent that plays alone has no wins. */
function standings(agents, rivalled) {
  /** @type {("games" | "wins" | "draws" | "losses")[]} */
  const counts = rivalled ? ["games", "wins", "draws", "losses"] : ["games"];
  /** @param {number} elo */
  const signed = (elo) => (Math.round(elo) > 0 ? "+" : "") + Math.round(elo);
  const rows = agents.map((agent) => [
    el("b", "name", agent.name),
    estimateCell({ score: agent.score, ...outwards(agent) }),
    agent.rating && el("td", "", el("b", "", signed(agent.rating.elo)), " ", el("span", "muted bounds under", `${signed(agent.rating.low)} to ${signed(agent.rating.high)}`)),
    ...counts.map((count) => el("td", "roomy muted", grouped(agent[count]))),
  ]);
  return table("standings", ["agent", estimateHeading(), agents[0].rating && "rating", ...counts.map((name) => el("th", "roomy", name))], rows);
}
