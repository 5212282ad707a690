// Package index finds where to enter the graph. It keeps, for each space in
// use, the terms, vectors and times of its contents in memory, with statistics
// of that space alone. It holds no message text: terms, tags and names are
// hashes. It catches up from the space's change log before every use, so that a
// write by any process is seen at once and never forces a reload.
package index

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
)

// AliasKind is the kind of the records that join two names of one thing.
const AliasKind = "alias"

// Ref is the number of a content in a View.
type Ref int32

// None is the Ref of no content.
const None Ref = -1

type posting struct {
	doc   Ref
	count uint16
}

// index is the contents of one space. Docs are only ever appended: a changed
// content dies and is added anew, so a View's numbers stay good.
type index struct {
	mu      sync.RWMutex
	epoch   string
	seq     int64  // the last change taken in
	settled int64  // the head at which changes and aliases were last complete
	model   string // of the vectors that are kept

	docs     []Doc
	state    []docState
	byID     map[graph.ID]Ref
	postings map[Hash][]posting
	messages map[Hash][]Ref // the passages of each message
	threads  [][]Ref        // the passages of each conversation, in order
	threadOf map[Hash]int32
	tagOf    map[Hash]int32
	tagCount int32                 // the numbers given out
	speakers map[Hash]map[Hash]int // a term of a name, to the speakers who bear it and their contents
	vectors  vec.Matrix
	aliases  map[graph.ID][]graph.Label

	remains []Ref // dead docs that still have their terms
	deleted bool  // a content has been deleted since the last purge

	terms      int64 // in all living docs
	retracted  int   // living docs that are
	handFacts  int   // living docs that hold one
	entryBytes int64
	foreign    map[string]int // living docs with a vector of another model
}

// docState is what changes about a doc.
type docState struct {
	thread   int32 // its conversation, or -1
	tag      int32 // its main tag, or -1
	dead     bool
	embedded bool
	model    *string // of a vector that is not kept
	digest   Hash    // of its entry and tags
}

func newIndex(epoch, model string) *index {
	return &index{
		epoch: epoch, model: model, byID: map[graph.ID]Ref{}, postings: map[Hash][]posting{}, messages: map[Hash][]Ref{},
		threadOf: map[Hash]int32{}, tagOf: map[Hash]int32{}, speakers: map[Hash]map[Hash]int{}, foreign: map[string]int{},
	}
}

// apply takes in a page of the change log.
func (x *index) apply(changes []storage.Change) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, c := range changes {
		ref, known := x.byID[c.Content]
		tags := HashAll(c.Tags)
		digest := HashOf(string(c.Entry))
		for _, tag := range tags {
			digest = digest*31 + tag
		}
		if known && x.state[ref].digest != digest {
			x.remove(ref)
			known = false
		}
		if c.Entry != nil {
			if !known {
				d, err := unpack(c.Content, bytes.Clone(c.Entry))
				if err != nil {
					return fmt.Errorf("content %s: %w; export the space and import it again", c.Content, err)
				}
				d.Tags = tags
				ref = x.add(d, digest)
			}
			x.setVector(ref, c.Model, c.Vector)
		}
		x.seq, x.deleted = c.Seq, x.deleted || c.Entry == nil
	}
	return nil
}

func (x *index) add(d Doc, digest Hash) Ref {
	ref := Ref(len(x.docs))
	x.docs, x.state = append(x.docs, d), append(x.state, docState{thread: -1, tag: x.tagNumber(d.Tags), digest: digest})
	x.byID[d.ID] = ref
	x.entryBytes += int64(len(d.lists))
	x.count(&d, 1)
	for term, n := range d.list(termList).runs {
		x.postings[term] = append(x.postings[term], posting{ref, uint16(min(n, 1<<16-1))})
	}
	if d.Kind != graph.Passage || d.list(sourceList).len() == 0 {
		return ref
	}
	message := d.list(sourceList).at(0)
	x.messages[message] = append(x.messages[message], ref)
	thread, ok := x.threadOf[d.Conversation]
	if !ok {
		thread = int32(len(x.threads))
		x.threadOf[d.Conversation], x.threads = thread, append(x.threads, nil)
	}
	x.state[ref].thread = thread
	x.threads[thread] = slices.Insert(x.threads[thread], x.place(thread, ref), ref)
	return ref
}

