// The documents that the Go side makes, and the contract of a game's painter.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{kind: string, x: number, y: number, chance: number, taken?: boolean}} Option */
/** @typedef {{rows?: number[], offset: number, ranges?: [number, number][], scalars?: number[]}} Seen */
/** @typedef {{value: number, options?: Option[][], seen?: Seen}} Thought */
/** @typedef {{form: string, shape: number[], feature_names: string[], scalar_names: string[] | null}} Layout */
/** @typedef {{encoding: string, symmetry: boolean, layout: Layout, complete: boolean, thoughts: Thought[]}} Insight */
/** @typedef {{name: string, score: number | null, curves: number[][], fault?: {frame: number, kind: string}, insight?: Insight}} Seat */

/**
 * @template [Frame=any]
 * @template [Setup=any]
 * @typedef {object} Film
 * @property {string} game
 * @property {string} title
 * @property {string} turn
 * @property {boolean} drawn
 * @property {string} [seed]
 * @property {string} [onlooker] The network whose thoughts are shown, if it did not play.
 * @property {Record<string, number>} rules
 * @property {Seat[]} seats
 * @property {string[]} measures
 * @property {Setup} setup
 * @property {Frame[]} frames
 * @property {Uint8Array} blob
 * @property {number} [first] The turn of frame 0, for a game that was joined late.
 */

/**
 * What is to be drawn.
 * @typedef {object} Scene
 * @property {number} frame
 * @property {number} phase From 0 to 1: how far pieces have come from the frame before.
 * @property {string} mode One of the painter's.
 * @property {Option[][]} options What each unit of the watched seat may do next.
 * @property {number} seat The watched seat.
 */

/**
 * @typedef {object} Painter
 * @property {string} key How to read the picture.
 * @property {number} pace Turns a second at normal speed.
 * @property {boolean} [shapes] The second seat's pieces are diamonds.
 * @property {{id: string, label: string}[]} modes
 * @property {(pen: import("./pen.js").Pen, scene: Scene) => void} paint
 * @property {(pen: import("./pen.js").Pen, scene: Scene, at: Point) => string} describe What is under the pointer.
 * @property {(scene: Scene) => {seat: number, text: string}[]} [narrate]
 */

/** @typedef {{games: number, score: number, low: number, high: number}} Estimate */
/** @typedef {Estimate & {wins: number, draws: number, losses: number}} Standing */
/** @typedef {{kind: string, detail: string, games: number, first_game: number}} FaultReport */
/** @typedef {Standing & {name: string, rating?: {elo: number, low: number, high: number}, fault_reports?: FaultReport[]}} AgentResult */
/** @typedef {{verdict: string, elo0: number, elo1: number}} Test */
/** @typedef {{game: string, games: number, agents: AgentResult[], cross?: Standing[][], cycles?: number[][], sprt?: Test}} Result */
/** @typedef {{number: number, file?: string, agents?: string[], scores?: number[], updates?: number[], turns?: number}} Listing */
/** @typedef {Estimate & {steps: number, against: string, met: boolean}} Rating */
/** @typedef {{name: string, results: {against: string, games: number, score: number}[] | null}} LeagueRow */

/**
 * @typedef {object} Run
 * @property {string} name
 * @property {string} game
 * @property {boolean} training
 * @property {number} steps
 * @property {number} episodes
 * @property {number} seconds
 * @property {Rating[]} latest
 * @property {{verdict: "improving" | "level" | "declining" | "unknown" | "imitating", evidence: string}} trend
 * @property {string[]} warnings
 * @property {Rating[]} ratings
 * @property {Record<string, (number | null)[] | undefined>} curves
 * @property {number} averaged
 * @property {{rows: LeagueRow[] | null}} league
 * @property {{steps: number, exploit: Estimate & {steps: number}}[]} exploits
 * @property {Record<string, string>} settings
 */

/** @typedef {{steps: number[], mean: number[], low: number[], high: number[]}} Band */
/** @typedef {{name: string, runs: number[], scores: Record<string, Band | undefined>, curves: Record<string, Band | undefined>}} Group */

/**
 * @typedef {object} Index
 * @property {"game" | "list" | "tournament" | "runs" | "live"} kind
 * @property {string} [title]
 * @property {boolean} served
 * @property {number} total
 * @property {Listing[] | null} games
 * @property {Result} [result]
 * @property {Run[]} [runs]
 * @property {Group[]} [groups]
 */
