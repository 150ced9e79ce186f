// `playflow run`: sets up what stands for GitHub, plays a workflow, and prints the result.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { serveComments } from "./api.mjs";
import { REPOSITORY, publish } from "./event.mjs";
import { load } from "./parser.mjs";
import { addresses, git } from "./remote.mjs";
import { mapValues } from "./values.mjs";
import { play } from "./workflow.mjs";

/** @import { Options, Run } from "./types.mjs" */

const pairs = (list) => Object.fromEntries(list.map((pair) => pair.split(/=(.*)/s).slice(0, 2)));

/**
 * @param {string} file
 * @param {Options} options
 * @returns {Promise<number>} The exit status.
 */
export async function runWorkflow(file, options) {
  const root = git(path.dirname(path.resolve(file)), "rev-parse", "--show-toplevel");
  const state = path.resolve(options.state ?? fs.mkdtempSync(path.join(os.tmpdir(), "playflow-")));
  const artifacts = path.join(state, "artifacts");
  fs.rmSync(artifacts, { recursive: true, force: true });
  fs.mkdirSync(artifacts, { recursive: true });

  const remote = path.join(state, "remote.git");
  const inputs = pairs(options.input);
  const published = publish(root, remote, options, inputs);
  const api = await serveComments(state, published.event.pull_request);
  const github = {
    ...published,
    event_name: options.event,
    event_path: path.join(state, "event.json"),
    workflow: load(file).name ?? file,
    actor: "author",
    repository: REPOSITORY.full_name,
    repository_owner: REPOSITORY.owner.login,
    run_id: String(Date.now()),
    run_number: "1",
    run_attempt: "1",
    api_url: api.url,
    server_url: api.url,
  };
  fs.writeFileSync(github.event_path, JSON.stringify(published.event));

  /** @type {Run} */
  const run = {
    root,
    state,
    artifacts,
    github,
    repos: { ...mapValues(pairs(options.repo), (dir) => path.resolve(dir)), [github.repository]: remote },
    gitConfig: path.join(state, "gitconfig"),
    goDirs: process.env.PATH.split(":").filter((dir) => fs.existsSync(path.join(dir, "go"))),
    log: options.quiet ? () => {} : console.error,
    result: { conclusion: "failure", jobs: [], errors: [], overwritten: [] },
    secrets: pairs(options.secret),
    fork: options.fork && options.event !== "pull_request_target",
    reuse: options.reuse,
  };
  fs.writeFileSync(run.gitConfig, addresses(api.url, run.repos));

  const { ok } = await play(file, options.event, inputs, run);
  const result = {
    ...run.result,
    conclusion: ok ? "success" : "failure",
    artifacts: fs.readdirSync(artifacts),
    comments: api.comments.map((comment) => comment.body),
  };
  console.log(JSON.stringify(result, null, 1));
  if (!options.state) fs.rmSync(state, { recursive: true, force: true });
  return ok ? 0 : 1;
}
