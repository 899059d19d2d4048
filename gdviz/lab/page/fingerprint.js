// A short name for a text, which changes when the text does.

/** Those of the 32-bit FNV-1a hash. The browser's own hashes are missing on a page served by plain HTTP. */
const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/** @param {string} text */
export function fingerprint(text) {
  const bytes = new TextEncoder().encode(text);
  const hash = bytes.reduce((before, byte) => Math.imul(before ^ byte, FNV_PRIME), FNV_OFFSET);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
