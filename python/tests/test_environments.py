import gymnasium
import numpy as np
import pytest
from conftest import GAMES, SMALL
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import salvo

ENCODINGS = [(game, "") for game in GAMES] + [("tyckiting", "planes"), ("halite1", "sites-all")]


def legal(mask, random):
    return np.where(mask, random.random(mask.shape), -1).argmax(-1)


def settings_of(episode):
    info = episode.info
    reward = dict(zip(info["terms"], info["weights"], strict=True))
    return {"rules": info["rules"], "encoding": info["encoding"], "symmetry": info["symmetry"], "reward": reward}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_accepts_the_game(game):
    with salvo.parallel_env(game, rules=SMALL[game]) as env:
        parallel_api_test(env)
    with salvo.parallel_env(game) as env:
        parallel_api_test(env, num_cycles=5)
    parallel_seed_test(lambda: salvo.parallel_env(game), num_cycles=10)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("game", "encoding"), ENCODINGS)
def test_gymnasium_accepts_the_game(game, encoding):
    with salvo.gym_env(game, encoding=encoding) as env:
        check_env(env)


@pytest.mark.parametrize(("game", "encoding"), ENCODINGS)
def test_seed_and_actions_give_the_arrays_that_go_recorded(game, encoding, trained, record):
    policy = trained(game, encoding)
    for episode in record(game, policy, policy, "--games=2"):
        with salvo.parallel_env(game, illegal="raise", **settings_of(episode)) as env:
            observations, _ = env.reset(seed=episode.info["seed"])
            for step in range(episode.info["turns"] + 1):
                seats = {f"seat_{seat}": seat for seat in np.flatnonzero(episode.present[step])}
                assert list(observations) == list(seats)
                for agent, seat in seats.items():
                    for name, array in observations[agent].items():
                        np.testing.assert_array_equal(array, getattr(episode, name)[step, seat], strict=True)
                if not env.agents:
                    break
                actions = {agent: episode.action[step, seats[agent]] for agent in env.agents}
                observations, rewards, terminated, _, _ = env.step(actions)
                assert rewards == {agent: episode.reward[step, seats[agent]] for agent in actions}
                assert terminated == {agent: episode.terminated[step + 1, seats[agent]] for agent in actions}
            assert not env.agents


@pytest.mark.parametrize("game", ["tyckiting", "tiles"])
def test_opponents_play_as_they_do_in_go(game, trained, record):
    for episode in record(game, trained(game), "random", "--games=2"):
        seat = 1 - episode.info["agents"].index("random")
        with salvo.gym_env(game, ["random"], seat=seat, **settings_of(episode)) as env:
            env.reset(seed=episode.info["seed"])
            for step in range(episode.present[:, seat].sum() - 1):
                observation, reward, terminated, _, _ = env.step(episode.action[step, seat])
                np.testing.assert_array_equal(observation["features"], episode.features[step + 1, seat])
                assert reward == episode.reward[step, seat]
            assert terminated


@pytest.mark.parametrize("game", GAMES)
def test_a_vector_is_its_single_games_with_a_reset_after_each_end(game):
    settings, random = {"rules": SMALL[game], "max_turns": 4}, np.random.default_rng(1)
    with salvo.vector_env(game, 5, **settings) as vector, salvo.gym_env(game, **settings) as single:
        assert vector.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP
        observations, infos = vector.reset(seed=3)
        single.reset(seed=infos["seed"][2])
        over, seeds = False, set()
        for _ in range(12):
            actions = legal(observations["mask"], random)
            observations, rewards, terminated, truncated, infos = vector.step(actions)
            want = (single.reset(seed=infos["seed"][2])[0], 0, False, False) if over else single.step(actions[2])
            np.testing.assert_equal({name: array[2] for name, array in observations.items()}, want[0])
            assert (rewards[2], terminated[2], truncated[2]) == want[1:4]
            assert observations in vector.observation_space
            over = terminated[2] or truncated[2]
            seeds.add(infos["seed"][2])
        assert len(seeds) >= 3


def test_gymnasium_wrappers_take_the_vector():
    with salvo.vector_env("tiles", 4, copy=False) as inner:
        env = gymnasium.wrappers.vector.RecordEpisodeStatistics(inner)
        assert not env.reset(seed=1)[0]["features"].flags.writeable
        infos = [env.step(env.action_space.sample())[-1] for _ in range(40)]
    assert any("episode" in info for info in infos)


