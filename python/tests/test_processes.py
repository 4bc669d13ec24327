import gc
import os
import signal
import subprocess
import sys
import time

import pytest

import salvo

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork")


def ends(pid):
    for _ in range(1000):
        try:
            with open(f"/proc/{pid}/stat") as status:
                if status.read().rpartition(") ")[2].startswith("Z"):  # an orphan that nothing reaps
                    return True
        except OSError:
            pass
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return True
        time.sleep(0.02)
    return False


def test_a_dead_child_is_an_error():
    with salvo.gym_env("tiles") as env:
        env.reset()
        os.kill(env._games.child.pid, signal.SIGKILL)
        for _ in range(2):
            with pytest.raises(salvo.SalvoError, match="ended with status -9"):
                env.step([0, 0, 0])


def test_a_forgotten_environment_ends_its_child():
    pid = salvo.parallel_env("tiles")._games.child.pid
    gc.collect()
    assert ends(pid)


def test_observations_outlast_their_environment():
    with salvo.vector_env("tiles", 2, copy=False) as env:
        features = env.reset()[0]["features"]
    del env
    gc.collect()
    assert features.any()


@pytest.mark.parametrize("work", ["time.sleep(60)", "salvo.evaluate('halite4', ['miner', 'miner'], games=10**7)"])
def test_no_child_outlives_a_killed_parent(work):
    """The forked process lives on, and must not hold the child's input open."""
    script = f"""
import os, sys, threading, time, salvo, salvo._child
env = salvo.gym_env("tiles")
def report():
    while len(salvo._child._children) < {1 + work.startswith("salvo")}:
        time.sleep(0.01)
    time.sleep(0.2)
    if os.fork() == 0:
        sys.stdin.read()
        os._exit(0)
    print(*(child.pid for child in salvo._child._children), flush=True)
threading.Thread(target=report).start()
{work}
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        children = [int(pid) for pid in parent.stdout.readline().split()]
        parent.kill()
        assert children and all(map(ends, children))


def test_a_missing_program_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("SALVO_PROGRAM", str(tmp_path / "nothing"))
    with pytest.raises(salvo.SalvoError, match="cannot start"):
        salvo.gym_env("tiles")


def test_another_protocol_is_refused(monkeypatch):
    monkeypatch.setattr("salvo._child.PROTOCOL", 99)
    with pytest.raises(salvo.SalvoError, match="speaks version 99"):
        salvo.gym_env("tiles")


def test_an_opponent_that_never_plays_is_an_error():
    with salvo.gym_env("tiles", f"jsonl:'{sys.executable}' -c pass") as env:
        env.reset()
        with pytest.raises(salvo.SalvoError, match="before it ever gave an answer"):
            env.step([0, 0, 0])


def test_an_opponent_that_crashes_is_reported(tmp_path):
    script = tmp_path / "bot.js"
    script.write_text("let turn = 0; function main() { if (turn++) throw 1; return [] }")
    with salvo.gym_env("tiles", f"js:{script}") as env:
        env.reset()
        env.step([0, 0, 0])
        with pytest.warns(UserWarning, match="has a fault"):
            env.step([0, 0, 0])
