package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/eval/internal/report"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/storage"
)

// memory is a Memory under one set of distillation settings. Their fingerprint is in
// the name of each of its spaces, so no other settings can come upon one.
type memory struct {
	*recollect.Memory
	prefix  string
	model   bool // a model distils
	fresh   bool // what a space holds already is forgotten first
	discard bool
}

func (r *run) memoryNames() []string {
	if r.hasArm(unevolvedArm) {
		return []string{productMemory, unevolvedArm}
	}
	return []string{productMemory}
}

func (r *run) openMemories(ctx context.Context) (err error) {
	r.memories = map[string]*memory{}
	for _, name := range r.memoryNames() {
		o := r.opts.Memory
		o.Distill.NoEvolution = o.Distill.NoEvolution || name == unevolvedArm
		o.LLM.RequestsPerMinute = r.requestShare()
		o.Limits.IndexBytes = cmp.Or(o.Limits.IndexBytes, 128<<20) // a sample is never come back to
		settings := r.settingsFingerprint(o)
		m := &memory{
			prefix: "eval-" + settings + "-", model: o.LLM.DistillModel != "",
			fresh: r.opts.Fresh && o.Store != "", discard: r.opts.Discard || r.plan.tooLargeToKeep(),
		}
		if o.Store == "" {
			if o.Store, err = r.ownStore(settings, m.discard); err != nil {
				return fmt.Errorf("make the evaluation's store: %w", err)
			}
		}
		if r.opts.NoCache {
			o.CacheDir = ""
		}
		if m.Memory, err = recollect.Open(ctx, o); err != nil {
			return err
		}
		r.memories[name], r.closers = m, append(r.closers, m.Close)
	}
	return nil
}

// ownStore returns a SQLite file in the cache that serves these settings alone.
func (r *run) ownStore(settings string, temporary bool) (path string, err error) {
	stores, name := filepath.Join(r.opts.Memory.CacheDir, "stores"), r.bench.Name+"-"+settings
	if err := os.MkdirAll(stores, 0o700); err != nil {
		return "", err
	}
	dir := filepath.Join(stores, name)
	switch {
	case temporary:
		if dir, err = os.MkdirTemp(stores, name+"-*"); err == nil {
			r.closers = append(r.closers, func() error { return os.RemoveAll(dir) })
		}
	case r.opts.Fresh:
		err = os.RemoveAll(dir)
	}
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	return filepath.Join(dir, "memory.db"), err
}

// fill gives a space the sample's messages, and reports whether it had them
// already. They are added in one transaction, so any message means all.
func (m *memory) fill(ctx context.Context, space *recollect.Space, s *dataset.Sample) (reused bool, err error) {
	held, err := space.Conversations(ctx, recollect.Paging{Limit: 1})
	if err != nil {
		return false, err
	}
	if len(held.Items) > 0 {
		status, err := m.Status(ctx, space.Name())
		// A worker on a shared store may have distilled what was to stay as it is.
		if meddled := !m.model && status.Spent.Calls > 0; err != nil || !meddled && !m.fresh {
			return true, cmp.Or(err, finishImport(ctx, space, s))
		}
		if _, err := space.Forget(ctx, recollect.Forget{All: true}); err != nil {
			return false, err
		}
	}
	return false, addHistory(ctx, space, s)
}

// finishImport completes an import that an earlier run may have left unfinished.
// A space that has been distilled further since then was complete.
func finishImport(ctx context.Context, space *recollect.Space, s *dataset.Sample) error {
	if s.Export == "" {
		return nil
	}
	if err := addHistory(ctx, space, s); !errors.Is(err, recollect.ErrConflict) {
		return err
	}
	return nil
}

// addHistory is the one way from a sample into memory.
func addHistory(ctx context.Context, space *recollect.Space, s *dataset.Sample) (err error) {
	if s.Export != "" {
		file, err := os.Open(s.Export)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = space.Import(ctx, file)
		return err
	}
	var messages []recollect.Message
	for conversation, turn := range s.Messages() {
		messages = append(messages, recollect.Message{
			ID: turn.ID, Conversation: conversation, Role: turn.Role, Speaker: turn.Speaker, Content: turn.Text, Time: turn.Time,
		})
	}
	if len(messages) > 0 {
		_, err = space.Add(ctx, messages, recollect.AddOptions{History: true, Restore: true})
	}
	return err
}

// distil finishes the space's work. Windows that the model keeps failing on are
// counted; any other work that is left over would falsify the figures.
func (m *memory) distil(ctx context.Context, space string) (d report.Distillation, err error) {
	if _, err := m.Retry(ctx, space); err != nil {
		return d, err
	}
	// One window at a time, so that each sees the notes of all before it.
	work, failure := m.Work(ctx, recollect.WorkOptions{Space: space, Parallel: 1})
	if work.Stopped != "done" {
		return d, cmp.Or(failure, fmt.Errorf("distillation stopped: %s", work.Stopped))
	}
	status, err := m.Status(ctx, space)
	if err != nil {
		return d, err
	}
	d.Usage = llm.Usage{Calls: status.Spent.Calls, InputTokens: status.Spent.InputTokens, OutputTokens: status.Spent.OutputTokens}
	for _, f := range status.Failures {
		if f.Kind == string(storage.WindowJob) && f.Parked {
			d.FailedWindows, d.Failure = d.FailedWindows+f.Jobs, f.Cause
		}
	}
	if status.Pending > 0 || status.Failed > d.FailedWindows {
		cause := cmp.Or(failure, errors.New(strings.Join(work.Warnings, "; ")))
		return d, fmt.Errorf("memory could not be built in full (to measure without vectors, use --embedder none): %w", cause)
	}
	return d, nil
}
