// actions/upload-artifact and download-artifact. As on GitHub, an artifact loses the run bit and hidden files.
import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { absolute, find } from "../files.mjs";
import { lines } from "../values.mjs";

/** @import { StandIn } from "../types.mjs" */

const BAD_IN_NAME = /[":<>|*?\r\n\\/]/;
const BAD_IN_PATH = /[":<>|*?\r\n]/;

// An artifact's paths start at the deepest folder that holds all its patterns.
function commonFolder(roots, files) {
  const holdsAll = (folder) => roots.every((root) => `${root}/`.startsWith(`${folder}/`)) && !files.includes(folder);
  let folder = roots[0];
  while (folder !== "/" && !holdsAll(folder)) folder = path.dirname(folder);
  return folder;
}

/** @type {StandIn} */
export function uploadArtifact(input, job, run) {
  const name = input.name ?? "artifact";
  if (!name || BAD_IN_NAME.test(name)) throw new Error(`bad artifact name: ${name}`);
  const { roots, files } = find(job, lines(input.path), input["include-hidden-files"] === "true");
  if (!files.length) {
    if (input["if-no-files-found"] === "error") throw new Error(`no files at ${input.path}`);
    return;
  }
  const target = path.join(run.artifacts, name);
  if (fs.existsSync(target)) {
    if (input.overwrite !== "true") throw new Error(`409: artifact ${name} exists`);
    run.result.overwritten.push(name);
    fs.rmSync(target, { recursive: true, force: true });
  }
  const folder = commonFolder(roots, files);
  for (const file of files) {
    const relative = path.relative(folder, file);
    if (BAD_IN_PATH.test(relative)) throw new Error(`bad path in an artifact: ${relative}`);
    fs.cpSync(file, path.join(target, relative), { dereference: true });
    fs.chmodSync(path.join(target, relative), 0o644);
  }
}

/** @type {StandIn} */
export function downloadArtifact(input, job, run) {
  if (input["artifact-ids"] != null || input["run-id"] != null)
    throw new Error("artifact-ids and run-id are not modelled");
  const wanted = input.name ? (name) => name === input.name : picomatch(input.pattern || "*", { dot: true });
  const names = fs.readdirSync(run.artifacts).filter((name) => wanted(name));
  if (input.name && !names.length) throw new Error(`artifact ${input.name} not found`);
  const dir = absolute(job, input.path ?? ".");
  // A lone artifact gets no folder of its own, even when a pattern found it.
  const flat = names.length === 1 || input["merge-multiple"] === "true";
  for (const name of names) {
    fs.cpSync(path.join(run.artifacts, name), flat ? dir : path.join(dir, name), { recursive: true });
  }
  return { "download-path": dir };
}
