"""A batch of games in the child process: what the three kinds of environment share."""

import base64
import os
import secrets
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np
from gymnasium import spaces

from ._agents import Agent, describe
from ._child import Array, Child, SalvoError, encode
from ._hosted.models import check_actions

Observation = dict[str, Array]
"""Has "features", "mask" and, if the encoding has any, "scalars"."""

Opponents = Agent | Sequence[Agent]
Seeds = int | Sequence[int | None] | None

RENDERING: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}
ROW_INFOS = "illegal", "seat", "seed"
MORE_INFOS = "opponent", "units", "view"
START_OPTIONS = "replay", "dataset", "episode", "turn"
SEED_STRIDE = 1_000_003
STEP = encode({"do": "step"})


class Settings(TypedDict, total=False):
    """The keyword arguments that every environment takes."""

    rules: Mapping[str, Any]
    """Changes to the game's rules, as in `salvo config GAME`: {"asteroids": 10}."""
    encoding: str
    """One that `salvo list` names. The default is the game's first."""
    symmetry: bool
    """Show each turn through a random rotation or reflection. The default is False."""
    reward: Mapping[str, float]
    """Weights of reward terms. Terms that are left out keep their defaults."""
    max_turns: int
    """Truncate games after this many turns."""
    illegal: Literal["replace", "raise"]
    """What a masked action does: give way to the unit's first legal one (the default), or raise SalvoError."""
    info: Sequence[Literal["opponent", "units", "view"]]
    """More for the infos: the "opponent", each "unit_id" and "unit_reward", and the game's own "view"."""
    render_mode: Literal["ansi", "rgb_array"] | None


@dataclass(frozen=True)
class Layout:
    """The sizes and names of one seat's arrays."""

    form: str
    """"rows", "board", "cell-units" or "cell-actions": how features, units and actions belong together."""
    shape: list[int]
    wraps: bool
    units: int
    actions: int
    feature_names: list[str]
    """Along the last axis of the features."""
    scalar_names: list[str]
    action_names: list[str]
    """For "cell-actions", one for each kind of action."""

    @staticmethod
    def of(described: dict[str, Any]) -> "Layout":
        return Layout(**{**described, "scalar_names": described["scalar_names"] or []})


class Pool(NamedTuple):
    opponents: list[Agent] | None
    callables: list[int]  # their numbers in the child


