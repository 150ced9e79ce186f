package launch

import "errors"

// Replace puts some lines of sh in the launcher's place, until the next Install. They run in the
// process that the test has started, with the program and its arguments as "$@". $QEMU_ARGV0 is
// the name by which a stand-in was called.
func (l Launcher) Replace(lines string) error {
	return errors.Join(l.Folder.Write(l.Path(), []byte(unwrap+lines), 0o755), l.Folder.WriteFile(l.direct(), []byte(lines)))
}

// Add gives a stand-in to one more program, which Intercept has not met.
func (l Launcher) Add(program string) error { return l.standIn(program) }
