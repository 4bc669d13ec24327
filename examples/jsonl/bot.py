"""A Space Tyckiting bot on salvo's JSON-lines protocol. It needs only Python.

    salvo eval tyckiting "jsonl:python3 examples/jsonl/bot.py" dummy

For another game, keep main and write another Bot.
"""

import json
import random
import sys
from typing import Any

Json = dict[str, Any]


class Bot:
    """Plays one game: scans at random, and fires at whatever it finds."""

    def __init__(self, rules: Json, seed: int) -> None:
        self.random = random.Random(seed)
        reach = max(0, rules["fieldRadius"] - rules["radar"] // 2)
        span = range(-reach, reach + 1)
        self.sites = [{"x": x, "y": y} for x in span for y in span if abs(x + y) <= reach]

    def orders(self, view: Json) -> list[Json]:
        found = [e["pos"] for e in view["events"] if e["event"] in ("radarEcho", "see")]
        living = [bot["botId"] for bot in view["bots"] if bot["hp"] > 0]
        if not found:
            return [{"type": "radar", "botId": bot, "pos": self.random.choice(self.sites)} for bot in living]
        # One bot keeps the target on the radar while the others fire.
        spotter = living[0] if len(living) > 1 else None
        return [{"type": "radar" if bot == spotter else "cannon", "botId": bot, "pos": found[0]} for bot in living]


def answer(message: Json) -> None:
    print(json.dumps(message), flush=True)


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            if message["game"] != "tyckiting":
                sys.exit(f"this bot plays tyckiting, not {message['game']}")
            rules = message["rules"]
            answer({"protocol": 1})
        elif message["type"] == "start":
            bot = Bot(rules, message["seed"])
        elif message["type"] == "turn":
            answer({"turn": message["turn"], "orders": bot.orders(message["view"])})
        elif message["type"] == "end":
            print("score", message["score"], file=sys.stderr)


if __name__ == "__main__":
    main()
