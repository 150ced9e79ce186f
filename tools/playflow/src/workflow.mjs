// A workflow, played job by job in the order of their `needs`.
import fs from "node:fs";
import path from "node:path";
import { holds, render } from "./expr.mjs";
import { runJob } from "./job.mjs";
import { expand } from "./matrix.mjs";
import { check, load } from "./parser.mjs";
import { download } from "./remote.mjs";
import { mapValues, text } from "./values.mjs";

/** @import { Outcome, Run, Texts } from "./types.mjs" */

function triggersOf(workflow) {
  const { on } = workflow;
  if (typeof on === "object" && !Array.isArray(on)) return on;
  return Object.fromEntries([on].flat().map((event) => [event, null]));
}

function typedInputs(declared, given) {
  const converters = { boolean: (value) => String(value) === "true", number: (value) => Number(value ?? 0) };
  const typed = (name, input) => (converters[input?.type] ?? text)(given[name] ?? input?.default);
  return Object.fromEntries(Object.entries(declared ?? {}).map(([name, input]) => [name, typed(name, input)]));
}

// GitHub adds a row's values to a name that holds no expression.
function rowName(id, definition, scope) {
  const values = Object.values(scope.contexts.matrix).map(text);
  const suffix = values.length && !definition.name?.includes("${{") ? ` (${values.join(", ")})` : "";
  return text(render(definition.name ?? id, scope)) + suffix;
}

function addRecord(run, id, name, matrix, result) {
  const record = { id, name, matrix, result, steps: [], annotations: [], summary: "" };
  run.result.jobs.push(record);
  return record;
}

function callWorkflow(definition, name, scope, run) {
  const called = definition.uses.startsWith("./")
    ? { root: run.root, place: path.join(run.root, definition.uses) }
    : download(definition.uses, run, fs.mkdtempSync(path.join(run.state, "called-")));
  if (!called) throw new Error(`${definition.uses} is not known; name its repository with --repo`);
  const inputs = render(definition.with ?? {}, scope);
  return play(called.place, "workflow_call", inputs, { ...run, root: called.root }, `${name} / `);
}

async function playRow(workflow, id, scope, run, prefix) {
  const definition = workflow.jobs[id];
  const name = prefix + rowName(id, definition, scope);
  if (definition.uses) return callWorkflow(definition, name, scope, run);
  const record = addRecord(run, id, name, scope.contexts.matrix, "failure");
  run.log(`== ${name}`);
  const outputs = await runJob(workflow, definition, scope, run, record);
  return { ok: record.result === "success" || render(definition["continue-on-error"], scope) === true, outputs };
}

// Returns the job as the `needs` context shows it.
async function playJob(workflow, id, scope, run, prefix) {
  const definition = workflow.jobs[id];
  if (!holds(definition.if, scope)) {
    addRecord(run, id, prefix + (definition.name ?? id), {}, "skipped");
    return { result: "skipped", outputs: {} };
  }
  const job = { result: "success", outputs: {} };
  const rows = expand(render(definition.strategy?.matrix, scope));
  for (const [index, matrix] of rows.entries()) {
    const strategy = { "job-index": index, "job-total": rows.length };
    const rowScope = { ...scope, contexts: { ...scope.contexts, matrix, strategy } };
    const { ok, outputs } = await playRow(workflow, id, rowScope, run, prefix);
    if (!ok) job.result = "failure";
    for (const [key, value] of Object.entries(outputs)) {
      if (value !== "") job.outputs[key] = value;
    }
  }
  return job;
}

async function playJobs(workflow, contexts, run, prefix) {
  const needsOf = (id) => [workflow.jobs[id].needs ?? []].flat();
  const ancestors = (id) => needsOf(id).flatMap((need) => [need, ...ancestors(need)]);
  const ended = {};

  async function settle(id) {
    if (ended[id]) return;
    for (const need of needsOf(id)) await settle(need);
    const before = ancestors(id).map((need) => ended[need].result);
    const status = ["failure", "skipped"].find((result) => before.includes(result)) ?? "success";
    const needs = Object.fromEntries(needsOf(id).map((need) => [need, ended[need]]));
    try {
      ended[id] = await playJob(workflow, id, { status, contexts: { ...contexts, needs } }, run, prefix);
    } catch (error) {
      // A bad expression or matrix fails its job, and the jobs after it still get their turn.
      run.log(`== ${prefix}${id}: ${error.message}`);
      run.result.errors.push(`${prefix}${id}: ${error.message}`);
      ended[id] = { result: "failure", outputs: {} };
    }
  }

  for (const id of Object.keys(workflow.jobs)) await settle(id);
  return ended;
}

/**
 * Checks a workflow with GitHub's parser, and plays it.
 * @param {string} file
 * @param {string} event
 * @param {Texts} given The inputs.
 * @param {Run} run
 * @param {string} [prefix] What the names of a called workflow's jobs start with.
 * @returns {Promise<Outcome>}
 */
export async function play(file, event, given, run, prefix = "") {
  const errors = await check(file);
  if (errors.length) throw new Error(errors.join("\n"));
  const workflow = load(file);
  const triggers = triggersOf(workflow);
  if (!(event in triggers)) throw new Error(`${file} does not run on ${event}`);
  const contexts = { github: run.github, inputs: typedInputs(triggers[event]?.inputs, given) };
  const jobs = await playJobs(workflow, contexts, run, prefix);
  const scope = { contexts: { ...contexts, jobs } };
  return {
    ok: Object.values(jobs).every((job) => job.result !== "failure"),
    outputs: mapValues(triggers[event]?.outputs, (output) => text(render(output.value, scope))),
  };
}
