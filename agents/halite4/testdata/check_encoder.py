"""Holds the submission in a folder to the tensors and orders that each line of input has."""

import base64
import json
import sys

import numpy as np

sys.path.append(sys.argv[1])
main = __import__("main")
words = sys.modules[main.Player.__module__].WORDS
count = 0
for line in sys.stdin:
    case = json.loads(line)
    observation, configuration = case["observation"], case["configuration"]
    if case["fresh"]:
        player = main.Player(5, 0, main.SYMMETRY)
    turn = player.encode(observation, configuration)
    where = f"size {configuration['size']}, step {observation['step']}, player {observation['player']}"
    for name in "features", "scalars", "mask":
        got = getattr(turn, name)
        want = np.frombuffer(base64.b64decode(case[name]), got.dtype).reshape(got.shape)
        np.testing.assert_array_equal(got, want, f"{name} at {where}")
    orders = {unit: words[order] for unit, order in turn.orders(case["actions"]).items() if order}
    assert orders == case["orders"], (where, orders.items() ^ case["orders"].items())
    count += 1
print(count, "agree")
