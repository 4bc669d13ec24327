"""A Halite IV policy that salvo has trained, as a Kaggle submission. It needs NumPy alone."""

from typing import Any

# The package is named after its contents, so that several submissions can meet in one process.
from salvo_bot.player import Player

SYMMETRY = False

_players: dict[int, Player] = {}


# Kaggle calls the last callable in the file.
def agent(observation: dict[str, Any], configuration: dict[str, Any]) -> dict[str, str]:
    seat, step = observation["player"], observation["step"]
    if seat not in _players or step <= _players[seat].step:
        _players[seat] = Player(configuration.get("randomSeed"), seat, SYMMETRY)
    return _players[seat].act(observation, configuration)
