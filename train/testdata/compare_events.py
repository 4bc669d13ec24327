"""Checks that TensorBoard's own reader finds the values of metrics.jsonl in a run folder."""

import json
import sys
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

run = Path(sys.argv[1])
events = EventAccumulator(str(run), size_guidance={"scalars": 0}).Reload()
updates = [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]

wanted = {}
for update in updates:
    values = {key: value for key, value in update.items() if key not in ("version", "update", "steps", "seconds")}
    for score in values.pop("scores", []):
        for group, key in (("score", "score"), ("score_low", "low"), ("score_high", "high")):
            values[f"{group}/{score['against']}"] = score[key]
    for key, value in values.items():
        wanted.setdefault(key, []).append((update["steps"], float(np.float32(value))))

found = {}
for tag in events.Tags()["scalars"]:
    key = tag if tag.startswith("score") else tag.split("/")[1]
    found[key] = [(event.step, event.value) for event in events.Scalars(tag)]

wrong = sorted(key for key in wanted.keys() | found.keys() if wanted.get(key) != found.get(key))
if wrong:
    sys.exit(f"TensorBoard reads other values of {wrong}")
print(f"{sum(map(len, found.values()))} values of {len(updates)} updates agree: {sorted(found)}")
