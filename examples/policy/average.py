"""Average policies of one run into a new file: average.py OUT POLICY POLICY...

Self-play circles round the best mixture of moves, and the mean of snapshots that lie far apart evens that
out. It needs numpy and safetensors.
"""

import sys
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file


def average(out: str, paths: list[str]) -> None:
    policies = [load_file(path) for path in paths]
    mean = {name: np.mean([policy[name] for policy in policies], axis=0) for name in policies[0]}
    with safe_open(paths[-1], "np") as last:
        save_file(mean, out, last.metadata())


if __name__ == "__main__":
    if len(sys.argv) < 4 or Path(sys.argv[1]).exists():
        sys.exit("usage: average.py NEW_FILE POLICY POLICY...")
    average(sys.argv[1], sys.argv[2:])
