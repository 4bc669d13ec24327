// Finds what an agent's losses have in common.

import { card, counted, el, grouped, note } from "./dom.js";

/** @typedef {import("./types.js").Listing} Listing */

/** Lists the seats in first place, of a game with rivals and a result. @param {Listing} game */
export const winnersOf = ({ scores = [] }) => (scores.length < 2 ? [] : scores.flatMap((score, seat) => (score === Math.max(...scores) ? seat : [])));

/** Judges an agent by its best seat, as eval does. A game against itself alone has no outcome. @param {Listing} game @param {string} agent */
export function outcomeOf(game, agent) {
  const winners = winnersOf(game).map((seat) => game.agents?.[seat]);
  if (winners.length === 0 || !game.agents?.includes(agent) || game.agents.every((name) => name === agent)) return "";
  return !winners.includes(agent) ? "lost" : winners.every((name) => name === agent) ? "won" : "drawn";
}

/** Words each thing that is true of an agent's game. @param {Listing} game @param {string} agent @param {number | undefined} usualTurns */
function traitsOf({ agents = [], faults = [], board, turns }, agent, usualTurns) {
  const traits = agents.flatMap((name, seat) => (name === agent ? [`in seat ${seat + 1}`, faults[seat] && "games in which it had a fault"] : `against ${name}`));
  if (usualTurns !== undefined && turns !== usualTurns) traits.push(`${turns < usualTurns ? "shorter" : "longer"} than ${counted(usualTurns, "turn")}`);
  return [...new Set([board && `on the board ${board}`, ...traits].flatMap((trait) => trait || []))];
}

/** @param {number} n @param {number} k */
function logChoose(n, k) {
  let sum = 0;
  for (let i = 0; i < k; i++) sum += Math.log((n - i) / (i + 1));
  return sum;
}

/**
 * Fisher's exact test: the chance that so many of the games with a trait, or more, are among the losses by luck.
 * @param {number} both @param {number} withTrait @param {number} losses @param {number} games
 */
function luck(both, withTrait, losses, games) {
  let [sum, term] = [0, Math.exp(logChoose(withTrait, both) + logChoose(games - withTrait, losses - both) - logChoose(games, losses))];
  for (let k = both; k <= Math.min(withTrait, losses); k++) {
    sum += term;
    term *= ((withTrait - k) * (losses - k)) / ((k + 1) * (games - withTrait - losses + k + 1));
  }
  return sum;
}

/** @param {Listing[]} games @param {number} share */
const turnsAt = (games, share) => games.map(({ turns }) => turns).sort((a, b) => a - b)[Math.round(share * (games.length - 1))];

/** @param {Listing[]} losses @param {Listing[]} others @param {string} agent */
function findings(losses, others, agent) {
  const usualTurns = others.length ? turnsAt([...losses, ...others], 0.5) : undefined;
  const [inLosses, inOthers] = [losses, others].map((games) => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const trait of games.flatMap((game) => traitsOf(game, agent, usualTurns))) counts.set(trait, 1 + (counts.get(trait) ?? 0));
    return counts;
  });
  const tried = new Set([...inLosses.keys(), ...inOthers.keys()]).size;
  const found = [...inLosses].map(([trait, count]) => {
    const elsewhere = inOthers.get(trait) ?? 0;
    const commoner = count * others.length > elsewhere * losses.length;
    const chance = commoner ? luck(count, count + elsewhere, losses.length, losses.length + others.length) : 1;
    return { trait, count, elsewhere, chance, sure: chance * tried < 0.05, shared: others.length ? commoner && count === losses.length : 3 * count >= 2 * losses.length };
  });
  return found.filter(({ sure, shared }) => sure || shared).sort((a, b) => a.chance - b.chance || b.count - a.count);
}

/** @param {Listing[]} games @param {string} chosen An agent, or "" for any that lost every game. */
export function lossesCard(games, chosen) {
  const read = games.filter(({ agents }) => agents);
  const agent = chosen || read[0]?.agents?.find((name) => read.every((game) => outcomeOf(game, name) === "lost"));
  if (!agent) return;
  const [losses, others] = [["lost"], ["won", "drawn"]].map((wanted) => read.filter((game) => wanted.includes(outcomeOf(game, agent))));
  if (losses.length < 2) return;
  const found = findings(losses, others, agent);
  const lines = found.map(({ trait, count, elsewhere, sure }) => el("li", "",
    el(sure ? "b" : "span", "", `${count === losses.length ? "All" : `${grouped(count)} of`} ${grouped(losses.length)} were ${trait}`),
    others.length > 0 && `, compared with ${grouped(elsewhere)} of its ${counted(others.length, "other game")}`, "."));
  const [low, middle, high] = [0, 0.5, 1].map((share) => turnsAt(losses, share));
  const length = `They took ${low === high ? counted(low, "turn") : `${grouped(low)} to ${grouped(high)} turns, with a median of ${grouped(middle)}`}`;
  const basis = others.length === 0 ? "The list has none of its other games, of which the same may be true."
    : found.some(({ sure }) => sure) ? "Bold is more than luck explains, over all that was tried: boards, seats, rivals, faults and length."
    : "No board, seat, rival, fault or length sets them apart from its other games by more than luck explains.";
  const list = el("ul", "common", ...lines, el("li", "", length, others.length > 0 && `. The median of its other games is ${grouped(turnsAt(others, 0.5))}`, "."));
  return card(`What the ${grouped(losses.length)} losses of ${agent} have in common`, list, note(basis));
}
