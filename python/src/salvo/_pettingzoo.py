"""Every seat of one game, through PettingZoo's Parallel API."""

from collections.abc import Mapping
from typing import Any, Self, Unpack

import pettingzoo
from gymnasium import spaces

from ._child import Array, SalvoError
from ._games import RENDERING, Games, Layout, Observation, Settings

Infos = dict[str, dict[str, Any]]


class ParallelEnv(pettingzoo.ParallelEnv[str, Observation, Array]):
    """A game whose agents are "seat_0", "seat_1" and so on. A seat leaves `agents` when it drops out.

    While a seat waits for its turn, only its action 0 is legal.
    """

    layout: Layout
    rules: dict[str, Any]

    def __init__(self, game: str, **settings: Unpack[Settings]) -> None:
        self._games = games = Games(game, settings, games=1)
        self.metadata = {**RENDERING, "name": f"salvo_{game}"}
        self.render_mode, self.layout, self.rules = games.render_mode, games.layout, games.rules
        self._seats = {f"seat_{seat}": seat for seat in range(games.seats)}
        self.possible_agents = list(self._seats)
        self.agents: list[str] = []
        self.observation_spaces = {agent: games.observation_space() for agent in self._seats}
        self.action_spaces = {agent: games.action_space() for agent in self._seats}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._games.reset(seed, options)
        self.agents = self._playing(self.possible_agents)
        return self._observe()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not self.agents:
            raise SalvoError("no game is under way: call reset()")
        if not set(self.agents) <= actions.keys() <= self._seats.keys():
            raise ValueError(f"got actions for {list(actions)}, and the agents in play are {self.agents}")
        for agent in self.agents:
            self._games.set_actions(self._seats[agent], actions[agent])
        self._games.step()
        observations, infos = self._observe()
        rewards, terminated, truncated = {}, {}, {}
        for agent in self.agents:
            rewards[agent], terminated[agent], truncated[agent] = self._games.outcome(self._seats[agent])
        self.agents = self._playing(self.agents)
        return observations, rewards, terminated, truncated, infos

    def _playing(self, agents: list[str]) -> list[str]:
        return [agent for agent in agents if self._games.arrays["playing"][self._seats[agent]]]

    def _observe(self) -> tuple[dict[str, Observation], Infos]:
        return (
            {agent: self._games.observation(self._seats[agent]) for agent in self.agents},
            {agent: self._games.info(self._seats[agent]) for agent in self.agents},
        )

    def render(self) -> Any:
        """Shows the true state, fog lifted."""
        return self._games.render(0)

    def close(self) -> None:
        self._games.child.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def parallel_env(game: str, **settings: Unpack[Settings]) -> ParallelEnv:
    """Makes a PettingZoo environment in which the caller plays every seat."""
    return ParallelEnv(game, **settings)
