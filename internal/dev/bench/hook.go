package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/recollect/recollect/internal/agent"
	"github.com/recollect/recollect/internal/model/embedding"
)

// hookCommand times a coding agent's prompt hook, from the start of its process to the end.
func hookCommand(f *flag.FlagSet) action {
	messages := count(f, "messages", 20_000, 1, 1_000_000, "messages in the project's space")
	prompts := count(f, "prompts", 100, 1, 10_000, "prompts to time")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		store := filepath.Join(w.dir, "memory.db")
		embedder, err := embedding.Open(embedding.Config{})
		if err != nil {
			return err
		}
		l, err := newLoader(ctx, store, embedder)
		if err != nil {
			return err
		}
		c := newCorpus(historySeed)
		project := agent.ProjectSpace(w.dir, agent.Home(os.Getenv))
		if err := errors.Join(l.write(ctx, project, l.derive(take(*messages, c.message)), true), l.store.Close()); err != nil {
			return err
		}
		var took timings
		blocks := 0
		for _, prompt := range take(*prompts, c.question) {
			event, err := json.Marshal(agent.Event{Name: "UserPromptSubmit", Session: "live", Dir: w.dir, Prompt: prompt})
			if err != nil {
				return err
			}
			cmd := w.command(ctx, store, "hook", "codex")
			cmd.Stdin, cmd.Stderr = bytes.NewReader(event), os.Stderr
			began := time.Now()
			block, err := cmd.Output()
			if took = append(took, time.Since(began)); err != nil {
				return err
			}
			blocks += min(1, len(block))
		}
		fmt.Printf("hook: %s; %d gave a block\n", took, blocks)
		return nil
	})
}
