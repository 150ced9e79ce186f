# Questions about the result of a play.

def places: [.annotations[] | select(.file) | " \(.file)" + (if .line then ":\(.line)" else "" end)] | join("");

def troubles: .errors[], (.overwritten[] | "overwrote \(.)");

# The conclusion, and each job that failed, with the places of its annotations.
def outcome: .conclusion, troubles, (.jobs[] | select(.result == "failure") | .name + places);

def ran: .jobs[] | select(.result != "skipped") | .name;

def step($name): .jobs[].steps[] | select(.name == $name) | .outcome;

def verdicts: scan("(?m)(?<=^### ).*");

def comments: .comments[] | "[\([verdicts] | join(", "))]";

def summary: .jobs[-1].summary;
