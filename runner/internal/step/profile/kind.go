package profile

import (
	"context"
	"path/filepath"
	"strings"

	"example.com/specc/runner/internal/result"
	"example.com/specc/runner/internal/step"
	"example.com/specc/runner/internal/step/sweep"
	"example.com/specc/runner/internal/workspace"
	"example.com/specc/runner/plan"
)

// Kind is the step, for package cell.
type Kind struct{ step.Defaults }

// Traits says that it times the project's programs.
func (Kind) Traits() step.Traits { return step.Traits{Name: plan.StepProfile, Alone: true} }

// Run profiles the script, here and in the baseline.
func (Kind) Run(ctx context.Context, call step.Call) error {
	head, base, err := sweep.Sides(ctx, call)
	if err != nil {
		return err
	}
	return Run(ctx, *call.Action.Profile, call.Label, head, base)
}

// Quoting names all that it writes.
func (Kind) Quoting(workspace.Workspace) ([]string, error) { return []string{outFolder}, nil }

// Terminal lists the profiles, and says where their files are.
func (Kind) Terminal(c *result.Cell, out string) string {
	if len(c.Profiles) == 0 {
		return ""
	}
	var text strings.Builder
	printProfiles(&text, c.Profiles)
	for _, profile := range c.Profiles {
		if profile.Tool == differenceTool && len(profile.Files) > 0 {
			text.WriteString("flame graph of the difference: " + filepath.Join(out, profile.Files[0]) + "\n")
		}
	}
	return text.String() + "profiles: " + filepath.Join(out, outFolder) + "\n"
}

// Markdown shows the profiles of all cells in one table.
func (Kind) Markdown(p step.Page, cells []step.Shown) {
	var rows [][]string
	for _, cell := range cells {
		for _, profile := range cell.Profiles {
			rows = append(rows, []string{
				cell.Label, p.Code(profile.Label()), p.Prose(profile.Tool), p.Prose(profile.Summary), p.Code(strings.Join(profile.Files, " ")),
			})
		}
	}
	if len(rows) > 0 {
		p.Block("#### Profiles")
		p.Table([]string{"Cell", "Program", "Tool", "Summary", "In the artifact"}, rows)
	}
}
