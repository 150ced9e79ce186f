package testlog

// identity tells tests apart. Names need not be unique, so the nth test of a
// name is taken for the nth of that name in another run.
type identity struct {
	suite, name string
	nth         int
}

func identify(cases []*Case, each func(identity, *Case)) {
	seen := map[identity]int{}
	for _, c := range cases {
		name := identity{suite: c.Suite, name: c.Name}
		each(identity{c.Suite, c.Name, seen[name]}, c)
		seen[name]++
	}
}

// Merge takes in a later run of some of the tests. A test that has both
// passed and failed becomes flaky; one that failed and did not run again stays failed.
func (l *Log) Merge(rerun *Log) {
	earlier := make(map[identity]*Case, len(l.cases))
	identify(l.cases, func(id identity, c *Case) { earlier[id] = c })
	full := l.Unlisted() > 0
	identify(rerun.cases, func(id identity, now *Case) {
		switch before, known := earlier[id]; {
		case known:
			before.repeat(now)
			delete(earlier, id)
		case !full || now.Status == Failed: // else it may have been counted already
			l.Add(*now)
		}
	})
	l.unlisted[Failed] = max(l.unlisted[Failed], rerun.unlisted[Failed])

	if rerun.Count(Passed) == 0 {
		return
	}
	// What held the tests has now got to its end.
	for _, c := range earlier {
		if c.StandIn && c.Status == Failed {
			c.Status = Flaky
		}
	}
}

func (c *Case) repeat(now *Case) {
	switch {
	case now.Status == Skipped || c.Status == Flaky:
	case c.Status == Skipped || c.Status == now.Status:
		*c = *now
	case c.Status == Passed:
		c.Status, c.Details = Flaky, now.Details
	default:
		c.Status = Flaky
	}
}
