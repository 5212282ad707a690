// Bench measures Recollect from outside: it builds large spaces of made-up
// conversations, and drives real recollect processes over loopback. Every run is
// bounded in count and in time. docs/performance.md has the commands and figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

const usage = `usage: go run ./internal/dev/bench COMMAND [flags]

  build      fill a store with the spaces that recall needs
  recall     time fast recall over HTTP
  context    time the per-turn block against fast recall, in a large space
  compare    time fast recall against another binary's
  forget     time forgetting, and the recall after it, in a space and in one ten times as large
  neighbour  time one space's adds and recalls beside another's heavy work
  hook       time a coding agent's prompt hook, as a whole process
  import     time recollect distill on a short history and on a long one
  soak       write and recall through several processes, and kill one
  corpus     write a history and questions to files, for other tools

Give it throwaway stores only: it leaves its spaces in them. COMMAND -h lists the flags.`

// An action runs a command, once the flags that the command declared are parsed.
type action func(context.Context) error

var commands = map[string]func(*flag.FlagSet) action{
	"build": buildCommand, "recall": recallCommand, "import": importCommand, "soak": soakCommand, "corpus": corpusCommand,
	"context": contextCommand, "compare": compareCommand, "forget": forgetCommand, "neighbour": neighbourCommand, "hook": hookCommand,
}

var errNoStore = errors.New("name a throwaway store with -store")

func main() {
	log.SetFlags(log.Ltime)
	if len(os.Args) < 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(name string, args []string) error {
	f := flag.NewFlagSet(name, flag.ExitOnError)
	timeout := f.Duration("timeout", time.Hour, "give up after this long")
	act := commands[name](f)
	if err := f.Parse(args); err != nil {
		return err
	}
	if f.NArg() > 0 {
		return fmt.Errorf("%s takes only flags, not %q", name, f.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	return act(ctx)
}

// count declares a flag for a number from least to most.
func count(f *flag.FlagSet, name string, value, least, most int, usage string) *int {
	f.Func(name, fmt.Sprintf("%s (default %d)", usage, value), func(s string) (err error) {
		if value, err = strconv.Atoi(s); err != nil || value < least || value > most {
			return fmt.Errorf("must be from %d to %d", least, most)
		}
		return nil
	})
	return &value
}
