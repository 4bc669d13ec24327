"""A Space Tyckiting client on the original WebSocket protocol.

    pip install websockets
    salvo eval tyckiting "exec:python3 examples/tyckiting/bot.py -H {host} -P {port}" dummy
"""

import argparse
import contextlib
import json
import random
import sys
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

Json = dict[str, Any]


def near(centre: Json, radius: int) -> Json:
    """Return a random cell within a radius of another."""
    x = random.randint(-radius, radius)
    y = random.randint(max(-radius, -radius - x), min(radius, radius - x))
    return {"x": centre["x"] + x, "y": centre["y"] + y}


def decide(message: Json) -> list[Json]:
    """Scan at random; on a contact, one bot follows it and the others fire around it."""
    found = [e["pos"] for e in message["events"] if e["event"] in ("radarEcho", "see")]
    living = [bot["botId"] for bot in message["you"]["bots"] if bot["alive"]]
    actions = []
    for bot in living:
        if not found:
            kind, pos = "radar", near({"x": 0, "y": 0}, message["config"]["fieldRadius"])
        elif bot == living[0] and len(living) > 1:
            kind, pos = "radar", found[0]
        else:
            kind, pos = "cannon", near(found[0], 1)
        actions.append({"type": kind, "botId": bot, "pos": pos})
    return actions


def main() -> None:
    parser = argparse.ArgumentParser(description="A Space Tyckiting client")
    parser.add_argument("-H", "--host", default="localhost")
    parser.add_argument("-P", "--port", type=int, default=3000)
    parser.add_argument("-n", "--name", default="python")
    flags = parser.parse_args()

    with connect(f"ws://{flags.host}:{flags.port}") as socket:
        for text in socket:
            message = json.loads(text)
            if message["type"] == "connected":
                socket.send(json.dumps({"type": "join", "teamName": flags.name}))
            elif message["type"] == "events":
                answer = {"type": "actions", "roundId": message["roundId"], "actions": decide(message)}
                with contextlib.suppress(ConnectionClosed):  # this may have been the last round
                    socket.send(json.dumps(answer))
            elif message["type"] == "end":
                print(f"team {message['you']['teamId']}, winner {message['winnerTeamId']}", file=sys.stderr)
                return
            elif message["type"] == "error":
                sys.exit(message["data"])


if __name__ == "__main__":
    main()
