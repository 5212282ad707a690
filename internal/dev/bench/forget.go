package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"syscall"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/embedding"
)

const storeUsage = "a throwaway Neo4j URL (default: a new SQLite file for each space)"

// loaded bulk-loads a space of so many messages, unless the store has it already,
// and starts a server on it that does no background work.
func (w workshop) loaded(ctx context.Context, store string, messages int) (*subject, []recollect.Message, error) {
	space, history := fmt.Sprint("loaded-", messages), take(messages, newCorpus(historySeed).message)
	store = cmp.Or(store, filepath.Join(w.dir, space+".db"))
	embedder, err := embedding.Open(embedding.Config{})
	if err != nil {
		return nil, nil, err
	}
	l, err := newLoader(ctx, store, embedder)
	if err != nil {
		return nil, nil, err
	}
	if err := errors.Join(l.write(ctx, space, l.derive(history), false), l.store.Close()); err != nil {
		return nil, nil, err
	}
	s, err := w.serve(ctx, store, "--parallel", "0")
	return &subject{server: s, space: space}, history, err
}

func forgetCommand(f *flag.FlagSet) action {
	store := f.String("store", "", storeUsage)
	messages := count(f, "messages", 100_000, 100, 1_000_000, "messages in the larger space")
	rounds := count(f, "forgets", 40, 1, 1000, "messages to forget in each space")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		var medians []float64
		for _, size := range []int{*messages / 10, *messages} {
			s, history, err := w.loaded(ctx, *store, size)
			if err != nil {
				return err
			}
			forgets, after, usual, err := s.timeForgets(ctx, history, *rounds)
			s.stop(syscall.SIGTERM)
			if err != nil {
				return err
			}
			fmt.Printf("%d messages\n  forget        %v\n  recall after  %v\n  usual recall  %v\n  the recall after costs %.2f times a usual one at p50\n",
				size, forgets, after, usual, after.percentile(50)/usual.percentile(50))
			medians = append(medians, forgets.percentile(50))
		}
		fmt.Printf("forgetting costs %.2f times as much at p50 in the larger space\n", medians[1]/medians[0])
		return nil
	})
}

// timeForgets forgets random messages, and asks a few questions after each.
func (s *subject) timeForgets(ctx context.Context, history []recollect.Message, rounds int) (forgets, after, usual timings, err error) {
	const warm, asked = 100, 5
	c := newCorpus(questionSeed)
	err = s.ask(ctx, take(warm, c.question))
	for _, i := range rand.Perm(len(history)) {
		if err != nil || len(forgets) == rounds {
			break
		}
		var gone recollect.Forgotten
		err = forgets.measure(func() error {
			return s.send(ctx, http.MethodDelete, s.space, "/conversations/"+history[i].Conversation+"/messages/"+history[i].ID, nil, &gone)
		})
		if gone.Messages == 0 { // it failed, or an earlier run has forgotten it
			forgets = forgets[:len(forgets)-1]
		} else if err = s.ask(ctx, take(asked, c.question)); err == nil {
			latest := s.took[len(s.took)-asked:]
			after, usual = append(after, latest[0]), append(usual, latest[1:]...)
		}
	}
	return forgets, after, usual, err
}
