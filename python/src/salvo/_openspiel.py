"""A policy for an OpenSpiel game, as OpenSpiel's own algorithms take one."""

from typing import Any

import numpy as np
from open_spiel.python import policy

from ._child import SalvoError, StrPath
from ._hosted.games import tamed
from ._hosted.openspiel_game import Observer, load_game
from ._policy import load_policy


class OpenSpielPolicy(policy.Policy):  # type: ignore[misc]
    def __init__(self, run: StrPath) -> None:
        self.network = load_policy(run)
        family, _, name = self.network.game.partition(":")
        if family != "openspiel" or self.network.memory_size:
            raise SalvoError(f"{run} must be a policy for an openspiel: game, with no memory")
        game = load_game(name)
        super().__init__(game, list(range(game.num_players())))
        self._observer = Observer(game)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        seat, layout = state.current_player() if player_id is None else player_id, self.network.layout
        legal, mask = state.legal_actions(seat), np.zeros((1, layout.actions), bool)
        if not legal:
            return {}
        mask[0, legal] = True
        self._observer.set_from(state, seat)
        features, scalars = tamed(self._observer.tensor).reshape(layout.shape), np.eye(self.game.num_players())[seat]
        logits = self.network({"features": features, "scalars": scalars, "mask": mask})[0, legal].astype(float)
        chances = np.exp(logits - logits.max())
        return dict(zip(legal, (chances / chances.sum()).tolist(), strict=True))
