"""What the encoding "fleet" works out once for all rows."""

import math
from dataclasses import dataclass, field

import numpy as np

from .board import Side, Unit, View, moves_along, root, single, total

HORIZON, PACK_RADIUS, TURF = 6, 3, 3
WHOLE = 60  # the fixed-point 1 of an offset's weights


class Offset:
    """A cell of the window around a unit."""

    def __init__(self, row: int, column: int) -> None:
        self.row, self.column, self.distance = row, column, abs(row) + abs(column)
        self.nearness, self.appeal = WHOLE // self.distance, 3 * WHOLE // (self.distance + 2)
        self.along = moves_along(row, column)
        self.share = [WHOLE * moves // self.distance for moves in self.along]


WINDOW = [
    Offset(row, column)
    for distance in range(1, HORIZON + 1)
    for row in range(-distance, distance + 1)
    for column in range(-distance, distance + 1)
    if abs(row) + abs(column) == distance
]


@dataclass
class Vessel:
    """Any player's ship. What has a default is for a laden enemy."""

    own: bool
    index: int
    pos: int
    cargo: float
    exits: int = 0
    pack: int = 0
    cover: list[int] = field(default_factory=lambda: [0] * 4)
    homeward: list[int] = field(default_factory=lambda: [0] * 4)
    distance: int = 0
    appeal: int = 0


class Chart:
    """Arranges a view by position."""

    def __init__(self, view: View, ships_per_yard: int) -> None:
        self.view, self.ships_per_yard, area = view, ships_per_yard, len(view.halite)
        halite = np.minimum(view.halite, 2000).astype(np.int64)
        home, mate = view.distances(view.own.yards), view.distances(view.own.ships)
        worth = halite * WHOLE * 12 // (12 + np.minimum(home, 12))
        self.halite: list[int] = halite.tolist()
        self.home: list[int] = home.tolist()
        self.mate: list[int] = mate.tolist()
        self.worth: list[int] = worth.tolist()
        self.afar: list[float] = view.prospect(worth * (mate >= 2)).tolist()
        self.mean = total(view.halite) / area
        # The least cargo of an enemy that can be there in one turn and in two, and of an own ship that can in one.
        self.threat, self.later_threat, self.own_threat = [math.inf] * area, [math.inf] * area, [math.inf] * area
        self.mates = [0] * area
        self.vessels: dict[int, Vessel] = {}
        self.enemy_yards = [yard for rival in view.rivals for yard in rival.yards]
        self.has_enemy_yard = {yard.pos for yard in self.enemy_yards}
        self.enemies = [ship for rival in view.rivals for ship in rival.ships]
        self.raiders = {yard.pos: view.nearest(self.enemies, yard.pos)[1] for yard in view.own.yards}
        for side in view.own, *view.rivals:
            for index, ship in enumerate(side.ships):
                self.draw_ship(side, index, ship)
        self.draw_packs()

    def around(self, pos: int, distance: int = HORIZON) -> list[tuple[Offset, int]]:
        near = WINDOW[: 2 * distance * (distance + 1)]
        return [(offset, self.view.shifted(pos, offset.row, offset.column)) for offset in near]

    def draw_ship(self, side: Side, index: int, ship: Unit) -> None:
        view = self.view
        v = self.vessels[ship.pos] = Vessel(side is view.own, index, ship.pos, single(ship.cargo))
        threat = self.own_threat if v.own else self.threat
        for to in view.reach(v.pos):
            threat[to] = min(threat[to], v.cargo)
            self.mates[to] += v.own
        if v.own:
            return
        for to in v.pos, *(pos for _, pos in self.around(v.pos, 2)):
            self.later_threat[to] = min(self.later_threat[to], v.cargo)
        if v.cargo > 0:
            home, v.distance = view.nearest(side.yards, v.pos)
            v.homeward = view.way(v.pos, home)

    def draw_packs(self) -> None:
        for ship in self.view.own.ships:
            for offset, pos in self.around(ship.pos, PACK_RADIUS):
                if (v := self.vessels.get(pos)) and not v.own and v.cargo > single(ship.cargo):
                    v.pack += 1
                    for d, share in enumerate(offset.share):
                        v.cover[(d + 2) % 4] += share
        for v in self.vessels.values():
            if not v.own and v.cargo > 0:
                v.exits = sum(self.own_threat[to] >= v.cargo and self.home[to] > 0 for to in self.view.reach(v.pos))
                v.appeal = (300 + int(min(v.cargo, 600))) * min(v.distance, 5) * (1 + min(v.pack, 4))

    def outlook(self) -> list[float]:
        view, own = self.view, self.view.own
        left, ships, yards, enemies = view.turns - view.step, len(own.ships), len(own.yards), len(self.enemies)
        empty = [v.own for v in self.vessels.values() if v.cargo == 0]
        return [
            max(0, 1 - view.step / 100),
            min(left / 400, 1),
            max(0, 1 - left / 100),
            max(0, 1 - left / 25),
            root(self.mean / 50),
            root(total(view.halite) / (enemies + ships + 10) / 400),
            min(own.bank / max(view.rules["spawnCost"], 1), 3) / 3,
            min(ships / 30, 2),
            min(yards / 4, 2),
            min(ships / max(yards, 1) / 15, 2),
            yards == 0,
            empty.count(True) / max(ships, 1),
            min(enemies * 6 / len(view.halite), 2),
            empty.count(False) / max(enemies, 1),
        ]
