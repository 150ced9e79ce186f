// The event that starts a play: a push of main or a tag, or pull request 1, which may be in a merge queue.
import { git, mirror } from "./remote.mjs";

/** @import { Mapping, Options, Texts } from "./types.mjs" */

export const REPOSITORY = {
  full_name: "example/project",
  name: "project",
  owner: { login: "example" },
  default_branch: "main",
};

const IDENTITY = ["-c", "user.name=playflow", "-c", "user.email=playflow@example.invalid"];
const NO_COMMIT = "0".repeat(40);

function refOf({ event, tag }, head) {
  if (tag) return ["tags", tag];
  return ["heads", event === "merge_group" ? `gh-readonly-queue/main/pr-1-${head}` : "main"];
}

function push(root, remote, head, options, inputs) {
  const [kind, name] = refOf(options, head);
  const ref = `refs/${kind}/${name}`;
  git(remote, "update-ref", ref, head);
  const firstParent = () => git(root, "log", "-1", "--format=%P").split(" ")[0] || NO_COMMIT;
  const before = options.base ? git(root, "rev-parse", options.base) : firstParent();
  const event = { repository: REPOSITORY, before, after: head, inputs };
  return { sha: head, ref, ref_name: name, head_ref: "", base_ref: "", event };
}

function pullRequest(root, remote, head, base, fork) {
  const baseSha = git(root, "rev-parse", base ?? "HEAD^");
  const merge = git(remote, ...IDENTITY, "commit-tree", `${head}^{tree}`, "-p", baseSha, "-p", head, "-m", "Merge");
  git(remote, "update-ref", "refs/heads/main", baseSha);
  git(remote, "update-ref", "refs/pull/1/head", head);
  git(remote, "update-ref", "refs/pull/1/merge", merge);
  const headRepo = fork ? { full_name: "stranger/project", fork: true } : { ...REPOSITORY, fork: false };
  const pull_request = {
    number: 1,
    title: "A change",
    base: { sha: baseSha, ref: "main", repo: REPOSITORY },
    head: { sha: head, ref: "change", repo: headRepo },
  };
  const event = { repository: REPOSITORY, number: 1, pull_request };
  return { sha: merge, ref: "refs/pull/1/merge", ref_name: "1/merge", head_ref: "change", base_ref: "main", event };
}

/**
 * Publishes a repository's HEAD to a bare one that stands for GitHub's.
 * @param {string} root
 * @param {string} remote
 * @param {Options} options
 * @param {Texts} inputs
 * @returns {Mapping} The event's part of the `github` context.
 */
export function publish(root, remote, options, inputs) {
  mirror(root, remote);
  const head = git(root, "rev-parse", "HEAD");
  if (options.event === "pull_request") return pullRequest(root, remote, head, options.base, options.fork);
  if (options.event === "pull_request_target") {
    const pull = pullRequest(root, remote, head, options.base, options.fork);
    return { ...pull, sha: pull.event.pull_request.base.sha, ref: "refs/heads/main", ref_name: "main" };
  }
  return push(root, remote, head, options, inputs);
}
