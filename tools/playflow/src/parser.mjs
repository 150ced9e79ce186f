// Reading a workflow file.
import fs from "node:fs";
import { NoOperationTraceWriter, convertWorkflowTemplate, parseWorkflow } from "@actions/workflow-parser";
import YAML from "yaml";

/** @import { Mapping } from "./types.mjs" */

const LARGEST_WORKFLOW = 500 * 1024;

/**
 * Reads a file as YAML 1.2.
 * @param {string} file
 * @returns {Mapping}
 */
export function load(file) {
  return YAML.parse(fs.readFileSync(file, "utf8"), { maxAliasCount: -1 });
}

/**
 * Lists the errors that GitHub's own parser finds in a file.
 * @param {string} name
 * @returns {Promise<string[]>}
 */
export async function check(name) {
  const content = fs.readFileSync(name, "utf8");
  const { value, context } = parseWorkflow({ name, content }, new NoOperationTraceWriter());
  if (value && !context.errors.count) await convertWorkflowTemplate(context, value);
  const errors = context.errors.getErrors().map((error) => error.message);
  return fs.statSync(name).size > LARGEST_WORKFLOW ? [...errors, `${name}: over 500 KB`] : errors;
}
