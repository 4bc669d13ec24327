"""Plays Halite IV inside kaggle-environments, for `go run ./bench/halite4`.

Usage: kaggle_games.py GAMES SEED STUB. It writes one JSON line a game: the episode,
and the CPU time that the package's rules took on a sample of its turns.
"""

from __future__ import annotations

import contextlib
import gc
import json
import random
import sys
import time
from typing import Any

with contextlib.redirect_stdout(sys.stderr):  # it lists the games that it cannot load
    import kaggle_environments
    from kaggle_environments.envs.halite.helpers import Board
    from kaggle_environments.errors import DeadlineExceeded

MOVES = ["NORTH", "EAST", "SOUTH", "WEST"]
TIMED_EVERY = 8  # turns


def varied_settings(chance: random.Random) -> dict[str, float]:
    return {
        "size": chance.randint(3, 24),
        "episodeSteps": chance.randint(1, 150),
        "startingHalite": chance.randint(0, 60000),
        "spawnCost": chance.choice([0, 20, 100, 500]),
        "convertCost": chance.choice([0, 50, 500, 1500]),
        "moveCost": chance.choice([0, 0.1, chance.random(), 1]),
        "collectRate": chance.choice([0.25, chance.random(), 1]),
        "regenRate": chance.choice([0, 0.02, 0.5, chance.random() / 10]),
        "maxCellHalite": chance.choice([0, 100, 500, 100000]),
    }


def random_action(chance: random.Random, player: list[Any], fault_rate: float) -> Any:
    """Returns orders that keep a fleet alive for a while, with some that fail or are ignored."""
    if chance.random() < fault_rate:
        return chance.choice([RuntimeError(), DeadlineExceeded(), {"0-1": "north"}])
    _, shipyards, ships = player
    action = {yard: "SPAWN" for yard in shipyards if chance.random() < 0.15}
    for ship in ships:
        if chance.random() < (0.004 if shipyards else 0.5):
            action[ship] = "CONVERT"
        elif chance.random() < 0.6:
            action[ship] = chance.choice(MOVES)
    if chance.random() < 0.05:
        action[chance.choice([*shipyards, *ships, "1-1", "nobody"])] = chance.choice([*MOVES, "SPAWN", "CONVERT"])
    return action


def random_game(chance: random.Random, varied: bool) -> Any:
    settings = varied_settings(chance) if varied else {}
    game = kaggle_environments.make("halite", {**settings, "randomSeed": chance.getrandbits(32)})
    game.reset(chance.choice([1, 2, 4]) if varied else 4)
    while not game.done:
        players = game.state[0].observation.players
        game.step(
            [
                random_action(chance, player, 0.002 if varied else 0) if seat.status == "ACTIVE" else None
                for player, seat in zip(players, game.state, strict=True)
            ]
        )
    return game


def time_rules(game: Any) -> tuple[int, float]:
    """Returns a number of turns and their CPU seconds, without the package's copying and schema checks."""
    sample = range(0, len(game.steps) - 1, TIMED_EVERY)
    began = time.process_time()
    for step in sample:
        actions = [seat.action for seat in game.steps[step + 1]]
        _ = Board(game.steps[step][0].observation, game.configuration, actions).next().observation
    return len(sample), time.process_time() - began


def report(kind: str, game: Any) -> None:
    turns, seconds = time_rules(game) if kind != "varied" else (0, 0.0)
    line = {"kind": kind, "version": kaggle_environments.__version__, "turns": turns, "seconds": seconds}
    print(json.dumps({**line, "episode": game.toJSON()}), flush=True)


def main() -> None:
    games, seed, stub = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    chance = random.Random(seed)
    gc.set_threshold(50_000)  # or the package would be timed walking over the steps that are kept
    hosted = kaggle_environments.make("halite", {"randomSeed": chance.getrandbits(31)})
    hosted.run([stub] * 4)
    report("hosted", hosted)
    for game in range(games):
        varied = game % 4 > 0
        report("varied" if varied else "default", random_game(chance, varied))


if __name__ == "__main__":
    main()
