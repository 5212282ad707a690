// Command recollect is long-term memory for LLM agents: the distillation job,
// the recall API and the tools around them, in one binary.
package main

import (
	"os"

	"github.com/recollect/recollect/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
