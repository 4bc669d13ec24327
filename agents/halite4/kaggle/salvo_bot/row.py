"""One unit's features in the encoding "fleet". `salvo list halite4 fleet` says what they mean."""

from .board import EAST, MOVES, NORTH, STAY, Unit, cargo_feature, root, single, turned_move
from .chart import HORIZON, PACK_RADIUS, TURF, WHOLE, Chart, Offset, Vessel

OWN = """is_shipyard cargo load empty home_distance lateness unripe site home_raider home_keeper home_race home_manned
enemy_yard_near enemy_yard_manned quarry_near quarry_cargo quarry_cornered quarry_home_distance quarry_pack""".split()
MOVE = "halite danger trade hunter prey mate mates shipyard enemy_yard shut pressure strike cut_off".split()
WAY = """home home_moves to_enemy_yard all_halite best free wild afar hunters nearest_hunter all_prey empty_mates
laden_mates quarry quarry_home quarry_cover""".split()
FEATURES = len(OWN) + 5 * len(MOVE) + 4 * len(WAY)


def closeness(distance: int) -> float:
    return max(HORIZON + 1 - distance, 0) / HORIZON


def opposite(move: int) -> int:
    return (move + 1) % 4 + 1


class Sketch:
    """A row in the board's own directions. A shipyard's is that of an empty ship on it."""

    def __init__(self, chart: Chart, unit: Unit, is_shipyard: bool) -> None:
        self.chart, self.view, self.is_shipyard = chart, chart.view, is_shipyard
        self.pos, self.cargo, self.window = unit.pos, single(unit.cargo), chart.around(unit.pos)
        self.reach = chart.view.reach(unit.pos)
        self.laden = [self.cargo] * 5  # once each move is over
        self.own: dict[str, float] = dict.fromkeys(OWN, 0)
        self.moves: list[dict[str, float]] = [dict.fromkeys(MOVE, 0) for _ in MOVES]
        self.ways: list[dict[str, float]] = [dict.fromkeys(WAY, 0) for _ in range(4)]
        self.note_self(unit.cargo)
        self.note_shipyards()
        for move in MOVES:
            self.note_move(move)
        self.note_halite()
        self.note_ships()

    def frame(self, tie_break: int) -> list[int]:
        """Puts home ahead or else aside, and returns the moves on the board that the row's stand for."""

        def better(*moves: int) -> int:
            return max(moves, key=lambda move: [self.ways[move - NORTH][name] for name in ("home_moves", "free")])

        north, east = turned_move(NORTH, tie_break), turned_move(EAST, tie_break)
        ahead, aside = better(north, opposite(north)), better(east, opposite(east))
        if better(ahead, aside) == aside:
            ahead, aside = aside, ahead
        return [STAY, ahead, aside, opposite(ahead), opposite(aside)]

    def row(self, frame: list[int]) -> list[float]:
        parts = self.own, *(self.moves[move] for move in frame), *(self.ways[move - NORTH] for move in frame[1:])
        return [feature for part in parts for feature in part.values()]

    def note_self(self, cargo: float) -> None:
        view, home = self.view, self.chart.home[self.pos]
        left = view.turns - view.step
        self.own.update(is_shipyard=self.is_shipyard, cargo=cargo_feature(cargo), load=min(cargo / 500, 3))
        self.own.update(empty=cargo == 0, home_distance=min(home, 12) / 6)
        self.own["lateness"] = min(max(12 - left + home, 0), 13) / 6
        if home <= min(TURF, view.size):
            room = 1 - view.halite[self.pos] / max(view.rules["maxCellHalite"], 1)
            self.own["unripe"] = max(0, min(view.rules["regenRate"] * (left - 30), room)) * min(view.step / 80, 1)

    def note_shipyards(self) -> None:
        chart, view, own = self.chart, self.view, self.own
        at, distance = view.nearest(chart.enemy_yards, self.pos)
        if chart.enemy_yards and distance <= HORIZON:
            own.update(enemy_yard_near=closeness(distance), enemy_yard_manned=chart.threat[at] == 0)
            for d, moves in enumerate(view.way(self.pos, at)):
                self.ways[d]["to_enemy_yard"] = (moves > 0) * closeness(distance)
        if not view.own.yards:
            return
        at, distance = view.nearest(view.own.yards, self.pos)
        raider = chart.raiders[at]
        own.update(home_raider=closeness(raider), home_keeper=chart.mate[at] >= distance)
        own["home_race"] = (distance <= raider) * closeness(raider)
        own["home_manned"] = chart.mate[at] == 0 and (distance > 0 or self.is_shipyard)
        for d, moves in enumerate(view.way(self.pos, at)):
            self.ways[d].update(home_moves=min(moves, 12) / 6, home=chart.home[self.reach[NORTH + d]] < distance)

    def note_move(self, move: int) -> None:
        chart, to, out, cargo = self.chart, self.reach[move], self.moves[move], self.cargo
        if chart.home[to] == 0:
            self.laden[move] = 0
        elif move == STAY:
            self.laden[move] = single(cargo + int(chart.halite[to] * self.view.rules["collectRate"]))
        out["halite"] = root(chart.halite[to] / 100)
        out.update(danger=chart.threat[to] < cargo, trade=chart.threat[to] == cargo)
        out.update(shipyard=chart.home[to] == 0, enemy_yard=to in chart.has_enemy_yard)
        out["mates"] = (chart.mates[to] - (not self.is_shipyard)) / 2
        if (v := chart.vessels.get(to)) and move != STAY:
            out.update(mate=v.own, hunter=not v.own and v.cargo <= cargo, prey=not v.own and v.cargo > cargo)
        shut = sum(
            chart.later_threat[pos] < self.laden[move] and chart.home[pos] > 0 or pos in chart.has_enemy_yard
            for pos in self.view.reach(to)
        )
        out["shut"] = shut * shut / 16

    def note_halite(self) -> None:
        chart = self.chart
        for d, out in enumerate(self.ways):
            halite = best = free = wild = 0
            for offset, pos in self.window:
                if not offset.along[d]:
                    continue
                worth = chart.worth[pos] * offset.appeal
                halite, best = halite + chart.halite[pos], max(best, worth)
                if chart.mate[pos] >= offset.distance and chart.threat[pos] >= self.cargo:
                    free, wild = max(free, worth), max(wild, worth * (chart.home[pos] > TURF))
            out["all_halite"] = root(halite / (50 * HORIZON**2))
            out["best"], out["free"], out["wild"] = (root(worth / (100 * WHOLE**2)) for worth in (best, free, wild))
            if (afar := chart.afar[self.reach[NORTH + d]]) > chart.afar[self.pos]:
                out["afar"] = root(afar / (100 * WHOLE))
        if not self.is_shipyard:
            mean = sum(chart.halite[pos] for _, pos in self.window) / len(self.window)
            self.own["site"] = self.site_worth(mean / max(chart.mean, 1))

    def site_worth(self, richness: float) -> float:
        view, spacing = self.view, self.chart.home[self.pos]
        fade = min(1, 2 * (view.turns - view.step) / view.turns)
        if not view.own.yards:
            return 3 * min(1, 4 * fade)
        each = self.chart.ships_per_yard
        need = min(len(view.own.ships) / (each * len(view.own.yards) + each // 2), 1.4)
        room = min(max((spacing - 3) / 3, 0), 1) / (2 if spacing >= 10 else 1)
        return need * need * room * min(0.5 + richness, 2) * fade

    def kind_of(self, v: Vessel) -> str:
        if v.own:
            return "laden_mates" if v.cargo else "empty_mates"
        return "all_prey" if v.cargo > self.cargo else "hunters"

    def note_ships(self) -> None:
        quarry, appeal = None, 0
        for offset, pos in self.window:
            if not (v := self.chart.vessels.get(pos)):
                continue
            kind = self.kind_of(v)
            for d, out in enumerate(self.ways):
                out[kind] += offset.share[d] * offset.nearness
                if kind == "hunters" and offset.along[d]:
                    out["nearest_hunter"] = max(out["nearest_hunter"], offset.nearness / (WHOLE // 2))
            if kind == "all_prey" and v.appeal * offset.nearness > appeal:
                quarry, appeal = (v, offset), v.appeal * offset.nearness
            if not v.own and offset.distance <= 3:
                self.note_enemy(v, offset)
        for out in self.ways:
            for kind in "hunters", "all_prey", "empty_mates", "laden_mates":
                out[kind] = min(out[kind], 3 * WHOLE**2) / WHOLE**2
        if quarry:
            self.note_quarry(*quarry)

    def note_enemy(self, v: Vessel, offset: Offset) -> None:
        escapes = [self.view.after(v.pos, NORTH + d) for d, moves in enumerate(v.homeward) if moves]
        for move, out in enumerate(self.moves):
            distance = offset.distance + (0 if move == STAY else -1 if offset.along[move - NORTH] else 1)
            if distance <= 2 and v.cargo < self.laden[move]:
                out["pressure"] += 0.5
            if distance <= 1 and v.cargo > self.cargo:
                out["strike"] = max(out["strike"], 1 / (1 + v.exits))
                out["cut_off"] = out["cut_off"] or self.reach[move] in escapes

    def note_quarry(self, v: Vessel, offset: Offset) -> None:
        self.own.update(quarry_near=closeness(offset.distance), quarry_cargo=cargo_feature(v.cargo))
        self.own.update(quarry_cornered=(5 - v.exits) / 4, quarry_home_distance=min(v.distance, 9) / 6)
        self.own["quarry_pack"] = min(v.pack, 8) / 4
        for d, out in enumerate(self.ways):
            cover = v.cover[d] - (offset.share[(d + 2) % 4] if offset.distance <= PACK_RADIUS else 0)
            out.update(quarry=root(offset.along[d] / 2), quarry_home=root(min(v.homeward[d], 8) / 4))
            out["quarry_cover"] = min(max(cover, 0), 2 * WHOLE) / WHOLE
