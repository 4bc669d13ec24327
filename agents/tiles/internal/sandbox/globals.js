// The globals of a Web Worker that are simplest to write in JavaScript. They are
// properties, not declarations, so that a script may declare the same names.

/** @param {() => void} callback */
self.queueMicrotask = (callback) => void Promise.resolve().then(() => callback());

/**
 * Copies a value deeply, keeping shared parts shared.
 * @param {unknown} original
 * @returns {unknown}
 */
self.structuredClone = (original) => {
  const copies = new Map();
  /** @type {(value: any) => any} */
  const clone = (value) => {
    if (typeof value === "function" || typeof value === "symbol") {
      throw new TypeError(`a ${typeof value} cannot be cloned`);
    }
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    /** @type {<T>(copy: T) => T} */
    const keep = (copy) => (copies.set(value, copy), copy);
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return keep(value.slice(0));
    if (value instanceof Date || value instanceof RegExp) return keep(new value.constructor(value));
    if (value instanceof Map) {
      const map = keep(new Map());
      value.forEach((entry, key) => map.set(clone(key), clone(entry)));
      return map;
    }
    if (value instanceof Set) {
      const set = keep(new Set());
      value.forEach((entry) => set.add(clone(entry)));
      return set;
    }
    const copy = keep(Array.isArray(value) ? new Array(value.length) : {});
    for (const key of Object.keys(value)) copy[key] = clone(value[key]);
    return copy;
  };
  return clone(original);
};

/** @param {string} text with one byte in each character */
self.btoa = (text) => Uint8Array.from(String(text), (char) => char.charCodeAt(0)).toBase64();

/** @param {string} text */
self.atob = (text) => Array.from(Uint8Array.fromBase64(String(text)), (byte) => String.fromCharCode(byte)).join("");

self.TextEncoder = class {
  /** @param {string} text */
  encode(text = "") {
    return Uint8Array.from(unescape(encodeURIComponent(text)), (char) => char.charCodeAt(0));
  }
};

self.TextDecoder = class {
  /** @param {ArrayBuffer | Uint8Array} bytes */
  decode(bytes) {
    return decodeURIComponent(new Uint8Array(bytes).toHex().replace(/../g, "%$&"));
  }
};

self.crypto = {
  /** @param {ArrayBufferView} array is filled from Math.random, so that games repeat */
  getRandomValues(array) {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.set(bytes.map(() => Math.random() * 256));
    return array;
  },
};

// An engine may keep the target for as long as it likes.
self.WeakRef = class {
  /** @param {object} target */
  constructor(target) {
    this.deref = () => target;
  }
};

self.navigator = { hardwareConcurrency: 1, language: "en-US", userAgent: "salvo" };

Error.captureStackTrace = () => {};
