"""Matches and tournaments, in which an agent may be a Python function."""

import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from ._child import Array, Child, StrPath
from ._games import Observation, observed, store_actions

Chooser = Callable[[Observation], Any]
Agent = StrPath | Chooser


@dataclass(frozen=True)
class AgentResult:
    """How one agent did. A draw scores a half, and `low` and `high` are the score's 95% interval."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """The first agent's score less the control's, with its 95% interval, over `pairs` of games."""

    mean: float
    low: float
    high: float
    pairs: int


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate`."""

    games: int
    agents: list[AgentResult]
    """In the order given."""
    details: dict[str, Any] = field(repr=False)
    """All that `salvo eval --json` prints: ratings, scores by seat, the cross table and faults."""

    @property
    def distinct_games(self) -> int:
        """The games behind the intervals: those that agents without chance repeated count once."""
        return int(self.details["distinct_games"])

    @property
    def difference(self) -> Difference | None:
        """None unless two or more agents took turns `against` rivals, or played alone."""
        return Difference(**self.details["difference"]) if "difference" in self.details else None

    def __str__(self) -> str:
        width = max(len(agent.name) for agent in self.agents)
        lines = [
            f"{agent.name:{width}}  {agent.score:.3f} ({agent.low:.3f} to {agent.high:.3f}) in {agent.games} games"
            for agent in self.agents
        ]
        if self.distinct_games < self.games:
            lines.append(f"only {self.distinct_games} games are distinct, and a repeated game counts once")
        if changed := self.details.get("changed_rules"):
            lines.append(f"with {' '.join(changed)}")
        if gain := self.difference:
            lines.append(f"difference  {gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})")
        return "\n".join(lines)


def evaluate(
    game: str,
    agents: Iterable[Agent],
    *,
    against: Iterable[Agent] = (),
    games: int = 1000,
    seed: int = 1,
    rules: Mapping[str, Any] | None = None,
    encoding: str = "",
    symmetry: bool = False,
    batch: int = 64,
) -> Evaluation:
    """Plays the games that `salvo eval` would, and returns its statistics.

    An agent is a name or path as on the command line, or a callable. A callable gets observations as a vector
    environment gives them, for up to `batch` seats, in `encoding` and `symmetry`. It returns either legal integer
    actions [seats, units], or float logits [seats, units, actions], which are masked and then sampled from each
    game's own seed. Which games share a call varies, so it should keep no memory between calls.

    With rivals in `against`, the agents take turns among them on the same seeds, and the last agent is the control.

    Where agents without chance would repeat their games, the openings are varied, unless `rules` sets that rule.
    An agent that gives no orders in any game raises `SalvoError`.
    """
    for name, listed in (("agents", agents), ("against", against)):
        if isinstance(listed, str | os.PathLike) or callable(listed):
            raise TypeError(f"{name} must be a list, such as [{listed!r}, 'random']")
    agents, rivals = list(agents), list(against)
    if rivals and not agents:
        raise ValueError("name an agent to play against the rivals")
    agents += rivals
    options = {
        "game": game,
        "agents": [{"name": name_of(agent), "callable": callable(agent)} for agent in agents],
        **{"rivals": len(rivals), "games": games, "seed": seed, "batch": batch},
        **{"rules": dict(rules or {}), "encoding": encoding, "symmetry": symmetry},
        "fixed": [f"rules.{key}" for key in rules or {}],
    }
    with Child("evaluation", options) as child:
        _, arrays = child.open()
        reply = child.call()
        while "result" not in reply:
            start = 0
            for index, group in itertools.groupby(reply["agents"]):
                rows = slice(start, start := start + len(list(group)))
                answer(agents[index], {name: array[rows] for name, array in arrays.items()})
            reply = child.call({})
    details = reply["result"]
    results = [AgentResult(*(agent[key.name] for key in fields(AgentResult))) for agent in details["agents"]]
    return Evaluation(details["games"], results, details)


def name_of(agent: Agent) -> StrPath:
    if callable(agent):
        return str(getattr(agent, "__name__", type(agent).__name__))
    if not isinstance(agent, str | os.PathLike):
        raise TypeError(f"an agent is a name, a path or a callable, not {agent!r}")
    return agent


def answer(agent: Chooser, arrays: dict[str, Array]) -> None:
    chosen = agent({name: array.copy() for name, array in observed(arrays).items()})
    if hasattr(chosen, "detach"):  # a PyTorch tensor, which may have a gradient or be on another device
        chosen = chosen.detach().cpu()
        chosen = (chosen.double() if chosen.is_floating_point() else chosen).numpy()  # NumPy has no bfloat16
    mask = arrays["mask"]
    try:
        if isinstance(chosen, tuple):
            raise ValueError("it returned a tuple: return the logits or the actions alone")
        chosen = np.asarray(chosen)
        if chosen.dtype.kind == "f":
            chosen = sample(chosen, mask, arrays["noise"])
        store_actions(arrays["actions"], chosen, mask.shape[-1])
    except ValueError as error:
        raise ValueError(f"the agent {name_of(agent)}: {error}") from None


def sample(logits: Array, mask: Array, noise: Array) -> Array:
    """Inverts each unit's distribution at its noise, which is uniform from 0 up to 1."""
    if logits.shape != mask.shape:
        raise ValueError(f"floats are logits, and must have the mask's shape {mask.shape}, not {logits.shape}")
    logits = np.where(mask, logits, -np.inf).astype(np.float64)
    highest = logits.max(axis=-1, keepdims=True)
    if not np.isfinite(highest).all():
        raise ValueError("a unit's logits hold NaN or infinity, or none of its legal actions has a finite one")
    below = np.exp(logits - highest).cumsum(axis=-1)
    actions: Array = (below > noise[..., None] * below[..., -1:]).argmax(axis=-1)
    return actions
