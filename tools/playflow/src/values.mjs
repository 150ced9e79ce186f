// Small conversions of values.

/**
 * A value as GitHub writes it into a string.
 * @param {unknown} value
 * @returns {string}
 */
export function text(value) {
  if (value == null) return "";
  if (typeof value === "object") return Array.isArray(value) ? "Array" : "Object";
  return String(value);
}

/**
 * @template T
 * @param {Record<string, any> | undefined} object
 * @param {(value: any) => T} change
 * @returns {Record<string, T>}
 */
export function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value)]));
}

/**
 * The lines of an action's input that are not blank.
 * @param {string} [value]
 * @returns {string[]}
 */
export function lines(value = "") {
  return value
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}
