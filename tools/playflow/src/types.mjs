// The records that the other files pass to each other.

/** @typedef {Record<string, string>} Texts */
/** @typedef {Record<string, any>} Mapping Part of a workflow, as YAML gave it. */

/**
 * @typedef {object} Options The command line of `playflow run`.
 * @property {string} event
 * @property {string[]} input
 * @property {string[]} repo
 * @property {string[]} secret
 * @property {string} [base]
 * @property {string} [tag]
 * @property {string} [state]
 * @property {boolean} [fork]
 * @property {boolean} [reuse]
 * @property {boolean} [quiet]
 */

/**
 * @typedef {object} Run What all jobs of one play share.
 * @property {string} root The repository whose workflow is being played.
 * @property {string} state The folder of all that the play writes.
 * @property {string} artifacts A folder with a folder for each artifact.
 * @property {Texts} repos Git folders by OWNER/NAME.
 * @property {string} gitConfig The file that leads git to those.
 * @property {Mapping} github The `github` context.
 * @property {Texts} secrets
 * @property {string[]} goDirs The folders on PATH that hold Go.
 * @property {(line: string) => void} log
 * @property {{conclusion: string, jobs: JobRecord[], errors: string[], overwritten: string[]}} result
 * @property {boolean} [fork]
 * @property {boolean} [reuse]
 */

/**
 * @typedef {object} JobRecord What the result says of one job.
 * @property {string} id
 * @property {string} name
 * @property {Mapping} matrix
 * @property {string} result
 * @property {{name: string, outcome: string}[]} steps
 * @property {Texts[]} annotations
 * @property {string} summary
 */

/**
 * @typedef {object} Job One matrix row of a job, while it runs.
 * @property {JobRecord} record
 * @property {string} machine The folder that holds `workspace` and `temp`.
 * @property {string} workspace
 * @property {string} temp
 * @property {string} [container] The image's name.
 * @property {Mapping} defaults The `defaults.run` that apply.
 * @property {Texts} machineEnv The variables of every process.
 * @property {Texts} env The job's own, and what GITHUB_ENV has added.
 * @property {string[]} path What GITHUB_PATH has added.
 * @property {(() => void)[]} onSuccess The post steps of stand-ins.
 * @property {string} [stopToken] Set while workflow commands are off.
 */

/**
 * @typedef {object} Scope What an expression can see.
 * @property {Mapping} contexts
 * @property {string} [status] "success", "failure" or "skipped".
 * @property {(globs: string[]) => string} [hashFiles]
 * @property {Texts} [stepEnv] The `env` of the step, and of those that called it.
 */

/** @typedef {{ok: boolean, outputs: Texts}} Outcome */

/** @typedef {(input: Texts, job: Job, run: Run) => any} StandIn Returns its outputs if it has any, and throws to fail. */

export {};
