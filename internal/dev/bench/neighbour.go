package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/embedding/embeddingtest"
	"github.com/recollect/recollect/internal/pause"
)

// The stand-in embedder refuses a text with one word, and the stand-in chat model hangs on the other.
const refusedWord, hangingWord = "unembeddable", "unanswerable"

func standIns(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // what is cut off is no JSON
	var req struct{ Input []string }
	switch embeds := strings.HasSuffix(r.URL.Path, "/embeddings"); {
	case json.Unmarshal(body, &req) != nil || embeds && bytes.Contains(body, []byte(refusedWord)):
		http.Error(w, `{"error": {"message": "input is too large to process"}}`, http.StatusInternalServerError)
	case embeds:
		vectors, _ := new(embeddingtest.Fake).Embed(r.Context(), req.Input) // fails only if the caller has gone
		var data []any
		for i, v := range vectors {
			data = append(data, map[string]any{"index": i, "embedding": v})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	case bytes.Contains(body, []byte(hangingWord)):
		<-r.Context().Done()
	default:
		_, _ = io.WriteString(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "{\"events\": []}"}}]}`)
	}
}

// neighbours is a server with a quiet space, and others whose names begin with its name.
type neighbours struct {
	*server
	quiet string
	said  *corpus
	marks tally
}

// heavyWork is what one space does while the quiet one is timed.
type heavyWork struct {
	name string
	do   func(context.Context) error
}

func neighbourCommand(f *flag.FlagSet) action {
	store := f.String("store", "", "a throwaway Neo4j URL (default: a new SQLite file)")
	long := count(f, "long", 30, 1, 30, "messages of 1 MiB in a request")
	requests := count(f, "requests", 1, 1, 10, "such requests, all of which are then exported and forgotten")
	short := count(f, "short", 10_000, 1, 10_000, "short messages in a request")
	seconds := count(f, "seconds", 5, 1, 600, "how long the work that never ends is watched")
	return withWorkshop(f, func(ctx context.Context, w workshop) error {
		models := httptest.NewServer(http.HandlerFunc(standIns))
		defer models.Close()
		s, err := w.serve(ctx, cmp.Or(*store, filepath.Join(w.dir, "memory.db")),
			"--embedder", models.URL+"/v1", "--embedder-model", "stand-in", "--llm-url", models.URL+"/v1", "--llm-model", "stand-in")
		if err != nil {
			return err
		}
		defer s.stop(syscall.SIGTERM)
		n := &neighbours{server: s, quiet: "quiet-" + strings.ToLower(rand.Text()[:6]), said: newCorpus(otherSeed)}
		for _, work := range n.heavyWork(*long, *requests, *short, time.Duration(*seconds)*time.Second) {
			if err := n.timeBeside(ctx, work); err != nil {
				return fmt.Errorf("%s: %w", work.name, err)
			}
		}
		return nil
	})
}

func (n *neighbours) heavyWork(long, requests, short int, watch time.Duration) []heavyWork {
	c, large := newCorpus(historySeed), n.quiet+"-large"
	add := func(ctx context.Context, space string, messages []recollect.Message) error {
		return n.call(ctx, space, "/messages", map[string]any{"messages": messages}, nil)
	}
	mebibyte := func() recollect.Message {
		var text strings.Builder
		for text.Len() < 1<<20-1000 {
			text.WriteString(c.message().Content + " ")
		}
		return recollect.Message{Content: text.String()}
	}
	addAndWatch := func(word string) func(context.Context) error {
		return func(ctx context.Context) error {
			messages := take(min(short, 1000), func() recollect.Message { return recollect.Message{Content: c.message().Content + " " + word} })
			return cmp.Or(add(ctx, n.quiet+"-"+word, messages), pause.For(ctx, watch))
		}
	}
	return []heavyWork{
		{"nothing", func(ctx context.Context) error { return pause.For(ctx, watch) }},
		{"long messages", func(ctx context.Context) (err error) {
			for i := 0; i < requests && err == nil; i++ {
				err = add(ctx, large, take(long, mebibyte))
			}
			return err
		}},
		{"many messages", func(ctx context.Context) error { return add(ctx, large, take(short, c.message)) }},
		{"a live export", func(ctx context.Context) error {
			return during(ctx, func(ctx context.Context) error { return n.call(ctx, large, "/export", nil, nil) },
				func() error { return n.add(ctx, large, c.message()) })
		}},
		{"a large forget", func(ctx context.Context) error {
			return n.call(ctx, large, "/forget", map[string]any{"before": time.Now().Add(time.Hour)}, nil)
		}},
		{"a failing text", addAndWatch(refusedWord)},
		{"a hanging model", addAndWatch(hangingWord)},
	}
}

// during repeats step, with short pauses, until work has ended.
func during(ctx context.Context, work func(context.Context) error, step func() error) error {
	group, ctx := errgroup.WithContext(ctx)
	working, ended := context.WithCancel(ctx)
	defer ended()
	group.Go(func() error {
		defer ended()
		return work(ctx)
	})
	group.Go(func() error {
		for {
			if err := step(); err != nil || pause.For(working, 50*time.Millisecond) != nil {
				return err
			}
		}
	})
	return group.Wait()
}

// timeBeside adds to the quiet space, and asks for each message at once.
func (n *neighbours) timeBeside(ctx context.Context, work heavyWork) error {
	var adds, recalls timings
	degraded, began := 0, time.Now()
	err := during(ctx, work.do, func() error {
		m, mark := n.said.remark(), n.marks.mark(n.quiet)
		m.Content += " The code is " + mark + "."
		if err := adds.measure(func() error { return n.add(ctx, n.quiet, m) }); err != nil {
			return err
		}
		return recalls.measure(func() error {
			reply, err := n.recall(ctx, n.quiet, mark)
			if reply.degraded() != "" || !slices.ContainsFunc(reply.Evidence, func(e struct{ Text string }) bool { return strings.Contains(e.Text, mark) }) {
				degraded++
			}
			return err
		})
	})
	fmt.Printf("beside %s, for %.1f s; peak memory so far %s\n  add     %v\n  recall  %v  degraded %d\n",
		work.name, time.Since(began).Seconds(), n.peakMemory(), adds, recalls, degraded)
	return err
}
