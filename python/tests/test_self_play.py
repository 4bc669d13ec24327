import copy
import pickle

import gymnasium
import numpy as np
import pytest
from conftest import GAMES, SMALL, command, flags

import salvo


def legal(seen, seed=0):
    return (np.random.default_rng(seed).random(seen["mask"].shape) * seen["mask"]).argmax(-1)


def first_legal(batch):
    return batch["mask"].argmax(-1)


def assert_same(one, other):
    np.testing.assert_equal(one, other)


@pytest.mark.parametrize("game", GAMES)
def test_self_play_has_every_seat_of_each_game(game):
    with salvo.self_play_env(game, 2, rules=SMALL[game]) as env, salvo.parallel_env(game, rules=SMALL[game]) as one:
        (seen, info), (single, _) = env.reset(seed=[5, 9]), one.reset(seed=9)
        assert env.num_envs == 2 * env.seats and info["seat"].tolist() == 2 * list(range(env.seats))
        while one.agents:
            rows = {agent: env.seats + int(agent[-1]) for agent in one.agents}
            assert info["acting"][env.seats :].sum() == len(rows)
            assert_same([seen["features"][row] for row in rows.values()], [single[agent]["features"] for agent in rows])
            actions = legal(seen)
            seen, rewards, *_, info = env.step(actions)
            single, own, *_ = one.step({agent: actions[row] for agent, row in rows.items()})
            assert own == {agent: rewards[row] for agent, row in rows.items()}


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    "make",
    [
        lambda: salvo.gym_env("tyckiting", "hunter"),
        lambda: salvo.vector_env("tiles", 5, ["greedy", first_legal]),
        lambda: salvo.self_play_env("halite4", 2, rules=SMALL["halite4"], info=["units"]),
    ],
)
def test_a_copy_goes_on_with_the_same_games(make, clone):
    with make() as unused, clone(unused) as env:
        seen, _ = env.reset(seed=2**64 - 1)
        for turn in range(12):
            seen, *_ = env.step(legal(seen, turn))
        with clone(env) as twin:
            for turn in range(12):
                got, want = twin.step(legal(seen, turn)), env.step(legal(seen, turn))
                assert_same(got[:4], want[:4])
                seen = want[0]


def test_a_copy_keeps_the_opponents_of_games_in_progress():
    with salvo.vector_env("tiles", 12, ["greedy", first_legal], info=["opponent", "view"]) as env:
        seen, info = env.reset(seed=1)
        for later in "spurious", "random":
            env.set_opponents(later)
            while later not in info["opponent"]:
                seen, *_, info = env.step(legal(seen))
        env.set_opponents(first_legal)
        assert len(set(info["opponent"])) > 2
        with copy.deepcopy(env) as twin:
            for turn in range(60):
                got, want = twin.step(legal(seen, turn)), env.step(legal(seen, turn))
                assert_same(got, want)
                seen = want[0]


def test_gymnasium_makes_an_environment_by_its_id():
    with gymnasium.make("salvo/tiles-v0", opponents="greedy") as env, gymnasium.make(env.spec) as again:
        assert_same(env.reset(seed=3), again.reset(seed=3))
    envs = gymnasium.make_vec("salvo/tyckiting-v0", 3)
    assert envs.reset(seed=[-1, 2**63, 7])[1]["seed"].tolist() == [2**64 - 1, 2**63, 7]
    with pytest.raises(ValueError, match="a list of 3"):
        envs.reset(seed=[1])
    envs.close()


def test_opponents_are_called_in_batches_and_change_between_games():
    sizes = []

    def counting(batch):
        sizes.append(len(batch.game))
        return first_legal(batch)

    with salvo.vector_env("tiles", 20, counting, info=["opponent"]) as env:
        seen, info = env.reset(seed=1)
        env.set_opponents("greedy")
        seen, _, ended, _, info = env.step(legal(seen))
        assert sizes == [20] and set(info["opponent"]) == {"counting"}
        for _ in range(150):
            before, restarts = info["opponent"], ended
            seen, _, ended, _, info = env.step(legal(seen))
            assert (info["opponent"] == np.where(restarts, "greedy", before)).all()
        assert set(info["opponent"]) == {"greedy"}


def test_infos_follow_each_unit_and_show_the_view():
    with salvo.gym_env("halite4", encoding="farm", info=["units", "view"]) as env:
        policy, units, (seen, info), earned = salvo.load_policy("champion", "halite4"), {}, env.reset(seed=1), 0
        for _ in range(50):
            own = info["view"]["players"][info["seat"]]
            for unit, number in zip([*own[1], *own[2]], info["unit_id"], strict=False):
                if number >= 0 or unit in own[2]:  # a shipyard gets its number with its first choice
                    assert units.setdefault(unit, number) == number >= 0
            seen, *_, info = env.step(policy(seen).argmax(-1))
            earned += np.count_nonzero(info["unit_reward"])
    assert len(set(units.values())) == len(units) > 3 and earned > 20


def test_a_game_starts_from_a_turn_of_a_recorded_one(tmp_path):
    rules = SMALL["tyckiting"]
    command("record", "tyckiting", "hunter", "dummy", "--games=2", "--out", tmp_path, *flags("rules", rules))
    episode, start = salvo.load(tmp_path).episode(1), {"dataset": tmp_path, "episode": 1, "turn": 6}
    with salvo.parallel_env("tyckiting", rules=rules, symmetry=True) as env:
        seen, _ = env.reset(seed=int(episode.info["seed"]), options=start)
        assert_same(seen["seat_1"]["features"], episode.features[6, 1])
    with salvo.vector_env("tyckiting", 2, "hunter", rules=rules, info=["view"]) as env:
        seen, info = env.reset(seed=1, options=start)
        assert [view["round"] for view in info["view"]] == [6, 6]
        with copy.deepcopy(env) as twin:
            assert_same(twin.step(legal(seen))[0], env.step(legal(seen))[0])
        with pytest.raises(salvo.SalvoError, match="the turn is 999"):
            env.reset(options={**start, "turn": 999})
    with salvo.gym_env("tyckiting") as env, pytest.raises(salvo.SalvoError, match="fieldRadius is 6, not 14"):
        env.reset(options=start)


def test_stable_baselines_trains_through_supersuit():
    import supersuit
    from stable_baselines3 import PPO

    seats = supersuit.pettingzoo_env_to_vec_env_v1(salvo.parallel_env("tiles"))
    envs = supersuit.concat_vec_envs_v1(seats, 2, num_cpus=0, base_class="stable_baselines3")
    model = PPO("MultiInputPolicy", envs, n_steps=32, batch_size=64, n_epochs=1)
    before = [weights.detach().clone() for weights in model.policy.parameters()]
    model.learn(256)
    assert model.num_timesteps == 256 and not before[0].equal(next(model.policy.parameters()))
