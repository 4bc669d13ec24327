"""Runs one Kaggle submission for one game of Halite IV, as kaggle-environments would.

salvo sends a line of setup and then one observation a line, and reads one action a line.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import random
import sys
import traceback
from typing import Any, TextIO


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are attributes too, since bots use both forms."""

    def __init__(self, entries: dict[str, Any] | None = None) -> None:
        super().__init__(entries or {})
        self.__dict__.update(self)

    def __setattr__(self, name: str, value: object) -> None:
        self.__dict__[name] = self[name] = value


def take_standard_streams() -> tuple[TextIO, TextIO]:
    """Returns input and output for the protocol alone. What the bot prints goes to standard error."""
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def prepare(source: str, seed: int) -> None:
    """Loads what the original engine has loaded before a bot's clock starts, and seeds it."""
    with contextlib.suppress(ImportError):  # the bot's own import then says what is missing
        if "kaggle_environments" in source:
            importlib.import_module("kaggle_environments")
    with contextlib.suppress(ImportError):
        if "numpy" in source or "numpy" in sys.modules:
            importlib.import_module("numpy.random").seed(seed)
    random.seed(seed)


def load(source: str, path: str) -> Any:
    """Runs the file, and returns the last callable that it defines."""
    sys.path += [os.path.dirname(path), os.getcwd()]
    names: dict[str, Any] = {}
    exec(compile(source, path, "exec", dont_inherit=True), names)  # noqa: S102 - running the bot is the job
    callables = [value for value in names.values() if callable(value)]
    if not callables:
        raise SystemExit(f"{path} defines no function: a submission ends with one such as agent(obs, config)")
    return callables[-1]


def ask(agent: Any, request: str, configuration: dict[str, Any]) -> str:
    """Returns the agent's action as JSON. A value that is no string stays one that the rules refuse."""
    observation = json.loads(request, object_hook=Struct)
    if observation.step > 0:
        observation.halite = [float(amount) for amount in observation.halite]
    arguments = [observation, Struct(configuration)]
    if hasattr(agent, "__code__"):
        del arguments[agent.__code__.co_argcount :]
    action = agent(*arguments)
    if not isinstance(action, dict):
        return "{}"
    return json.dumps({str(unit): word if isinstance(word, str) else repr(word) for unit, word in action.items()})


def print_traceback(error: Exception) -> None:
    """Leaves out the frames of this script, which are of no use to the bot's author."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def main() -> None:
    requests, answers = take_standard_streams()
    setup = json.loads(requests.readline())
    source, configuration = setup["source"], setup["configuration"]
    prepare(source, setup["seed"])
    print("ready", file=answers, flush=True)
    agent = None
    for request in requests:
        try:
            if agent is None:
                agent = load(source, configuration["__raw_path__"])
            print(ask(agent, request, configuration), file=answers, flush=True)
        except Exception as error:  # noqa: BLE001 - any error of the bot is its fault
            print_traceback(error)
            if isinstance(error, ModuleNotFoundError):
                print(f"Install it for {sys.executable}, or set SALVO_PYTHON to a Python that has it.")
            sys.stderr.flush()
            os._exit(1)  # a thread of the bot's must not turn an error into a timeout


main()
