package lint

import (
	"regexp"
	"sync"

	"example.com/specc/internal/syntax/tree"
	"example.com/specc/runner/expr"
)

// pull is what is known of a run on pull_request_target. Its pull request has not been merged.
type pull struct{ byStranger bool }

var anyPull, strangersPull = pull{}, pull{byStranger: true}

// mayRun holds unless the `if` of a job or step is false in each such run.
func (p pull) mayRun(node *tree.Node) bool {
	runs, known := knowledge(p.knows).runs(node)
	return runs || !known
}

// strangersNames are those that no spec knows. github.actor is not among them, since a stranger can make it a bot's.
var strangersNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^event\.pull_request\.(head\.repo\.(full_name|id|url|owner\.(login|id))|(head\.)?user\.(login|id))$`)
})

func (p pull) knows(n *expr.Node) (value any, known bool) {
	if n.Op == "==" || n.Op == "!=" {
		isName := func(side int) bool { return strangersNames().MatchString(pathIn("github", n.Args[side])) }
		return n.Op == "!=", p.byStranger && isName(0) != isName(1)
	}
	switch pathIn("github", n) {
	case "event_name":
		return targetEvent, true
	case "event.pull_request.merged":
		return false, true
	case "event.pull_request.head.repo.fork":
		return true, p.byStranger
	}
	return nil, false
}
