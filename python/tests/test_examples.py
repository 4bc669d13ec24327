import os
import re
import shlex
import subprocess
import sys

import pytest
from conftest import CHECKOUT, command, run

EXAMPLES = CHECKOUT / "python" / "examples"


@pytest.fixture(scope="module")
def hunts(record):
    return record("tyckiting", "hunter", "mastermind", "--games=20").path


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_lines_of_a_page_run(page, tmp_path):
    path = CHECKOUT / page
    blocks = re.findall(r"```python\n(.*?)```", path.read_text(), re.DOTALL) if path.exists() else []
    if not blocks:
        pytest.skip(f"{page} has no Python")
    script = "\n".join(blocks)
    for line, folder in re.findall(r"^(?:# )?salvo (record .*--out (\S+).*)$", path.read_text(), re.MULTILINE):
        if f'"{folder}"' in script and not (tmp_path / folder).exists():
            command(*shlex.split(line, comments=True), "--out", tmp_path / folder, "--games=20")
    assert run(sys.executable, "-c", script, cwd=tmp_path)


def test_habits_draws_its_plots(tmp_path):
    said = run(sys.executable, EXAMPLES / "habits.py", "--games=10", "--out", tmp_path / "habits.png")
    assert "of its shots" in said and (tmp_path / "habits.png").read_bytes().startswith(b"\x89PNG")


def test_queries_measure_the_shots(hunts):
    said = run(sys.executable, EXAMPLES / "queries.py", hunts)
    assert said.count("hunter") >= 3 and "miss" in said


def test_a_build_without_go_says_so(tmp_path):
    words = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    done = subprocess.run(words, cwd=CHECKOUT / "python", env={**os.environ, "PATH": ""}, capture_output=True)
    assert done.returncode != 0 and b"needs Go" in done.stderr


def test_the_recurrent_example_is_rated_and_exploited(tmp_path):
    script = CHECKOUT / "python/examples/recurrent_self_play.py"
    said = run(sys.executable, script, "--updates=2", "--exploit-steps=1", cwd=tmp_path)
    assert "in 200 games" in said and "exploiter" in said
