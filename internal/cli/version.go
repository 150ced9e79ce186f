package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/specc/internal/model/version"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print specc's version",
		Example: "  specc version",
		Args:    cobra.NoArgs,
		Run:     func(*cobra.Command, []string) { fmt.Fprintln(a.stdout, version.Describe()) },
	}
}
