/**
 * Reads a document from the page itself, or else from its server. The result is
 * its JSON, with the bytes that follow as the property "blob".
 * @param {string} name
 * @returns {Promise<any>}
 */
export async function loadDocument(name) {
  const embedded = document.getElementById(`document-${name}`);
  const packed = embedded ? new Blob([fromBase64(embedded.textContent ?? "")]) : await fetchDocument(name);
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const value = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return Object.assign(value, { blob: new Uint8Array(bytes, 4 + length) });
}

/** @param {string} text */
export function fromBase64(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/** @param {string} name */
async function fetchDocument(name) {
  if (location.protocol === "file:") throw new Error("This file does not hold that game.");
  return (await fetchFromSalvo(`document/${name}`)).blob();
}

/** A refusal is thrown, with its status as the cause. @param {string} path @param {RequestInit} [request] */
export async function fetchFromSalvo(path, request) {
  const response = await fetch(path, request).catch(() => {
    throw new Error("salvo is no longer running.");
  });
  if (!response.ok) throw new Error(await response.text(), { cause: response.status });
  return response;
}
