"""Datasets, environments and evaluation for salvo's games.

The rules run in the salvo program, which this package carries and starts as a child process.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._child import SalvoError, program

if TYPE_CHECKING:
    from ._dataset import Dataset, load
    from ._episode import Episode, Names
    from ._evaluate import AgentResult, Difference, Evaluation, evaluate
    from ._games import Layout, Observation, Settings
    from ._gymnasium import GymEnv, VectorEnv, gym_env, vector_env
    from ._pettingzoo import ParallelEnv, parallel_env
else:
    # Reading a dataset should not wait for Gymnasium to load, nor playing for pyarrow.
    _MODULES = {
        "_dataset": ["Dataset", "load"],
        "_episode": ["Episode", "Names"],
        "_evaluate": ["AgentResult", "Difference", "Evaluation", "evaluate"],
        "_games": ["Layout", "Observation", "Settings"],
        "_gymnasium": ["GymEnv", "VectorEnv", "gym_env", "vector_env"],
        "_pettingzoo": ["ParallelEnv", "parallel_env"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module 'salvo' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AgentResult",
    "Dataset",
    "Difference",
    "Episode",
    "Evaluation",
    "GymEnv",
    "Layout",
    "Names",
    "Observation",
    "ParallelEnv",
    "SalvoError",
    "Settings",
    "VectorEnv",
    "evaluate",
    "gym_env",
    "load",
    "parallel_env",
    "program",
    "vector_env",
]
