package testlog

import (
	"bytes"
	"regexp"
	"sync"
)

// Signs reads the output of a script, which may call any test drivers, for
// what they say of having run no test. It counts nothing, and the order of the
// lines hardly matters, since a pipe in the script may change it.
type Signs struct {
	idle        string
	ran, wentOn bool
	// Of cargo's test programs: those that it started, that began their tests, and that ended them.
	started, began, ended int
	cargoFailed           bool
	// Under -q cargo names no program. genuine counts the runs that began as libtest's do, after a blank line.
	genuine    int
	afterBlank bool
}

// A sign is a line by which a driver shows that it has run a test, or none.
type sign struct {
	word    string // spares most lines the pattern
	idle    string // the driver, if it ran none
	pattern *regexp.Regexp
}

// signs are tried in order.
var signs = sync.OnceValue(func() (all []sign) {
	for _, s := range [][3]string{
		{"No test", "ctest", `^No tests were found!!!|^No test configuration file found!`},
		{" #", "ctest", `Test +#\d+: .*\*\*\*(Skipped|Not Run \(Disabled\))`},
		{" #", "", `Test +#\d+: .*( Passed|\*\*\*)`},
		{" tests defined", "meson test", `^No (suitable )?tests defined\.`},
		{"Ok:", "meson test", `^Ok: +0\s*$`},
		{": ", "", `^(Ok|Expected Fail|Fail): +[1-9]`},
		{"[no test", "go test", `(^|"Output":")(ok|\?) .*\[no (test files|tests to run)\]`},
		{"coverage: ", "go test", `^\t\S+\t+coverage: `},
		{"ok", "", `(^|"Output":")ok\b`}, // also TAP
		{"FAIL", "", `^FAIL\b`},
		{"test result: ", "cargo test", `^test result: ok\. 0 passed; 0 failed; \d+ ignored; 0 measured`},
		{"test result: ", "", `^test result: `},
		{"[  PASSED  ]", "GoogleTest", `^\[  PASSED  \] 0 tests`},
		{"PASS", "", `^\[  PASSED  \]|^(--- |X?)PASS: `},
		{"# TOTAL:", "make check", `^# TOTAL: 0$`},
		{"make: ", "make", "^g?make: (Nothing to be done for [`'](check|tests?)'|[`'](check|tests?)' is up to date)"},
		{"Ran ", "unittest", `^Ran 0 tests in `},
		{"Ran ", "", `^Ran \d+ tests? in `},
		{" passed", "", `\b[1-9]\d* passed\b.* in [\d.]+s|^All tests passed`}, // pytest, Catch2
		{"./", "", `^\./\S+( |$)`},                                            // make shows a program that it starts
	} {
		all = append(all, sign{s[0], s[1], regexp.MustCompile(s[2])})
	}
	return all
})

// closing matches what the drivers print after their signs.
var closing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\*+$|Usage$|  ctest \[options\]|100% tests passed|Total Test time|The following tests did not run|\s+\d+ - .*\)$` +
		`|(Expected Fail|Fail|Unexpected Pass|Skipped|Timeout): +\d+|Full log written|OK$)`)
})

// Line takes the next line of output.
func (s *Signs) Line(line []byte) {
	line = Plain(line[:min(len(line), longestName)])
	s.followCargo(line)
	if s.ran {
		return
	}
	s.wentOn = s.wentOn || s.idle == "" || !closing().Match(line)
	for _, sign := range signs() {
		if bytes.Contains(line, []byte(sign.word)) && sign.pattern.Match(line) {
			s.Add(sign.idle, sign.idle == "")
			s.wentOn = false
			return
		}
	}
}

func (s *Signs) followCargo(line []byte) {
	if _, announces := announced(line); announces {
		s.began++
		if s.afterBlank {
			s.genuine++
		}
	} else if bytes.Contains(line, []byte("test result: ")) {
		s.ended++
	} else if headingIn(line) != nil {
		s.started++
	} else if bytes.Contains(line, []byte("test failed, to rerun pass")) {
		s.cargoFailed = true
	}
	s.afterBlank = len(line) == 0
}

// Add takes what is known in another way of a driver's run.
func (s *Signs) Add(driver string, ran bool) {
	if s.ran = s.ran || ran; s.idle == "" && !ran {
		s.idle = driver
	}
}

// Idle names the first driver that ran no test, in specc's own words.
func (s *Signs) Idle() string { return s.idle }

// Ran reports whether any driver ran a test. A program of cargo's that has no harness is one.
func (s *Signs) Ran() bool { return s.ran || s.started > s.began }

// WentOn reports whether something else has printed since the last sign.
func (s *Signs) WentOn() bool { return s.wentOn }

// BrokeOff reports whether a program of cargo's ended among its tests, and cargo saw no failure.
func (s *Signs) BrokeOff() bool {
	// Without cargo's lines, only a summary shows that the harness is Rust's.
	quiet := s.started == 0 && s.ended > 0 && s.ended < s.genuine
	return (quiet || s.ended < min(s.started, s.began)) && !s.cargoFailed
}
