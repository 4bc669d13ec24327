import os
import subprocess
from pathlib import Path

import pytest

import salvo

CHECKOUT = Path(__file__).resolve().parents[2]
GAMES = ["tyckiting", "tiles", "halite1", "halite4"]
# Small boards and short games, for the tests that are not about the defaults.
SMALL = {
    "tyckiting": {"fieldRadius": 6, "maxCount": 40},
    "tiles": {},
    "halite1": {"width": 12, "height": 8, "players": 3},
    "halite4": {"size": 9, "episodeSteps": 60},
}


def run(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def command(*words):
    return run(salvo.program(), *words)


def flags(section, settings):
    return [f"--set={section}.{key}={value}" for key, value in settings.items()]


@pytest.fixture(scope="session", autouse=True)
def program(tmp_path_factory):
    """Makes the tests, and the scripts that they start, use this checkout's package and program."""
    if "SALVO_PROGRAM" not in os.environ:
        folder = tmp_path_factory.mktemp("program")
        run("go", "build", "-o", folder, "./cmd/salvo", cwd=CHECKOUT)
        os.environ["SALVO_PROGRAM"] = str(next(folder.iterdir()))
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("config"))
    os.environ["PYTHONPATH"] = str(CHECKOUT / "python" / "src")


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """Returns the folder of a run of two updates."""
    runs = {}

    def train(game, encoding=""):
        if (game, encoding) not in runs:
            runs[game, encoding] = out = tmp_path_factory.mktemp("run") / game
            settings = flags("rules", SMALL[game]) + flags("ppo", {"shards": 1, "games": 2, "minibatches": 1})
            settings += ["--set=net.width=16", "--set=progress.share=0", "--set=vary.share=0"]
            settings += [f"--set=encoding.name={encoding}"] if encoding else []
            command("train", game, "--steps=200", "--out", out, *settings)
        return runs[game, encoding]

    return train


@pytest.fixture(scope="session")
def record(tmp_path_factory):
    """Returns a dataset that `salvo record` has written."""
    made = {}

    def play(game, *words):
        if (game, words) not in made:
            made[game, words] = out = tmp_path_factory.mktemp("data")
            command("record", game, "--out", out, *flags("rules", SMALL[game]), *words)
        return salvo.load(made[game, words])

    return play
