"""The encoding "fleet": a row for each shipyard and ship, and the settling of their conflicts."""

import math

import numpy as np

from .board import CONVERT, NORTH, SPAWN, STAY, WEST, View
from .chart import Chart
from .row import FEATURES, Sketch, opposite

PILE_UP_TURNS = 4


class Turn:
    WIDTH, SHIPS_PER_YARD = FEATURES, 7

    def __init__(self, view: View, symmetry: int, last: "Turn | None") -> None:
        self.view, self.chart, own = view, Chart(view, self.SHIPS_PER_YARD), view.own
        self.rows, self.yards = math.ceil(len(view.halite) / 625) * 80, len(own.yards)
        self.members = own.yards + own.ships  # those past the last row only stay
        self.features = np.zeros((self.rows, self.WIDTH), np.float32)
        self.scalars = np.array(self.chart.outlook(), np.float32)
        self.mask = np.zeros((self.rows, SPAWN + 1), bool)
        self.mask[:, STAY] = True
        self.frames: list[list[int]] = []
        self.order = [STAY] * len(self.members)
        self.claims: dict[int, int] = {}  # by position: the member that will be there
        self.halted: set[int] = set()
        for i, unit in enumerate(self.members[: self.rows]):
            sketch = Sketch(self.chart, unit, i < self.yards)
            self.frames.append(sketch.frame(symmetry))
            self.features[i, :FEATURES] = sketch.row(self.frames[i])
            if i < self.yards:
                self.mask[i, SPAWN] = own.bank >= view.rules["spawnCost"] and len(self.members) < self.rows
            else:
                affordable = self.can_convert(unit.cargo + own.bank, len(own.ships))
                self.mask[i, :CONVERT], self.mask[i, CONVERT] = True, affordable and self.chart.home[unit.pos] > 0

    def can_convert(self, funds: float, ships: int) -> bool:
        """Keeps the price of a ship back from the last one."""
        return bool(funds - self.view.rules["spawnCost"] * (ships == 1) >= self.view.rules["convertCost"])

    def orders(self, actions: list[int]) -> dict[str, int]:
        self.pay_spawns(self.steer(actions))
        return {unit.id: self.order[i] for i, unit in enumerate(self.members)}

    def steer(self, actions: list[int]) -> float:
        """Gives each ship a cell of its own, and returns what is left in the bank."""
        for i, frame in enumerate(self.frames):
            self.order[i] = frame[actions[i]] if actions[i] <= WEST else actions[i]
        bank = self.pay_converts()
        self.make_way()
        self.claim_cells()
        return bank

    def goal(self, i: int) -> int:
        return self.view.after(self.members[i].pos, self.order[i])

    def carries(self, i: int) -> bool:
        return self.members[i].cargo > 0 and NORTH <= self.order[i] <= WEST

    def piles_up(self, i: int) -> bool:
        late = self.view.turns - self.view.step <= PILE_UP_TURNS
        return late and self.carries(i) and self.chart.home[self.goal(i)] == 0

    def pay_converts(self) -> float:
        bank, ships = self.view.own.bank, len(self.view.own.ships)
        for i, unit in enumerate(self.members):
            if self.order[i] != CONVERT:
                continue
            if self.can_convert(unit.cargo + bank, ships):
                bank, ships = bank - max(0, self.view.rules["convertCost"] - unit.cargo), ships - 1
            else:
                self.order[i] = STAY
        return bank

    def make_way(self) -> None:
        """Has an empty ship that stays change places with a laden one that wants its cell."""
        for i in range(len(self.frames)):
            there = self.chart.vessels.get(self.goal(i))
            if self.carries(i) and there and there.own and there.cargo == 0 and not self.piles_up(i):
                row = self.yards + there.index
                if row < self.rows and self.order[row] == STAY:
                    self.order[row] = opposite(self.order[i])

    def claim_cells(self) -> None:
        """Gives a cell to the ship that stays on it, or else to the heaviest that wants it."""
        members, order = self.members, self.order
        for i in range(self.yards, len(members)):
            if order[i] == CONVERT:
                continue
            goal, cargo = self.goal(i), members[i].cargo
            if self.piles_up(i):
                if any(members[other].cargo == cargo and self.goal(other) == goal for other in range(i)):
                    self.halt(i)
            elif (holder := self.claims.get(goal)) is None:
                self.claims[goal] = i
            elif STAY in (order[i], order[holder]) or members[holder].cargo >= cargo:
                self.halt(i)
            else:
                self.claims[goal] = i
                self.halt(holder)

    def halt(self, i: int) -> None:
        """Stops a ship, and the queue behind it."""
        while i >= 0:
            pos = self.members[i].pos
            behind = self.claims.get(pos, -1)
            self.order[i], self.claims[pos] = STAY, i
            self.halted.add(i)
            i = behind

    def pay_spawns(self, bank: float) -> None:
        room, cost = self.rows - len(self.members), self.view.rules["spawnCost"]
        for i in reversed(range(self.yards)):
            if self.order[i] == SPAWN and bank >= cost and self.members[i].pos not in self.claims and room > 0:
                bank, room = bank - cost, room - 1
            else:
                self.order[i] = STAY
