"""Trains a recurrent PyTorch policy for Space Tyckiting by self-play, and has salvo rate and exploit it.

Usage: python recurrent_self_play.py [--updates 300] [--exploit-steps 1M]

It leaves the weights in recurrent.pt. From then on `python:recurrent_self_play.py:agent` is an agent for any command.
"""

import argparse
import functools
import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import salvo

ENCODING, WIDTH, GAMES, HORIZON = "chase", 64, 64, 32


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.unit = nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU())
        self.cell, self.head = nn.GRUCell(WIDTH, WIDTH), nn.Linear(2 * WIDTH, actions + 1)

    def forward(self, seen: Mapping[str, Any], memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, scalars, mask = (torch.as_tensor(seen[name]) for name in ("features", "scalars", "mask"))
        units = self.unit(torch.cat([features, scalars[:, None].expand(-1, features.shape[1], -1)], -1))
        memory = self.cell(units.mean(1), memory)
        out = self.head(torch.cat([units, memory[:, None].expand_as(units)], -1))
        return out[..., :-1].masked_fill(~mask, -1e9), out[..., -1].mean(1), memory


def train(updates: int) -> Network:
    """Advantage actor-critic, with the gradient carried back through each rollout."""
    with salvo.self_play_env("tyckiting", GAMES, encoding=ENCODING) as env:
        network = Network(env.layout.shape[-1] + len(env.layout.scalar_names), env.layout.actions)
        optimiser, memory = torch.optim.Adam(network.parameters(), 3e-3), torch.zeros(env.num_envs, WIDTH)
        seen, info = env.reset(seed=1)
        for _ in range(updates):
            steps = []
            for _ in range(HORIZON):
                logits, value, memory = network(seen, memory)
                choice, acting = torch.distributions.Categorical(logits=logits), torch.as_tensor(info["acting"])
                actions, memory = choice.sample(), memory * acting[:, None]  # the next row is a new game's
                seen, reward, _, _, info = env.step(actions.numpy())
                steps.append((choice.log_prob(actions).sum(1), choice.entropy().sum(1), value * acting, reward))
            loss, memory = torch.zeros(()), memory.detach()
            future = after = network(seen, memory)[1].detach() * torch.as_tensor(info["acting"])
            for log_prob, entropy, value, reward in reversed(steps):
                future = (torch.as_tensor(reward) + 0.99 * (0.2 * after + 0.8 * future)) * (value != 0)
                advantage, after = future - value, value.detach()
                loss = loss + (advantage**2 - 10 * advantage.detach() * log_prob - 0.01 * entropy).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return network


@functools.cache
def trained() -> Network:
    weights = torch.load("recurrent.pt")
    network = Network(weights["unit.0.weight"].shape[1], len(weights["head.bias"]) - 1)
    network.load_state_dict(weights)
    network.requires_grad_(False)
    return network


class Agent:
    encoding = ENCODING

    def __call__(self, batch: salvo.Batch) -> Tensor:
        memory = np.stack([state.get("memory", np.zeros(WIDTH, np.float32)) for state in batch.state])
        logits, _, after = trained()(batch, torch.as_tensor(memory))
        for state, own in zip(batch.state, after.numpy(), strict=True):
            state["memory"] = own
        return logits


agent = Agent()

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=300)
    parser.add_argument("--exploit-steps", default="1M")
    flags = parser.parse_args()
    torch.manual_seed(1)
    torch.set_num_threads(1)
    torch.save(train(flags.updates).state_dict(), "recurrent.pt")
    print(salvo.evaluate("tyckiting", [agent, "mastermind"], games=200), flush=True)
    exploit = ["exploit", "tyckiting", f"python:{__file__}:agent", "--steps", flags.exploit_steps]
    subprocess.run([salvo.program(), *exploit], check=True, env={**os.environ, "SALVO_PYTHON": sys.executable})
