// GitHub's workflow syntax.
//
// schemas/internal/derive reads these files, and refuses all but this much of CUE:
// definitions; string, bool, number, int, null and words; one each of >=, <=, =~,
// !~ and !=""; [...X] and [X, ...X]; structs of optional and required fields,
// embedded structs, and one pattern for all other keys; and disjunctions, with
// one list at most, and structs that their required keys tell apart. Among
// several structs, one that requires no key is marked *, or CUE would not choose.
//
// Attributes word the diagnostics: @expect names a value, @in names the place
// of a key, and @growing marks a set of names that GitHub adds to.
package schemas

#WorkflowKeys: {
	// The workflow's name.
	name?: #Value

	// The name of each run.
	"run-name"?: #Value

	// The events that start the workflow.
	on!: #EventName | [#EventName, ...#EventName] | #Events

	// What the workflow's token may do.
	permissions?: #Permissions

	// Variables for every job.
	env?: #Values

	// Defaults for every `run` step.
	defaults?: #Defaults

	// Lets one run of a group go at a time.
	concurrency?: #Concurrency

	// The jobs, by id.
	jobs!: {[#Identifier]: #Job}
}

#Job: {
	#JobKeys
	#CallKeys
	#Extends

	// A reusable workflow to call.
	uses!: #Name
} | *{
	#JobKeys
	#RunnerKeys
	#ManagedKeys
} @in("a job") @go(root)

// A template is any part of a job.
#Template: {
	#JobKeys
	#RunnerKeys
	#CallKeys
	#ManagedKeys

	// A reusable workflow to call.
	uses?: #Name
} @in("a job")

#JobKeys: {
	// The job's name in checks.
	name?: #Value

	// Jobs that must end first.
	needs?: #Names

	// Runs the job only when this holds.
	if?: #Value

	// What the job's token may do.
	permissions?: #Permissions

	// Lets one job of a group go at a time.
	concurrency?: #Concurrency

	// How the job fans out.
	strategy?: #Strategy | #Expr
}

#CallKeys: {
	// The called workflow's inputs.
	with?: {[string]: #Value}

	// The called workflow's secrets.
	secrets?: "inherit" | {[string]: #Value}
}

#RunnerKeys: {
	// The machine's labels. A managed job takes its target's, or `ubuntu-24.04`.
	"runs-on"?: #RunsOn

	// When the job is cancelled. A managed job gets 60.
	"timeout-minutes"?: #Number

	// How long a cancelled job may go on.
	"cancel-timeout-minutes"?: #Number

	// Lets the run pass when the job fails.
	"continue-on-error"?: #Switch

	// The container that the steps run in.
	container?: #Container

	// Containers that run beside the job.
	services?: {[string]: #Value | #Service} | #Expr

	// Variables for every step.
	env?: #Values

	// The deployment environment.
	environment?: #Value | #Environment

	// Values for the jobs that need this one.
	outputs?: {[string]: #Value}

	// Defaults for the job's `run` steps.
	defaults?: #Defaults

	// Saves the machine as a custom image.
	snapshot?: #Name | #Snapshot

	// What the job does. A managed job builds, then tests, by default.
	steps?: [...#Step]
}

#Strategy: {
	// The combinations of a plain job.
	matrix?: #StrategyMatrix | #Expr

	// Cancels the other combinations when one fails. Off in a managed job.
	"fail-fast"?: #Switch

	// The most combinations that run at once.
	"max-parallel"?: #Number
}

#StrategyMatrix: {
	// Rows that extend combinations or add new ones.
	include?: #Rows

	// Rows that take combinations out.
	exclude?: #Rows

	[!~"^(include|exclude)$"]: [#Anything, ...#Anything] | #Expr
}

#Rows: [...{[string]: #Anything} | #Expr] | #Expr

#RunsOn: #Name | [#Name, ...#Name] | {
	// The group of runners.
	group?: #Name

	// The labels that a runner of the group must have.
	labels?: #Names
}

#ContainerKeys: {
	// The image.
	image?: #Value @go(as=Text)

	// More options for `docker create`.
	options?: #Value @go(as=Words)

	// Variables in the container.
	env?: #Values @go(as=Values)

	// Ports to publish.
	ports?: [...#Name] | #Expr

	// Volumes to mount.
	volumes?: [...#Name] | #Expr @go(as=Texts)

	// How to sign in to the registry.
	credentials?: #Expr | {
		// The user.
		username?: #Name

		// The password or token.
		password?: #Name
	}
}

#Container: #Value | {#ContainerKeys} @go(short=image)

#Service: {
	#ContainerKeys

	// Replaces the image's entry point.
	entrypoint?: #Value

	// Replaces the image's command.
	command?: #Value
}

