"""Games that another program plays. Each command is a new process here, which has not opened the game before."""

import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from conftest import CHECKOUT, command, flags, run
from gymnasium import spaces

import salvo
from salvo._hosted.pettingzoo_game import find_maker, flattener
from salvo._hosted.pipes import Refusal

NIM = f"py:{CHECKOUT / 'examples/game/nim.py'}"
CONNECT_FOUR = "py:pettingzoo.classic.connect_four_v3"
PLACE = ["episode", "step", "seat"]
QUICKLY = ["--steps=1", "--set=net.width=16", "--set=progress.share=0", *flags("ppo", {"shards": 1, "games": 8})]
PARALLEL = """
import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

class parallel_env(ParallelEnv):
    possible_agents = ["a", "b"]

    def observation_space(self, agent):
        return spaces.Box(0, 1, (2,))

    def action_space(self, agent):
        return spaces.Discrete(3)

    def observe(self):
        return {agent: {"observation": np.ones(2), "action_mask": [0, 0, 1]} for agent in self.agents}

    def reset(self, seed=None, options=None):
        self.agents = ["a", "b"]
        return self.observe(), {}

    def step(self, actions):
        self.agents = []
        return {}, {"a": actions["a"], "b": 1}, {"a": True, "b": True}, {}, {}
"""


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    out = tmp_path_factory.mktemp("nim")
    command("record", NIM, "random", "random", "--games=30", "--out", out)
    return salvo.load(out)


def test_a_game_is_hidden_unless_its_metadata_says_otherwise():
    assert "hidden = false" in command("config", NIM)
    assert "hidden = true" in command("config", CONNECT_FOUR)


def test_a_seat_has_rows_only_for_its_turns(nim):
    for number in range(5):
        episode = nim.episode(number)
        turns = episode.info["turns"]
        assert episode.present[:-1].tolist() == [[turn % 2 == 0, turn % 2 == 1] for turn in range(turns)]
        assert episode.present[-1].all() and (episode.action[~episode.present] == -1).all()
        # The loser is paid for its own last move, a turn before the game ends.
        assert episode.reward[turns - 1, (turns - 1) % 2] == 1 and episode.reward[turns - 2, turns % 2] == -1


def test_batches_look_ahead_to_a_seats_next_turn(nim):
    (batch,) = nim.batches(10_000, columns=[*PLACE, "next_step", "reward", "terminated"])
    turns = nim.table("episodes")["turns"].to_numpy()
    assert len(batch["step"]) == turns.sum()
    np.testing.assert_array_equal(batch["next_step"], np.minimum(batch["step"] + 2, turns[batch["episode"]]))
    np.testing.assert_array_equal(batch["terminated"], batch["reward"] != 0)


def test_batches_do_not_look_across_rows_that_were_filtered_out(nim, tmp_path):
    for name, kept in ("steps", pl.col("step") != 2), ("episodes", True):
        (tmp_path / name).mkdir()
        nim.polars(name).filter(kept).collect().write_parquet(tmp_path / name / "part.parquet")
    (batch,) = salvo.load(tmp_path).batches(10_000, columns=["step", "next_step"])
    assert (batch["next_step"] - batch["step"]).max() <= 2


def test_a_dataset_is_imitated_without_naming_its_game(nim, tmp_path):
    printed = command("imitate", nim.path, "--epochs=1", "--set=progress.share=0", "--json", "--out", tmp_path)
    learned = json.loads(printed)
    assert learned["game"] == "py:nim.py" and learned["steps"] > 0


def test_a_program_is_found_by_its_games_name_beside_a_file_of_that_name(tmp_path):
    run("cc", "-o", "tictactoe", CHECKOUT / "examples/game/tictactoe.c", cwd=tmp_path)
    for game in "exec:./tictactoe", "exec:tictactoe":
        assert 'game = "exec:tictactoe"' in run(salvo.program(), "config", game, cwd=tmp_path)


@pytest.mark.parametrize("name", ["negotiation", "python_dynamic_routing"])
def test_openspiel_games_with_state_of_their_own_repeat(name, tmp_path):
    command("record", f"openspiel:{name}", "random", "random", "--games=5", "--out", tmp_path)
    assert command("dataset", "verify", tmp_path).startswith("ok")


def test_a_parallel_game_may_have_an_observe_and_a_mask_outside_its_space(tmp_path):
    (tmp_path / "loose.py").write_text(PARALLEL)
    result = salvo.evaluate(f"py:{tmp_path / 'loose.py'}", ["random", "random"], games=40)
    assert [(agent.wins, agent.losses) for agent in result.agents] == [(20, 20)] * 2  # only action 2 wins for a


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("self.observe(), {}", "self.observe()", "reset returned a dict"),
        ("in self.agents}", "in 'a'}", "'b' is still in the game, but has no observation"),
        ('self.agents = ["a", "b"]', "self.agents = []", "over as soon as it was reset"),
        ('possible_agents = ["a", "b"]', "possible_agents = []", "has no possible_agents"),
        ('possible_agents = ["a", "b"]', 'possible_agents = ["a"]', "'b' is to move, but is not in possible_agents"),
        ("class parallel_env", "import functools\n@functools.cache\nclass parallel_env", "the same environment"),
        ("import numpy as np", "import absent", "or set SALVO_PYTHON"),
    ],
)
def test_a_broken_parallel_game_is_explained(old, new, said, tmp_path):
    (tmp_path / "broken.py").write_text(PARALLEL.replace(old, new))
    done = subprocess.run([salvo.program(), "list", "py:broken.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and said in done.stderr


def test_observations_are_flattened_as_gymnasium_would_and_checked():
    counts = spaces.MultiDiscrete([[2, 3], [4, 5]], start=[[0, 1], [-2, 0]])
    space = spaces.Dict(z=spaces.Discrete(3, start=-1), a=spaces.Tuple([counts, spaces.Box(0, 1, (2, 3))]), seed=1)
    flatten = flattener(space, "a")
    for seen in (space.sample() for _ in range(20)):
        assert flatten(seen) == spaces.flatten(space, seen).astype(np.float32).tobytes()
    for wrong, said in (2, "has only -1 to 1"), (-2, "observes -2"), ([0, 0], "observes 2 numbers"):
        with pytest.raises(Refusal, match=said):
            flatten(seen | {"z": wrong})


def test_a_missing_module_is_told_from_a_missing_library():
    with pytest.raises(Refusal, match="there is no file or module"):
        find_maker("pettingzoo.absent.game_v0")


def test_pettingzoos_connect_four_trains_as_a_board_and_meets_a_tree_search(tmp_path):
    command("train", CONNECT_FOUR, *QUICKLY, "--out", tmp_path)
    assert tuple(salvo.load_policy(tmp_path).layout.shape) == (6, 7, 2)
    search = f"python:{CHECKOUT / 'python/benchmarks/connect_four.py'}:uct"
    rated = salvo.evaluate(CONNECT_FOUR, [search, tmp_path], games=6)
    assert rated.agents[0].wins >= 5


def test_the_exploitability_benchmark_rates_a_run(tmp_path):
    command("train", "openspiel:kuhn_poker", *QUICKLY, "--out", tmp_path)
    printed = run(sys.executable, CHECKOUT / "python/benchmarks/exploitability.py", tmp_path)
    assert 0.2 < float(printed.split()[-1]) < 0.6  # uniform play has 0.46
