"""Samples the network's actions from the random streams that salvo's own player has."""

import random
from importlib import import_module
from typing import Any

import numpy as np

from .board import WORDS, View

network = import_module(".network", __package__)
encoding = import_module("." + network.NETWORK["encoding"], __package__)

INCREMENT, ALL_BITS = 0x9E3779B97F4A7C15, 2**64 - 1
SAMPLING_STREAM = 0x73616D706C65


def mix(z: int) -> int:
    z &= ALL_BITS
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & ALL_BITS
    z = (z ^ z >> 27) * 0x94D049BB133111EB & ALL_BITS
    return z ^ z >> 31


class Stream:
    """SplitMix64, for a seed and a label."""

    def __init__(self, seed: int, label: int) -> None:
        self.state = mix(mix(seed + INCREMENT) + mix(label + INCREMENT) + INCREMENT)

    def bits(self, count: int) -> int:
        self.state += INCREMENT
        return mix(self.state) >> 64 - count


class Player:
    """Plays one seat of one game."""

    def __init__(self, game_seed: Any, seat: int, symmetric: bool) -> None:
        self.seed = Stream(random.getrandbits(32) if game_seed is None else int(game_seed), seat).state
        self.random, self.symmetric = Stream(self.seed, SAMPLING_STREAM), symmetric
        self.memory, self.turn, self.step = None, None, -1

    def encode(self, observation: dict[str, Any], configuration: dict[str, Any]) -> Any:
        view = View(observation, configuration)
        self.step = view.step
        self.turn = encoding.Turn(view, Stream(self.seed, view.step).bits(3) if self.symmetric else 0, self.turn)
        return self.turn

    def act(self, observation: dict[str, Any], configuration: dict[str, Any]) -> dict[str, str]:
        turn = self.encode(observation, configuration)
        tensors = {"features": turn.features, "scalars": turn.scalars, "mask": turn.mask}
        logits, _, self.memory = network.forward(tensors, self.memory)
        sums = np.exp(logits - logits.max(-1, keepdims=True)).cumsum(-1)
        actions = [0] * len(sums)
        for unit in np.flatnonzero(turn.mask.sum(-1) > 1):
            actions[unit] = int(np.argmax(sums[unit] > self.random.bits(24) / 2**24 * sums[unit, -1]))
        return {unit: WORDS[order] for unit, order in turn.orders(actions).items() if order}
