"""Trains sb3-contrib's MaskablePPO on gym_env, and rates it with salvo.evaluate before and after.

Usage: python maskable_ppo.py [GAME] [--against random] [--steps 12000]
"""

import argparse

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import salvo


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="tiles")
    parser.add_argument("--against", default="random")
    parser.add_argument("--steps", type=int, default=12_000)
    flags = parser.parse_args()

    torch.set_num_threads(1)  # the network is too small to gain from more
    envs = DummyVecEnv([lambda: salvo.gym_env(flags.game, opponents=[flags.against])] * 8)
    model = MaskablePPO("MultiInputPolicy", envs, learning_rate=1e-3, n_steps=128, batch_size=256, n_epochs=4, seed=1)

    def learner(observation: salvo.Observation) -> NDArray[np.int64]:
        masks = observation["mask"].reshape(len(observation["mask"]), -1)
        return np.asarray(model.predict(observation, action_masks=masks)[0])

    print("Before:", salvo.evaluate(flags.game, [learner, flags.against], games=400), sep="\n")
    model.learn(flags.steps)
    print(f"After {flags.steps} steps:", salvo.evaluate(flags.game, [learner, flags.against], games=400), sep="\n")
    envs.close()


if __name__ == "__main__":
    main()
