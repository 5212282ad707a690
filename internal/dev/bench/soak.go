package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect/internal/pause"
)

// soak is two API processes and two workers on one store, and their clients.
type soak struct {
	workshop
	store  string
	spaces []string
	apis   [2]atomic.Pointer[server]
	doomed atomic.Pointer[server] // the one whose requests may fail
	tally  tally

	mu             sync.Mutex
	writes, asking timings
	cutOff         int
}

func soakCommand(f *flag.FlagSet) action {
	store := f.String("store", "", "a throwaway Neo4j URL or SQLite file")
	clients := count(f, "clients", 32, 1, 256, "clients")
	spaces := count(f, "spaces", 200, 2, 10_000, "spaces")
	seconds := count(f, "seconds", 120, 2, 3600, "how long the clients go on")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		if *store == "" {
			return errNoStore
		}
		s, run := &soak{workshop: w, store: *store}, strings.ToLower(rand.Text()[:6])
		for i := range *spaces {
			s.spaces = append(s.spaces, fmt.Sprintf("soak-%s-%d", run, i))
		}
		for i := range s.apis {
			if err := s.startAPI(ctx, i); err != nil {
				return err
			}
			defer func() { s.apis[i].Load().stop(syscall.SIGTERM) }()
		}
		if err := s.load(ctx, *clients, time.Duration(*seconds)*time.Second); err != nil {
			return err
		}
		if err := s.audit(ctx); err != nil {
			return err
		}
		fmt.Printf("writes   %v\nrecalls  %v\nrequests cut off by the kill: %d\n%v\n", s.writes, s.asking, s.cutOff, &s.tally)
		return s.tally.verdict()
	})
}

func (s *soak) startAPI(ctx context.Context, i int) error {
	api, err := s.serve(ctx, s.store, "--parallel", "0")
	if err == nil {
		s.apis[i].Store(api)
	}
	return err
}

// load runs clients and workers for a time. Half-way, it kills an API process
// and starts another.
func (s *soak) load(ctx context.Context, clients int, length time.Duration) error {
	group, running := errgroup.WithContext(ctx)
	end := time.Now().Add(length)
	repeat := func(step func() error) {
		group.Go(func() (err error) {
			for err == nil && time.Now().Before(end) {
				err = step()
			}
			return err
		})
	}
	for range 2 {
		repeat(func() error {
			_ = pause.For(running, time.Second)
			return s.work(running)
		})
	}
	for i := range clients {
		c := newCorpus(uint64(otherSeed + i))
		repeat(func() error { return s.exchange(running, c) })
	}
	group.Go(func() error {
		if pause.For(running, length/2) != nil {
			return nil //nolint:nilerr // the soak has ended early, and says why itself
		}
		log.Print("killing an API process")
		s.doomed.Store(s.apis[0].Load())
		s.doomed.Load().stop(syscall.SIGKILL)
		return s.startAPI(ctx, 0)
	})
	return group.Wait()
}

// work finishes what is queued, as the scheduled job does. It fails if a job does.
func (s *soak) work(ctx context.Context) error {
	cmd := s.command(ctx, s.store, "distill")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("worker: %w", err)
	}
	return nil
}

// exchange writes through one process, and at once asks the other for that
// message: in its own space, and now and then in another.
func (s *soak) exchange(ctx context.Context, c *corpus) error {
	via, at := c.random.IntN(2), c.random.IntN(len(s.spaces))
	space, m := s.spaces[at], c.remark()
	m.Conversation, m.ID = soakConversation, s.tally.mark(space)
	m.Content += " The code is " + m.ID + "."
	if err := s.try(ctx, via, &s.writes, func(api *server) error { return api.add(ctx, space, m) }); err != nil {
		return err
	}
	s.tally.acknowledge(m.ID)
	asked := []string{space}
	if c.random.IntN(4) == 0 {
		asked = append(asked, s.spaces[(at+1)%len(s.spaces)])
	}
	for _, space := range asked {
		var reply recalled
		err := s.try(ctx, 1-via, &s.asking, func(api *server) (err error) {
			reply, err = api.recall(ctx, space, m.ID)
			return err
		})
		if err != nil {
			return err
		}
		s.tally.recalled(space, m.ID, reply)
	}
	return nil
}

// try times a request. Only the killed process may fail it, and then it is sent
// again to the one that takes its place.
func (s *soak) try(ctx context.Context, via int, took *timings, request func(*server) error) error {
	for {
		api, began := s.apis[via].Load(), time.Now()
		err := request(api)
		s.mu.Lock()
		if err == nil {
			*took = append(*took, time.Since(began))
		} else {
			s.cutOff++
		}
		s.mu.Unlock()
		if err == nil || api != s.doomed.Load() {
			return err
		}
		for s.apis[via].Load() == api {
			if pause.For(ctx, 20*time.Millisecond) != nil {
				return errors.Join(err, ctx.Err())
			}
		}
	}
}

const soakConversation = "soak"

// audit finishes the queued work, and lists every message of every space.
func (s *soak) audit(ctx context.Context) error {
	if err := s.work(ctx); err != nil {
		return err
	}
	for _, space := range s.spaces {
		for cursor, more := "", s.tally.wroteTo(space); more; more = cursor != "" {
			var page struct {
				Items []struct{ Content string }
				Next  string
			}
			path := "/conversations/" + soakConversation + "/messages?limit=100"
			if cursor != "" {
				path += "&cursor=" + url.QueryEscape(cursor)
			}
			if err := s.apis[0].Load().call(ctx, space, path, nil, &page); err != nil {
				return err
			}
			for _, m := range page.Items {
				s.tally.listed(space, m.Content)
			}
			cursor = page.Next
		}
	}
	return nil
}
