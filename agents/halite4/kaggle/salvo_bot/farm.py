"""The encoding "farm": the rows of "fleet", with the crop and who threatens it."""

import math

from . import fleet
from .board import CONVERT, MOVES, NORTH, SPAWN, STAY, Unit, View, root, single
from .chart import HORIZON
from .row import FEATURES, OWN
from .watch import Watch

FULL_TENURE = 6
FULL_CROP = 250 * FULL_TENURE


def guard_weight(distance: int) -> int:
    return min(max(3 - distance, 0), 2)


def part(crop: int, weight: int, others: int) -> int:
    return crop * weight // max(weight + others, 2)


class Turn(fleet.Turn):
    WIDTH, SHIPS_PER_YARD = FEATURES + 2 + 5 * 4 + 4 * 2, 4

    def __init__(self, view: View, symmetry: int, last: "Turn | None") -> None:
        super().__init__(view, symmetry, last)
        cells, chart = range(len(view.halite)), self.chart
        self.foreign: list[int] = view.distances(chart.enemy_yards).tolist()
        self.tenure = [self.tenure_of(pos) for pos in cells]
        self.crop = [chart.halite[pos] * self.tenure[pos] for pos in cells]
        empty = [ship.pos for ship in view.own.ships if ship.cargo == 0]
        self.guards = [0] * len(cells)
        for pos in empty:
            for to in view.reach(pos):
                self.guards[to] += 1
        self.thieves = [
            (
                ship.pos,
                crop,
                sum(guard_weight(offset.distance) for offset, at in chart.around(ship.pos, 2) if at in empty),
            )
            for ship in chart.enemies
            if (crop := max(self.crop[to] for to in view.reach(ship.pos)))
        ]
        self.contested: set[int] = {pos for pos in cells if self.guards[pos] and self.foreign[pos] > 1}
        self.habits: dict[int, tuple[float, float]] = last.habits if last else {}
        self.daring = [0.0] * len(cells)
        self.update_habits(last.contested if last else set())
        for i, frame in enumerate(self.frames):
            self.features[i, OWN.index("unripe")] = self.unripe(self.members[i].pos)
            self.features[i, FEATURES:] = self.row(self.members[i], i >= self.yards, frame)
        self.watch = Watch(self)
        for i in range(self.yards, len(self.frames)):
            if self.yards and self.mask[i, CONVERT]:
                self.mask[i, CONVERT] = self.watch.allows_site(i, self.foreign[self.members[i].pos])

    def tenure_of(self, pos: int) -> int:
        home, second = sorted([10, 10, *(self.view.distance(pos, yard.pos) for yard in self.view.own.yards)])[:2]
        own = max(min(5 - home, 2), 2 * (home + second <= 10 and second < 10))
        return own * min(max(self.foreign[pos] - home + 1, 0), 3)

    def unripe(self, pos: int) -> float:
        view, early = self.view, min(max((self.view.step - 30) / 210, 0), 1)
        season = min(max((view.turns - view.step - 20) / 90, 0), early * math.sqrt(early))
        room = max(1 - view.halite[pos] / max(view.rules["maxCellHalite"], 1), 0)
        return float(season * room * min(view.rules["regenRate"] / 0.02, 1) * self.tenure[pos] / FULL_TENURE)

    def update_habits(self, was_contested: set[int]) -> None:
        for i, rival in enumerate(self.view.rivals):
            seat, empty = i + (i >= self.view.seat), [ship.pos for ship in rival.ships if ship.cargo == 0]
            dares, chances = self.habits.get(seat, (0, 0))
            dares = 0.99 * dares + sum(pos in was_contested for pos in empty)
            reach = [to for pos in empty for to in self.view.reach(pos)]
            for to in reach:
                self.daring[to] = max(self.daring[to], root(min((dares + 1) / (chances + 2), 1)))
            self.habits[seat] = (dares, 0.99 * chances + sum(to in self.contested for to in reach) / 5)

    def row(self, unit: Unit, is_ship: bool, frame: list[int]) -> list[float]:
        view, empty, reach = self.view, is_ship and unit.cargo == 0, self.view.reach(unit.pos)
        repel, thief, thieves = [0] * 5, [0] * 4, [0] * 4
        for pos, crop, guards in self.thieves:
            way = view.way(unit.pos, pos)
            if (distance := sum(way)) > HORIZON:
                continue
            others = guards - guard_weight(distance) * empty
            for move in MOVES:
                repel[move] += part(crop, guard_weight(view.distance(reach[move], pos)), others)
            for d, moves in enumerate(way):
                if moves:
                    appeal = part(crop, guard_weight(1), others) // distance
                    thief[d], thieves[d] = max(thief[d], appeal), thieves[d] + appeal * moves // distance
        row = [self.tenure[unit.pos] / FULL_TENURE, min(self.foreign[unit.pos], 12) / 6]
        for move in frame:
            to = reach[move]
            watched = sum(self.crop[pos] // (1 + self.guards[pos] - (empty and pos in reach)) for pos in view.reach(to))
            row += [self.daring[to] * (unit.cargo == 0), root(repel[move] / FULL_CROP)]
            row += [root(watched / (2 * FULL_CROP)), root(self.crop[to] / FULL_CROP)]
        for move in frame[1:]:
            row += [root(thief[move - NORTH] / FULL_CROP), root(thieves[move - NORTH] / FULL_CROP)]
        return row

    def steer(self, actions: list[int]) -> float:
        """Also keeps watch, and has a ship step aside if it must not stay, or if its shipyard is to spawn."""
        bank = super().steer(actions)
        chart, rules = self.chart, self.view.rules
        for i in sorted(self.halted):
            _, pos, cargo = self.members[i]
            mines = self.view.halite[pos] * rules["collectRate"] >= 1 and (cargo == 0 or self.unripe(pos) > 0)
            if i < self.rows and chart.home[pos] > 0 and (chart.threat[pos] < single(cargo) or mines):
                self.step_aside(i)
        for _ in range(2):
            self.watch.keep()
            self.clear_shipyards(bank)
            self.pay_spawns(bank)
        return bank

    def clear_shipyards(self, funds: float) -> None:
        rules = self.view.rules
        for i in reversed(range(self.yards)):
            if self.order[i] == SPAWN and funds >= rules["spawnCost"]:
                holder = self.claims.get(self.members[i].pos, self.rows)
                if holder < self.rows and self.members[holder].cargo == 0 and self.order[holder] == STAY:
                    self.step_aside(holder)
                funds -= rules["spawnCost"] * (self.members[i].pos not in self.claims)

    def step_aside(self, i: int) -> None:
        chart, (_, pos, cargo) = self.chart, self.members[i]
        for move in self.frames[i][1:]:
            to = self.view.after(pos, move)
            is_open = to not in self.claims and chart.home[to] > 0 and to not in chart.has_enemy_yard
            if is_open and chart.threat[to] > single(cargo):
                self.order[i], self.claims[to] = move, self.claims.pop(pos)
                return
