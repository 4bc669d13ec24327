// A contest script: each monster steps to the strongest tile within reach.

/** @type {Record<string, [number, number]>} */
const STEPS = { none: [0, 0], north: [-1, 0], south: [1, 0], west: [0, -1], east: [0, 1] };

/**
 * @param {{tileStates: number[][], teamStates: Record<string, {coord: number[], isDead: boolean}[]>}} gameState
 * @param {"home" | "away"} side
 * @returns {string[]} a move for each monster
 */
function main(gameState, side) {
  const tiles = gameState.tileStates;
  return gameState.teamStates[side].map(({ coord: [row, col], isDead }) => {
    if (isDead) return "none";
    const strength = (move) => tiles[row + STEPS[move][0]]?.[col + STEPS[move][1]] ?? -1;
    const best = Object.keys(STEPS).reduce((a, b) => (strength(b) > strength(a) ? b : a));
    tiles[row + STEPS[best][0]][col + STEPS[best][1]]--; // so that team mates look elsewhere
    return best;
  });
}
