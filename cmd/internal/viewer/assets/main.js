import { addressed, hashWith } from "./address.js";
import { card, el, heading, link, refill } from "./dom.js";
import { loadDocument } from "./documents.js";
import { listPage } from "./list.js";
import { livePage } from "./live.js";
import { playButton, playPage } from "./play.js";
import { replayPage } from "./replay.js";
import { runsPage } from "./runs.js";
import { unpackReplay } from "./scenes.js";
import { tournamentPage } from "./tournament.js";

/** @typedef {import("./types.js").Index} Index */

/** Shows the page that the address asks for, and again whenever that or the theme changes. */
function start() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  /** @type {Index | undefined} */
  let index;
  let shown = new AbortController();
  const show = async () => {
    shown.abort();
    const { signal } = (shown = new AbortController());
    // A server's main document changes. Once it has gone, the last one will do.
    const loading = loadDocument("main").then((loaded) => (index = loaded), (error) => index ?? Promise.reject(error));
    const page = await loading.then((loaded) => (signal.aborted ? [] : choosePage(loaded, signal))).catch(problemPage);
    if (!signal.aborted) refill(main, ...page);
  };
  addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
  show();
}

/**
 * @param {Index} index
 * @param {AbortSignal} signal Fires when the page is left.
 * @returns {Promise<Node[]>}
 */
async function choosePage(index, signal) {
  /** @param {string} number */
  const open = async (number) => replayPage(unpackReplay(await loadDocument(number)), signal, { servedAs: index.served ? number : undefined }).nodes;
  if (index.kind === "runs") return runsPage(index, signal);
  if (index.kind === "game") return open("0");
  const game = addressed().get("game") ?? "";
  if (/^\d+$/.test(game)) {
    const back = link(hashWith({ game: "", turn: "", view: "" }), { list: "← All games", tournament: "← Results", live: "← Live", play: "" }[index.kind]);
    const listed = index.games?.find(({ number }) => number === Number(game));
    return [el("nav", "", index.kind === "play" ? await playButton(listed) : back, el("span", "muted", ` · game ${game}`)), ...(await open(game).catch(problemPage))];
  }
  if (index.kind === "live") return livePage(index.title ?? "", signal);
  if (index.kind === "play") return playPage(index, signal);
  return index.result ? tournamentPage(index, index.result) : listPage(index, signal);
}

/** @param {Error} error */
function problemPage(error) {
  return [heading("Nothing to show"), card("This could not be opened", el("p", "problem", error.message))];
}

start();
