"""Datasets, environments, policies and evaluation for salvo's games.

The rules run in the salvo program, which this package carries and starts as a child process.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._child import SalvoError, StrPath, program
from ._evaluate import AgentResult, Difference, Evaluation, evaluate
from ._games import Layout, Observation, Settings
from ._gymnasium import GymEnv, SelfPlayEnv, VectorEnv, gym_env, register, self_play_env, vector_env
from ._hosted.models import Batch
from ._policy import Policy, load_policy

if TYPE_CHECKING:
    from ._dataset import Dataset, load
    from ._episode import Episode, Names
    from ._openspiel import OpenSpielPolicy
    from ._pettingzoo import ParallelEnv, parallel_env
else:
    # Playing should not wait for pyarrow or PettingZoo to load.
    _MODULES = {
        "_dataset": ["Dataset", "load"],
        "_episode": ["Episode", "Names"],
        "_pettingzoo": ["ParallelEnv", "parallel_env"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module 'salvo' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


for _game in "tyckiting", "tiles", "halite1", "halite4":
    register(_game)


def openspiel_policy(run: StrPath) -> "OpenSpielPolicy":
    """Opens a run or policy file of an openspiel: game as an `open_spiel.python.policy.Policy`."""
    from ._openspiel import OpenSpielPolicy

    return OpenSpielPolicy(run)


__all__ = [
    "AgentResult",
    "Batch",
    "Dataset",
    "Difference",
    "Episode",
    "Evaluation",
    "GymEnv",
    "Layout",
    "Names",
    "Observation",
    "ParallelEnv",
    "Policy",
    "SalvoError",
    "SelfPlayEnv",
    "Settings",
    "VectorEnv",
    "evaluate",
    "gym_env",
    "load",
    "load_policy",
    "openspiel_policy",
    "parallel_env",
    "program",
    "self_play_env",
    "vector_env",
]
