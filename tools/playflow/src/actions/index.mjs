// Stand-ins for GitHub's own actions. They keep the habits that break real workflows.
import fs from "node:fs";
import { absolute } from "../files.mjs";
import { downloadArtifact, uploadArtifact } from "./artifacts.mjs";
import { cache, restoreCache, saveCache } from "./cache.mjs";
import { checkout } from "./checkout.mjs";

/** @import { StandIn } from "../types.mjs" */

function setupGo(input, job, run) {
  const file = input["go-version-file"];
  if (file && !fs.existsSync(absolute(job, file))) throw new Error(`${file} does not exist`);
  job.path.unshift(...run.goDirs);
  job.env.GOTOOLCHAIN = "local";
}

function uploadSarif(input, job) {
  if (!fs.existsSync(absolute(job, input.sarif_file ?? "../results")))
    throw new Error(`${input.sarif_file} does not exist`);
}

/** @type {Record<string, StandIn>} */
export const standIns = {
  "actions/checkout": checkout,
  "actions/setup-go": setupGo,
  "actions/cache": cache,
  "actions/cache/restore": restoreCache,
  "actions/cache/save": saveCache,
  "actions/upload-artifact": uploadArtifact,
  "actions/download-artifact": downloadArtifact,
  "github/codeql-action/upload-sarif": uploadSarif,
};
