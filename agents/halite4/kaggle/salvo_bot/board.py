"""Kaggle's observation, and the geometry of a board that wraps both ways."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

STAY, NORTH, EAST, SOUTH, WEST, CONVERT, SPAWN = range(7)
WORDS = "STAY", "NORTH", "EAST", "SOUTH", "WEST", "CONVERT", "SPAWN"
STEPS = (0, 0), (-1, 0), (0, 1), (1, 0), (0, -1)
MOVES = range(STAY, WEST + 1)

Array = np.ndarray  # of any shape and type


class Unit(NamedTuple):
    id: str
    pos: int
    cargo: float = 0.0


class Side(NamedTuple):
    """What one player owns, the oldest first."""

    bank: float
    yards: list[Unit]
    ships: list[Unit]


def by_age(units: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted(units.items(), key=lambda unit: [int(part) for part in unit[0].split("-")])


class View:
    def __init__(self, observation: dict[str, Any], configuration: dict[str, Any]) -> None:
        self.rules, self.step = configuration, int(observation["step"])
        self.size, self.turns = int(configuration["size"]), max(int(configuration["episodeSteps"]) - 1, 1)
        self.halite: Array = np.array(observation["halite"], float)
        self.rivals = [
            Side(
                bank,
                [Unit(id, pos) for id, pos in by_age(yards)],
                [Unit(id, pos, cargo) for id, (pos, cargo) in by_age(ships)],
            )
            for bank, yards, ships in observation["players"]
        ]
        self.seat = observation["player"]
        self.own = self.rivals.pop(self.seat)

    def shifted(self, pos: int, rows: int, columns: int) -> int:
        return (pos // self.size + rows) % self.size * self.size + (pos + columns) % self.size

    def after(self, pos: int, action: int) -> int:
        return self.shifted(pos, *STEPS[action]) if action <= WEST else pos

    def reach(self, pos: int) -> list[int]:
        return [self.after(pos, move) for move in MOVES]

    def way(self, start: int, goal: int) -> list[int]:
        """Gives the moves of a shortest way, by direction from north."""
        size = self.size
        offsets = goal // size - start // size, goal % size - start % size
        return moves_along(*(n - size if 2 * n > size else n + size if 2 * n < -size else n for n in offsets))

    def distance(self, start: int, goal: int) -> int:
        rows, columns = abs(goal // self.size - start // self.size), abs(goal % self.size - start % self.size)
        return min(rows, self.size - rows) + min(columns, self.size - columns)

    def nearest(self, units: Sequence[Unit], pos: int) -> tuple[int, int]:
        """Returns where the first of the nearest units is and how far, or pos and more than any distance."""
        found = ((unit.pos, self.distance(pos, unit.pos)) for unit in units)
        return min(found, key=lambda pair: pair[1], default=(pos, self.size + 1))

    def distances(self, units: Sequence[Unit]) -> Array:
        """Is the second result of nearest, by position."""
        lines = np.arange(self.size)
        spans = abs(lines[:, None] - lines)
        spans, field = np.minimum(spans, self.size - spans), np.full((self.size, self.size), self.size + 1)
        for unit in units:
            field = np.minimum(field, spans[unit.pos // self.size, :, None] + spans[unit.pos % self.size])
        return field.ravel()

    def prospect(self, values: Array) -> Array:
        """Gives each position the largest of all values, each shrunk for every move that it is away."""
        field = values.astype(np.float32).reshape(self.size, self.size)
        for _ in range(2):
            for direction in 1, -1:
                for i in range(1, self.size + self.size // 2):
                    row, last = i * direction % self.size, (i - 1) * direction % self.size
                    field[row] = np.maximum(field[row], field[last] * np.float32(0.8))
            field = field.T
        return field.ravel()


def moves_along(rows: int, columns: int) -> list[int]:
    return [max(-rows, 0), max(columns, 0), max(rows, 0), max(-columns, 0)]


def turned_place(row: Any, column: Any, side: int, symmetry: int) -> tuple[Any, Any]:
    row, column = side - 1 - row if symmetry & 1 else row, side - 1 - column if symmetry & 2 else column
    return (column, row) if symmetry & 4 else (row, column)


def turned_move(move: int, symmetry: int) -> int:
    return STEPS.index(turned_place(*STEPS[move], 1, symmetry))


def total(amounts: Any) -> float:
    """Adds from the left, which neither Python's sum nor NumPy's does."""
    return float(np.cumsum(np.append(0.0, amounts))[-1])


def single(value: float) -> float:
    return float(np.float32(value))


def clip(value: float) -> float:
    return min(value, 4)


def root(value: float) -> float:
    return single(clip(math.sqrt(value)))


def cargo_feature(cargo: float) -> float:
    return root(cargo / 500)
