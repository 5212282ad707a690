package main

import (
	"context"
	"errors"
	"flag"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/embedding"
)

// The spaces in which recall is timed.
const (
	smallSpace = "small"
	largeSpace = "large"
)

func buildCommand(f *flag.FlagSet) action {
	store := f.String("store", "", "a throwaway SQLite file or Neo4j URL")
	small := count(f, "small", 1000, 0, 10_000, "messages in the small space, which are embedded for real")
	large := count(f, "large", 0, 0, 1_000_000, "messages in the large space")
	filler := count(f, "filler", 0, 0, 10_000_000, "messages in other spaces")
	return func(ctx context.Context) error {
		if *store == "" {
			return errNoStore
		}
		if *large+*filler > 0 {
			if err := bulkLoad(ctx, *store, *large, *filler); err != nil {
				return err
			}
		}
		return finish(ctx, *store, take(*small, newCorpus(historySeed).message))
	}
}

func bulkLoad(ctx context.Context, store string, large, filler int) (err error) {
	embedder, err := embedding.Open(embedding.Config{})
	if err != nil {
		return err
	}
	l, err := newLoader(ctx, store, embedder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.store.Close()) }()
	if large > 0 {
		if err := l.write(ctx, largeSpace, l.derive(take(large, newCorpus(historySeed).message)), true); err != nil {
			return err
		}
	}
	return l.fill(ctx, filler)
}

// finish adds the small space as any program would, and does all queued work.
func finish(ctx context.Context, store string, small []recollect.Message) (err error) {
	memory, err := recollect.Open(ctx, recollect.Options{Store: store})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, memory.Close()) }()
	if len(small) > 0 {
		space, err := memory.Space(smallSpace)
		if err != nil {
			return err
		}
		if _, err := space.Add(ctx, small, recollect.AddOptions{History: true}); err != nil {
			return err
		}
	}
	_, err = memory.Work(ctx, recollect.WorkOptions{})
	return err
}
