// The process of one step.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { setTimeout } from "node:timers/promises";
import { readCommand, readPairs } from "./commands.mjs";

/** @import { Job, Outcome, Run, Scope, Texts } from "./types.mjs" */

// Linux's limit on one variable; Windows allows a quarter of it.
const LONGEST_VARIABLE = 128 * 1024;
// GitHub drops a step's summary that is larger.
const LARGEST_SUMMARY = 1 << 20;
// As on GitHub, a background process that holds the pipes delays its step by this much at most.
const PIPE_WAIT_MS = 5000;

function createStepFiles(job) {
  const folder = fs.mkdtempSync(path.join(job.temp, "step-"));
  const names = ["ENV", "OUTPUT", "PATH", "STEP_SUMMARY"];
  const files = Object.fromEntries(names.map((name) => [`GITHUB_${name}`, path.join(folder, name)]));
  for (const file of Object.values(files)) fs.writeFileSync(file, "");
  return files;
}

function environment(job, variables) {
  const env = { ...job.machineEnv, ...variables };
  // In a container, the first folder in GITHUB_PATH makes the runner pass the image's PATH over the job's own.
  env.PATH = [...job.path, job.container && job.path.length ? job.machineEnv.PATH : env.PATH].join(":");
  for (const [name, value] of Object.entries(env)) {
    if (value.length > LONGEST_VARIABLE) throw new Error(`${name} is too long for a variable`);
  }
  return env;
}

async function exitCodeOf(command, cwd, env, onLine) {
  const child = spawn(command[0], command.slice(1), { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  const pipes = /** @type {import("node:net").Socket[]} */ ([child.stdout, child.stderr]);
  for (const input of pipes) readline.createInterface({ input }).on("line", onLine);
  const closed = new Promise((done) => child.on("close", done));
  const code = await new Promise((done, fail) => child.on("error", fail).on("exit", done));
  await Promise.race([closed, setTimeout(PIPE_WAIT_MS, null, { ref: false })]);
  for (const pipe of pipes) pipe.unref();
  return code;
}

/**
 * Runs a command, and gives the job what it wrote to GITHUB_ENV and its like.
 * @param {string[]} command
 * @param {string} cwd
 * @param {Texts} extra Variables that come after the step's own.
 * @param {Job} job
 * @param {Run} run
 * @param {Scope} scope
 * @returns {Promise<Outcome>}
 */
export async function runProcess(command, cwd, extra, job, run, scope) {
  const files = createStepFiles(job);
  const env = environment(job, { ...scope.contexts.env, ...extra, ...files });
  const code = await exitCodeOf(command, cwd, env, (line) => {
    run.log(`    ${line}`);
    readCommand(line, job);
  });
  Object.assign(job.env, readPairs(files.GITHUB_ENV));
  job.path.unshift(...fs.readFileSync(files.GITHUB_PATH, "utf8").split("\n").filter(Boolean).reverse());
  const summary = fs.readFileSync(files.GITHUB_STEP_SUMMARY);
  if (summary.length <= LARGEST_SUMMARY) job.record.summary += summary;
  return { ok: code === 0, outputs: readPairs(files.GITHUB_OUTPUT) };
}
