"""Runs one Kaggle submission for one game of Halite IV, as kaggle-environments would.

salvo sends a line of setup and then one observation a line, and reads one answer a line.
"""

from __future__ import annotations

import contextlib
import importlib
import json
import modulefinder
import os
import random
import sys
import traceback
from typing import Any, TextIO


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are attributes too, since bots use both forms."""

    def __init__(self, *entries: Any, **named: Any) -> None:
        super().__init__(*entries, **named)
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


def imports_kaggle(source: str, path: str) -> bool:
    """Looks in the file, and in the modules beside it that it imports."""
    if "kaggle_environments" in source:
        return True
    finder = modulefinder.ModuleFinder([os.path.dirname(path)])
    with contextlib.suppress(Exception):  # running the file will show what is wrong with it
        finder.run_script(path)
    return any(name.startswith("kaggle_environments") for name in finder.badmodules)


def prepare(source: str, path: str, seed: int) -> None:
    """Loads what the original engine has loaded before a bot's clock starts, and seeds it."""
    os.environ.pop("PYTHONSAFEPATH", None)  # it is for this script, and not for those that the bot starts
    sys.path[:] = filter(None, sys.path)  # before Python 3.11 the current folder is there all the same
    with contextlib.suppress(ImportError):  # the bot's own import then says what is missing
        if imports_kaggle(source, path):
            importlib.import_module("kaggle_environments")
    with contextlib.suppress(ImportError):
        importlib.import_module("numpy.random").seed(seed)
    random.seed(seed)


def load(source: str, path: str) -> tuple[str, Any]:
    """Runs the file, and returns the last callable that it defines, with its name.

    Kaggle adds the file's folder to sys.path meanwhile, and then removes the last entry, whichever that is.
    """
    names: dict[str, Any] = {}
    sys.path.append(os.path.dirname(path))
    exec(compile(source, path, "exec", dont_inherit=True), names)  # noqa: S102 - running the bot is the job
    sys.path.pop()
    callables = [(name, value) for name, value in names.items() if callable(value)]
    if not callables:
        raise SystemExit(f"{path} defines no function: a submission ends with one such as agent(obs, config)")
    if callables[-1][0] != "agent" and "agent" in names:
        print(f"salvo calls {callables[-1][0]}, the last callable in the file, as Kaggle does.")
    return callables[-1]


def ask(name: str, agent: Any, request: str, configuration: dict[str, Any]) -> dict[str, Any]:
    """Returns the action, and a hint if it is empty and may not be meant so."""
    observation = json.loads(request, object_hook=Struct)
    if observation.step > 0:
        observation.halite = [float(amount) for amount in observation.halite]
    arguments = [observation, Struct(configuration)]
    if hasattr(agent, "__code__"):
        del arguments[agent.__code__.co_argcount :]
    action = agent(*arguments)
    if isinstance(action, BaseException):
        raise action
    if isinstance(action, dict) and (action or name == "agent"):
        # A value that is no string stays one that the rules refuse.
        return {"action": {str(unit): word if isinstance(word, str) else repr(word) for unit, word in action.items()}}
    returned = "an empty dict" if isinstance(action, dict) else f"{type(action).__name__}, not a dict"
    return {"action": {}, "idle": f"salvo called {name}, the last callable in the file, which returned {returned}"}


def advise(missing: str, folder: str) -> str:
    """Says how to mend an import that failed."""
    stem = os.path.join(folder, missing.partition(".")[0])
    if not os.path.exists(stem + ".py") and not os.path.isdir(stem):
        return f"Install it for {sys.executable}, or set SALVO_PYTHON to a Python that has it."
    return "Kaggle finds the modules beside a submission only while it loads the file: import them at its top."


def print_traceback(error: BaseException) -> None:
    """Leaves out the frames of this script, which are of no use to the bot's author."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)


def main() -> None:
    requests, answers = take_standard_streams()
    setup = json.loads(requests.readline())
    source, configuration = setup["source"], setup["configuration"]
    path = configuration["__raw_path__"]
    prepare(source, path, setup["seed"])
    print("ready", file=answers, flush=True)
    name, agent = "", None
    for request in requests:
        try:
            if agent is None:
                name, agent = load(source, path)
            print(json.dumps(ask(name, agent, request, configuration)), file=answers, flush=True)
        except BaseException as error:  # noqa: BLE001 - any error of the bot is its fault
            print_traceback(error)
            if isinstance(error, ModuleNotFoundError) and error.name:
                print(advise(error.name, os.path.dirname(path)))
            sys.stderr.flush()
            os._exit(1)  # a thread of the bot's must not turn an error into a timeout


main()