class Games:
    """Has a row in each shared array for every seat that the caller drives.

    A copy has a child of its own, which plays the games in progress again.
    """

    def __init__(self, game: str, settings: Settings, opponents: Opponents | None = None, **options: Any) -> None:
        check_settings(settings)
        self._game, self._settings, self._options = game, settings, dict(options)
        self.render_mode, self.more = settings.get("render_mode"), listed(settings.get("info", ()))
        callers: dict[int, Any] = {}
        options |= settings
        options.update(game=game, strict=settings.get("illegal") == "raise", info=self.more)
        options.update(rules=dict(settings.get("rules") or {}), reward=dict(settings.get("reward") or {}))
        given = None if opponents is None else listed(opponents)
        options["opponents"] = None if given is None else self._describe(given, callers)
        self.child = Child("games", options)
        self.child.callables = callers
        reply, self.arrays = self.child.open()
        self.layout = Layout.of(reply["layout"])
        self.seats: int = reply["seats"]
        self.terms: list[str] = reply["terms"]
        self.rules: dict[str, Any] = reply["rules"]
        self.observed = observed(self.arrays)
        self._names: list[str] = reply["names"]  # of all opponents so far, by their numbers
        self._pools = {0: Pool(given, list(callers))}  # by their first numbers; new games draw from the last
        self._views: list[Any] = []
        self._start: dict[str, Any] | None = None
        self._seeded = False

    def _describe(self, opponents: list[Agent], callers: dict[int, Any]) -> list[dict[str, Any]]:
        encoding, symmetry = self._settings.get("encoding", ""), self._settings.get("symmetry", False)
        return [describe(opponent, callers, encoding, symmetry) for opponent in opponents]

    def set_opponents(self, opponents: Opponents) -> None:
        given, callers = listed(opponents), self.child.callables
        described = self._describe(given, callers)
        reply = self.child.call({"do": "opponents", "opponents": described})
        self._pools[len(self._names)] = Pool(given, [agent["callable"] for agent in described if "callable" in agent])
        self._names += reply["names"]
        for first in [first for first in self._pools if first < reply["oldest"]]:
            for number in self._pools.pop(first).callables:
                del callers[number]

    def __getstate__(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in ("_game", "_settings", "_options", "_start")}
        state["pools"] = {first: pool.opponents for first, pool in self._pools.items()}
        if self._seeded and self.child.is_open():
            arrays = {name: array.copy() for name, array in self.arrays.items() if name != "opponent"}
            state.update(saved=self.child.call({"do": "save"})["saved"], arrays=arrays)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        pools, saved, repeats = state["pools"], state.get("saved", []), True
        needed = sorted({max(pools), *(game["Pool"] for game in saved)})
        Games.__init__(self, state["_game"], state["_settings"], pools[needed[0]], **state["_options"])
        if not saved:
            return
        self._start, self._seeded = state["_start"], True
        for first in needed:
            if first != needed[0]:
                self.set_opponents(pools[first])
            own = [game if game["Pool"] == first else None for game in saved]
            try:
                self._play({"do": "restore", "saved": own, "start": self._start})
            except SalvoError:
                repeats = False
        acting = state["arrays"]["acting"]
        if repeats and np.array_equal(self.arrays["features"][acting], state["arrays"]["features"][acting]):
            for name, array in state["arrays"].items():
                self.arrays[name][...] = array
        else:
            warnings.warn("an opponent does not repeat its moves, so the copy has begun new games", stacklevel=2)
            self.reset([game["Seed"] for game in saved], None)

    def _play(self, request: dict[str, Any] | bytes) -> None:
        self._views = self.child.call(request).get("views", [])

    def observation_space(self) -> spaces.Space[Any]:
        most = np.finfo(np.float32).max
        boxes: dict[str, spaces.Space[Any]] = {
            name: spaces.Box(-most, most, array.shape[1:], np.float32) for name, array in self.observed.items()
        }
        boxes["mask"] = spaces.Box(0, 1, (self.layout.units, self.layout.actions), np.bool_)
        return spaces.Dict(boxes)

    def action_space(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete(np.full(self.layout.units, self.layout.actions))

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> None:
        seeds, self._start = seeds_of(seed, self._options["games"]), start_of(options or {})
        if not self._seeded:
            seeds = [secrets.randbits(63) if seed is None else seed for seed in seeds]
        self._play({"do": "reset", "seeds": seeds, "start": self._start})
        self._seeded = True

    def set_actions(self, rows: int | slice, actions: object) -> None:
        given, into = np.asarray(actions), self.arrays["actions"][rows]
        check_actions(given, into.shape, self.layout.actions)
        into[...] = given

    def step(self) -> None:
        self._play(STEP)

    def more_infos(self) -> dict[str, Array]:
        """Has a row for each seat."""
        infos = {name: array.copy() for name, array in self.arrays.items() if name.startswith("unit_")}
        if "opponent" in self.more and self._names:
            names = np.array([self._names[number] for number in self.arrays["opponent"].flat], object)
            infos["opponent"] = names if self.seats == 2 else names.reshape(self.arrays["opponent"].shape)
        if "view" in self.more:
            infos["view"] = np.fromiter(self._views, object)
        return infos

    def observation(self, row: int) -> Observation:
        return {name: array[row].copy() for name, array in self.observed.items()}

    def info(self, row: int) -> dict[str, Any]:
        arrays = self.arrays
        return {
            "action_mask": tuple(arrays["mask"][row].astype(np.int8)),  # as MultiDiscrete.sample takes it
            "terms": dict(zip(self.terms, arrays["terms"][row].tolist(), strict=True)),
            **{name: int(arrays[name][row]) for name in ROW_INFOS},
            **{name: rows[row] for name, rows in self.more_infos().items()},
        }

    def outcome(self, row: int) -> tuple[float, bool, bool]:
        arrays = self.arrays
        return float(arrays["reward"][row]), bool(arrays["terminated"][row]), bool(arrays["truncated"][row])

    def render(self, game: int) -> Any:
        if self.render_mode is None:
            return None
        reply = self.child.call({"do": self.render_mode, "game": game})
        if self.render_mode == "ansi":
            return reply["text"]
        return np.frombuffer(bytearray(base64.b64decode(reply["pixels"])), np.uint8).reshape(reply["shape"])


def observed(arrays: dict[str, Array]) -> Observation:
    return {name: arrays[name] for name in ("features", "scalars", "mask") if arrays[name].size}


def listed(given: Any) -> list[Any]:
    return (
        list(given) if isinstance(given, Iterable) and not isinstance(given, str) and not callable(given) else [given]
    )


def seeds_of(seed: Seeds, games: int) -> list[int | None]:
    """Gives one for each game. A negative seed stands for the same 64 bits."""
    is_list = isinstance(seed, Iterable) and not isinstance(seed, str)
    given: list[Any] = listed(seed)
    valid = all(one is None or isinstance(one, int | np.integer) and -(2**63) <= int(one) < 2**64 for one in given)
    if not valid or is_list and len(given) != games:
        raise ValueError(f"the seed must be an integer of 64 bits, or a list of {games} of those, not {seed!r}")
    if not is_list:
        given = [None if seed is None else int(given[0]) + game * SEED_STRIDE for game in range(games)]
    return [None if one is None else int(one) % 2**64 for one in given]


def start_of(options: Mapping[str, Any]) -> dict[str, Any] | None:
    """Reads the options of a reset. An unknown one is no error, as other environments ignore them."""
    for name in options.keys() - {*START_OPTIONS, "options"}:  # PettingZoo's own checks pass that one
        warnings.warn(f"reset has no option {name!r}, only {', '.join(START_OPTIONS)}", stacklevel=4)
    start = {name: options[name] for name in START_OPTIONS if name in options}
    if start and ("replay" in start) == ("dataset" in start):
        raise ValueError("to start from a recorded game, give either a 'replay', or a 'dataset' and an 'episode'")
    for name in start.keys() & {"replay", "dataset"}:
        path = os.path.abspath(getattr(start[name], "path", start[name]))
        start[name] = in_run if os.path.isdir(in_run := os.path.join(path, "trajectories")) else path
    return start or None


def check_settings(settings: Settings) -> None:
    for name in settings.keys() - Settings.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {name!r}: the settings are {', '.join(Settings.__annotations__)}, "
            f"and a rule goes in rules={{{name!r}: ...}}"
        )
    for name in set(listed(settings.get("info", ()))) - set(MORE_INFOS):
        raise ValueError(f"info may list {', '.join(MORE_INFOS)}, and not {name!r}")
    if settings.get("illegal", "replace") not in ("replace", "raise"):
        raise ValueError(f"illegal must be 'replace' or 'raise', not {settings['illegal']!r}")
    if settings.get("render_mode") not in (None, *RENDERING["render_modes"]):
        raise ValueError(f"render_mode must be 'ansi', 'rgb_array' or None, not {settings['render_mode']!r}")