// place returns where a passage stands, or would stand, in its conversation.
func (x *index) place(thread int32, ref Ref) int {
	at, _ := slices.BinarySearchFunc(x.threads[thread], ref, func(a, b Ref) int {
		da, db := &x.docs[a], &x.docs[b]
		return cmp.Or(cmp.Compare(da.Position, db.Position), cmp.Compare(da.Part, db.Part), cmp.Compare(a, b))
	})
	return at
}

// remove leaves a doc's postings in place until a purge: every reader passes over the dead.
func (x *index) remove(ref Ref) {
	d, state := &x.docs[ref], &x.state[ref]
	x.setVector(ref, "", nil)
	x.count(d, -1)
	state.dead, x.remains = true, append(x.remains, ref)
	delete(x.byID, d.ID)
	if state.thread < 0 {
		return
	}
	at := x.place(state.thread, ref)
	x.threads[state.thread] = slices.Delete(x.threads[state.thread], at, at+1)
	message := d.list(sourceList).at(0)
	if x.messages[message] = slices.DeleteFunc(x.messages[message], func(r Ref) bool { return r == ref }); len(x.messages[message]) == 0 {
		delete(x.messages, message)
	}
}

// count adds a doc to the space's statistics, or takes it out.
func (x *index) count(d *Doc, sign int) {
	x.terms += int64(sign) * int64(d.Length)
	if d.Is(HoldsFact) {
		x.handFacts += sign
	}
	if d.Is(Retracted) {
		x.retracted += sign
	}
	names := d.list(speakerList)
	for i := range names.len() {
		bearers := x.speakers[names.at(i)]
		if bearers == nil {
			bearers = map[Hash]int{}
			x.speakers[names.at(i)] = bearers
		}
		if bearers[d.Speaker] += sign; bearers[d.Speaker] == 0 {
			delete(bearers, d.Speaker)
		}
		if len(bearers) == 0 {
			delete(x.speakers, names.at(i))
		}
	}
}

func (x *index) setVector(ref Ref, model string, vector []byte) {
	state := &x.state[ref]
	if state.model != nil {
		if x.foreign[*state.model]--; x.foreign[*state.model] == 0 {
			delete(x.foreign, *state.model)
		}
		state.model = nil
	}
	switch {
	case model != "" && model == x.model:
		x.vectors.Set(int(ref), vector)
		state.embedded = true
		return
	case model != "" && x.model != "":
		other := model
		state.model = &other
		x.foreign[model]++
	}
	if state.embedded {
		x.vectors.Set(int(ref), nil)
		state.embedded = false
	}
}

func (x *index) loadAliases(ctx context.Context, sp storage.Space) error {
	aliases := map[graph.ID][]graph.Label{}
	for after := graph.ID(""); ; {
		records, err := sp.ListRecords(ctx, AliasKind, after, pageSize)
		if err != nil {
			return err
		}
		for _, r := range records {
			var a struct{ Name, Of graph.Label }
			if err := json.Unmarshal(r.Data, &a); err != nil {
				return fmt.Errorf("alias %s: %w", r.ID, err)
			}
			if a.Name.ID != "" && a.Of.ID != "" {
				aliases[a.Name.ID] = append(aliases[a.Name.ID], a.Of)
				aliases[a.Of.ID] = append(aliases[a.Of.ID], a.Name)
			}
			after = r.ID
		}
		if len(records) < pageSize {
			break
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.aliases = aliases
	return nil
}

// wasteful reports whether the dead have come to outnumber the living.
func (x *index) wasteful() bool { return len(x.docs) > 2*len(x.byID)+10_000 }

// size estimates the bytes that the index takes.
func (x *index) size() int64 {
	const base, perDoc, perTerm = 2048, 380, 80
	return base + perDoc*int64(len(x.docs)) + perTerm*int64(len(x.postings)) + 2*x.entryBytes + int64(x.vectors.Bytes())
}
