// ${{ }} expressions, evaluated by GitHub's own library.
import { Evaluator, Lexer, Parser, data } from "@actions/expressions";
import { mapValues, text } from "./values.mjs";

/** @import { Mapping, Scope, Texts } from "./types.mjs" */

const CONTEXTS = "github env vars job jobs steps runner secrets strategy matrix needs inputs".split(" ");
const EXPRESSION = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;

const toData = (value) => JSON.parse(JSON.stringify(value), data.reviver);
const fromData = (value) => JSON.parse(JSON.stringify(value, data.replacer));

// The functions that the library leaves to the runner.
function functionsOf(scope) {
  const bodies = {
    success: () => scope.status === "success",
    failure: () => scope.status === "failure",
    cancelled: () => false,
    always: () => true,
    hashfiles: (...globs) => scope.hashFiles(globs.map((glob) => glob.coerceString())),
  };
  const define = (name, body) => ({ name, minArgs: 0, maxArgs: 255, call: (...args) => toData(body(...args)) });
  return new Map(Object.entries(bodies).map(([name, body]) => [name, define(name, body)]));
}

function evaluate(source, scope) {
  const functions = functionsOf(scope);
  const tree = new Parser(new Lexer(source).lex().tokens, CONTEXTS, [...functions.values()]).parse();
  const contexts = { ...Object.fromEntries(CONTEXTS.map((name) => [name, {}])), ...scope.contexts };
  return fromData(new Evaluator(tree, toData(contexts), functions).evaluate());
}

/**
 * Evaluates the expressions in a value. A string that is one whole expression keeps the type of its result.
 * @param {any} value
 * @param {Scope} scope
 * @returns {any}
 */
export function render(value, scope) {
  // An item that is an expression for a list is spliced in.
  if (Array.isArray(value)) {
    return value.flatMap((item) => (typeof item === "string" ? render(item, scope) : [render(item, scope)]));
  }
  if (value && typeof value === "object") return mapValues(value, (entry) => render(entry, scope));
  if (typeof value !== "string") return value;
  const [first] = value.matchAll(EXPRESSION);
  if (first?.[0] === value) return evaluate(first[1], scope);
  return value.replace(EXPRESSION, (_, source) => text(evaluate(source, scope)));
}

/**
 * Renders a mapping whose values end up as strings, such as `env` or `with`.
 * @param {Mapping | undefined} mapping
 * @param {Scope} scope
 * @returns {Texts}
 */
export function renderTexts(mapping, scope) {
  return mapValues(render(mapping, scope), text);
}

/**
 * Evaluates an `if`. One that calls no status function also needs success().
 * @param {string | boolean | undefined} condition
 * @param {Scope} scope
 * @returns {boolean}
 */
export function holds(condition, scope) {
  const written = String(condition ?? "success()").trim();
  const source = written.match(/^\$\{\{([\s\S]*)\}\}$/)?.[1] ?? written;
  const checksStatus = /\b(success|failure|cancelled|always)\s*\(/i.test(source);
  return Boolean(evaluate(checksStatus ? source : `success() && (${source})`, scope));
}
