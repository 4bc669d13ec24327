"""A salvo policy as a Python model. Its network runs in the child, on weights that both share."""

import base64
import math
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ._child import Array, Child, StrPath, encode, framed
from ._games import Layout
from ._hosted.models import Batch


class Outputs(NamedTuple):
    logits: Array
    """In the shape of the mask and over the temperature, with -1e9 for a masked action."""
    value: Array
    memory: Array


class Policy:
    """A callable from observations to logits, which is an agent wherever one is taken."""

    weights: dict[str, Array]
    """As in the policy's file. Change them in place, or put others of the same shapes in the dict."""
    temperature: float
    game: str
    rules: dict[str, Any]
    encoding: str
    symmetry: bool
    layout: Layout
    memory_size: int

    def __init__(self, agent: StrPath, game: str = "") -> None:
        self.__name__ = os.fspath(agent)
        self._open({"agent": agent, "game": game})

    def _open(self, options: dict[str, Any]) -> None:
        self._child = Child("policy", options)
        reply, arrays = self._child.open()
        self.game, self.rules, self.layout = reply["game"], reply["rules"], Layout.of(reply["layout"])
        self.encoding, self.symmetry, self.memory_size = reply["encoding"], reply["symmetry"], reply["memory_size"]
        self.temperature = reply["temperature"] or 1.0
        self._shared = {tensor["Name"]: view(arrays["weights"], tensor) for tensor in reply["tensors"]}
        self.weights = dict(self._shared)

    def __call__(self, observation: Mapping[str, Any]) -> Array:
        """Returns the logits. A policy with a memory keeps that in the `Batch` that an agent is given."""
        if not self.memory_size:
            return self.forward(observation).logits
        if not isinstance(observation, Batch):
            raise ValueError("this policy has a memory: call forward(observation, memory), which returns the next")
        new = np.zeros(self.memory_size, np.float32)
        outputs = self.forward(observation, np.stack([state.get(id(self), new) for state in observation.state]))
        for state, memory in zip(observation.state, outputs.memory, strict=True):
            state[id(self)] = memory
        return outputs.logits

    def forward(self, observation: Mapping[str, Any], memory: Array | None = None) -> Outputs:
        """Takes one observation, or any batch of them. The memory is all zeros as a game starts, and by default."""
        mask, features = np.asarray(observation["mask"], bool), np.asarray(observation["features"], np.float32)
        if mask.ndim < 2:
            raise ValueError(f"the mask's last axes must be units and actions, and its shape is {mask.shape}")
        rows, (units, actions) = mask.shape[:-2], mask.shape[-2:]
        count, memories = math.prod(rows), (*rows, self.memory_size)
        memory = np.zeros(memories, np.float32) if memory is None else np.asarray(memory, np.float32)
        scalars = np.asarray(observation.get("scalars", ()), np.float32)
        sizes = {"rows": count, "shape": features.shape[len(rows) :], "units": units, "actions": actions}
        answer = self._call("forward", sizes, features, scalars, memory, mask)
        return Outputs(
            np.ndarray(mask.shape, np.float32, answer),
            np.ndarray(rows, np.float32, answer, 4 * mask.size),
            np.ndarray(memories, np.float32, answer, 4 * (mask.size + count)),
        )

    def _call(self, what: str, sizes: dict[str, Any], *arrays: Array) -> bytearray:
        if not 0.01 <= self.temperature <= 100:
            raise ValueError(f"the temperature is {self.temperature}, and must be from 0.01 to 100")
        if self.weights.keys() != self._shared.keys():
            raise ValueError(f"the weights must keep their names: {', '.join(self._shared)}")
        for name, shared in self._shared.items():
            if (given := self.weights[name]) is not shared:
                if np.shape(given) != shared.shape:
                    raise ValueError(f"the weights {name} must have the shape {shared.shape}, not {np.shape(given)}")
                shared[...] = given
        request = encode({"do": what, "temperature": self.temperature, **sizes})
        return self._child.call(request + framed(*(array.tobytes() for array in arrays)))["bytes"] or bytearray()

    def save(self, path: StrPath) -> None:
        """Writes a policy file, for `salvo train --init` or any command that takes an agent."""
        contents = self._call("encode", {})
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:  # so that a crash leaves any old file whole
            Path(folder, "policy").write_bytes(contents)
            Path(folder, "policy").replace(path)

    def __getstate__(self) -> tuple[str, bytes]:
        return self.__name__, bytes(self._call("encode", {}))

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self.__name__ = state[0]
        self._open({"file": base64.b64encode(state[1]).decode()})

    def __repr__(self) -> str:
        return f"<Policy {self.__name__} for {self.game}, in encoding {self.encoding}>"


def view(weights: Array, tensor: dict[str, Any]) -> Array:
    *leading, columns = tensor["Shape"]
    padded = weights[tensor["Offset"] :][: math.prod(leading) * tensor["Stride"]]
    return padded.reshape(*leading, tensor["Stride"])[..., :columns]


def load_policy(agent: StrPath, game: str = "") -> Policy:
    """Opens a policy file, a run folder, or the "champion" of a game."""
    return Policy(agent, game)
