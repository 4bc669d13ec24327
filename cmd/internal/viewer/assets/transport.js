import { clamp, el, labelled, refill } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
/** The part of a turn's time in which pieces move. */
const MOVING = 0.55;
const ICONS = {
  play: "M3 1l10 6-10 6z",
  pause: "M2 1h4v12H2zM8 1h4v12H8z",
  back: "M2 2h2v10H2zM12 2v10L4 7z",
  forward: "M10 2h2v10h-2zM2 2v10l8-5z",
};

/** @param {keyof ICONS} name */
function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 14 14");
  path.setAttribute("d", ICONS[name]);
  return refill(svg, path);
}

/** The controls that move through a replay, and its clock. */
export class Transport {
  /**
   * @param {import("./types.js").Replay} replay
   * @param {(frame: number, phase: number) => void} show
   * @param {AbortSignal} signal
   */
  constructor(replay, show, signal) {
    this.replay = replay;
    this.show = show;
    /** In frames; between two, the later one is on its way. */
    this.time = 0;
    this.request = 0;
    this.toggle = Object.assign(el("button", "primary"), { onclick: () => this.setPlaying(!this.request) });
    this.slider = Object.assign(labelled(el("input"), `The ${replay.info.turn}`), { type: "range", min: "0" });
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.speed = labelled(el("select", "", ...SPEEDS.map((speed) => new Option(`${speed}×`, String(speed), false, speed === 1))), "Speed");
    this.clock = el("span", "clock");
    const back = Object.assign(labelled(el("button", "", icon("back")), "Step back"), { onclick: () => this.seek(this.frame - 1) });
    const forward = Object.assign(labelled(el("button", "", icon("forward")), "Step forward"), { onclick: () => this.seek(this.frame + 1) });
    this.element = el("div", "row transport", back, this.toggle, forward, this.speed, this.slider, this.clock);
    signal.addEventListener("abort", () => cancelAnimationFrame(this.request));
  }

  get last() {
    return this.replay.frames.length - 1;
  }

  get frame() {
    return Math.ceil(this.time);
  }

  /** Stops at a frame. @param {number} frame */
  seek(frame) {
    this.time = clamp(frame, 0, this.last);
    this.setPlaying(false);
  }

  /** @param {number} frame */
  playFrom(frame) {
    this.time = frame;
    this.setPlaying(true);
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    cancelAnimationFrame(this.request);
    this.time = playing && this.frame === this.last ? 0 : this.frame;
    this.request = playing ? requestAnimationFrame((now) => this.tick(now, now)) : 0;
    refill(labelled(this.toggle, playing ? "Pause" : "Play"), icon(playing ? "pause" : "play"));
    this.update();
  }

  /** @param {number} before @param {number} now In milliseconds. */
  tick(before, now) {
    const seconds = Math.min(now - before, 250) / 1000; // a hidden tab has no frames, and should miss none
    this.time += seconds * this.replay.info.pace * Number(this.speed.value);
    if (this.time >= this.last) return this.seek(this.last);
    this.request = requestAnimationFrame((next) => this.tick(now, next));
    this.update();
  }

  update() {
    const first = this.replay.first;
    Object.assign(this.slider, { max: String(this.last), value: String(this.frame) });
    refill(this.clock, `${this.replay.info.turn} ${first + this.frame} of ${first + this.last}`);
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.show(this.frame, still ? 1 : Math.min((1 + this.time - this.frame) / MOVING, 1));
  }

  /** Gives what the keys should do. @returns {Record<string, (event: KeyboardEvent) => unknown>} */
  keys() {
    /** @param {number} change */
    const shiftSpeed = (change) => () => (this.speed.selectedIndex = clamp(this.speed.selectedIndex + change, 0, SPEEDS.length - 1));
    return {
      " ": ({ repeat }) => repeat || this.setPlaying(!this.request),
      ArrowLeft: ({ shiftKey }) => this.seek(this.frame - (shiftKey ? 10 : 1)),
      ArrowRight: ({ shiftKey }) => this.seek(this.frame + (shiftKey ? 10 : 1)),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
      "+": shiftSpeed(1),
      "=": shiftSpeed(1),
      "-": shiftSpeed(-1),
    };
  }
}
