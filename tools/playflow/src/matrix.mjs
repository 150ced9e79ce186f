// The rows of `strategy.matrix`, by GitHub's rules for exclude and include.

/** @import { Mapping } from "./types.mjs" */

const MOST_ROWS = 256;

function matches(value, wanted) {
  if (!wanted || typeof wanted !== "object") return String(value) === String(wanted);
  return Object.entries(wanted).every(([key, part]) => matches(value?.[key], part));
}

function product(axes) {
  let rows = Object.keys(axes).length ? [{}] : [];
  for (const [axis, values] of Object.entries(axes)) {
    if (!values?.length) throw new Error(`matrix axis ${axis} is empty`);
    rows = rows.flatMap((row) => values.map((value) => ({ ...row, [axis]: value })));
  }
  return rows;
}

// Adds an `include` entry to each row that agrees with it on the axes, and reports whether there was one.
function extend(rows, entry, axes) {
  const keys = Object.keys(entry);
  const extended = rows.filter((row) => keys.every((key) => !(key in axes) || matches(row[key], entry[key])));
  for (const row of extended) {
    for (const key of keys) if (!(key in axes)) row[key] = entry[key];
  }
  return extended.length > 0;
}

/**
 * @param {Mapping | undefined} matrix
 * @returns {Mapping[]} One empty row for a job with no matrix.
 */
export function expand(matrix) {
  if (matrix == null) return [{}];
  const { include = [], exclude = [], ...axes } = matrix;
  const all = product(axes);
  for (const key of exclude.flatMap(Object.keys)) {
    if (!(key in axes)) throw new Error(`matrix exclude names no axis: ${key}`);
  }
  const rows = all.filter((row) => !exclude.some((entry) => matches(row, entry)));
  const added = [];
  for (const entry of include) {
    if (!extend(rows, entry, axes)) added.push(entry);
  }
  rows.push(...added);
  if (!rows.length) throw new Error("matrix has no rows");
  if (rows.length > MOST_ROWS) throw new Error(`matrix has ${rows.length} rows; GitHub allows ${MOST_ROWS}`);
  return rows;
}
