"""The encoding "cells". `salvo list halite4 cells` says what its channels mean."""

import numpy as np

from .board import (
    CONVERT,
    MOVES,
    SPAWN,
    STAY,
    Array,
    Side,
    Unit,
    View,
    cargo_feature,
    clip,
    root,
    total,
    turned_move,
    turned_place,
)

HALITE, HALITE_NEAR, PROSPECT, OWN_SHIP, OWN_CARGO, OWN_YARD, ENEMY_SHIP, ENEMY_CARGO, ENEMY_YARD = range(9)
ENEMY_LEAD, OWN_NEAR, ENEMY_NEAR, HOME_DISTANCE, HUNTERS, PREY, DANGER = range(9, 16)
HOMEWARD, CHANNELS = DANGER + 4, DANGER + 9  # a move is added to DANGER and HOMEWARD
SIGHT = 5


def turn_view(view: View, symmetry: int) -> None:
    rows, columns = turned_place(*np.divmod(np.arange(len(view.halite)), view.size), view.size, symmetry)
    shown = rows * view.size + columns
    view.halite[shown] = view.halite.copy()
    for side in view.own, *view.rivals:
        for units in side.yards, side.ships:
            units[:] = [unit._replace(pos=int(shown[unit.pos])) for unit in units]


def blur(values: Array, size: int) -> Array:
    field = values.reshape(size, size)
    for _ in range(2):
        near, middle, far = (np.roll(field, n, 0) + np.roll(field, -n, 0) for n in (1, 2, 3))
        field = (field + near * 0.75 + middle * 0.5 + far * 0.25).T
    return field.ravel()


def lead(bank: float, own: Side) -> float:
    gap = (bank - own.bank) / 2000
    return gap / (1 + abs(gap))


def assets(side: Side) -> tuple[float, int, int, float]:
    return side.bank, len(side.ships), len(side.yards), total([ship.cargo for ship in side.ships])


def scalars(view: View) -> Array:
    left, cost = view.turns - view.step, view.rules["spawnCost"]
    bank, ships, yards, cargo = assets(view.own)
    values = [view.step / view.turns, clip(left / 400), max(0, 3 - left / 10)]
    values += [clip(total(view.halite) / len(view.halite) / 100), root(bank / 5000), clip(bank / max(cost, 1)) / 2]
    values += [clip(ships / 20), clip(yards / 4), yards == 0, clip(cargo / 5000)]
    playing = [assets(rival) for rival in view.rivals if rival.ships or rival.yards and rival.bank >= cost]
    for bank, ships, yards, cargo in sorted(playing, reverse=True):
        values += [1, lead(bank, view.own), clip(ships / 20), clip(yards / 4), clip(cargo / 5000)]
    return np.array(values + [0] * 5 * (3 - len(playing)), np.float32)


class Turn:
    def __init__(self, view: View, symmetry: int, last: "Turn | None") -> None:
        turn_view(view, symmetry)
        self.view, area, own = view, len(view.halite), view.own
        self.actual = {turned_move(move, symmetry): move for move in MOVES}
        self.cells, self.home = np.zeros((area, CHANNELS), np.float32), view.distances(own.yards)
        self.lightest = np.full(area, np.inf)  # the least cargo with which an enemy can be there next turn
        self.mask = np.zeros((2 * area, CONVERT + 1), bool)  # a ship's slot and then a shipyard's, for each cell
        self.mask[:, STAY] = True
        for rival in view.rivals:
            self.paint_rival(rival)
        for yard in own.yards:
            self.cells[yard.pos, OWN_YARD] = 1
            self.mask[2 * yard.pos + 1, CONVERT] = own.bank >= view.rules["spawnCost"]
        for ship in own.ships:
            self.paint_ship(ship)
            self.mask[2 * ship.pos] = True
            affordable = ship.cargo + own.bank >= view.rules["convertCost"]
            self.mask[2 * ship.pos, CONVERT] = affordable and self.home[ship.pos] > 0
        self.paint_fields()
        self.features, self.scalars = self.cells.reshape(view.size, view.size, CHANNELS), scalars(view)

    def arrivals(self, ship: Unit) -> list[tuple[int, float]]:
        """Gives the position and the cargo after each move."""
        moved = ship.cargo * (1 - self.view.rules["moveCost"])
        return [(self.view.after(ship.pos, move), ship.cargo if move == STAY else moved) for move in MOVES]

    def paint_rival(self, rival: Side) -> None:
        ahead = lead(rival.bank, self.view.own)
        for yard in rival.yards:
            self.cells[yard.pos, [ENEMY_YARD, ENEMY_LEAD]] = 1, ahead
        for ship in rival.ships:
            self.cells[ship.pos, [ENEMY_SHIP, ENEMY_CARGO, ENEMY_LEAD]] = 1, cargo_feature(ship.cargo), ahead
            for to, cargo in self.arrivals(ship):
                self.lightest[to] = min(self.lightest[to], cargo)

    def paint_ship(self, ship: Unit) -> None:
        cell, hunters, prey = self.cells[ship.pos], 0, 0
        cell[OWN_SHIP], cell[OWN_CARGO] = 1, cargo_feature(ship.cargo)
        for move, (to, cargo) in enumerate(self.arrivals(ship)):
            if self.lightest[to] < cargo or self.cells[to, ENEMY_YARD]:
                cell[DANGER + move] = 1
            elif self.lightest[to] == cargo:
                cell[DANGER + move] = 0.5
            if self.home[to] < self.home[ship.pos]:
                cell[HOMEWARD + move] = 1
        for enemy in (enemy for rival in self.view.rivals for enemy in rival.ships):
            nearness = max(SIGHT - self.view.distance(ship.pos, enemy.pos), 0)
            hunters += nearness * (enemy.cargo < ship.cargo)
            prey += nearness * (enemy.cargo > ship.cargo)
        cell[HUNTERS], cell[PREY] = clip(hunters / 8), clip(prey / 8)

    def paint_fields(self) -> None:
        cells, view = self.cells, self.view
        cells[:, HALITE] = np.minimum(view.halite * (1 / 250), 4)
        cells[:, PROSPECT] = view.prospect(cells[:, HALITE])
        cells[:, HALITE_NEAR] = blur(cells[:, HALITE], view.size) / 8
        cells[:, OWN_NEAR] = blur(cells[:, OWN_SHIP], view.size) / 2
        cells[:, ENEMY_NEAR] = blur(cells[:, ENEMY_SHIP], view.size) / 2
        cells[:, HOME_DISTANCE] = np.minimum(self.home, 40).astype(np.float32) * np.float32(0.1)

    def orders(self, actions: list[int]) -> dict[str, int]:
        own = self.view.own
        spawns = {yard.id: SPAWN for yard in own.yards if actions[2 * yard.pos + 1]}
        return spawns | {ship.id: self.actual.get(actions[2 * ship.pos], CONVERT) for ship in own.ships}
