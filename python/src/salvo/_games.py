"""A batch of games in the child process: what the three kinds of environment share."""

import base64
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import numpy as np
from gymnasium import spaces

from ._child import Array, Child, encode

Observation = dict[str, Array]
"""Has "features", "mask" and, if the encoding has any, "scalars"."""

RENDERING: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}
ROW_INFOS = "illegal", "seat", "seed"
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
    render_mode: Literal["ansi", "rgb_array"] | None


@dataclass(frozen=True)
class Layout:
    """The sizes and names of one seat's arrays."""

    form: str
    """"rows", "cell-units" or "cell-actions": how features, units and actions belong together."""
    shape: list[int]
    wraps: bool
    units: int
    actions: int
    feature_names: list[str]
    """Along the last axis of the features."""
    scalar_names: list[str]
    action_names: list[str]
    """For "cell-actions", one for each kind of action."""


class Games:
    """Has a row in each shared array for every seat that the caller drives."""

    def __init__(self, game: str, settings: Settings, **options: Any) -> None:
        check_settings(settings)
        self.render_mode = settings.get("render_mode")
        options |= settings
        options.update(game=game, strict=settings.get("illegal") == "raise")
        options.update(rules=dict(settings.get("rules") or {}), reward=dict(settings.get("reward") or {}))
        self.child = Child("games", options)
        reply, self.arrays = self.child.open()
        self.layout = Layout(**{**reply["layout"], "scalar_names": reply["layout"]["scalar_names"] or []})
        self.seats: int = reply["seats"]
        self.terms: list[str] = reply["terms"]
        self.rules: dict[str, Any] = reply["rules"]
        self.observed = observed(self.arrays)
        self._seeded = False

    def observation_space(self) -> spaces.Space[Any]:
        most = np.finfo(np.float32).max
        boxes: dict[str, spaces.Space[Any]] = {
            name: spaces.Box(-most, most, array.shape[1:], np.float32) for name, array in self.observed.items()
        }
        boxes["mask"] = spaces.Box(0, 1, (self.layout.units, self.layout.actions), np.bool_)
        return spaces.Dict(boxes)

    def action_space(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete(np.full(self.layout.units, self.layout.actions))

    def reset(self, seed: int | None) -> None:
        if seed is None and not self._seeded:
            seed = secrets.randbits(63)
        if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= int(seed) < 2**64):
            raise ValueError(f"the seed must be one integer from 0 to 2**64 - 1, not {seed!r}")
        self.child.call({"do": "reset", "seed": None if seed is None else int(seed)})
        self._seeded = True

    def set_actions(self, rows: int | slice, actions: object) -> None:
        store_actions(self.arrays["actions"][rows], actions, self.layout.actions)

    def step(self) -> None:
        self.child.call(STEP)

    def observation(self, row: int) -> Observation:
        return {name: array[row].copy() for name, array in self.observed.items()}

    def info(self, row: int) -> dict[str, Any]:
        arrays = self.arrays
        return {
            "action_mask": tuple(arrays["mask"][row].astype(np.int8)),  # as MultiDiscrete.sample takes it
            "terms": dict(zip(self.terms, arrays["terms"][row].tolist(), strict=True)),
            **{name: int(arrays[name][row]) for name in ROW_INFOS},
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


def store_actions(into: Array, actions: object, choices: int) -> None:
    given = np.asarray(actions)
    if given.dtype.kind not in "iu" or given.shape != into.shape:
        raise ValueError(f"actions must be integers of shape {into.shape}, not {given.dtype} of shape {given.shape}")
    if given.min() < 0 or given.max() >= choices:
        raise ValueError(f"actions must be from 0 to {choices - 1}, and these run from {given.min()} to {given.max()}")
    into[...] = given


def check_settings(settings: Settings) -> None:
    for name in settings.keys() - Settings.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {name!r}: the settings are {', '.join(Settings.__annotations__)}, "
            f"and a rule goes in rules={{{name!r}: ...}}"
        )
    if settings.get("illegal", "replace") not in ("replace", "raise"):
        raise ValueError(f"illegal must be 'replace' or 'raise', not {settings['illegal']!r}")
    if settings.get("render_mode") not in (None, *RENDERING["render_modes"]):
        raise ValueError(f"render_mode must be 'ansi', 'rgb_array' or None, not {settings['render_mode']!r}")
