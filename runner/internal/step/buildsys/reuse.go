package buildsys

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"example.com/specc/runner/internal/proc"
)

// configuredFile holds the key of the last configure. It lies in the build folder, and so goes when that is cleared.
const configuredFile = ".specc-configured"

// stillConfigured says that a run of some tests need not configure: nothing has changed since that last succeeded.
func (p *project) stillConfigured(command proc.Command) bool {
	last, _ := os.ReadFile(p.w.Build.Path(configuredFile)) // there is none before the first run
	return p.w.MayReuse() && len(p.changed) == 0 && string(last) == p.configureKey(command)
}

func (p *project) configureKey(command proc.Command) string {
	// Meson gets this only the second time.
	args, _ := withoutOptions(command.Args, words("--reconfigure"), nil)
	return p.w.Digest(args)
}

const askedFolder = ".specc-asked"

// recall gives a run of some tests what a command printed in an earlier run with the same inputs, and
// otherwise asks. more is what else the answer depends on. It is kept in the build folder, and goes with that.
func (p *project) recall(command proc.Command, more any, ask func() (string, error)) (string, error) {
	name := fmt.Sprintf(askedFolder+"/%.8x", sha256.Sum256(fmt.Append(nil, command.Dir, command.Args)))
	key := p.w.Digest(command.Dir, command.Args, more) + "\n"
	kept, _ := os.ReadFile(p.w.Build.Path(name)) // there is none before the first run
	if answer, fresh := strings.CutPrefix(string(kept), key); fresh && p.w.MayReuse() {
		return answer, nil
	}
	answer, err := ask()
	if err != nil || p.w.Inputs == "" {
		return answer, err
	}
	return answer, p.w.Build.WriteFile(name, []byte(key+answer))
}

// queryOrRecall is query, through recall.
func (p *project) queryOrRecall(ctx context.Context, command proc.Command, more any, each func(line string)) error {
	answer, err := p.recall(command, more, func() (string, error) {
		var lines strings.Builder
		err := p.query(ctx, command, func(line string) { lines.WriteString(line + "\n") })
		return lines.String(), err
	})
	for line := range strings.Lines(answer) {
		each(strings.TrimSuffix(line, "\n"))
	}
	return err
}

func (p *project) runConfigure(ctx context.Context, command proc.Command) error {
	if err := p.w.Build.Remove(configuredFile); err != nil {
		return err
	}
	if err := p.run(ctx, command); err != nil || p.w.Inputs == "" {
		return err
	}
	return p.w.Build.WriteFile(configuredFile, []byte(p.configureKey(command)))
}
