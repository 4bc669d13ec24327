// The documents that the Go side makes. Go's package scene says what the parts of a scene mean.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{width: number, height: number, radius: number, hex?: boolean, wraps?: boolean}} GridSize */
/** @typedef {{name: string, style: string, max: number, values: Uint8Array | Float32Array}} Layer */
/** @typedef {Point & {seat: number, shape: string, name?: string, radius?: number, from?: Point, age?: number}} Mark */
/** @typedef {Point & {seat: number, id: number, shape: string, amount?: number, name?: string, label?: string, health?: number, load?: number}} Piece */
/** @typedef {{title: string, turn: string, legend?: string, pace: number, amount: string, stats: string[], unit: string, aim_kinds?: string[]}} Info */

/**
 * @typedef {object} Scene
 * @property {import("./grid.js").Grid} [grid]
 * @property {Uint8Array} [owners]
 * @property {Layer[]} layers
 * @property {Mark[]} marks
 * @property {Piece[]} pieces
 * @property {{seat: number, text: string}[]} events
 * @property {string} [text]
 * @property {string} [ending]
 * @property {{seat: number, view: string, orders: string}} [plain] A game that has no scenes gives one of these for each seat that may be seen.
 */

/** @typedef {Point & {kind: string}} Aim */
/** @typedef {Aim & {radius: number, beyond?: boolean, covers?: number, about?: string}} Reach */
/** @typedef {{name: string, at?: Point, reaches?: Reach[], idle?: Aim}} Unit */
/** @typedef {Aim & {chance: number, taken?: boolean}} Option */
/** @typedef {{rows?: number[], offset: number, ranges?: [number, number][], scalars?: number[]}} Input */
/** @typedef {{value: number | null, options?: Option[][], input?: Input, silent?: boolean}} Output */
/** @typedef {{form: string, shape: number[], feature_names: string[], scalar_names: string[] | null}} Layout */
/** @typedef {{encoding: string, symmetry: boolean, layout: Layout, complete: boolean, by_unit?: boolean, outputs: Output[]}} Trace */
/** @typedef {{name: string, score: number | null, curves: number[][], fault?: {frame: number, kind: string}, trace?: Trace}} Seat */

/**
 * @typedef {object} Replay
 * @property {Info} info
 * @property {string} [seed]
 * @property {string} [policy_name] The network whose outputs are shown, if it did not play.
 * @property {Seat[]} seats
 * @property {Scene[][]} frames Each has the truth, and then what each seat knows if that is less.
 * @property {number} first The turn of frame 0, which is not 0 in a game that was joined late.
 * @property {string} [extension] That of the original engine's replays, if it can be saved as one.
 * @property {Uint8Array} blob
 */

/**
 * How a person's game stands. It has units to order, or else it is finished or has a problem.
 * @typedef {object} Status
 * @property {string} id
 * @property {number} seat
 * @property {unknown[]} [turns] Those that the page lacks.
 * @property {Unit[]} [units]
 * @property {Option[][]} [hint]
 * @property {string} [adviser]
 * @property {number} [finished] Its number.
 * @property {string} [problem]
 */

/**
 * What is to be shown.
 * @typedef {object} Cursor
 * @property {number} frame
 * @property {number} phase From 0 to 1: how far pieces have come from the frame before.
 * @property {string} view
 * @property {Option[][]} options What each unit of the watched seat may do next.
 * @property {number} seat The watched seat.
 * @property {import("./draft.js").Draft} [draft] The orders that a person is giving it.
 * @property {Point} [hovered] The cell under the mouse.
 */

/** @typedef {{games: number, score: number, low: number, high: number}} Estimate */
/** @typedef {Estimate & {wins: number, draws: number, losses: number}} Standing */
/** @typedef {Standing & {name: string, rating?: {elo: number, low: number, high: number}}} AgentResult */
/** @typedef {{game: string, games: number, agents: AgentResult[], cross?: Standing[][]}} Result */
/** @typedef {{number: number, file?: string, agents?: string[], scores?: number[], updates?: number[], faults?: string[], turns: number, board?: string, problem?: string}} Listing */
/** @typedef {Estimate & {steps: number, against: string, met: boolean, final: boolean}} Score */
/** @typedef {{name: string, results: {against: string, games: number, score: number}[] | null}} LeagueRow */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} game
 * @property {string} [target] The agent that it attacks, if it is an exploiter.
 * @property {"training" | "finished" | "stopped" | "killed" | "waiting" | "not started" | ""} status
 * @property {number} steps
 * @property {number} episodes
 * @property {number} seconds
 * @property {Score[]} scores
 * @property {{verdict: "improving" | "level" | "declining" | "unknown" | "imitating", evidence: string}} trend
 * @property {string[]} [warnings]
 * @property {Score[]} [history]
 * @property {Record<string, (number | null)[] | undefined>} [curves]
 * @property {number} averaged
 * @property {{rows: LeagueRow[] | null}} league
 * @property {{zero: string, rungs: Rung[] | null, marks: Rung[] | null, attacks: {steps: number, seconds: number, exploit: Estimate & {steps: number}}[] | null}} ladder
 * @property {{steps: number, exploit: Estimate & {steps: number}}[]} [exploits]
 * @property {Record<string, string>} [settings]
 */

/** @typedef {{name: string, steps: number, seconds: number, games: number, elo: number, low: number, high: number}} Rung */
/** @typedef {{steps: number[], mean: number[], low: number[], high: number[]}} Band */
/** @typedef {{name: string, runs: number[], scores: Record<string, Band | undefined>, curves: Record<string, Band | undefined>}} Group */

/**
 * @typedef {object} Index
 * @property {"game" | "list" | "tournament" | "runs" | "live" | "play"} kind
 * @property {string} [title]
 * @property {boolean} served
 * @property {number} total
 * @property {Listing[] | null} games
 * @property {number} [unread] How many of them the server has yet to describe in full.
 * @property {Result} [result]
 * @property {{remarks: string, whole: string}} [verdict]
 * @property {Run[]} [runs]
 * @property {Group[]} [groups]
 * @property {string[]} [problems]
 */
