"""Measures the steps a second that the vector environments give Python, and kaggle-environments beside them.

Usage: python speed.py [GAME...] [--seconds 5] [--workers 0] [--kaggle-python PYTHON]

Actions are drawn beforehand, so the figures are the environment's own. A step that only starts a new game is
timed but not counted. CPU time is that of Python and the salvo process together.
"""

import argparse
import itertools
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import salvo

SIZES = {"tyckiting": 256, "tiles": 256, "halite1": 32, "halite4": 64}


def measure(env: salvo.VectorEnv | salvo.SelfPlayEnv, seconds: float) -> tuple[float, float]:
    """Returns steps a second of wall time and of CPU time."""
    with env:
        n = env.num_envs

        def cpu() -> float:
            return time.process_time() + float(env._games.child.call({"do": "cpu"})["seconds"])

        shape = 64, n, env.layout.units
        actions = itertools.cycle(np.random.default_rng(1).integers(env.layout.actions, size=shape, dtype=np.int32))
        env.reset(seed=1)
        for _ in range(20):
            env.step(next(actions))
        steps, ended, cpu_began, began = 0, 0, cpu(), time.perf_counter()
        while (took := time.perf_counter() - began) < seconds:
            _, _, terminated, truncated, _ = env.step(next(actions))
            steps, ended = steps + n - ended, int(np.count_nonzero(terminated | truncated))
        return steps / took, steps / (cpu() - cpu_began)


def measure_kaggle(python: str, seconds: float) -> tuple[float, float]:
    script = Path(__file__).with_name("kaggle_speed.py")
    done = subprocess.run([python, script, str(seconds)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stderr[-500:]}\nGive --kaggle-python a Python that has kaggle-environments.")
    wall, cpu = json.loads(done.stdout.splitlines()[-1])
    return wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(SIZES), metavar="GAME")
    parser.add_argument("--seconds", type=float, default=5, help="for each row")
    parser.add_argument("--workers", type=int, default=0, help="0 for as many as pay")
    parser.add_argument("--kaggle-python", default=sys.executable, help="a Python that has kaggle-environments")
    flags = parser.parse_args()

    print(f"{'steps':40}{'a second':>12}{'a CPU second':>14}")
    rates = {}
    for game, copy in itertools.product(flags.games, (True, False)):
        n = SIZES.get(game, 256)
        env = salvo.vector_env(game, n, workers=flags.workers, copy=copy)
        wall, cpu = rates[game, copy] = measure(env, flags.seconds)
        print(f"{f'{game}, {n} games, copy={copy}':40}{wall:12,.0f}{cpu:14,.0f}", flush=True)
        if game == "tyckiting":
            wall, cpu = measure(salvo.self_play_env(game, n // 2, workers=flags.workers, copy=copy), flags.seconds)
            print(f"{f'{game}, self-play, copy={copy}':40}{wall:12,.0f}{cpu:14,.0f}", flush=True)
    if "halite4" not in flags.games:
        return
    kaggle_wall, kaggle_cpu = measure_kaggle(flags.kaggle_python, flags.seconds)
    print(f"{'kaggle-environments':40}{kaggle_wall:12,.0f}{kaggle_cpu:14,.0f}")
    for copy in True, False:
        wall, cpu = rates["halite4", copy]
        print(f"{f'halite4, copy={copy}, times Kaggle':40}{wall / kaggle_wall:12,.0f}{cpu / kaggle_cpu:14,.0f}")


if __name__ == "__main__":
    main()
