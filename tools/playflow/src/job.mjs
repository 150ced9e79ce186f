// One matrix row of one job: its machine, its token and its variables.
import fs from "node:fs";
import path from "node:path";
import { render, renderTexts } from "./expr.mjs";
import { runSteps } from "./steps.mjs";
import { lines, text } from "./values.mjs";

/** @import { Job, JobRecord, Mapping, Run, Scope, Texts } from "./types.mjs" */

function rightsOf(permissions, run) {
  const mayWrite = (scope) => !run.fork && (permissions === "write-all" || permissions[scope] === "write");
  return {
    token: mayWrite("pull-requests") || mayWrite("issues") ? "write-token" : "read-token",
    contents: mayWrite("contents") ? "write" : "read",
  };
}

function variablesOf(prefix, context) {
  const scalars = Object.entries(context).filter(([key, value]) => typeof value !== "object" && key !== "token");
  return Object.fromEntries(scalars.map(([key, value]) => [prefix + key.toUpperCase(), text(value)]));
}

function pathWithoutGo(run) {
  return process.env.PATH.split(":")
    .filter((dir) => !run.goDirs.includes(dir))
    .join(":");
}

// GitHub masks each line of a secret, also as base64, and drops an output that holds any of it.
function withoutSecrets(outputs, record, run) {
  const masks = Object.values(run.secrets)
    .flatMap((secret) => lines(secret))
    .flatMap((line) => [line, Buffer.from(line).toString("base64")]);
  for (const [name, value] of Object.entries(outputs)) {
    if (!masks.some((mask) => value.includes(mask))) continue;
    record.annotations.push({ level: "warning", message: `Skip output '${name}' since it may contain secret.` });
    delete outputs[name];
  }
  return outputs;
}

/**
 * Runs a job's steps in an empty workspace, and fills in its record.
 * @param {Mapping} workflow
 * @param {Mapping} definition
 * @param {Scope} outer
 * @param {Run} run
 * @param {JobRecord} record
 * @returns {Promise<Texts>} The job's outputs.
 */
export async function runJob(workflow, definition, outer, run, record) {
  const labels = JSON.stringify(render(definition["runs-on"], outer));
  if (/macos|windows|-arm\b/i.test(labels)) throw new Error(`only Linux x64 jobs can be played, not ${labels}`);
  const container = render(definition.container, outer);
  const image = container?.image ?? container;
  const selfHosted = !/ubuntu-/.test(labels);

  const machine =
    run.reuse && selfHosted ? path.join(run.state, "reused") : fs.mkdtempSync(path.join(run.state, "job-"));
  const workspace = path.join(machine, "work");
  const temp = path.join(machine, "temp");
  for (const folder of [workspace, temp]) fs.mkdirSync(folder, { recursive: true });

  const { token, contents } = rightsOf(definition.permissions ?? workflow.permissions ?? {}, run);
  const github = { ...outer.contexts.github, workspace, job: record.id, token };
  const runner = {
    os: "Linux",
    arch: "X64",
    name: "playflow",
    temp,
    environment: selfHosted ? "self-hosted" : "github-hosted",
  };
  const contexts = { ...outer.contexts, github, runner, secrets: { ...run.secrets, GITHUB_TOKEN: token } };

  /** @type {Job} */
  const job = {
    record,
    machine,
    workspace,
    temp,
    container: image,
    defaults: { ...workflow.defaults?.run, ...definition.defaults?.run },
    machineEnv: {
      ...process.env,
      GIT_CONFIG_SYSTEM: run.gitConfig,
      PLAYFLOW_CONTENTS: contents,
      CI: "true",
      GITHUB_ACTIONS: "true",
      ...variablesOf("GITHUB_", github),
      ...variablesOf("RUNNER_", runner),
    },
    env: { ...renderTexts(workflow.env, { contexts }), ...renderTexts(definition.env, { contexts }) },
    path: [],
    onSuccess: [],
  };
  // Only GitHub's own images are sure to have Go.
  if (image || selfHosted) job.machineEnv.PATH = pathWithoutGo(run);
  // A container's own variables count as its image's, and are not in the `env` context.
  if (image) Object.assign(job.machineEnv, renderTexts(container.env, { contexts }));

  const ended = await runSteps(definition.steps, job, run, contexts, {}, record.steps);
  if (ended.status === "success") job.onSuccess.forEach((post) => post());
  record.result = ended.status;
  return withoutSecrets(renderTexts(definition.outputs, ended), record, run);
}
