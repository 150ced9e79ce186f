// How a step talks to the runner: through workflow commands, and through files.
import fs from "node:fs";
import path from "node:path";

/** @import { Job, Texts } from "./types.mjs" */

const COMMAND = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/;
const OLD_COMMAND = /##\[([\w-]+)(?: (.*?))?\](.*)$/;

const unescape = (escaped) => escaped.replace(/%(0D|0A|3A|2C|25)/g, decodeURIComponent);

/**
 * Reads a GITHUB_ENV or GITHUB_OUTPUT file: KEY=VALUE, or KEY<<END and the lines up to END.
 * @param {string} file
 * @returns {Texts}
 */
export function readPairs(file) {
  /** @type {Texts} */
  const pairs = {};
  const rest = fs.readFileSync(file, "utf8").split("\n");
  while (rest.length) {
    const line = rest.shift();
    if (!line) continue;
    const [, key, sign, value] = line.match(/^(.+?)(=|<<)(.*)$/) ?? [];
    if (!key || (sign === "<<" && !rest.includes(value)))
      throw new Error(`bad line in ${path.basename(file)}: ${line}`);
    pairs[key] =
      sign === "="
        ? value
        : rest
            .splice(0, rest.indexOf(value) + 1)
            .slice(0, -1)
            .join("\n");
  }
  return pairs;
}

/**
 * Records the annotation in a line of a step's output, if it holds one.
 * @param {string} line
 * @param {Job} job
 * @returns {void}
 */
export function readCommand(line, job) {
  if (job.stopToken) {
    if (line.trim() === `::${job.stopToken}::`) job.stopToken = null;
    return;
  }
  const [, name, properties = "", message] = line.match(COMMAND) ?? line.match(OLD_COMMAND) ?? [];
  if (name === "stop-commands") job.stopToken = message;
  if (!["error", "warning", "notice"].includes(name)) return;
  const field = (property) => property.split(/=(.*)/).slice(0, 2).map(unescape);
  const fields = properties.split(",").filter(Boolean).map(field);
  job.record.annotations.push({ level: name, ...Object.fromEntries(fields), message: unescape(message) });
}
