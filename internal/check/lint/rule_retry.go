package lint

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// auditRetry finds `for i in 1 2 3; do try && break; sleep 5; done`, which
// ends with sleep's status when every attempt has failed.
func auditRetry(j *auditedJob) {
	for s, stmt := range search[*syntax.Stmt](j, "break", "exit 0") {
		body, keyword := boundedLoop(s, stmt)
		attempt := slices.IndexFunc(body, s.leavesOnSuccess)
		if attempt < 0 {
			continue
		}
		// As the script's very last command, `try && break` hands its failure on.
		top := s.parsed().Stmts
		if list, ok := body[attempt].Cmd.(*syntax.BinaryCmd); ok && list.Op == syntax.AndStmt && attempt == len(body)-1 && stmt == top[len(top)-1] {
			continue
		}
		if !s.canFailFrom(stmt, body[attempt]) {
			from, _ := s.bounds(stmt)
			j.Warnf(s.span(from, from+len(keyword)), "retry-cannot-fail", "this loop ends in success when every attempt has failed").
				Hint = "exit 1 after the last attempt, or use `retry:` in a managed job"
		}
	}
}

// boundedLoop returns the body of a loop that counts attempts.
func boundedLoop(s *script, stmt *syntax.Stmt) (body []*syntax.Stmt, keyword string) {
	switch loop := stmt.Cmd.(type) {
	case *syntax.ForClause:
		words, overWords := loop.Loop.(*syntax.WordIter)
		if !overWords || len(words.Items) > 0 && strings.IndexAny(strings.TrimLeft(s.text(words.Items[0]), "{$(`"), "0123456789") == 0 ||
			len(words.Items) > 0 && strings.Contains(s.text(words.Items[0]), "seq ") {
			return loop.Do, "for"
		}
	case *syntax.WhileClause:
		if len(loop.Cond) == 1 && slices.ContainsFunc([]string{"-lt", "-le", "-ge", "-gt", "<", ">"}, func(op string) bool { return strings.Contains(s.text(loop.Cond[0].Cmd), op) }) {
			return loop.Do, "while"
		}
	}
	return nil, ""
}

// leavesOnSuccess knows `try && break`, with or without an ||, and `if try; then break; fi`.
func (s *script) leavesOnSuccess(stmt *syntax.Stmt) bool {
	leaves := func(stmt *syntax.Stmt) bool {
		c := s.command(stmt.Cmd)
		return c.name == "break" || c.name == "exit" && c.succeeds()
	}
	switch command := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return command.Op == syntax.AndStmt && leaves(command.Y) && s.attempts(command.X) || command.Op == syntax.OrStmt && s.leavesOnSuccess(command.X)
	case *syntax.IfClause:
		return len(command.Cond) > 0 && s.attempts(command.Cond[0]) && slices.ContainsFunc(command.Then, leaves)
	}
	return false
}

// canFailFrom reports whether anything in or after a loop looks at how it went.
func (s *script) canFailFrom(loop, attempt *syntax.Stmt) bool {
	tried := s.command(firstCall(attempt)).name
	for stmt := range nodesOf[*syntax.Stmt](s.parsed()) {
		c, after := s.command(stmt.Cmd), !loop.End().After(stmt.Pos())
		gives := (c.name == "exit" || c.name == "return") && !slices.Equal(c.args, []string{"0"}) || c.name == "false"
		if gives && stmt.Pos().After(loop.Pos()) || after && (!s.attempts(stmt) || c.name == tried && tried != "") {
			return true
		}
	}
	return false
}

func firstCall(stmt *syntax.Stmt) syntax.Command {
	for call := range nodesOf[*syntax.CallExpr](stmt) {
		return call
	}
	return nil
}
