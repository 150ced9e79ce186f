package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/specc/internal/model/knownfile"
	"example.com/specc/schemas"
)

func (a *app) schemaCommand() *cobra.Command {
	var (
		format        string
		config, known bool
	)
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print the language of specs, as JSON Schema or CUE",
		Long: `Print the schema of specs, with a description of each key.

For editors, ` + "`specc generate`" + ` keeps a copy in .specc. Start a spec with this line:

  # yaml-language-server: $schema=../../.specc/schema.json`,
		Example: `  specc schema > spec.schema.json
  specc schema --config       # the schema of .github/specc.yaml
  specc schema --format cue   # #Spec, #Config and #Known`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var text []byte
			switch {
			case format == "cue":
				text = schemas.CUE()
			case format != "json":
				return fmt.Errorf("unknown format %q: use json or cue", format)
			case config:
				text = schemas.ConfigJSON()
			case known:
				text = []byte(knownfile.Schema)
			default:
				text = schemas.JSON()
			}
			_, err := a.stdout.Write(text)
			return err
		},
	}
	command.Flags().StringVar(&format, "format", "json", "print as json or cue")
	command.Flags().BoolVar(&config, "config", false, "print the JSON Schema of .github/specc.yaml")
	command.Flags().BoolVar(&known, "known", false, "print the JSON Schema of .github/specc-known.yaml")
	command.MarkFlagsMutuallyExclusive("config", "known")
	return command
}
