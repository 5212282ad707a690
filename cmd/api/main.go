// Command api is the same as `recollect serve`.
package main

import (
	"os"

	"github.com/recollect/recollect/internal/cli"
)

func main() { os.Exit(cli.MainAs("serve", os.Args[1:])) }
