"""Runs a policy whose encoding has a row for each unit, such as chase, in NumPy.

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


def run_layers(path: str, rows: Floats) -> tuple[Floats, Floats]:
    """Gives each unit's logits, divided by the temperature, and its value."""
    with safe_open(path, framework="numpy") as file:
        metadata = file.metadata()
        architecture = json.loads(metadata["architecture"])
        if extras := sorted(architecture.keys() & {"attention", "memory", "name"}):
            sys.exit(f"{path} has a net.{extras[0]}, and this runs only plain layers: use salvo export --out FILE.py")

        def dense(name: str, x: Floats) -> Floats:
            weight, bias = (file.get_tensor(f"{name}.{p}") for p in ("weight", "bias"))
            return np.asarray(x @ weight + bias)

        for layer in range(architecture["depth"]):
            rows = np.maximum(dense(f"layers.{layer}", rows), 0)
        head = dense("head", rows)
        return head[:, :-1] / float(metadata.get("temperature", 1)), head[:, -1]


def main() -> None:
    observation = json.load(sys.stdin)
    features, mask = np.array(observation["features"]), np.array(observation["mask"])
    scalars = np.tile(observation["scalars"], (len(features), 1))
    logits, values = run_layers(sys.argv[1], np.hstack([features, scalars]))

    logits = np.where(mask, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    # The value is that of the units with a choice, or else of those that are there.
    groups = (mask.sum(axis=1) > 1, features.any(axis=1), np.arange(len(mask)) == 0)
    value = next(values[units].mean() for units in groups if units.any())
    print(json.dumps({"probabilities": probabilities.tolist(), "value": value}))


if __name__ == "__main__":
    main()
