"""Makes a salvo agent a kaggle-environments agent for Halite IV.

Give this file to env.run, or pass it a SalvoAgent. It needs salvo: to submit to
Kaggle, use `salvo export halite4 AGENT --out submission.tar.gz`.
"""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

# A bot's name, "champion", or a policy file or run folder. If it is empty, the policy
# beside this file plays, or halite20 if there is none.
AGENT = os.environ.get("SALVO_AGENT", "")
# The program. This and AGENT are first looked for beside this file.
SALVO = os.environ.get("SALVO") or "salvo"


def _policies(folder: Path) -> list[Path]:
    """Lists the policy files and run folders in a folder. A run stands for its policy.safetensors alone."""
    files = [path for path in folder.iterdir() if path.name.lower().endswith((".safetensors", ".safetensors.gz"))]
    runs = [path for path in folder.iterdir() if any(path.glob("policy.safetensors*"))]
    found = [path for path in files if path.name.startswith("policy.safetensors")][:1] or files + runs
    return sorted(path for path in found if not path.name.startswith("."))


def _agent_in(folder: Path) -> str:
    if AGENT:
        beside = folder / AGENT
        return str(beside) if beside.is_file() or any(beside.glob("policy.safetensors*")) else AGENT
    found = _policies(folder)
    if len(found) > 1:
        raise RuntimeError(f"{folder} holds {', '.join(path.name for path in found)}: set SALVO_AGENT to one of them")
    return str(found[0]) if found else "halite20"


class SalvoAgent:
    """Answers observations through one `salvo bot halite4` process, game after game."""

    def __init__(self, name: str = "", salvo: str = "", path: str = "") -> None:
        """Path is this file's, for where Kaggle runs it without a __file__."""
        folder = Path(path or globals().get("__file__", "main.py")).absolute().parent
        salvo = salvo or (str(folder / SALVO) if (folder / SALVO).is_file() else SALVO)
        command = [salvo, "bot", "halite4", "--", name or _agent_in(folder)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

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


_running: list[SalvoAgent] = []


# kaggle-environments calls the last callable in the file.
def agent(observation: dict[str, Any], configuration: dict[str, Any]) -> dict[str, str]:
    """Returns AGENT's action."""
    if not _running:
        _running.append(SalvoAgent(path=configuration.get("__raw_path__", "")))
    return _running[0](observation, configuration)
