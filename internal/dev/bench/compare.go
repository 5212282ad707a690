package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/recollect/recollect"
)

// warmUp is how many questions are asked first, and not counted.
const warmUp = 100

func contextCommand(f *flag.FlagSet) action {
	store := f.String("store", "", storeUsage)
	messages := count(f, "messages", 100_000, 100, 1_000_000, "messages in the space")
	counted := count(f, "questions", 400, 1, 100_000, "questions that are timed")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		s, _, err := w.loaded(ctx, *store, *messages)
		if err != nil {
			return err
		}
		defer s.stop(syscall.SIGTERM)
		// No text is sent twice, so that no cache of vectors can favour either call.
		c, said := newCorpus(questionSeed), newCorpus(otherSeed)
		var blocks timings
		filled := 0
		for turn := range slices.Chunk(take(warmUp+*counted, c.question), turnLength) {
			if err := s.ask(ctx, turn); err != nil {
				return err
			}
			for range turn {
				var block recollect.Block
				body := recollect.Turn{Message: c.question(), Recent: []string{said.message().Content, said.message().Content}}
				if err := blocks.measure(func() error { return s.call(ctx, s.space, "/context", body, &block) }); err != nil {
					return err
				}
				if len(block.Warnings) > 0 {
					return fmt.Errorf("a block was degraded: %s", block.Warnings[0])
				}
				filled += min(len(block.Evidence), 1)
			}
		}
		fmt.Printf("recall   %v\ncontext  %v  not empty %d of %d\np95 is %.2f times recall's\n",
			s.took[warmUp:], blocks[warmUp:], filled, len(blocks), blocks[warmUp:].percentile(95)/s.took[warmUp:].percentile(95))
		return nil
	})
}

func compareCommand(f *flag.FlagSet) action {
	other := f.String("with", "", "the other recollect binary")
	embedder := f.String("embedder", "none", "none, stand-in (hashed words, over loopback) or local")
	stores := [2]*string{f.String("store", "", storeUsage), f.String("other-store", "", "a second one, for the other binary")}
	messages := count(f, "messages", 100_000, 100, 1_000_000, "messages that each binary distils into its store")
	counted := count(f, "questions", 500, 1, 100_000, "questions that are timed")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		if *other == "" {
			return errors.New("name the other binary with -with")
		}
		file := filepath.Join(w.dir, "history.jsonl")
		if err := writeLines(file, take(*messages, newCorpus(historySeed).message)); err != nil {
			return err
		}
		vectors := []string{"--embedder", *embedder}
		if *embedder == "stand-in" {
			models := httptest.NewServer(http.HandlerFunc(standIns))
			defer models.Close()
			vectors = []string{"--embedder", models.URL + "/v1", "--embedder-model", *embedder}
		}
		var subjects []*subject
		for i, w := range []workshop{w, {w.dir, *other}} {
			store := cmp.Or(*stores[i], filepath.Join(w.dir, fmt.Sprint(i, ".db")))
			distill := w.command(ctx, store, append([]string{"distill", "--space", smallSpace, file}, vectors...)...)
			if distill.Stderr = os.Stderr; distill.Run() != nil {
				return fmt.Errorf("%s distill: %v", w.binary, distill.ProcessState)
			}
			s, err := w.serve(ctx, store, vectors...)
			if err != nil {
				return err
			}
			defer s.stop(syscall.SIGTERM)
			subjects = append(subjects, &subject{server: s, space: smallSpace})
		}
		if err := timeRecall(ctx, subjects, warmUp+*counted); err != nil {
			return err
		}
		this, that := subjects[0].took[warmUp:], subjects[1].took[warmUp:]
		fmt.Printf("this   %v\nother  %v\np95 is %.2f times the other's\n", this, that, this.percentile(95)/that.percentile(95))
		return nil
	})
}
