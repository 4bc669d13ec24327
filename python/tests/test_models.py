import copy
import json

import numpy as np
import pytest
from conftest import CHECKOUT, GAMES, SMALL, command, flags

import salvo


def games_of(folder):
    rows = map(json.loads, (folder / "games.jsonl").read_text().splitlines())
    return [(row["orders"], row["turns"], [seat["score"] for seat in row["seats"]]) for row in rows]


@pytest.mark.parametrize("game", GAMES)
def test_a_policy_that_goes_to_python_and_back_plays_the_same_games(game, tmp_path):
    (tmp_path / "back.py").write_text(f"import salvo\nagent = salvo.load_policy('champion', {game!r})")
    for out, agent in ("own", "champion"), ("back", f"python:{tmp_path / 'back.py'}:agent"):
        command("eval", game, agent, "random", "--games=12", "--out", tmp_path / out, *flags("rules", SMALL[game]))
    assert games_of(tmp_path / "own") == games_of(tmp_path / "back")


def test_a_policy_keeps_its_memory_in_python(tmp_path):
    command("train", "tyckiting", "--steps=20k", "--set=net.memory=8", "--set=progress.share=0", "--out", tmp_path)
    policy = salvo.load_policy(tmp_path)
    own, back = (salvo.evaluate("tyckiting", [agent, "dummy"], games=30).details for agent in (tmp_path, policy))
    assert own["agents"][1] == back["agents"][1]
    with salvo.gym_env("tyckiting", encoding=policy.encoding) as env:
        observation, _ = env.reset(seed=1)
    assert policy.forward(observation).memory.any()
    with pytest.raises(ValueError, match="has a memory"):
        policy(observation)


def test_changed_weights_play_and_can_be_trained_on(tmp_path):
    policy = salvo.load_policy("champion", "tiles")
    with salvo.gym_env("tiles", encoding=policy.encoding) as env:
        observation, _ = env.reset(seed=1)
    twin = copy.deepcopy(policy)
    policy.weights["head.weight"] *= 0
    policy.weights["head.bias"] = np.ones_like(policy.weights["head.bias"])
    policy.temperature = 0.5
    policy.save(tmp_path / "even.safetensors")
    for changed in policy, salvo.load_policy(tmp_path / "even.safetensors"):
        assert set(changed(observation)[observation["mask"]]) == {2}
    assert len(set(twin(observation)[observation["mask"]])) > 2
    command("train", "--init", tmp_path / "even.safetensors", "--steps=1", "--out", tmp_path / "run")
    policy.weights["head.bias"] = np.ones(1)
    with pytest.raises(ValueError, match="must have the shape"):
        policy(observation)
    with pytest.raises(salvo.SalvoError, match="name the game"):
        salvo.load_policy("champion")


def test_a_policy_says_what_does_not_fit(trained):
    policy = salvo.load_policy(trained("tyckiting", "chase"))
    with salvo.gym_env("tyckiting", encoding="tracks") as other, salvo.gym_env("tyckiting", encoding="chase") as own:
        wrong, seen = other.reset(seed=1)[0], own.reset(seed=1)[0]
    with pytest.raises(salvo.SalvoError, match=r'shape \[3 164\] .* encoding="chase"'):
        policy(wrong)
    with pytest.raises(salvo.SalvoError, match=f"needs {seen['scalars'].size} scalars"):
        policy({**seen, "scalars": []})
    with pytest.raises(ValueError, match="units and actions"):
        policy({**seen, "mask": seen["mask"].ravel()})
    assert policy({name: array[None][:0] for name, array in seen.items()}).shape == (0, *seen["mask"].shape)
    policy.temperature = -1
    with pytest.raises(ValueError, match="temperature is -1"):
        policy(seen)


COUNTER = """
def agent(batch):
    for state, game, turn in zip(batch.state, batch.game, batch.turn):
        assert state.setdefault("game", game) == game and state.get("turns", 0) == turn
        state["turns"] = turn + 1
    with open(__file__ + ".sizes", "a") as sizes:
        print(len(batch.game), file=sizes)
    return batch["mask"] * 0.0
"""


@pytest.mark.parametrize(
    "words",
    [
        ["eval", "tiles", "{}", "random", "greedy", "--games=300"],
        ["eval", "tiles", "greedy", "{}", "--sprt"],
        ["record", "tiles", "{}", "random", "--games=100", "--out=data"],
        ["exploit", "tiles", "{}", "--steps=1", "--games=2"],
        ["train", "tiles", "--set=league.opponents={}", "--set=league.share=0.9", "--steps=1"],
    ],
)
def test_a_model_is_called_in_batches_and_told_its_games(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "counter.py").write_text(COUNTER)
    command(*(word.format("python:counter:agent") for word in words))
    assert np.loadtxt("counter.py.sizes").max() > 8


def test_a_model_that_fails_stops_the_command_with_its_traceback(tmp_path):
    (tmp_path / "model.py").write_text("def agent(batch):\n    return 1 / 0")
    for name, message in ("agent", "line 2, in agent"), ("absent", "no function or callable object called absent"):
        with pytest.raises(salvo.SalvoError, match=message):
            salvo.evaluate("tiles", [f"python:{tmp_path / 'model.py'}:{name}", "random"], games=4)


def test_openspiel_judges_a_policy(tmp_path):
    from open_spiel.python.algorithms.exploitability import exploitability

    command("train", "openspiel:kuhn_poker", "--steps=300k", "--set=progress.share=0", "--out", tmp_path)
    policy = salvo.openspiel_policy(tmp_path)
    assert exploitability(policy.game, policy) < 0.15  # uniform play has 0.46


def test_one_seat_of_a_turn_based_game_sees_only_its_own_turns():
    with salvo.vector_env(f"py:{CHECKOUT / 'examples/game/nim.py'}", 16) as env:
        seen, _ = env.reset(seed=1)
        results = []
        for _ in range(40):
            seen, rewards, ended, _, info = env.step(seen["mask"].argmax(-1))
            assert not info["illegal"].any() and (seen["scalars"].argmax(-1) == info["seat"]).all()
            assert (abs(rewards) == ended).all()
            results += rewards[ended].tolist()
    assert set(results) == {-1, 1}
