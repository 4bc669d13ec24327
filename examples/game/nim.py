"""Nim as a PettingZoo game: take one to three stones from a heap, and win by taking the last.

salvo train py:nim.py --steps 300k --out runs/nim
"""

import random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

HEAPS, LARGEST, MOST_TAKEN = 3, 7, 3


class Nim(AECEnv[str, dict[str, Any], int]):
    metadata = {"name": "nim", "render_modes": ["ansi"], "hidden": False}  # both players see all
    possible_agents = ["first", "second"]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        heaps = spaces.MultiDiscrete([LARGEST + 1] * HEAPS)
        return spaces.Dict(observation=heaps, action_mask=spaces.MultiBinary(HEAPS * MOST_TAKEN))

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return spaces.Discrete(HEAPS * MOST_TAKEN)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        chance = random.Random(seed)  # all chance comes from the seed, so that a game can be played again
        self.heaps = [chance.randint(1, LARGEST) for _ in range(HEAPS)]
        self.agents, self.agent_selection = list(self.possible_agents), "first"
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        legal = [taken < heap for heap in self.heaps for taken in range(MOST_TAKEN)]
        return {"observation": np.array(self.heaps), "action_mask": np.array(legal, np.int8)}

    def step(self, action: int) -> None:
        mover = self.agent_selection
        if self.terminations[mover]:
            return self._was_dead_step(action)
        heap, taken = divmod(action, MOST_TAKEN)
        self.heaps[heap] -= taken + 1
        self.agent_selection = "second" if mover == "first" else "first"
        if not any(self.heaps):
            self.rewards = {mover: 1.0, self.agent_selection: -1.0}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()

    def render(self) -> str:
        return "\n".join(f"heap {number}: {'o' * heap}" for number, heap in enumerate(self.heaps))


def env() -> Nim:
    return Nim()  # type: ignore[no-untyped-call]