#Environment: {
	// The environment's name.
	name!: #Value

	// Where the deployment can be seen.
	url?: #Value

	// Whether a deployment is recorded.
	deployment?: #Switch
}

#Snapshot: {
	// The image's name.
	"image-name"!: #Name

	// The image's version.
	version?: #Name

	// Saves the image only when this holds.
	if?: #Value
}

#Concurrency: #Value | {
	// Runs that share this name wait for each other.
	group!: #Name

	// Cancels the group's running member instead of waiting.
	"cancel-in-progress"?: #Switch

	// How many members may wait.
	queue?: "single" | "max" | #Expr
}

#Defaults: {
	// Defaults for `run` steps.
	run?: #Expr | {#ShellKeys}
}

#Permissions: "read-all" | "write-all" | {
	actions?:                #Access
	"artifact-metadata"?:    #Access
	attestations?:           #Access
	checks?:                 #Access
	"code-quality"?:         #Access
	contents?:               #Access
	"copilot-requests"?:     "write" | "none"
	deployments?:            #Access
	discussions?:            #Access
	drives?:                 #Access
	"id-token"?:             #Access
	issues?:                 #Access
	models?:                 "read" | "none"
	packages?:               #Access
	pages?:                  #Access
	"pull-requests"?:        #Access
	"repository-projects"?:  #Access
	"security-events"?:      #Access
	statuses?:               #Access
	"vulnerability-alerts"?: "read" | "none"
}

#Access: "read" | "write" | "none"

#Step: #RunStep | #UsesStep | #BuiltinStep | #BackgroundStep @in("a step") @go(root, plan=Action)

#StepKeys: {
	// The step's name in the log.
	name?: #Value

	// The name by which expressions know the step.
	id?: #Identifier

	// Runs the step only when this holds.
	if?: #Value

	// Variables for the step.
	env?: #Values

	// Lets the job go on when the step fails. It clears no sanitizer finding.
	"continue-on-error"?: #Switch

	// When the step is killed.
	"timeout-minutes"?: #Number
}

#ShellKeys: {
	// The shell that runs the script.
	shell?: #Name

	// The folder that the script starts in.
	"working-directory"?: #Value
}

#ScriptKeys: {
	#ShellKeys
	#RetryKey
}

#RunStep: {
	#StepKeys
	#ScriptKeys

	// A script.
	run!: #Value

	// Lets the job go on while the step runs.
	background?: bool @go(as=Switch)
}

#UsesStep: {
	#StepKeys

	// An action.
	uses!: #Name

	// The action's inputs.
	with?: #Values

	// Lets the job go on while the step runs.
	background?: bool @go(as=Switch)
}

#BackgroundStep: {
	#StepKeys

	// Waits for these background steps.
	wait!: #Names
} | {
	#StepKeys

	// Waits for all background steps.
	"wait-all"!: null | bool
} | {
	#StepKeys

	// Stops a background step.
	cancel!: #Name
} | {
	// Steps that run side by side.
	parallel!: [...#RunStep | #UsesStep]
}

// Scalars. Where GitHub wants text it takes any scalar, and null is empty.

#Value: string | number | bool | null @expect("text") @go(kind=Text)
#Name: !="" | number | bool @expect("text") @go(kind=Text)
#Names: #Name | [...#Name]
#Values: {[string]: #Value} | #Expr
#Anything: #Value | [...#Anything] | {[string]: #Anything} @go(kind=Raw)
#Switch: bool | #Expr
#Number: number | #Expr

// Text that holds an expression.
#Expr: =~"\\$\\{\\{"
