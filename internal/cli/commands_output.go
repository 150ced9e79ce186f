package cli

import "github.com/spf13/cobra"

// outputCommands write and check generated files.
func (a *app) outputCommands() []*cobra.Command {
	return []*cobra.Command{a.generateCommand(), a.acceptCommand(), a.driftCommand(), a.pinCommand(), a.publishCommand(), a.versionCommand(), a.renderCommand()}
}
