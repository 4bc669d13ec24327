"""Runs a policy whose encoding has a row for each unit, such as tracks, in NumPy.

    python3 play_in_numpy.py POLICY.safetensors < observation.json

The observation has "features" [units, features], "scalars" and "mask"
[units, actions]. The answer has each unit's probabilities and the seat's value.
"""

import json
import sys

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float64]


def run_layers(path: str, rows: Floats) -> Floats:
    with safe_open(path, framework="numpy") as file:
        depth = json.loads(file.metadata()["architecture"])["depth"]

        def dense(name: str, x: Floats) -> Floats:
            weight, bias = (file.get_tensor(f"{name}.{p}") for p in ("weight", "bias"))
            return np.asarray(x @ weight + bias)

        for layer in range(depth):
            rows = np.maximum(dense(f"layers.{layer}", rows), 0)
        return dense("head", rows)


def main() -> None:
    observation = json.load(sys.stdin)
    features, mask = np.array(observation["features"]), np.array(observation["mask"])
    scalars = np.tile(observation["scalars"], (len(features), 1))
    outputs = run_layers(sys.argv[1], np.hstack([features, scalars]))

    logits = np.where(mask, outputs[:, :-1], -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    values = outputs[mask.sum(axis=1) > 1, -1]
    value = values.mean() if len(values) else 0.0
    print(json.dumps({"probabilities": probabilities.tolist(), "value": value}))


if __name__ == "__main__":
    main()
