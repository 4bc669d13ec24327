import json

import numpy as np
import onnxruntime
import pytest
from conftest import GAMES, SMALL, command

import salvo


def uniform(observation):
    return np.zeros(observation["mask"].shape)


def test_names_give_the_command_lines_result():
    result = salvo.evaluate("tiles", ["greedy", "random", "safe-random"], games=60, seed=4)
    words = "eval tiles greedy random safe-random --games=60 --seed=4 --json".split()
    assert result.details == json.loads(command(*words))
    assert result.agents[1].score < 0.2 and "greedy" in str(result)


def test_against_gives_the_paired_difference():
    result = salvo.evaluate("tiles", ["greedy", "random"], against=["safe-random", "spurious:room=1"], games=80)
    words = "eval tiles greedy random --against=safe-random,spurious:room=1 --games=80 --json".split()
    assert result.details == json.loads(command(*words)) and result.difference.low > 0
    twins = salvo.evaluate("tiles", [uniform, uniform], against=[uniform], games=40)
    assert twins.difference.mean == 0 and twins.difference.pairs == 20 and "difference" in str(twins)


@pytest.mark.parametrize("game", GAMES)
def test_sampled_logits_give_one_result_for_any_batch(game):
    one, many = (salvo.evaluate(game, [uniform, "random"], games=6, rules=SMALL[game], batch=n) for n in (1, 5))
    assert one == many and one.agents[0].name == "uniform" and one.agents[0].games == 6


def test_each_callable_gets_its_own_seats():
    def worst(observation):
        return observation["mask"].argmax(-1)  # stands still until the floor breaks

    result = salvo.evaluate("tiles", [worst, "safe-random", uniform], games=60)
    alone = salvo.evaluate("tiles", [worst, "safe-random", uniform], games=60, batch=1)
    assert result == alone and result.details["cross"][0][1]["score"] == 0


def test_an_exported_policy_is_a_callable(trained, tmp_path):
    run = trained("tyckiting")
    command("export", run, "--out", tmp_path / "policy.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    agents = [lambda observation: session.run(["logits"], observation)[0], run]
    first = salvo.evaluate("tyckiting", agents, games=100, rules=SMALL["tyckiting"], encoding="chase").agents[0]
    assert 0.3 < first.score < 0.7


def test_agents_may_come_from_a_generator():
    agents = [uniform, "random"]
    assert salvo.evaluate("tiles", iter(agents), games=4) == salvo.evaluate("tiles", agents, games=4)


def test_a_tensor_may_have_a_gradient_and_a_type_that_numpy_lacks():
    import torch

    def zeros(observation):
        return torch.zeros(observation["mask"].shape, dtype=torch.bfloat16, requires_grad=True)

    given, plain = (salvo.evaluate("tiles", [agent, "random"], games=20).agents[1] for agent in (zeros, uniform))
    assert given == plain


@pytest.mark.parametrize(
    ("agent", "error", "message"),
    [
        (lambda observation: 1 / 0, ZeroDivisionError, "division"),
        (lambda observation: [1], ValueError, "the agent <lambda>: actions must be integers of shape"),
        (lambda observation: uniform(observation) * np.nan, salvo.SalvoError, "NaN"),
        (lambda observation: observation["mask"].argmin(-1), salvo.SalvoError, "is not legal"),
        (lambda observation: (uniform(observation), 0.5), ValueError, "returned a tuple"),
        (None, TypeError, "a name, a path or a callable"),
        ("nobody", salvo.SalvoError, "hunter"),
    ],
)
def test_a_failing_agent_stops_the_evaluation(agent, error, message):
    with pytest.raises(error, match=message):
        salvo.evaluate("tyckiting", [agent, "random"], games=10)


def test_openings_are_varied_where_games_would_repeat():
    agents = ["spurious", "spurious:room=0"]
    varied, fixed = (salvo.evaluate("tiles", agents, games=100, rules=rules) for rules in (None, {"opening_moves": 0}))
    assert varied.distinct_games == 100 and "opening_moves=2" in str(varied)
    assert fixed.distinct_games == 10 and "only 10 games are distinct" in str(fixed)
    assert salvo.evaluate("tiles", [lambda seen: seen["mask"].argmax(-1), "spurious"], games=20).distinct_games == 20


def test_a_program_that_never_plays_gets_no_result(tmp_path):
    script = tmp_path / "bot.js"
    script.write_text("throw new Error('no such module')")
    with pytest.raises(salvo.SalvoError, match="no such module"):
        salvo.evaluate("tiles", [uniform, f"js:{script}"])
