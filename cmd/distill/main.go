// Command distill is the same as `recollect distill`.
package main

import (
	"os"

	"github.com/recollect/recollect/internal/cli"
)

func main() { os.Exit(cli.MainAs("distill", os.Args[1:])) }
