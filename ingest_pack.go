package recollect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/recollect/recollect/internal/ingest/formats"
	"github.com/recollect/recollect/internal/ingest/spool"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/storage"
)

// A pack is closed at packSize. Where spaces alternate, all are closed once
// together they hold openMessages, and in any case at openBytes.
const (
	leastPack    = 500
	largestPack  = 4000
	openMessages = 10_000
	openBytes    = 4 << 20
)

// spaceless are the formats whose files seldom name a space, and so are not
// held back until they do.
var spaceless = []string{formats.FormatChatGPT, formats.FormatClaude, formats.FormatTranscript}

// pack is the checked messages of one transaction, or a refusal.
type pack struct {
	Space     string
	File      string // where its first message is
	Line      int
	Messages  []storage.Message
	BytesRead int64
	fault     error
}

// packer turns a reader's batches into packs.
type packer struct {
	memory    *Memory
	space     string // the caller's choice, if any
	out       chan<- pack
	bytesRead atomic.Int64

	open            map[string]*pack
	messages, bytes int // in the open packs
	packed          int // messages in the closed ones

	// Under the caller's space, the packs of a file that can name spaces are
	// held back until its end shows that it names at most one.
	file    string
	holding bool
	named   string
	refused bool
	held    spool.Queue[pack]
}

func (p *packer) run(ctx context.Context, batches iter.Seq2[formats.Batch, error]) error {
	defer p.held.Discard()
	for batch, fault := range batches {
		var err error
		if fault == nil {
			err = p.add(ctx, batch)
		} else if err = ctx.Err(); err == nil {
			err = p.send(ctx, pack{fault: fault})
		}
		if err != nil {
			return err
		}
	}
	if err := p.endFile(ctx); err != nil {
		return err
	}
	if err := p.closeAll(ctx); err != nil {
		return err
	}
	return p.send(ctx, pack{BytesRead: p.bytesRead.Load()})
}

func (p *packer) add(ctx context.Context, b formats.Batch) error {
	if b.File != p.file {
		if err := p.endFile(ctx); err != nil {
			return err
		}
		p.file, p.named, p.refused = b.File, "", false
	}
	if p.space != "" && (b.Space != "" || !slices.Contains(spaceless, b.Format)) {
		p.holding = true
	}
	if p.refused || len(b.Messages) == 0 {
		return nil
	}
	fail := func(line int, err error) error {
		return p.send(ctx, pack{fault: &formats.RecordError{File: b.File, Line: line, Err: err}})
	}
	if p.named = cmp.Or(p.named, b.Space); p.holding && b.Space != "" && b.Space != p.named {
		p.refused = true
		p.dropFile()
		return fail(b.Messages[0].Line, fmt.Errorf("the file names several spaces (%.40q and %.40q), so none of it goes into %q: read it without --space",
			p.named, b.Space, p.space))
	}
	space := cmp.Or(p.space, b.Space, DefaultSpace)
	_, badSpace := p.memory.Space(space)
	for _, m := range b.Messages {
		checked, err := p.memory.messageLimits().Check([]ledger.Message{{
			ID: m.ID, Conversation: b.Conversation, Role: m.Role, Speaker: m.Speaker, Content: m.Text, Time: m.Time, Metadata: m.Metadata,
		}})
		if refusal, ok := errors.AsType[*InputError](err); ok {
			refusal.Field = strings.TrimPrefix(refusal.Field, "messages[0].")
		}
		if err = cmp.Or(badSpace, err); err != nil {
			err = fail(m.Line, err)
		} else {
			err = p.put(ctx, space, m.Line, checked[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) put(ctx context.Context, space string, line int, m storage.Message) error {
	key := space
	if p.holding {
		key = heldKey
	}
	open := p.open[key]
	if open == nil {
		open = &pack{Space: space, File: p.file, Line: line}
		p.open[key] = open
	}
	open.Messages = append(open.Messages, m)
	p.messages, p.bytes = p.messages+1, p.bytes+len(m.Text)+len(m.Metadata)
	switch {
	case p.messages >= openMessages || p.bytes >= openBytes:
		return p.closeAll(ctx)
	case len(open.Messages) >= p.packSize():
		return p.close(ctx, key)
	}
	return nil
}

// packSize grows with the import. A small transaction keeps other writers
// waiting less. But IDs are hashes, so the larger the indexes on them, the more
// pages it rewrites for each message, and a long import would slow down.
func (p *packer) packSize() int { return min(max(p.packed/8, leastPack), largestPack) }

// heldKey, which is no space's name, is that of the held file's open pack.
const heldKey = "~held"

// remove takes a pack out of the open ones.
func (p *packer) remove(key string) (closed pack) {
	if open := p.open[key]; open != nil {
		closed = *open
	}
	delete(p.open, key)
	for _, m := range closed.Messages {
		p.messages, p.bytes = p.messages-1, p.bytes-len(m.Text)-len(m.Metadata)
	}
	closed.BytesRead = p.bytesRead.Load()
	return closed
}

func (p *packer) close(ctx context.Context, key string) error {
	closed := p.remove(key)
	p.packed += len(closed.Messages)
	switch {
	case len(closed.Messages) == 0:
		return nil
	case key == heldKey:
		if err := p.held.Push(closed); err != nil {
			return fmt.Errorf("hold %s back until its spaces are known: %w", closed.File, err)
		}
		return nil
	}
	return p.send(ctx, closed)
}

func (p *packer) closeAll(ctx context.Context) error {
	for _, key := range slices.Sorted(maps.Keys(p.open)) {
		if err := p.close(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// endFile lets a held file through, after what came before it. Its last
// messages stay open, to share a transaction with the next small files.
func (p *packer) endFile(ctx context.Context) error {
	if !p.holding {
		return nil
	}
	p.holding = false
	if p.held.Len() > 0 {
		if err := p.close(ctx, p.space); err != nil {
			return err
		}
		if err := p.held.Drain(func(held pack) error { return p.send(ctx, held) }); err != nil {
			return err
		}
	}
	rest := p.remove(heldKey)
	for _, m := range rest.Messages {
		if err := p.put(ctx, p.space, rest.Line, m); err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) dropFile() {
	p.remove(heldKey)
	p.held.Discard()
}

func (p *packer) send(ctx context.Context, next pack) error {
	select {
	case p.out <- next:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
