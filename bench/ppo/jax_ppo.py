"""Steps per CPU second of the PPO in torch_ppo.py, compiled whole by JAX.

Argument: parameter count.
"""

import os
import sys
import time
from typing import Any

import jax
import jax.numpy as jnp
import optax

# XLA sizes its thread pool by this, when it first computes.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

Array = Any
Net = list[tuple[Array, Array]]

F, A, T, B, U = 128, 98, 32, 256, 3
H = min(range(32, 1025, 16), key=lambda h: abs(h * (F + h + A + 1) - int(sys.argv[1])))
keys = iter(jax.random.split(jax.random.key(0), 64))
start = [(jax.random.normal(next(keys), (i, o)) / i**0.5, jnp.zeros(o)) for i, o in ((F, H), (H, H), (H, A + 1))]
opt = optax.chain(optax.clip_by_global_norm(1), optax.adam(1e-4))
rollout = (
    jax.random.uniform(next(keys), (T, B, U, F)),
    jax.random.bernoulli(next(keys), 0.5, (T, B, U, A)).at[..., -1].set(False),
    jax.random.normal(next(keys), (T, B)),
)


def forward(net: Net, obs: Array, illegal: Array) -> tuple[Array, Array]:
    """Returns the log-probabilities and the values."""
    y = obs.reshape(-1, F)
    for w, b in net[:-1]:
        y = jax.nn.relu(y @ w + b)
    y = (y @ net[-1][0] + net[-1][1]).reshape(-1, U, A + 1)
    return jax.nn.log_softmax(jnp.where(illegal, -1e9, y[..., :A])), y[..., A].mean(-1)


def loss(net: Net, batch: list[Array]) -> Array:
    """Returns the clipped surrogate, with the entropy and value terms."""
    obs, illegal, action, old, gain, target = batch
    lp, v = forward(net, obs, illegal)
    ratio, gain = jnp.exp(jnp.take_along_axis(lp, action, -1) - old), gain[:, None, None]
    policy = -jnp.minimum(ratio * gain, ratio.clip(0.8, 1.2) * gain).mean()
    return policy + 0.02 * (jnp.exp(lp) * lp).sum(-1).mean() + ((v - target) ** 2).mean()


def iteration(learner: tuple[Net, Any], key: Array, games: tuple[Array, ...]) -> Any:
    """Acts for a horizon, and takes eight steps."""
    obs, illegal, reward = games

    def act(_: None, turn: tuple[Array, ...]) -> tuple[None, tuple[Array, ...]]:
        lp, v = forward(learner[0], turn[0], turn[1])
        a = (jnp.exp(lp).cumsum(-1) < turn[2]).sum(-1, keepdims=True).clip(max=A - 1)
        return None, (a, jnp.take_along_axis(lp, a, -1), v)

    draw, order = jax.random.split(key)
    _, (action, old, value) = jax.lax.scan(act, None, (obs, illegal, jax.random.uniform(draw, (T, B, U, 1))))
    delta = reward + 0.99 * jnp.roll(value, -1, 0) - value
    _, adv = jax.lax.scan(lambda g, d: (d + 0.8 * g,) * 2, jnp.zeros(B), delta, reverse=True)
    columns = [x.reshape(T * B, *x.shape[2:]) for x in (obs, illegal, action, old, adv, adv + value)]

    def step(before: tuple[Net, Any], rows: Array) -> tuple[tuple[Net, Any], None]:
        net, state = before
        change, state = opt.update(jax.grad(loss)(net, [c[rows] for c in columns]), state)
        return (optax.apply_updates(net, change), state), None

    return jax.lax.scan(step, learner, jax.random.permutation(order, T * B).reshape(8, -1))[0]


update = jax.jit(iteration)
carry = jax.block_until_ready(update((start, opt.init(start)), next(keys), rollout))
began = time.process_time()
for _ in range(30):
    carry = update(carry, next(keys), rollout)
jax.block_until_ready(carry)
print(30 * T * B / (time.process_time() - began))
