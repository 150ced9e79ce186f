// actions/checkout: shallow and detached, unless told otherwise.
import fs from "node:fs";
import { absolute } from "../files.mjs";
import { git } from "../remote.mjs";
import { lines } from "../values.mjs";

/** @import { StandIn } from "../types.mjs" */

/** @type {StandIn} */
export function checkout(input, job, run) {
  const name = input.repository || run.github.repository;
  if (!run.repos[name]) throw new Error(`${name} is not known; name it with --repo`);
  const dir = absolute(job, input.path ?? ".");
  if (!`${dir}/`.startsWith(`${job.workspace}/`)) throw new Error(`${dir} is not in the workspace`);
  fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(dir, { recursive: true });
  git(dir, "init", "-q");
  git(dir, "remote", "add", "origin", `file://${run.repos[name]}`);

  const depth = Number(input["fetch-depth"] || 1);
  const ref = input.ref || (name === run.github.repository ? run.github.sha : "HEAD");
  if (depth === 0) git(dir, "fetch", "-q", "--tags", "origin");
  git(dir, "fetch", "-q", ...(depth ? [`--depth=${depth}`] : []), "origin", ref);

  const sparse = lines(input["sparse-checkout"]);
  const mode = input["sparse-checkout-cone-mode"] === "false" ? "--no-cone" : "--cone";
  if (sparse.length) git(dir, "sparse-checkout", "set", mode, ...sparse);
  git(dir, "checkout", "-q", "--detach", "FETCH_HEAD");
}
