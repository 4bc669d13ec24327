"""A plain tree search for PettingZoo's Connect Four, as an agent to rate a policy against.

Usage: salvo eval py:pettingzoo.classic.connect_four_v3 RUN python:connect_four.py:uct --games 1000

It is OpenSpiel's MCTSBot, with 100 simulations a move and one random playout in each. It does not prove wins.
"""

import math
from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray

GAME = pyspiel.load_game("connect_four")
PLAYOUTS, EXPLORATION, MEMORY_MB = 100, math.sqrt(2), 100


def uct(batch: Any) -> NDArray[np.int64]:
    rows = zip(batch["features"], batch.state, batch.game.tolist(), strict=True)
    return np.array([[move(board, kept, game % 2**31)] for board, kept, game in rows])


def move(board: NDArray[np.float32], kept: dict[str, Any], seed: int) -> int:
    """Follows the game in OpenSpiel's own state, since the board does not show the order of the moves."""
    if not kept:
        playouts = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
        kept["bot"] = pyspiel.MCTSBot(GAME, playouts, EXPLORATION, PLAYOUTS, MEMORY_MB, False, seed, False)
        kept["state"], kept["theirs"] = GAME.new_initial_state(), 0
    state, theirs = kept["state"], board[:, :, 1].sum(axis=0)
    for column in np.flatnonzero(theirs - kept["theirs"]):
        state.apply_action(int(column))
    action = int(kept["bot"].step(state))
    state.apply_action(action)
    kept["theirs"] = theirs
    return action