def test_infos_say_which_games_have_each_key():
    with salvo.vector_env("tiles", 3) as env:
        infos = env.reset(seed=1)[1]
    for level in infos, infos["terms"]:
        assert all(level[f"_{key}"].tolist() == [True] * 3 for key in level if not key.startswith("_"))


def test_an_error_does_not_point_at_the_hidden_command():
    with pytest.raises(salvo.SalvoError, match="greedy") as raised:
        salvo.gym_env("tiles", "gredy")
    assert "bridge" not in str(raised.value)


def test_a_pool_of_opponents_is_drawn_from():
    def results(opponents):
        with salvo.vector_env("tyckiting", 30, opponents, rules=SMALL["tyckiting"]) as env:
            env.reset(seed=1)
            return sum(env.step(np.zeros((30, 3), int))[1] for _ in range(8))

    pool, dummy, hunter = results(["dummy", "hunter"]), results("dummy"), results("hunter")
    assert ((pool == dummy) | (pool == hunter)).all() and (pool != dummy).any() and (pool != hunter).any()


def test_a_masked_action_is_replaced_or_refused():
    with salvo.gym_env("tyckiting") as lenient, salvo.gym_env("tyckiting", illegal="raise") as strict:
        mask = lenient.reset(seed=1)[0]["mask"]
        strict.reset(seed=1)
        assert (lenient.action_masks() == mask.ravel()).all()
        with pytest.raises(salvo.SalvoError, match="unit 0: action .* is not legal"):
            strict.step(mask.argmin(-1))
        observation, *_, info = lenient.step(mask.argmin(-1))
        assert info["illegal"] == 3
        np.testing.assert_equal(observation, strict.step(mask.argmax(-1))[0])


@pytest.mark.parametrize("actions", [[0, 0], [0.0, 0.0, 0.0], [0, 0, -1], [0, 0, 2**32]])
def test_malformed_actions_are_refused(actions):
    with salvo.gym_env("tiles") as env:
        env.reset()
        with pytest.raises(ValueError, match="actions must be"):
            env.step(actions)


def test_a_step_needs_a_game():
    with salvo.gym_env("tyckiting", max_turns=1) as env:
        with pytest.raises(salvo.SalvoError, match="call reset"):
            env.step([0, 0, 0])
        with pytest.raises(ValueError, match="seed"):
            env.reset(seed=2**64)
        env.reset()
        assert env.step([0, 0, 0])[3]
        with pytest.raises(salvo.SalvoError, match="call reset"):
            env.step([0, 0, 0])


def test_a_player_alone_needs_no_opponent():
    with salvo.gym_env("halite4", [], rules={"players": 1, "size": np.int64(5)}, encoding="cells") as env:
        assert env.reset()[0]["features"].shape[:2] == (5, 5)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"game": "tykiting"}, salvo.SalvoError, "tyckiting"),
        ({"rules": {"asteriods": 1}}, salvo.SalvoError, "asteroids"),
        ({"rules": {"bots": 0}}, salvo.SalvoError, "bots"),
        ({"reward": {"reslt": 1}}, salvo.SalvoError, "result"),
        ({"opponents": ["huntr"]}, salvo.SalvoError, "hunter"),
        ({"opponents": None}, TypeError, "a name, a path or a callable"),
        ({"opponents": []}, salvo.SalvoError, "at least one opponent"),
        ({"seat": 2}, salvo.SalvoError, "from 0 to 1"),
        ({"n": 0}, salvo.SalvoError, "number of games"),
        ({"n": 1.5}, salvo.SalvoError, "1.5"),
        ({"game": "halite1", "n": 60000, "rules": {"width": 100}}, salvo.SalvoError, "the limit is"),
        ({"asteroids": 3}, TypeError, "rules="),
        ({"render_mode": "human"}, ValueError, "rgb_array"),
    ],
)
def test_bad_settings_are_explained(arguments, error, message):
    with pytest.raises(error, match=message):
        salvo.vector_env(**{"game": "tyckiting", "n": 2, **arguments})


@pytest.mark.parametrize("game", GAMES)
def test_pictures_follow_the_game(game):
    for mode in "ansi", "rgb_array":
        with salvo.gym_env(game, render_mode=mode) as env:
            _, info = env.reset(seed=1)
            before = env.render()
            env.action_space.seed(1)
            env.step(env.action_space.sample(info["action_mask"]))
            assert not np.array_equal(before, env.render())
    assert before.dtype == np.uint8 and before.shape[2] == 3
