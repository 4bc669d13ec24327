// What a page shows is kept after the # of its address, so that it survives a reload and can be linked to.

/** @typedef {Record<string, string | undefined>} Changes An empty value removes its key. */

/** Browsers refuse a page that rewrites its address much more often. */
const REWRITE_MS = 350;

export const addressed = () => new URLSearchParams(location.hash.slice(1));

/** @param {Changes} changes */
export function hashWith(changes) {
  const keys = addressed();
  for (const [key, value] of Object.entries(changes)) value ? keys.set(key, value) : keys.delete(key);
  return `#${keys}`;
}

/** Returns a function that changes the address without showing the page anew. @param {AbortSignal} signal Fires when the page is left. */
export function addressWriter(signal) {
  const current = () => location.hash || "#";
  let [written, wanted, timer] = [current(), current(), 0];
  function write() {
    const due = current() === written && wanted !== written; // unless the reader has gone elsewhere
    if (due) history.replaceState(null, "", (written = wanted));
    timer = due && !signal.aborted ? window.setTimeout(write, REWRITE_MS) : 0;
  }
  signal.addEventListener("abort", () => (clearTimeout(timer), write()));
  return (/** @type {Changes} */ changes) => {
    wanted = hashWith(changes);
    if (!timer && !signal.aborted) write();
  };
}
