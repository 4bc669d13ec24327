"""The watch that the encoding "farm" keeps over its shipyards."""

from . import fleet
from .board import CONVERT, SPAWN, STAY, single

WATCH_RADIUS, COVER_RADIUS, LEAST_ROOM = 4, 3, 4


class Watch:
    def __init__(self, turn: fleet.Turn) -> None:
        self.turn, self.view, self.chart = turn, turn.view, turn.chart
        self.members, self.yards = turn.members[: turn.rows], turn.yards
        self.never: int = 2 * self.view.rules["size"]

    def allows_site(self, i: int, foreign: int) -> bool:
        """Reports whether a new shipyard could be held, or its ship is in danger."""
        _, pos, cargo = self.members[i]
        if self.chart.threat[pos] < single(cargo):
            return True
        raider = self.view.nearest(self.chart.enemies, pos)[1]
        return raider > 1 and (raider > COVER_RADIUS or self.guard(pos, [i])[0] < raider) and foreign >= LEAST_ROOM

    def keep(self) -> None:
        """Keeps a guard in reach of each shipyard for each of two waves of raiders."""
        posts: dict[int, tuple[int, int]] = {}
        for wave, radius in enumerate((WATCH_RADIUS, COVER_RADIUS)):
            for i, yard in enumerate(self.members[: self.yards]):
                raider = self.chart.raiders[yard.pos]
                if wave:
                    raider = max(self.second_raider(yard.pos), raider + 1)
                turns, row = self.guard(yard.pos, list(posts))
                if raider <= radius and row >= 0 and turns <= raider + 1:
                    posts[row] = (yard.pos, raider - 1)
                if raider == 1 and turns > 1 and self.turn.mask[i, SPAWN]:
                    self.turn.order[i] = SPAWN
        while any(self.call_back(row, *post) for row, post in posts.items()):
            pass

    def second_raider(self, yard: int) -> int:
        distances = [self.view.distance(ship.pos, yard) for ship in self.chart.enemies if ship.cargo == 0]
        return sorted([*distances, COVER_RADIUS + 1, COVER_RADIUS + 1])[1]

    def guard(self, pos: int, busy: list[int]) -> tuple[int, int]:
        """The turns and the row of the ship that can stand empty on a position soonest."""
        free = [row for row in range(self.yards, len(self.members)) if row not in busy]
        races = [(self.turns_to(pos, self.members[row].pos, self.members[row].cargo), row) for row in free]
        return min([(self.never, -1), *races])

    def turns_to(self, yard: int, pos: int, cargo: float) -> int:
        return self.view.distance(pos, yard) + (cargo > 0 and pos != yard)

    def call_back(self, row: int, yard: int, slack: int) -> bool:
        turn, (_, pos, cargo) = self.turn, self.members[row]
        mined = int(self.view.halite[pos] * self.view.rules["collectRate"])

        def lateness(move: int) -> int:
            to = self.view.after(pos, move)
            if to in self.chart.has_enemy_yard or self.chart.threat[to] < single(cargo):
                return self.never
            return max(self.turns_to(yard, to, cargo + mined * (move == STAY)) - slack, 0)

        if turn.order[row] == CONVERT or turn.piles_up(row):
            return False
        for move in turn.frames[row]:
            if (to := self.view.after(pos, move)) not in turn.claims and lateness(move) < lateness(turn.order[row]):
                turn.claims.pop(turn.goal(row), None)
                turn.order[row], turn.claims[to] = move, row
                return True
        return False
