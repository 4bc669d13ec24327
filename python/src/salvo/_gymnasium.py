"""Gymnasium's APIs: one seat against opponents, in one game or many, and every seat of many."""

import re
from typing import Any, Self, Unpack

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ._child import Array
from ._games import RENDERING, ROW_INFOS, Games, Layout, Observation, Opponents, Seeds, Settings, listed, seeds_of


class GymEnv(gymnasium.Env[Observation, Array]):
    """One seat of a game. An episode ends when that seat's game does."""

    metadata = RENDERING
    layout: Layout
    rules: dict[str, Any]

    def __init__(
        self, game: str, opponents: Opponents = "random", *, seat: int | None = None, **settings: Unpack[Settings]
    ) -> None:
        self._games = games = Games(game, settings, listed(opponents), games=1, seat=seat)
        self.render_mode, self.layout, self.rules = games.render_mode, games.layout, games.rules
        self.observation_space, self.action_space = games.observation_space(), games.action_space()
        arguments = {"game": game, "opponents": opponents, "seat": seat, **settings}
        self.spec = EnvSpec(register(game), "salvo:GymEnv", kwargs=arguments)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        self._games.reset(seed, options)
        super().reset(seed=seeds_of(seed, 1)[0])
        return self._games.observation(0), self._games.info(0)

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        games = self._games
        games.set_actions(0, action)
        games.step()
        return games.observation(0), *games.outcome(0), games.info(0)

    def set_opponents(self, opponents: Opponents) -> None:
        """Changes them from the next game on."""
        self._games.set_opponents(opponents)

    def action_masks(self) -> Array:
        """Returns the mask in one row, as sb3-contrib's MaskablePPO asks for it."""
        return self._games.arrays["mask"].flatten()

    def render(self) -> Any:
        """Shows the true state, fog lifted."""
        return self._games.render(0)

    def close(self) -> None:
        self._games.child.close()


class Rows(gymnasium.vector.VectorEnv[Observation, Array, Array]):
    """Seats of many games. The step after a game's last ignores its actions and starts a new one."""

    metadata = {**RENDERING, "autoreset_mode": AutoresetMode.NEXT_STEP}
    layout: Layout
    rules: dict[str, Any]

    def __init__(self, games: Games, n: int, copy: bool, infos: tuple[str, ...]) -> None:
        self._games, self._n, self._row_infos = games, int(n), infos
        self.num_envs, self.copy = len(games.arrays["seat"]), copy
        self.render_mode, self.layout, self.rules = games.render_mode, games.layout, games.rules
        self.single_observation_space, self.single_action_space = games.observation_space(), games.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        # Beside each KEY of the infos, Gymnasium's _KEY says which games have it.
        everywhere = read_only(np.ones(self.num_envs, bool))
        self._has_term = {f"_{name}": everywhere for name in games.terms}
        self._everywhere = everywhere

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("reset_mask is for environments without autoreset: this one resets all games or none")
        self._games.reset(seed, options)
        super().reset(seed=seeds_of(seed, self._n)[0])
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
        infos = {"terms": terms | self._has_term, **{name: arrays[name].copy() for name in self._row_infos}}
        infos |= self._games.more_infos()
        return infos | {f"_{name}": self._everywhere for name in infos}

    def render(self) -> Any:
        """Returns a frame for each game."""
        return tuple(self._games.render(game) for game in range(self._n)) if self.render_mode else None

    def close_extras(self, **options: Any) -> None:
        self._games.child.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class VectorEnv(Rows):
    """One seat in each of many games."""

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
        games = Games(game, settings, listed(opponents), games=n, seat=seat, workers=workers, autoreset=True)
        super().__init__(games, n, copy, ROW_INFOS)

    def set_opponents(self, opponents: Opponents) -> None:
        """Changes them in each game that starts from now on."""
        self._games.set_opponents(opponents)


class SelfPlayEnv(Rows):
    """Every seat of many games: row game * seats + seat.

    A seat that waits for its turn, or is out of a game that goes on, has info["acting"] false. Its action is ignored.
    """

    def __init__(self, game: str, n: int, *, workers: int = 0, copy: bool = True, **settings: Unpack[Settings]) -> None:
        games = Games(game, settings, games=n, workers=workers, autoreset=True)
        self.seats = games.seats
        super().__init__(games, n, copy, (*ROW_INFOS, "acting"))


def register(game: str) -> str:
    """Returns the game's id for gymnasium.make and gymnasium.make_vec."""
    known = "salvo/" + re.sub(r"[^\w.]+", "-", game).strip("-") + "-v0"
    if known not in gymnasium.registry:
        gymnasium.register(known, "salvo:GymEnv", vector_entry_point=make_vector, kwargs={"game": game})
    return known


def make_vector(**arguments: Any) -> VectorEnv:
    return VectorEnv(n=arguments.pop("num_envs"), **arguments)


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def gym_env(
    game: str, opponents: Opponents = "random", *, seat: int | None = None, **settings: Unpack[Settings]
) -> GymEnv:
    """Makes a Gymnasium environment for one seat.

    Opponents are callables, or named as on the command line. They take the other seats in turn. If there are more than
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
    """Makes n games like those of `gym_env`, which step together on `workers` cores, or for 0 on as many as pay.

    With copy=False the observations are read-only views of memory that the next step overwrites.
    """
    return VectorEnv(game, n, opponents, seat=seat, workers=workers, copy=copy, **settings)


def self_play_env(
    game: str, n: int, *, workers: int = 0, copy: bool = True, **settings: Unpack[Settings]
) -> SelfPlayEnv:
    """Makes n games in which the caller plays every seat, as one vector of n * seats rows."""
    return SelfPlayEnv(game, n, workers=workers, copy=copy, **settings)
