import { addressWriter, addressed, hashWith } from "./address.js";
import { plainBoard, sceneBoard } from "./board.js";
import { button, choices, el, heading, link, note, refill } from "./dom.js";
import { onKeys } from "./keys.js";
import { networkPanels } from "./network.js";
import { curvesPanel, eventsPanel, playersPanel, theatre } from "./panels.js";
import { seatOfView, viewsOf } from "./scenes.js";
import { Transport } from "./transport.js";

/** @typedef {import("./types.js").Replay} Replay */

/**
 * Shows a replay, whose frames may go on growing if it is live.
 * @param {Replay} replay
 * @param {AbortSignal} signal
 * @param {{liveStatus?: HTMLElement, servedAs?: string}} options A server has files to save of a game, under its number.
 */
export function replayPage(replay, signal, { liveStatus, servedAs }) {
  const [views, asked, remember] = [viewsOf(replay), addressed(), addressWriter(signal)];
  /** @type {import("./types.js").Cursor} */
  const cursor = { frame: 0, phase: 1, view: (views.find(({ id }) => id === asked.get("view")) ?? views[0])?.id ?? "", options: [], seat: 0 };
  const transport = new Transport(replay, show, signal);
  const switcher = choices(views, setView);
  const board = views.length ? sceneBoard(replay, cursor) : plainBoard(replay, cursor);
  const network = networkPanels(replay, cursor, transport);
  const [players, curves, events] = [playersPanel(replay, cursor), curvesPanel(replay, cursor, transport), eventsPanel(replay, cursor)];
  const place = () => ({ turn: cursor.frame ? String(cursor.frame) : "", view: cursor.view === views[0]?.id ? "" : cursor.view });

  /** @param {number} frame @param {number} phase */
  function show(frame, phase) {
    const onlyMoved = frame === cursor.frame && phase > cursor.phase && transport.request;
    const atRest = frame === cursor.frame && phase === cursor.phase && transport.request;
    Object.assign(cursor, { frame, phase });
    if (!onlyMoved && !atRest) [network, players, curves, events].forEach((panel) => panel?.show());
    if (!atRest) board.show();
    switcher.press(cursor.view);
    if (!liveStatus) remember(place());
  }

  /** @param {string} view */
  function setView(view) {
    cursor.view = view;
    network?.follow(seatOfView(view));
    network?.show();
    events.show();
    board.show();
    show(cursor.frame, cursor.phase);
  }

  const nextView = () => views.length && setView(views[(views.findIndex(({ id }) => id === cursor.view) + 1) % views.length].id);
  onKeys({ ...transport.keys(), v: nextView }, signal);
  const keys = el("p", "note keys", `Space plays, ← and → step (10 with Shift), Home and End jump, + and − set the speed${views.length > 1 ? ", V changes the view" : ""}.`);
  const details = [replay.seats.length === 2 ? replay.seats.map(({ name }) => name).join(" against ") : "", replay.seed ? `seed ${replay.seed}` : ""];
  const actions = liveStatus ?? el("span", "row", copyButton(`Link to this ${replay.info.turn}`, () => hashWith(place())), ...saveLinks(replay, servedAs));
  const title = heading(replay.info.title, el("span", "muted name", details.filter(Boolean).join(" · ")), actions);
  network?.follow(seatOfView(cursor.view));
  transport.seek(asked.get("turn") === "end" ? transport.last : Math.round(Number(asked.get("turn"))) || 0);
  const body = theatre([switcher.element, board.element, transport.element], [replay.info.legend && note(replay.info.legend), keys], [players.element, events.element, network?.element, curves?.element]);
  return { nodes: [title, body, ...(network ? [network.observation] : [])], transport };
}

/** @param {string} label @param {() => string} hash */
function copyButton(label, hash) {
  const said = Object.assign(el("span", "muted"), { role: "status" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(new URL(hash(), location.href).href);
      refill(said, " copied");
    } catch {
      refill(said, " The browser does not allow it: copy the address instead.");
    }
    setTimeout(() => refill(said), 4000);
  }
  return el("span", "", button("plain", label, copy), said);
}

/** @param {Replay} replay @param {string | undefined} number */
function saveLinks({ info, extension }, number) {
  if (number === undefined) return [];
  const name = `${info.title}-${number}`.toLowerCase().replace(/\W+/g, "-");
  /** @param {string} what @param {string} ending @param {string} title */
  const save = (what, ending, title) => Object.assign(link(`save/${number}/${what}`, `Save ${what}`), { download: name + ending, title });
  return [extension && save("replay", extension, "In the original engine's format"), save("page", ".html", "A page that works offline")];
}
