package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in a distributed binary.
var release string

// version returns the release, or else what the Go toolchain stamped.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { a.printf("recollect %s", version()) },
	}
}
