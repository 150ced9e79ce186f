// The repositories that a play can reach: the played one, and those named with --repo.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** @import { Run, Texts } from "./types.mjs" */

const PUSH_GUARD = `#!/bin/sh
[ "$PLAYFLOW_CONTENTS" = write ] || { echo "403: this job lacks contents: write" >&2; exit 1; }
`;

/**
 * Runs git, and throws if it fails.
 * @param {string} cwd
 * @param {...string} args
 * @returns {string} Its output, trimmed.
 */
export function git(cwd, ...args) {
  return execFileSync("git", args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }).trim();
}

/**
 * Copies a repository's refs to a bare one. Refs that an earlier play pushed stay, unless the source has them too.
 * @param {string} root
 * @param {string} remote
 * @returns {void}
 */
export function mirror(root, remote) {
  if (!fs.existsSync(remote)) git(root, "init", "-q", "--bare", "-b", "main", remote);
  git(remote, "fetch", "-q", "--update-shallow", root, "+refs/*:refs/*", "HEAD");
  git(remote, "config", "uploadpack.allowAnySHA1InWant", "true");
  fs.mkdirSync(path.join(remote, "hooks"), { recursive: true });
  fs.writeFileSync(path.join(remote, "hooks/pre-receive"), PUSH_GUARD, { mode: 0o755 });
}

/**
 * Writes a git configuration that leads each repository's address on the server to its folder.
 * @param {string} server
 * @param {Texts} repos
 * @returns {string}
 */
export function addresses(server, repos) {
  const section = ([name, dir]) =>
    `[url "file://${dir}"]\n\tinsteadOf = ${server}/${name}\n\tinsteadOf = ${server}/${name}.git\n`;
  return Object.entries(repos).map(section).join("");
}

/**
 * Unpacks OWNER/NAME[/PATH]@REF as GitHub's archive has it.
 * @param {string} uses
 * @param {Run} run
 * @param {string} into
 * @returns {{root: string, place: string} | null} Where the repository and PATH are; null for an unknown repository.
 */
export function download(uses, run, into) {
  const [, name, inside, ref] = uses.match(/^([^/@]+\/[^/@]+)(\/[^@]*)?@(.+)$/) ?? [];
  if (!run.repos[name]) return null;
  const folder = path.join(into, name, ref);
  if (!fs.existsSync(folder)) {
    const archive = execFileSync("git", ["archive", ref], {
      cwd: run.repos[name],
      maxBuffer: 1 << 30,
      stdio: ["ignore", "pipe", "pipe"],
    });
    fs.mkdirSync(folder, { recursive: true });
    execFileSync("tar", ["-x", "-C", folder], { input: archive });
  }
  return { root: folder, place: path.join(folder, inside ?? "") };
}
