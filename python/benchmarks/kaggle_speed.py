"""The peer of speed.py: one seat of Halite IV against three random bots, through Kaggle's own training interface."""

import json
import random
import sys
import time

import kaggle_environments

SHIP_ACTIONS = [None, "NORTH", "EAST", "SOUTH", "WEST", "CONVERT"]


def main(seconds: float) -> None:
    random.seed(1)
    trainer = kaggle_environments.make("halite").train([None, "random", "random", "random"])
    observation = trainer.reset()
    steps, cpu_began, began = 0, time.process_time(), time.perf_counter()
    while (took := time.perf_counter() - began) < seconds:
        _, shipyards, ships = observation["players"][0]
        orders = {ship: random.choice(SHIP_ACTIONS) for ship in ships}
        orders |= {shipyard: random.choice([None] * 5 + ["SPAWN"]) for shipyard in shipyards}
        observation, _, done, _ = trainer.step({unit: order for unit, order in orders.items() if order})
        steps += 1
        if done:
            observation = trainer.reset()
    print(json.dumps([steps / took, steps / (time.process_time() - cpu_began)]))


if __name__ == "__main__":
    main(float(sys.argv[1]))
