"""A network that salvo has trained. NETWORK has its game, encoding, sizes and temperature."""

import base64
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

# salvo writes from here
NETWORK: dict[str, Any] = json.loads('{"steps": [], "shape": [0], "scalars": 0}')
WEIGHTS = ""
# to here


def _unpack() -> Iterator[Any]:
    stream = (np.unpackbits(np.frombuffer(base64.b64decode(WEIGHTS), np.uint8)) + ord("0")).tobytes()
    at, widths = 0, [NETWORK["shape"][-1], NETWORK["scalars"]]
    for step in NETWORK["steps"]:
        widths.append(step["cols"])
        bits, numbers = step.get("bits", 0), []
        for _ in range((sum(widths[i] for i in step["inputs"]) + 1) * step["cols"] if step["op"] == "dense" else 0):
            zero = stream.index(b"0", at)
            number, at = (zero - at) << bits | int(stream[zero : zero + 1 + bits], 2), zero + 1 + bits
            numbers.append(number >> 1 ^ -(number & 1))
        yield np.reshape(numbers, (-1, step["cols"])) * step.get("unit", 0)


_LAYERS = list(_unpack())


def _shares(features: Any, mask: Any) -> Any:
    """Weighs the rows: those of units that have a choice, or else those that show anything, or else the first."""
    if NETWORK["form"] == "cell-actions":
        return np.full((len(mask), 1, features.shape[1]), 1 / features.shape[1])
    counts = (mask.sum(-1) > 1).reshape(len(mask), 1 if NETWORK["form"] == "board" else features.shape[1], -1).sum(-1)
    if NETWORK["form"] == "rows":
        counts = np.where(counts.any(-1, keepdims=True), counts, features.any(-1))
    counts[:, 0] += ~counts.any(-1)
    return (counts / counts.sum(-1, keepdims=True))[:, None]


def forward(observation: dict[str, Any], memory: Any = None) -> tuple[Any, Any, Any]:
    """Returns the logits, the value and the next memory, for one observation or a batch.

    The observation has "features", "mask" and any "scalars". The memory is None as a game starts.
    """
    given = np.asarray(observation["mask"], bool)
    mask, batch, board = given.reshape(-1, *given.shape[-2:]), given.shape[:-2], np.shape(observation["features"])
    n, before = len(mask), np.zeros((len(mask), 1, NETWORK["memory"]))
    if board[-1] != NETWORK["shape"][-1] or np.size(observation.get("scalars", ())) != n * NETWORK["scalars"]:
        raise ValueError(f"the observation does not fit this network, which reads the encoding {NETWORK['encoding']}")
    made = [np.asarray(observation["features"], float).reshape(n, -1, board[-1])]
    made.append(np.reshape(observation.get("scalars", ()), (n, 1, NETWORK["scalars"])))
    before += 0 if memory is None else np.reshape(memory, before.shape)
    shares, after = _shares(made[0], mask), before[..., :0]
    for step, weights in zip(NETWORK["steps"], _LAYERS):  # noqa: B905
        op, x, cols = step["op"], made[step["inputs"][0]], step["cols"]
        if op == "dense":
            y, at = weights[-1], 0
            for x in (made[i] for i in step["inputs"]):
                y, at = y + x @ weights[at : at + x.shape[-1]], at + x.shape[-1]
            y = np.maximum(y, 0) if step.get("relu") else y
        elif op == "patches":
            height, width = board[-3:-1]
            mode: Any = "wrap" if NETWORK["wraps"] else "constant"
            x = np.pad(x.reshape(n, height, width, -1), [(0, 0), (1, 1), (1, 1), (0, 0)], mode)
            y = np.concatenate([x[:, i : i + height, j : j + width] for i in range(3) for j in range(3)], -1)
        elif op == "attention":
            scores = x[..., :cols] @ x[..., cols : 2 * cols].swapaxes(1, 2) / cols**0.5
            scores = np.where(shares > 0, scores, -np.inf)
            scores = np.exp(scores - scores.max(-1, keepdims=True)) * shares
            y = scores / scores.sum(-1, keepdims=True) @ x[..., 2 * cols :]
        elif op == "memory":
            x, old = x / (1 + abs(x)), before[..., after.shape[-1] :][..., :cols]
            y = old + ((x[..., :cols] + 1) / 2) ** 2 * (x[..., cols:] - old)
            after = np.concatenate([after, y], -1)
        else:
            y = x.mean(1) if op == "pool" else shares @ x if op == "mean" else x
        made.append(y.reshape(n, -1, cols))
    logits = made[-1][..., :-1] / NETWORK["temperature"]
    if NETWORK["form"] == "cell-actions":
        logits = logits.reshape(n, logits.shape[1], mask.shape[1], -1).swapaxes(1, 2)
    value = (shares @ made[-1][..., -1:]).reshape(batch)
    return np.where(given, logits.reshape(given.shape), -1e9), value, after.reshape(*batch, NETWORK["memory"])


def sample(logits: Any, random: Any = np.random) -> Any:
    """Draws an action for each unit."""
    return np.argmax(logits + random.gumbel(size=np.shape(logits)), -1)
