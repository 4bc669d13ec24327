/**
 * Gives keys a meaning wherever the focus is, until the page is left. Letters are named in lower case.
 * An action that returns false leaves its key to the browser.
 * @param {Record<string, ((event: KeyboardEvent) => unknown) | undefined>} actions
 * @param {AbortSignal} signal
 */
export function onKeys(actions, signal) {
  /** @param {KeyboardEvent} event */
  const actionOf = ({ key, ctrlKey, metaKey, altKey }) => (ctrlKey || metaKey || altKey ? undefined : actions[key.length === 1 ? key.toLowerCase() : key]);
  addEventListener("keydown", (event) => {
    const action = actionOf(event);
    if (action && action(event) !== false) event.preventDefault();
  }, { signal });
  // A focused button takes a space when the key comes up.
  addEventListener("keyup", (event) => event.key === " " && actionOf(event) && event.preventDefault(), { signal });
}
