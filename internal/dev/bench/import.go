package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recollect/recollect"
)

func importCommand(f *flag.FlagSet) action {
	store := f.String("store", "", "a throwaway Neo4j URL (default: a new SQLite file for each run)")
	messages := count(f, "messages", 10_000, 1, 100_000, "messages in the short history; the long one has ten times as many")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		// The first run also shows what a cold server costs. The median of the
		// short ones is compared, so that this does not flatter the ratio.
		var short []time.Duration
		var long time.Duration
		for i, size := range []int{*messages, *messages, 10 * *messages, *messages} {
			took, err := w.timeImport(ctx, *store, size)
			if err != nil {
				return err
			}
			fmt.Printf("run %d: %7d messages in %6.2f s, %5.0f a second\n", i+1, size, took.Seconds(), float64(size)/took.Seconds())
			if size == *messages {
				short = append(short, took)
			} else {
				long = took
			}
		}
		slices.Sort(short)
		fmt.Printf("ten times the messages take %.1f times as long\n", long.Seconds()/short[1].Seconds())
		return nil
	})
}

// timeImport times the whole of recollect distill on a history, into a new space.
func (w workshop) timeImport(ctx context.Context, store string, messages int) (time.Duration, error) {
	space, file := "import-"+strings.ToLower(rand.Text()[:8]), filepath.Join(w.dir, "history.jsonl")
	if store == "" {
		store = filepath.Join(w.dir, space+".db")
	}
	if err := writeLines(file, take(messages, newCorpus(historySeed).message)); err != nil {
		return 0, err
	}
	cmd := w.command(ctx, store, "distill", "--embedder", "none", "--json", "--space", space, file)
	cmd.Stderr = os.Stderr
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began)
	if err != nil {
		return 0, fmt.Errorf("recollect distill: %w", err)
	}
	var summary struct{ Read recollect.IngestReport }
	if err := json.Unmarshal(out, &summary); err != nil || summary.Read.Stored != messages {
		return 0, fmt.Errorf("recollect distill did not store %d messages: %s", messages, out)
	}
	return took, nil
}

func corpusCommand(f *flag.FlagSet) action {
	dir := f.String("dir", ".", "where to write history.jsonl and questions.jsonl")
	messages := count(f, "messages", 10_000, 1, 1_000_000, "messages in the history")
	questions := count(f, "questions", 200, 1, 100_000, "questions on it")
	return func(context.Context) error {
		if err := writeLines(filepath.Join(*dir, "history.jsonl"), take(*messages, newCorpus(historySeed).message)); err != nil {
			return err
		}
		return writeLines(filepath.Join(*dir, "questions.jsonl"), take(*questions, newCorpus(questionSeed).question))
	}
}
