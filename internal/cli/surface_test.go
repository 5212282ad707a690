package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recollect/recollect/internal/dev/testenv/surface"
)

func TestCommandsAndSettingsStay(t *testing.T) {
	var lines []string
	var list func(*cobra.Command)
	list = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			for takes := range strings.SplitSeq(f.Value.Type(), "|") { // a type, or each of a choice
				lines = append(lines, fmt.Sprintf("%s --%s %s", cmd.CommandPath(), f.Name, takes))
			}
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s", cmd.CommandPath(), f.Shorthand))
			}
			for _, variable := range f.Annotations[variableKey] {
				lines = append(lines, fmt.Sprintf("%s $%s", cmd.CommandPath(), variable))
			}
		})
		for _, sub := range cmd.Commands() {
			list(sub)
		}
	}
	list(new(app).rootCommand())
	surface.Keep(t, "testdata/surface.txt", lines, nil)
}
