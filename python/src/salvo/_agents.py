"""Agents as the child is told of them: by name, or as callables that it calls back."""

import os
from collections.abc import Callable
from typing import Any

from ._child import StrPath
from ._hosted.models import Batch, Caller

Agent = StrPath | Callable[[Batch], Any]


def describe(agent: Agent, callers: dict[int, Any], encoding: str, symmetry: bool) -> dict[str, Any]:
    """Adds a callable to the callers. It sees the given encoding unless it has attributes that name its own."""
    if callable(agent):
        number = max(callers, default=-1) + 1
        caller = callers[number] = Caller(agent, encoding, symmetry)
        return {"name": caller.name, "callable": number, **caller.options}
    if not isinstance(agent, str | os.PathLike):
        raise TypeError(f"an agent is a name, a path or a callable, not {agent!r}")
    return {"name": agent}
