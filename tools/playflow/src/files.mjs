// Paths and patterns, as actions and hashFiles() read them.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import picomatch from "picomatch";

/** @import { Job } from "./types.mjs" */

/**
 * Resolves a path from the job's workspace, or from ~.
 * @param {Job} job
 * @param {string} given
 * @returns {string}
 */
export function absolute(job, given) {
  return path.resolve(job.workspace, given.replace(/^~(?=\/|$)/, os.homedir()));
}

function filesUnder(place, withHidden) {
  const stat = fs.statSync(place, { throwIfNoEntry: false });
  if (!stat || (!withHidden && path.basename(place).startsWith("."))) return [];
  if (!stat.isDirectory()) return [place];
  return fs.readdirSync(place).flatMap((name) => filesUnder(path.join(place, name), withHidden));
}

// A pattern that matches a folder matches all that is in it.
function matcher(globs) {
  return picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, noextglob: true, nobrace: true },
  );
}

/**
 * Finds the files that match any pattern, and none that starts with !.
 * @param {Job} job
 * @param {string[]} patterns
 * @param {boolean} withHidden
 * @returns {{roots: string[], files: string[]}} Where the search began, and the files in order.
 */
export function find(job, patterns, withHidden) {
  const included = patterns.filter((glob) => !glob.startsWith("!")).map((glob) => absolute(job, glob));
  const excluded = patterns.filter((glob) => glob.startsWith("!")).map((glob) => absolute(job, glob.slice(1)));
  const roots = included.map((glob) => picomatch.scan(glob).base);
  const [wanted, unwanted] = [matcher(included), matcher(excluded)];
  const candidates = new Set(roots.flatMap((root) => filesUnder(root, withHidden)));
  return { roots, files: [...candidates].filter((file) => wanted(file) && !unwanted(file)).sort() };
}

/**
 * @param {Job} job
 * @param {string[]} patterns
 * @returns {string} The digest of the digests of the workspace's files that match; empty when none does.
 */
export function hashFiles(job, patterns) {
  const files = find(job, patterns, true).files.filter((file) => file.startsWith(job.workspace + "/"));
  if (!files.length) return "";
  const all = createHash("sha256");
  for (const file of files) all.update(createHash("sha256").update(fs.readFileSync(file)).digest());
  return all.digest("hex");
}
