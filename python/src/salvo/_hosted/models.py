"""A Python callable as an agent. The Go package agents/model describes the frames."""

import functools
import inspect
import json
import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .pipes import Refusal, load, pipes

HEADER = struct.Struct("<7i")
ACTIONS, LOGITS = struct.pack("<I", 0), struct.pack("<I", 1)


class Batch(dict[str, NDArray[Any]]):
    """The observations of some seats, as a vector environment gives them, and whose they are."""

    game: NDArray[np.int64]
    """For each row, a number that stays with its seat through one game."""
    turn: NDArray[np.int32]
    """For each row, how many turns its seat has had: 0 in a new game."""
    _slots: NDArray[np.int32]
    _states: dict[int, tuple[int, dict[Any, Any]]]

    @functools.cached_property
    def state(self) -> list[dict[Any, Any]]:
        """For each row, a dict of the callable's own, which is empty as a game starts and is kept until it ends."""
        states = []
        for slot, game in zip(self._slots.tolist(), self.game.tolist(), strict=True):
            if self._states.get(slot, (None,))[0] != game:
                self._states[slot] = game, {}
            states.append(self._states[slot][1])
        return states


class Caller:
    """Answers frames by calling a model."""

    def __init__(self, model: Callable[[Batch], Any], encoding: str = "", symmetry: bool = False) -> None:
        self.model = model
        self.name = str(getattr(model, "__name__", type(model).__name__))
        self.options = {
            "encoding": getattr(model, "encoding", encoding),
            "symmetry": bool(getattr(model, "symmetry", symmetry)),
        }
        self.states: dict[int, tuple[int, dict[Any, Any]]] = {}

    def __call__(self, frame: bytearray) -> bytes:
        batch = self.unpack(frame)
        shape = batch["mask"].shape
        chosen = self.model(batch)
        try:
            return pack(chosen, shape)
        except ValueError as error:
            raise ValueError(f"the agent {self.name}: {error}") from None

    def unpack(self, frame: bytearray) -> Batch:
        rows, units, actions, scalars, *shape = HEADER.unpack_from(frame)
        offset = HEADER.size

        def take(dtype: str, *axes: int) -> NDArray[Any]:
            nonlocal offset
            array = np.frombuffer(frame, dtype, rows * math.prod(axes), offset).reshape(rows, *axes)
            offset += array.nbytes
            return array

        batch = Batch()
        batch.game, batch._slots, batch.turn, batch._states = take("i8").copy(), take("i4"), take("i4"), self.states
        batch["features"] = take("f4", *filter(None, shape))
        if scalars:
            batch["scalars"] = take("f4", scalars)
        batch["mask"] = take("?", units, actions)
        return batch


def pack(chosen: Any, mask_shape: tuple[int, ...]) -> bytes:
    if hasattr(chosen, "detach"):  # a PyTorch tensor, which may have a gradient or be on another device
        chosen = chosen.detach().cpu()
        chosen = (chosen.float() if chosen.is_floating_point() else chosen).numpy()  # NumPy has no bfloat16
    if isinstance(chosen, tuple):
        raise ValueError("it returned a tuple: return the logits or the actions alone")
    given = np.asarray(chosen)
    if given.dtype.kind != "f":
        check_actions(given, mask_shape[:-1], mask_shape[-1])
        return ACTIONS + given.astype(np.int32).tobytes()
    if given.shape != mask_shape:
        raise ValueError(f"floats are logits, and must have the mask's shape {mask_shape}, not {given.shape}")
    return LOGITS + given.astype(np.float32, copy=False).tobytes()


def check_actions(given: NDArray[Any], shape: tuple[int, ...], choices: int) -> None:
    if given.dtype.kind not in "iu" or given.shape != shape:
        raise ValueError(f"actions must be integers of shape {shape}, not {given.dtype} of shape {given.shape}")
    if given.min() < 0 or given.max() >= choices:
        raise ValueError(f"actions must be from 0 to {choices - 1}, and these run from {given.min()} to {given.max()}")


def main(module: str, name: str) -> None:
    with pipes() as (requests, replies):
        loaded: Any = load(module)
        model = functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), loaded)
        if not callable(model) or inspect.isclass(model):
            raise Refusal(f"{module} has no function or callable object called {name}")
        caller = Caller(model)
        answer = json.dumps(caller.options).encode()
        while True:
            replies.write(struct.pack("<I", len(answer)) + answer)
            replies.flush()
            if not (length := requests.read(4)):
                return
            answer = caller(bytearray(requests.read(int.from_bytes(length, "little"))))
