// The command line.
import { parseArgs } from "node:util";
import { check, load } from "./parser.mjs";
import { runWorkflow } from "./run.mjs";

const USAGE = `usage: playflow check FILE...
       playflow json FILE...
       playflow run FILE [--event E] [--input K=V]... [--base REF] [--tag NAME] [--fork]
                         [--repo OWNER/NAME=DIR]... [--secret K=V]... [--reuse] [--state DIR] [--quiet]`;

function printJSON(files) {
  console.log(JSON.stringify(Object.fromEntries(files.map((file) => [file, load(file)]))));
  return 0;
}

async function checkAll(files) {
  const errors = (await Promise.all(files.map(check))).flat();
  for (const error of errors) console.log(error);
  return errors.length ? 1 : 0;
}

async function main() {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: {
      event: { type: "string", default: "push" },
      input: { type: "string", multiple: true, default: [] },
      repo: { type: "string", multiple: true, default: [] },
      secret: { type: "string", multiple: true, default: [] },
      base: { type: "string" },
      tag: { type: "string" },
      state: { type: "string" },
      fork: { type: "boolean" },
      reuse: { type: "boolean" },
      quiet: { type: "boolean" },
    },
  });
  const [command, ...files] = positionals;
  if (command === "run" && files.length === 1) return runWorkflow(files[0], values);
  if (command === "json" && files.length) return printJSON(files);
  if (command === "check" && files.length) return checkAll(files);
  throw new Error(USAGE);
}

try {
  process.exitCode = await main();
} catch (error) {
  console.error(`playflow: ${error.message}`);
  process.exitCode = 2;
}
