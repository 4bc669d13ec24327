// The orders that a person is putting together for one turn. Go's package scene says what units and reaches are.

/** @typedef {import("./types.js").Aim} Aim */
/** @typedef {import("./types.js").Point} Point */
/** @typedef {import("./types.js").Reach} Reach */

export class Draft {
  /**
   * @param {import("./types.js").Unit[]} units
   * @param {import("./grid.js").Grid | undefined} grid
   * @param {string[]} tools The kind of order that each unit last pointed with. It lasts from turn to turn.
   */
  constructor(units, grid, tools) {
    this.units = units;
    this.grid = grid;
    this.tools = tools;
    /** @type {(Aim | null)[]} */
    this.aims = units.map(() => null);
    this.selected = units.findIndex(({ reaches }) => reaches);
    /** A kind was just picked, so the next click is its cell, whatever stands there. */
    this.armed = false;
  }

  get reaches() {
    return this.units[this.selected].reaches ?? [];
  }

  /** That with which a click on the board gives an order. */
  get reach() {
    const pointing = this.reaches.filter(({ radius }) => radius > 0);
    return pointing.find(({ kind }) => kind === this.tools[this.selected]) ?? pointing.at(0);
  }

  /** Has a null for each unit that must yet be given an order. */
  get answer() {
    return this.units.map(({ reaches, idle }, unit) => this.aims[unit] ?? idle ?? (reaches ? null : { kind: "", x: 0, y: 0 }));
  }

  /** @param {Reach} reach @param {Point} cell */
  allows(reach, cell) {
    if (!reach.radius || !this.grid) return reach.x === cell.x && reach.y === cell.y;
    return this.grid.distance(reach, cell) <= reach.radius && (reach.beyond || this.grid.index(cell) >= 0);
  }

  /** Finds the reach that a unit's aim is within. @param {number} unit @param {Aim} aim */
  reachOf(unit, aim) {
    return this.units[unit].reaches?.find((reach) => reach.kind === aim.kind && this.allows(reach, aim));
  }

  /** @param {number} unit @param {Aim} aim */
  describe(unit, aim) {
    return this.reachOf(unit, aim)?.radius ? `${aim.kind} (${aim.x}, ${aim.y})` : aim.kind;
  }

  /** @param {number} unit */
  select(unit) {
    if (this.units[unit]?.reaches) [this.selected, this.armed] = [unit, false];
  }

  /** Selects the next unit that has a choice, if there is one. @param {(unit: number) => boolean} wanted */
  selectNext(wanted = () => true) {
    const others = this.units.map((_, i) => (this.selected + 1 + i) % this.units.length);
    this.select(others.find((unit) => this.units[unit].reaches && wanted(unit)) ?? this.selected);
  }

  /** @param {number} unit @param {Aim | null} aim */
  set(unit, aim) {
    this.aims[unit] = aim && { kind: aim.kind, x: aim.x, y: aim.y };
    if (aim && this.reachOf(unit, aim)?.radius) this.tools[unit] = aim.kind;
  }

  /** Orders the selected unit, and goes on to one that has no order. @param {Aim} aim */
  give(aim) {
    this.set(this.selected, aim);
    this.selectNext((unit) => !this.aims[unit]);
  }

  /** @param {Reach} reach */
  choose(reach) {
    if (reach.radius) [this.tools[this.selected], this.armed] = [reach.kind, true];
    else this.give(reach);
  }

  /** Says what a click would do: select a unit, give an aim, or nothing. @param {Point} cell */
  meaningOf(cell) {
    const { reach } = this;
    const aim = reach && this.allows(reach, cell) ? { kind: reach.kind, ...cell } : undefined;
    const other = this.units.findIndex(({ at, reaches }, unit) => unit !== this.selected && reaches && at?.x === cell.x && at.y === cell.y);
    return other < 0 || (aim && (this.armed || this.reaches.length === 1)) ? aim : other;
  }

  /** @param {Point} cell */
  click(cell) {
    const meaning = this.meaningOf(cell);
    if (typeof meaning === "number") this.select(meaning);
    else if (meaning) this.give(meaning);
  }

  /** Moves the selected unit's aim by a cell, or along the list of its actions. @param {number} dx @param {number} dy */
  nudge(dx, dy) {
    const { reach, reaches, selected } = this;
    const aim = this.aims[selected];
    if (!reach) {
      const at = reaches.findIndex(({ kind }) => kind === aim?.kind);
      return this.set(selected, reaches.at(at < 0 ? Math.min(dx + dy, 0) : (at + dx + dy) % reaches.length) ?? null);
    }
    const home = this.units[selected].at ?? reach;
    const from = aim && this.allows(reach, aim) ? aim : home;
    // Up and down zigzag between the rows of a hexagonal grid.
    const sideways = !this.grid?.hex || !dy ? [dx] : dy > 0 === (from.y % 2 !== 0) ? [-dy, 0] : [0, -dy];
    const cells = [from, ...(reach.radius === 1 ? [home] : [])].flatMap(({ x, y }) => sideways.map((step) => ({ x: x + step, y: y + dy })));
    const cell = cells.find((other) => this.allows(reach, other));
    if (cell) this.set(selected, { kind: reach.kind, ...cell });
  }
}
