import json

import pytest
from conftest import command

import salvo


def test_the_last_row_has_the_scores_that_train_printed(tmp_path):
    small = ["--set=net.width=16", "--set=ppo.games=1", "--set=rules.maxCount=4", "--set=progress.share=0.5"]
    printed = json.loads(command("train", "tyckiting", "--steps=1", "--json", "--out", tmp_path, *small))
    last = salvo.load(tmp_path).table("metrics").to_pylist()[-1]
    assert last["final"] and last["scores"] == printed["scores"] != []
    assert all(last[f"score_{score['against']}"] == score["score"] for score in printed["scores"])

    later = {"version": 1, "update": last["update"] + 1, "steps": 10**6, "scores": [{"against": "x", "score": 0.5}]}
    with (tmp_path / "metrics.jsonl").open("a") as metrics:
        print(json.dumps(later), file=metrics)
    assert not any(salvo.load(tmp_path).table("metrics")["final"].to_pylist())

    (tmp_path / "result.json").write_text("{")
    with pytest.raises(salvo.SalvoError, match="result.json"):
        salvo.load(tmp_path).table("metrics")
