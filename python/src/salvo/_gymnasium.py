"""One seat against built-in opponents, through Gymnasium's APIs for one game and for many."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Self, Unpack

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ._child import Array, StrPath
from ._games import RENDERING, ROW_INFOS, Games, Layout, Observation, Settings

Opponents = StrPath | Sequence[StrPath]


class GymEnv(gymnasium.Env[Observation, Array]):
    """One seat of a game. An episode ends when that seat's game does."""

    metadata = RENDERING
    layout: Layout
    rules: dict[str, Any]

    def __init__(
        self, game: str, opponents: Opponents = "random", *, seat: int | None = None, **settings: Unpack[Settings]
    ) -> None:
        self._games = games = Games(game, settings, games=1, opponents=listed(opponents), seat=seat)
        self.render_mode, self.layout, self.rules = games.render_mode, games.layout, games.rules
        self.observation_space, self.action_space = games.observation_space(), games.action_space()
        arguments = {"game": game, "opponents": opponents, "seat": seat, **settings}
        self.spec = EnvSpec(f"salvo/{game}-v0", "salvo:GymEnv", kwargs=arguments)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._games.observation(0), self._games.info(0)

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        games = self._games
        games.set_actions(0, action)
        games.step()
        return games.observation(0), *games.outcome(0), games.info(0)

    def action_masks(self) -> Array:
        """Returns the mask in one row, as sb3-contrib's MaskablePPO asks for it."""
        return self._games.arrays["mask"].flatten()

    def render(self) -> Any:
        """Shows the true state, fog lifted."""
        return self._games.render(0)

    def close(self) -> None:
        self._games.child.close()


class VectorEnv(gymnasium.vector.VectorEnv[Observation, Array, Array]):
    """One seat in each of many games. The step after a game's last ignores its actions and starts a new one."""

    layout: Layout
    rules: dict[str, Any]

    def __init__(
        self,
        game: str,
        n: int,
        opponents: Opponents = "random",
        *,
        seat: int | None = None,
        workers: int = 0,
        copy: bool = True,
        **settings: Unpack[Settings],
    ) -> None:
        self._games = games = Games(
            game, settings, games=n, opponents=listed(opponents), seat=seat, workers=workers, autoreset=True
        )
        self.metadata = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self.copy = int(n), copy
        self.render_mode, self.layout, self.rules = games.render_mode, games.layout, games.rules
        self.single_observation_space, self.single_action_space = games.observation_space(), games.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        # Beside each KEY of the infos, Gymnasium's _KEY says which games have it.
        everywhere = read_only(np.ones(self.num_envs, bool))
        self._has_term = {f"_{name}": everywhere for name in games.terms}
        self._has_info = {f"_{name}": everywhere for name in ("terms", *ROW_INFOS)}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is for environments without autoreset: this one resets all games or none")
        self._games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._observations(), self._infos()

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        self._games.set_actions(slice(None), actions)
        self._games.step()
        rewards, terminated, truncated = (self._games.arrays[name] for name in ("reward", "terminated", "truncated"))
        return self._observations(), rewards.copy(), terminated.copy(), truncated.copy(), self._infos()

    def _observations(self) -> Observation:
        if self.copy:
            return {name: array.copy() for name, array in self._games.observed.items()}
        return {name: read_only(array) for name, array in self._games.observed.items()}

    def _infos(self) -> dict[str, Any]:
        arrays = self._games.arrays
        terms = dict(zip(self._games.terms, arrays["terms"].T.copy(), strict=True))
        return {"terms": terms | self._has_term, **{name: arrays[name].copy() for name in ROW_INFOS}, **self._has_info}

    def render(self) -> Any:
        """Returns a frame for each game."""
        return tuple(self._games.render(game) for game in range(self.num_envs)) if self.render_mode else None

    def close_extras(self, **options: Any) -> None:
        self._games.child.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def listed(opponents: Opponents) -> list[StrPath]:
    found = list(opponents) if isinstance(opponents, Iterable) and not isinstance(opponents, str) else [opponents]
    names = [name for name in found if isinstance(name, str | os.PathLike)]
    if len(names) < len(found):
        raise TypeError(
            f"opponents are names or paths, not {opponents!r}: use parallel_env to play every seat in Python"
        )
    return names


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def gym_env(
    game: str, opponents: Opponents = "random", *, seat: int | None = None, **settings: Unpack[Settings]
) -> GymEnv:
    """Makes a Gymnasium environment for one seat.

    Opponents are named as on the command line, and take the other seats in turn. If there are more than
    those seats, each game draws from them. The caller's seat follows from each game's seed unless it is given.
    """
    return GymEnv(game, opponents, seat=seat, **settings)


def vector_env(
    game: str,
    n: int,
    opponents: Opponents = "random",
    *,
    seat: int | None = None,
    workers: int = 0,
    copy: bool = True,
    **settings: Unpack[Settings],
) -> VectorEnv:
    """Makes n games like those of `gym_env`, which step together on `workers` cores, or on all for 0.

    With copy=False the observations are read-only views of memory that the next step overwrites.
    """
    return VectorEnv(game, n, opponents, seat=seat, workers=workers, copy=copy, **settings)
