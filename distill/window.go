package distill

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text/tokens"
	"github.com/recollect/recollect/prompts"
)

const (
	// A reply may take leastReply tokens and twice its window's, up to mostReply.
	leastReply, mostReply = 1024, 8000
	// reclips is how often a lone message that is too much for the model is clipped further.
	reclips = 2
)

// permanentError is a failure of a single message, which another attempt would only repeat.
type permanentError struct {
	message graph.Source
	cause   error
}

func (e permanentError) Unwrap() error { return e.cause }

func (e permanentError) Error() string {
	fate := "is too much for the model, even clipped"
	if errors.Is(e.cause, llm.ErrRefused) {
		fate = "was refused, and has no notes: forget it, edit it, or retry with another model"
	}
	return fmt.Sprintf("message %q of conversation %q %s: %v", e.message.Message, e.message.Conversation, fate, e.cause)
}

// distil has the model read a window, and commits the valid part of its reply.
func (t *task) distil(ctx context.Context) error {
	var window []storage.Message
	var e *excerpt
	if err := t.persist(ctx, func() (err error) {
		window, e, err = t.read(ctx)
		return err
	}); err != nil {
		return err
	}
	if len(window) == 0 { // all forgotten
		return t.finish(func(tx storage.Tx) error { return queue.Finish(t.writes, tx, t.job) })
	}

	maxTokens := min(leastReply+2*t.job.Tokens, mostReply)
	var reply prompts.DistillReply
	err := t.ask(ctx, e.prompt(t.cfg.Guidance), maxTokens, &reply)
	refused := errors.Is(err, llm.ErrRefused)
	if (refused || tooMuch(err)) && len(window) > 1 {
		return t.split(window)
	}
	if refused && len(e.lines)+len(e.notes)+len(e.tags) > 1 { // the cause may be in what came with it
		e = newExcerpt(window, nil, queue.PersonTokens)
		err = t.ask(ctx, e.prompt(t.cfg.Guidance), maxTokens, &reply)
	}
	for i := 1; tooMuch(err) && i <= reclips; i++ {
		// The request has to differ even where the message is short already.
		if maxTokens /= 2; errors.Is(err, llm.ErrTruncated) {
			maxTokens *= 3
		}
		e = newExcerpt(window, nil, max(queue.PromptTokens(window[0])>>(2*i-1), 100))
		err = t.ask(ctx, e.prompt(t.cfg.Guidance), maxTokens, &reply)
	}
	if tooMuch(err) || errors.Is(err, llm.ErrRefused) {
		return permanentError{window[0].Source, err}
	}
	if err != nil {
		return err
	}
	return t.commit(e.check(reply, &t.cfg))
}

func tooMuch(err error) bool {
	return errors.Is(err, llm.ErrTruncated) || errors.Is(err, llm.ErrTooLong)
}

// read gathers what the prompt shows.
func (t *task) read(ctx context.Context) ([]storage.Message, *excerpt, error) {
	if live, err := ledger.Live(ctx, t.space); err != nil || !live {
		return nil, nil, err
	}
	window, err := t.space.Messages(ctx, t.job.Messages)
	if err != nil {
		return nil, nil, err
	}
	window = byConversation(window)
	before, err := earlier(ctx, t.space, window)
	if err != nil {
		return nil, nil, err
	}
	e := newExcerpt(window, before, queue.PersonTokens)
	e.known, err = t.findKnown(ctx, e)
	return window, e, err
}

// ask makes one call, and counts its cost.
func (t *task) ask(ctx context.Context, prompt interface{ Request() (llm.Request, error) }, maxTokens int, reply any) error {
	req, err := prompt.Request()
	if err != nil {
		return err
	}
	req.MaxTokens = maxTokens
	used, err := t.cfg.Model.Call(ctx, req, reply)
	t.done.spend(Cost{Calls: used.Calls, InputTokens: used.InputTokens, OutputTokens: used.OutputTokens})
	return err
}

func (t *task) commit(proposal ledger.Proposal, refused map[string]int) error {
	proposal.Shown.Removals = t.state.Removals
	var outcome ledger.Outcome
	err := t.finish(func(tx storage.Tx) error {
		job, err := queue.Held(t.writes, tx, t.job) // it may have lost messages to another window
		if err != nil {
			return err
		}
		if err := tx.DeleteJobs(t.writes, []graph.ID{job.ID}); err != nil {
			return err
		}
		if outcome, err = t.cfg.Ledger.Commit(t.writes, tx, job, proposal); err != nil {
			return err
		}
		overlapped, err := queue.EndWindow(t.writes, tx, t.mark)
		if err != nil || !overlapped || t.cfg.NoEvolution || len(proposal.Statements) == 0 {
			return err
		}
		return queue.Reconcile(t.writes, tx, changeableSources(proposal), time.Now())
	})
	if err == nil {
		t.done.Windows++
		t.done.committed(outcome)
		t.done.refuse(refused)
	}
	return err
}

func (t *task) split(window []storage.Message) error {
	err := t.finish(func(tx storage.Tx) error { return queue.Split(t.writes, tx, t.job, window, time.Now()) })
	if err == nil {
		t.done.Splits++
	}
	return err
}

// finish runs a task's last transaction. It adds the task's calls to the
// space's totals, unless that would bring a forgotten space back.
func (t *task) finish(fn func(storage.Tx) error) error {
	return t.update(func(tx storage.Tx) error {
		if err := fn(tx); err != nil || t.done.Calls == 0 {
			return err
		}
		if live, err := ledger.Live(t.writes, tx); err != nil || !live {
			return err
		}
		return changeState(t.writes, tx, func(s *ledger.State) { s.Usage = ledger.Usage(t.done.cost().plus(Cost(s.Usage))) })
	})
}

func changeState(ctx context.Context, tx storage.Tx, change func(*ledger.State)) error {
	was, err := ledger.ReadState(ctx, tx)
	state := was
	if change(&state); err != nil || state == was {
		return err
	}
	return state.Write(ctx, tx)
}

// Cost estimates what windows of a total size will cost if no call fails. The
// output is the rougher guess, since the model decides how much to note.
func (r *Runner) Cost(windows, size int) Cost {
	const emptyReply = 25
	return Cost{Calls: windows, InputTokens: windows*r.overhead + size, OutputTokens: windows*emptyReply + size}
}

// overhead estimates what a prompt holds beside its window's messages.
func overhead(guidance string) int {
	req, _ := prompts.Distill{Guidance: guidance}.Request() // the system part needs no rendering
	return tokens.Estimate(req.System) + tokens.Estimate(string(req.Schema)) + knownTokens + contextTokens
}
