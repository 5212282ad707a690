package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/graph/neo4j"
	"github.com/recollect/recollect/graph/sqlite"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/passage"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

const (
	loadBatch   = 2000 // messages in a transaction
	fillerSpace = 1000 // messages in each space of the filler
	realVectors = 256  // that synthetic ones are blended from
)

// loader writes spaces straight into a store, as the local distiller would, but
// with synthetic vectors under the built-in model's stamp. It goes on from
// wherever an earlier run stopped.
type loader struct {
	store  storage.Store
	model  string
	real   [][]float32
	random *rand.Rand
}

func newLoader(ctx context.Context, url string, embedder embedding.Embedder) (l *loader, err error) {
	l = &loader{model: embedder.Model(), random: rand.New(rand.NewPCG(otherSeed, 0))}
	c := newCorpus(otherSeed)
	if l.real, err = embedder.Embed(ctx, take(realVectors, func() string { return c.message().Content })); err != nil {
		return nil, err
	}
	open := sqlite.Open
	if strings.Contains(url, "://") {
		open = neo4j.Open
	}
	l.store, err = open(ctx, url)
	return l, err
}

// vector blends two real vectors, so that its cosines with questions are spread
// as real ones are. Random vectors would be near no question, and cheaper to rank.
func (l *loader) vector() vec.Vector {
	a, b, share := l.real[l.random.IntN(len(l.real))], l.real[l.random.IntN(len(l.real))], l.random.Float32()/2
	blend := make([]float32, len(a))
	for i := range blend {
		blend[i] = (1-share)*a[i] + share*b[i]
	}
	return vec.Pack(blend)
}

// batch is what one transaction writes.
type batch struct {
	messages   []storage.Message
	passages   []storage.Content
	embeddings []storage.Embedding
}

// derive cuts a history into batches.
func (l *loader) derive(history []recollect.Message) []batch {
	batches := []batch{{}}
	position := 0
	for i, m := range history {
		message := storage.Message{
			Source: graph.Source{Conversation: m.Conversation, Message: m.ID}, Position: position, Ordinal: int64(i + 1),
			Role: m.Role, Speaker: m.Speaker, Text: m.Content, SaidAt: m.Time, StoredAt: m.Time,
		}
		if position++; i+1 == len(history) || history[i+1].Conversation != m.Conversation {
			position = 0
		}
		if len(batches[len(batches)-1].messages) >= loadBatch {
			batches = append(batches, batch{})
		}
		b := &batches[len(batches)-1]
		for _, p := range passage.Derive([]storage.Message{message}) {
			b.passages = append(b.passages, p)
			b.embeddings = append(b.embeddings, storage.Embedding{Content: p.ID, Of: p.VectorOf, Model: l.model, Vector: l.vector()})
		}
		b.messages = append(b.messages, message)
	}
	return batches
}

// write stores the batches that a space lacks. If link is set, it queues the
// linking of their passages.
func (l *loader) write(ctx context.Context, space string, batches []batch, link bool) error {
	for _, b := range batches {
		err := l.store.Space(space).Update(ctx, func(tx storage.Tx) error {
			last := b.messages[len(b.messages)-1]
			state, err := ledger.ReadState(ctx, tx)
			if err != nil || state.Ordinal >= last.Ordinal {
				return err
			}
			if err := tx.PutMessages(ctx, b.messages); err != nil {
				return err
			}
			if err := tx.PutContents(ctx, b.passages); err != nil {
				return err
			}
			if err := tx.PutEmbeddings(ctx, b.embeddings); err != nil {
				return err
			}
			if err := (queue.Windows{Tokens: 5000}).Enqueue(ctx, tx, b.messages, last.StoredAt); err != nil {
				return err
			}
			state.Ordinal, state.Embedder = last.Ordinal, l.model
			if err := state.Write(ctx, tx); err != nil || !link {
				return err
			}
			return queue.Ensure(ctx, tx, storage.IndexJob, last.StoredAt)
		})
		if err != nil {
			return fmt.Errorf("load space %s: %w", space, err)
		}
	}
	return nil
}

// fill writes so many messages into other spaces. All hold the same history, so
// that every cue and tag in one is also in all the others.
func (l *loader) fill(ctx context.Context, messages int) error {
	batches := l.derive(take(fillerSpace, newCorpus(otherSeed).remark))
	for i := range messages / fillerSpace {
		if err := l.write(ctx, fmt.Sprintf("filler-%04d", i), batches, false); err != nil {
			return err
		}
		if (i+1)%50 == 0 {
			log.Printf("filler: %d messages", (i+1)*fillerSpace)
		}
	}
	return nil
}
