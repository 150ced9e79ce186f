package buildsys

import (
	"context"
	"os"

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

func (p *project) runConfigure(ctx context.Context, command proc.Command) error {
	if err := p.w.Build.Remove(configuredFile); err != nil {
		return err
	}
	if err := p.run(ctx, command); err != nil || p.w.Inputs == "" {
		return err
	}
	return p.w.Build.WriteFile(configuredFile, []byte(p.configureKey(command)))
}
