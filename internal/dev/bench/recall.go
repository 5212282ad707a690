package main

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// turnLength is how many questions a server gets in a row when two are compared.
const turnLength = 50

func recallCommand(f *flag.FlagSet) action {
	store := f.String("store", "", "a store that build has filled")
	baseline := f.String("baseline", "", "a second store with only the small space, to compare with")
	space := f.String("space", smallSpace, "the space to ask: small, or large, which gets a write every second")
	warm := count(f, "warm", 300, 1, 100_000, "questions that are asked first, and not counted")
	counted := count(f, "questions", 1000, 1, 100_000, "questions that are timed")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		switch {
		case *store == "":
			return errNoStore
		case *space != smallSpace && (*space != largeSpace || *baseline != ""):
			return fmt.Errorf("-space must be %s, or with no -baseline %s", smallSpace, largeSpace)
		}
		stores := []string{*store}
		if *baseline != "" {
			stores = append(stores, *baseline)
		}
		var subjects []*subject
		for _, store := range stores {
			s, err := w.serve(ctx, store)
			if err != nil {
				return err
			}
			defer s.stop(syscall.SIGTERM)
			subjects = append(subjects, &subject{server: s, space: *space})
		}
		if err := timeRecall(ctx, subjects, *warm+*counted); err != nil {
			return err
		}
		for i, s := range subjects {
			fmt.Printf("%-8s  %v  first %.0f ms  found nothing %d  peak memory %s\n",
				[]string{*space, "baseline"}[i], s.took[*warm:], s.took[:1].percentile(100), s.empty, s.peakMemory())
		}
		if first := subjects[0]; len(subjects) > 1 {
			fmt.Printf("p95 is %.2f times the baseline's\n", first.took[*warm:].percentile(95)/subjects[1].took[*warm:].percentile(95))
		} else if len(first.writes) > 0 {
			fmt.Printf("%-8s  %v\n", "writes", first.writes)
		}
		return nil
	})
}

// subject is a space on a server, and what has been measured of it.
type subject struct {
	*server
	space        string
	took, writes timings
	empty        int
}

// timeRecall puts the same questions to each subject, one at a time. They take
// turns, so that a slow spell of the machine falls on all alike.
func timeRecall(ctx context.Context, subjects []*subject, questions int) error {
	group, ctx := errgroup.WithContext(ctx)
	asked := make(chan struct{})
	if s := subjects[0]; s.space == largeSpace {
		group.Go(func() error { return s.writeEverySecond(ctx, asked) })
	}
	group.Go(func() error {
		defer close(asked)
		for turn := range slices.Chunk(take(questions, newCorpus(questionSeed).question), turnLength) {
			for _, s := range subjects {
				if err := s.ask(ctx, turn); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

// ask fails on a recall that did less than the whole work, and so would be too fast.
func (s *subject) ask(ctx context.Context, questions []string) error {
	for _, q := range questions {
		began := time.Now()
		reply, err := s.recall(ctx, s.space, q)
		if err != nil {
			return err
		}
		s.took = append(s.took, time.Since(began))
		if warning := reply.degraded(); warning != "" {
			return fmt.Errorf("a recall was degraded: %s", warning)
		}
		if len(reply.Evidence) == 0 {
			s.empty++
		}
	}
	if s.empty > len(s.took)/2 {
		return fmt.Errorf("most questions find nothing in the space %q: run build first", s.space)
	}
	return nil
}

func (s *subject) writeEverySecond(ctx context.Context, until <-chan struct{}) error {
	c, run, tick := newCorpus(otherSeed), strings.ToLower(rand.Text()[:8]), time.Tick(time.Second)
	for {
		select {
		case <-until:
			return nil
		case <-tick:
		}
		m, began := c.message(), time.Now()
		m.Conversation += "-" + run
		if err := s.add(ctx, s.space, m); err != nil {
			return err
		}
		s.writes = append(s.writes, time.Since(began))
	}
}
