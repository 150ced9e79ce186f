// actions/cache. A cache is found by its key and its list of paths, and is never overwritten.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { find } from "../files.mjs";
import { lines } from "../values.mjs";

/** @import { StandIn } from "../types.mjs" */

const LONGEST_KEY = 512;

function cacheFolder(input, job, run) {
  if (!input.key || input.key.length > LONGEST_KEY || input.key.includes(","))
    throw new Error(`bad cache key: ${input.key}`);
  // On GitHub every job has the same paths; here each has a folder of its own.
  const paths = lines(input.path).join("|").replaceAll(job.machine, "");
  const folder = path.join(run.state, "cache", createHash("sha256").update(paths).digest("hex"));
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/** @type {StandIn} */
export function restoreCache(input, job, run) {
  const folder = cacheFolder(input, job, run);
  const stored = fs.readdirSync(folder).map(decodeURIComponent);
  const prefixes = [input.key, ...lines(input["restore-keys"])];
  const byPrefix = prefixes.map((prefix) => stored.find((key) => key.startsWith(prefix))).find(Boolean);
  const key = stored.includes(input.key) ? input.key : byPrefix;
  if (key) execFileSync("tar", ["-xPf", path.join(folder, encodeURIComponent(key)), "-C", job.workspace]);
  return {
    "cache-hit": key ? String(key === input.key) : "",
    "cache-primary-key": input.key,
    "cache-matched-key": key ?? "",
  };
}

/** @type {StandIn} */
export function saveCache(input, job, run) {
  const archive = path.join(cacheFolder(input, job, run), encodeURIComponent(input.key));
  const files = find(job, lines(input.path), true).files.map((file) => path.relative(job.workspace, file));
  if (!files.length || fs.existsSync(archive)) return;
  execFileSync("tar", ["-cPf", archive, "-C", job.workspace, "-T", "-"], { input: files.join("\n") });
}

/** @type {StandIn} */
export function cache(input, job, run) {
  job.onSuccess.push(() => saveCache(input, job, run));
  return restoreCache(input, job, run);
}
