"""Makes a salvo agent a kaggle-environments agent for Halite IV.

Give this file to env.run, or pass it a SalvoAgent. To submit to Kaggle, pack it as
main.py with a Linux build of salvo, and a policy file if AGENT names one.
"""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any

# A bot's name, "champion", or a policy file or run folder.
AGENT = os.environ.get("SALVO_AGENT", "halite20")
# The program. This and AGENT are first looked for beside this file.
SALVO = os.environ.get("SALVO", "salvo")


class SalvoAgent:
    """Answers observations through one `salvo bot halite4` process, game after game."""

    def __init__(self, name: str = AGENT, salvo: str = SALVO) -> None:
        self._process = subprocess.Popen(
            [salvo, "bot", "halite4", "--", name], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def __call__(self, observation: dict[str, Any], configuration: dict[str, Any]) -> dict[str, str]:
        assert self._process.stdin and self._process.stdout
        try:
            request = json.dumps({"observation": observation, "configuration": configuration})
            print(request, file=self._process.stdin, flush=True)
            answer = self._process.stdout.readline()
        except BrokenPipeError:
            answer = ""
        if not answer:
            raise RuntimeError(f"salvo ended with status {self._process.wait()}: its standard error says why")
        action: dict[str, str] = json.loads(answer)
        return action

    def close(self) -> None:
        """Ends the process."""
        self._process.communicate()


def _beside(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    return path if os.path.isfile(path) else name


_running: list[SalvoAgent] = []


# kaggle-environments calls the last callable in the file.
def agent(observation: dict[str, Any], configuration: dict[str, Any]) -> dict[str, str]:
    """Returns AGENT's action."""
    if not _running:
        folder = os.path.dirname(os.path.abspath(configuration.get("__raw_path__", "main.py")))
        _running.append(SalvoAgent(_beside(folder, AGENT), _beside(folder, SALVO)))
    return _running[0](observation, configuration)
