package recollect

import (
	"cmp"
	"context"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
)

// Forget says what to forget. Conversation, Message and Before narrow each
// other down, while Episode and All stand alone. The zero value is refused.
type Forget struct {
	Conversation string `json:"conversation,omitempty"`
	Message      string `json:"message,omitempty"` // needs Conversation
	// Before selects what was said before this time, or stored before it if
	// the time of saying is unknown. By itself it covers episodes too.
	Before  time.Time `json:"before,omitzero"`
	Episode string    `json:"episode,omitempty"`
	All     bool      `json:"all,omitempty"`     // the whole space
	DryRun  bool      `json:"dry_run,omitempty"` // count, and change nothing
}

// Forgotten counts what was forgotten, or would be.
type Forgotten struct {
	Messages int `json:"messages"`
	Passages int `json:"passages"`
	Notes    int `json:"notes" doc:"Deleted, or cut back to what other messages say."`
	Episodes int `json:"episodes"`
}

// Forget removes messages or episodes and the notes that cite them or carry
// words which only they supplied, with no model call. Other
// sources of that text are queued to be distilled
// again. Tombstones, which hold no text, keep a History from bringing it back.
//
// Forgetting what is not there is no error, so a call that was cut off can be
// repeated. A space cannot be recalled from the moment its erasure begins, and
// any worker finishes that.
func (s *Space) Forget(ctx context.Context, f Forget) (Forgotten, error) {
	if err := f.check(); err != nil {
		return Forgotten{}, err
	}
	forgotten, err := s.memory.ledger().Forget(ctx, s.store, f.selection())
	if !f.DryRun {
		s.memory.indexes.Forget(ctx, s.store)
		if f.Conversation == "" {
			s.memory.episodeIndexes.Drop(s.Name())
		}
		s.memory.wake()
	}
	return Forgotten(forgotten), err
}

// ForgetPreview is what forgetting would do.
type ForgetPreview struct {
	Messages     int    `json:"messages"`
	Episodes     int    `json:"episodes"`
	DeletedNotes int    `json:"deleted_notes"`
	TrimmedNotes int    `json:"trimmed_notes" doc:"Notes that stay, cut back to what other messages say."`
	Deleted      []Note `json:"deleted" doc:"The first 50 of deleted_notes, or none for a whole space."`
	Trimmed      []Note `json:"trimmed" doc:"The first 50 of trimmed_notes, as they are now."`
}

const previewedNotes = 50

// PreviewForget says which notes [Space.Forget] would delete and which it would
// cut back. It forgets in a transaction that it then undoes, so other writers to
// the space wait for it. DryRun only counts, and is cheaper.
func (s *Space) PreviewForget(ctx context.Context, f Forget) (ForgetPreview, error) {
	f.DryRun = true
	counts, err := s.Forget(ctx, f)
	preview := ForgetPreview{Messages: counts.Messages, Episodes: counts.Episodes, DeletedNotes: counts.Notes, Deleted: []Note{}, Trimmed: []Note{}}
	if err != nil || f.All || counts.Messages == 0 {
		return preview, err
	}
	deleted, trimmed, err := s.memory.ledger().PreviewForget(ctx, s.store, f.selection())
	preview.DeletedNotes, preview.Deleted = len(deleted), mapSlice(deleted[:min(len(deleted), previewedNotes)], s.noteOf)
	preview.TrimmedNotes, preview.Trimmed = len(trimmed), mapSlice(trimmed[:min(len(trimmed), previewedNotes)], s.noteOf)
	return preview, err
}

func (f Forget) selection() ledger.Selection {
	selection := ledger.Selection{Conversation: f.Conversation, Message: f.Message, Before: f.Before, All: f.All, DryRun: f.DryRun}
	if f.Episode != "" {
		selection.Episode = graph.NewID("episode", f.Episode)
	}
	return selection
}

func (f Forget) check() error {
	part := f.Conversation != "" || f.Message != "" || !f.Before.IsZero()
	switch {
	case !part && f.Episode == "" && !f.All:
		return invalid.Field("forget", "names nothing: give a conversation, a message, a time, an episode, or all")
	case f.All && (part || f.Episode != ""):
		return invalid.Field("all", "means the whole space, and cannot be narrowed down: leave out either it or the rest")
	case f.Episode != "" && part:
		return invalid.Field("episode", "cannot be combined with a conversation, a message or a time")
	case f.Message != "" && f.Conversation == "":
		return invalid.Field("conversation", "is needed to forget a message, whose id is unique only within it")
	}
	return cmp.Or(invalid.Text("conversation", f.Conversation, ledger.NameBytes), invalid.Text("message", f.Message, ledger.NameBytes))
}
