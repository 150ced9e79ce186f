// Steps: scripts, stand-ins, and composite and JavaScript actions.
import fs from "node:fs";
import path from "node:path";
import YAML from "yaml";
import { standIns } from "./actions/index.mjs";
import { holds, render, renderTexts } from "./expr.mjs";
import { hashFiles } from "./files.mjs";
import { runProcess } from "./process.mjs";
import { download } from "./remote.mjs";
import { mapValues, text } from "./values.mjs";

/** @import { Job, JobRecord, Mapping, Run, Scope, Texts } from "./types.mjs" */

const SHELLS = { bash: "bash --noprofile --norc -eo pipefail {0}", sh: "sh -e {0}", python: "python {0}" };

function shellCommand(name, script, job) {
  const shell = SHELLS[name] ?? name ?? (job.container ? SHELLS.sh : "bash -e {0}");
  if (!shell.includes("{0}")) throw new Error(`shell needs {0}: ${shell}`);
  return shell.match(/"[^"]*"|\S+/g).map((word) => word.replace(/^"|"$/g, "").replace("{0}", script));
}

function runScript(step, job, run, scope) {
  const actionPath = scope.contexts.github.action_path;
  if (actionPath && !step.shell) throw new Error("a composite action's run step needs a shell");
  const script = path.join(fs.mkdtempSync(path.join(job.temp, "script-")), "script");
  fs.writeFileSync(script, text(render(step.run, scope)));
  const defaults = actionPath ? {} : render(job.defaults, scope);
  const settings = { ...defaults, ...render({ ...step, run: null, env: null, if: null }, scope) };
  const command = shellCommand(settings.shell, script, job);
  const folder = path.resolve(job.workspace, settings["working-directory"] ?? ".");
  return runProcess(command, folder, actionPath ? { GITHUB_ACTION_PATH: actionPath } : {}, job, run, scope);
}

// A composite or JavaScript action. A `pre` or `post` script is not run.
async function runAction(folder, given, job, run, scope) {
  const file = ["action.yml", "action.yaml"].map((name) => path.join(folder, name)).find(fs.existsSync);
  if (!file) throw new Error(`no action.yml in ${folder}`);
  const { inputs: declared, outputs, runs } = YAML.parse(fs.readFileSync(file, "utf8"));
  const inputs = { ...mapValues(declared, (input) => text(render(input?.default, scope))), ...given };
  if (runs.using.startsWith("node")) {
    const variable = (name) => `INPUT_${name.replaceAll(" ", "_").toUpperCase()}`;
    const env = Object.fromEntries(Object.entries(inputs).map(([name, value]) => [variable(name), value]));
    return runProcess([process.execPath, path.join(folder, runs.main)], job.workspace, env, job, run, scope);
  }
  if (runs.using !== "composite") throw new Error(`actions that use ${runs.using} are not modelled`);
  const github = { ...scope.contexts.github, action_path: folder };
  const contexts = { ...scope.contexts, inputs, github, secrets: {}, needs: {} };
  const ended = await runSteps(runs.steps, job, run, contexts, scope.stepEnv, []);
  return { ok: ended.status === "success", outputs: mapValues(outputs, (output) => text(render(output.value, ended))) };
}

function folderOf(uses, job, run) {
  if (uses.startsWith("./")) return path.join(job.workspace, uses);
  const action = download(uses, run, fs.mkdtempSync(path.join(job.machine, "action-")));
  if (!action) throw new Error(`no stand-in for ${uses}; name its repository with --repo`);
  return action.place;
}

async function runStep(step, job, run, scope) {
  try {
    if (!step.uses) return await runScript(step, job, run, scope);
    const inputs = renderTexts(step.with, scope);
    const standIn = standIns[step.uses.split("@")[0]];
    if (standIn) return { ok: true, outputs: standIn(inputs, job, run) ?? {} };
    return await runAction(folderOf(step.uses, job, run), inputs, job, run, scope);
  } catch (error) {
    run.log(`    ${error.message}`);
    return { ok: false, outputs: {} };
  }
}

/**
 * Runs the steps of a job, or of a composite action.
 * @param {Mapping[]} list
 * @param {Job} job
 * @param {Run} run
 * @param {Mapping} contexts
 * @param {Texts} outerEnv The `env` of the step that called the action.
 * @param {JobRecord["steps"]} records Gains an entry for each step.
 * @returns {Promise<Scope>} The scope as it is after the last step.
 */
export async function runSteps(list, job, run, contexts, outerEnv, records) {
  const steps = {};
  let status = "success";
  const scopeWith = (env) => ({
    status,
    hashFiles: (globs) => hashFiles(job, globs),
    stepEnv: { ...outerEnv, ...env },
    contexts: { job: { status }, ...contexts, steps, env: { ...job.env, ...outerEnv, ...env } },
  });
  for (const step of list) {
    const scope = scopeWith(renderTexts(step.env, scopeWith({})));
    const name = text(render(step.name, scope)) || step.uses || String(step.run).split("\n")[0];
    let outcome = "skipped";
    let outputs = {};
    if (holds(step.if, scope)) {
      run.log(`  > ${name}`);
      const done = await runStep(step, job, run, scope);
      outcome = done.ok ? "success" : "failure";
      outputs = done.outputs;
    }
    const forgiven = outcome === "failure" && render(step["continue-on-error"], scope) === true;
    const conclusion = forgiven ? "success" : outcome;
    if (conclusion === "failure") status = "failure";
    if (step.id) steps[step.id] = { outcome, conclusion, outputs };
    records.push({ name, outcome });
  }
  return scopeWith({});
}
