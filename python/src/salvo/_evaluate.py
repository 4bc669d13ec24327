"""Matches and tournaments, in which an agent may be a Python function."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ._agents import Agent, describe
from ._child import Child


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

    An agent is a name or path as on the command line, or a callable. A callable gets a `Batch` of up to `batch`
    seats, in `encoding` and `symmetry` unless it has attributes of those names. It returns either legal integer
    actions [seats, units], or float logits [seats, units, actions], which are masked and then sampled from each
    game's own seed.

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
    callers: dict[int, Any] = {}
    options = {
        "game": game,
        "agents": [describe(agent, callers, encoding, symmetry) for agent in agents],
        **{"rivals": len(rivals), "games": games, "seed": seed, "batch": batch, "rules": dict(rules or {})},
        "fixed": [f"rules.{key}" for key in rules or {}],
    }
    with Child("evaluation", options) as child:
        child.callables = callers
        child.open()
        details = child.call()["result"]
    results = [AgentResult(*(agent[key.name] for key in fields(AgentResult))) for agent in details["agents"]]
    return Evaluation(details["games"], results, details)
