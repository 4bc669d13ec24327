"""The program's side of the protocol for games, which docs/your-game.md describes."""

import json
import struct
from array import array
from collections.abc import Callable, Sequence
from typing import IO, Any, Protocol

import numpy as np

WAITING, TO_MOVE, OUT = 0, 1, 2
RESET, STEP, TEXT = 0, 1, 2
SIDES_OF_A_BOARD = range(3, 65)


class Reply:
    """Games append to it: a status and a reward for each seat, and the rest for each seat to move."""

    def __init__(self) -> None:
        self.statuses = bytearray()
        self.rewards: list[float] = []
        self.observations = bytearray()  # of float32
        self.masks = bytearray()


class Game(Protocol):
    def reset(self, seed: int, reply: Reply) -> None: ...

    def step(self, actions: Sequence[int], reply: Reply) -> None: ...

    def text(self, seat: int) -> str: ...


def is_board(height: int, width: int) -> bool:
    return height in SIDES_OF_A_BOARD and width in SIDES_OF_A_BOARD


def tamed(numbers: Any) -> Any:
    """Leaves numbers from -2 to 2 alone, and shrinks larger ones, which would swamp a network's other inputs."""
    if not numbers.size or -2 <= numbers.min() <= numbers.max() <= 2:
        return numbers
    size = np.abs(numbers)
    return np.where(size > 2, np.sign(numbers) * (2 + np.log(np.maximum(size, 2) - 1)), numbers)


def serve(requests: IO[bytes], replies: IO[bytes], description: dict[str, Any], new_game: Callable[[], Game]) -> None:
    replies.write(json.dumps({"protocol": 1, "text": True, **description}).encode() + b"\n")
    replies.flush()
    record = struct.Struct(f"<3I{description['seats']}i")
    games: dict[int, Game] = {}
    seeds: dict[int, int] = {}
    while count := requests.read(4):
        reply, text = Reply(), b""
        for fields in record.iter_unpack(requests.read(int.from_bytes(count, "little") * record.size)):
            number, command = fields[0], fields[1]
            try:
                if command == STEP:
                    games[number].step(fields[3:], reply)
                elif command == RESET:
                    seeds[number] = fields[2]
                    if number not in games:
                        games[number] = new_game()
                    games[number].reset(fields[2], reply)
                else:
                    text = games[number].text(-1 if fields[2] >> 31 else fields[2]).encode(errors="replace")
                    text = struct.pack("<I", len(text)) + text
            except BaseException as error:
                error.add_note(f"in the game with seed {seeds[number]}")
                raise
        observations = tamed(np.frombuffer(reply.observations, np.float32))
        replies.write(b"".join((count, text, reply.statuses, array("f", reply.rewards), observations, reply.masks)))
        replies.flush()
