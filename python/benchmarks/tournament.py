"""Compares the CPU time of a tournament with a policy, and with that policy as a python: agent.

Usage: python tournament.py [RIVAL...] [--game tyckiting] [--agent champion] [--games 5000] [--rounds 3]

The time is that of every process, from start to end: salvo, Python, and the salvo that runs Python's policy.
It needs Linux.
"""

import argparse
import contextlib
import ctypes
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import salvo

PR_SET_CHILD_SUBREAPER = 36


def play(*words: str) -> tuple[float, Any]:
    """Returns the CPU seconds, and the first agent's results."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, environment = spent(), {"SALVO_PYTHON": sys.executable, **os.environ}
    result = json.loads(subprocess.check_output([salvo.program(), "eval", "--json", *words], env=environment))
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return spent() - began, result["agents"][0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rivals", nargs="*", default=["hunter", "mastermind"])
    for name, default in {"game": "tyckiting", "agent": "champion", "games": "5000"}.items():
        parser.add_argument(f"--{name}", default=default)
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()
    # Processes that outlive salvo then become this one's children, so that their time is counted.
    if sys.platform != "linux" or ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        sys.exit("only Linux can count the time of all the processes")

    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "back.py")
        module.write_text(f"import salvo\nagent = salvo.load_policy({flags.agent!r}, {flags.game!r})")
        for _ in range(flags.rounds):
            (own, expected), (back, got) = (
                play(flags.game, agent, *flags.rivals, "--games", flags.games)
                for agent in (flags.agent, f"python:{module}:agent")
            )
            if any(got[key] != expected[key] for key in ("wins", "draws", "losses")):
                sys.exit(f"the results differ: {expected} and {got}")
            ratios.append(own / back)
            print(f"in salvo {own:.2f} s, through Python {back:.2f} s: {ratios[-1]:.2f} as fast", flush=True)
    print(f"median: {statistics.median(ratios):.2f} as fast")


if __name__ == "__main__":
    main()
