import { card, el, heading, link, refill } from "./dom.js";
import { loadDocument } from "./documents.js";
import { listPage } from "./list.js";
import { livePage } from "./live.js";
import { replayPage } from "./replay.js";
import { runsPage } from "./runs.js";
import { unpackReplay } from "./scenes.js";
import { tournamentPage } from "./tournament.js";

/** @typedef {import("./types.js").Index} Index */

/** Shows the page that the address asks for, and again whenever that or the theme changes. */
function start() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const index = loadDocument("main");
  let shown = new AbortController();
  const show = async () => {
    shown.abort();
    const { signal } = (shown = new AbortController());
    const page = await choosePage(index, signal).catch(problemPage);
    if (!signal.aborted) refill(main, ...page);
  };
  addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
  show();
}

/**
 * @param {Promise<Index>} loading
 * @param {AbortSignal} signal Fires when the page is left.
 * @returns {Promise<Node[]>}
 */
async function choosePage(loading, signal) {
  const index = await loading;
  const game = new URLSearchParams(location.hash.slice(1)).get("game");
  if (index.kind === "runs") return runsPage(index, signal);
  if (index.kind === "live") return livePage(index.title ?? "", signal);
  if (index.kind === "game") return replayPage(unpackReplay(await loadDocument("0")), signal).nodes;
  if (game === null || !/^\d+$/.test(game)) return index.result ? tournamentPage(index, index.result) : listPage(index);
  const back = el("nav", "", link("#", index.result ? "← Results" : "← All games"), el("span", "muted", ` · game ${game}`));
  const page = await loadDocument(game).then((packed) => replayPage(unpackReplay(packed), signal).nodes, problemPage);
  return [back, ...page];
}

/** @param {Error} error */
function problemPage(error) {
  return [heading("Nothing to show"), card("This could not be opened", el("p", "problem", error.message))];
}

start();
