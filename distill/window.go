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
	// squeezes is how often a lone message that is too much for the model is clipped further.
	squeezes = 2
)

// errHopeless marks a failure that another attempt would only repeat.
var errHopeless = errors.New("a single message is too much for the model, even clipped")

// reading is a window as it was read from the store.
type reading struct {
	window []storage.Message
	sheet  *sheet
}

// distil has the model read a window, and commits what stands of its reply.
func (t *task) distil(ctx context.Context) error {
	var r reading
	if err := t.persist(ctx, func() (err error) {
		r, err = t.read(ctx)
		return err
	}); err != nil {
		return err
	}
	if len(r.window) == 0 { // all forgotten
		return t.update(func(tx storage.Tx) error { return queue.Finish(t.writes, tx, t.job) })
	}

	room := min(leastReply+2*t.job.Tokens, mostReply)
	reply, err := t.ask(ctx, r.sheet, room)
	if tooMuch(err) && len(r.window) > 1 {
		return t.split(r.window)
	}
	for i := 1; tooMuch(err); i++ {
		if i > squeezes {
			return fmt.Errorf("%w: %w", errHopeless, err)
		}
		// The request has to differ even where the message is short already.
		if room /= 2; errors.Is(err, llm.ErrTruncated) {
			room *= 3
		}
		r.sheet = newSheet(r.window, nil, max(queue.PromptTokens(r.window[0])>>(2*i-1), 100))
		reply, err = t.ask(ctx, r.sheet, room)
	}
	if err != nil {
		return err
	}
	proposal, refused := r.sheet.check(reply, &t.cfg)
	proposal.Shown.Removals = t.state.Removals
	return t.commit(proposal, refused)
}

func tooMuch(err error) bool {
	return errors.Is(err, llm.ErrTruncated) || errors.Is(err, llm.ErrTooLong)
}

// read gathers what the prompt shows.
func (t *task) read(ctx context.Context) (r reading, err error) {
	if live, err := ledger.Live(ctx, t.space); err != nil || !live {
		return r, err
	}
	if r.window, err = t.space.Messages(ctx, t.job.Messages); err != nil {
		return r, err
	}
	r.window = byConversation(r.window)
	before, err := earlier(ctx, t.space, r.window)
	if err != nil {
		return r, err
	}
	r.sheet = newSheet(r.window, before, queue.PersonTokens)
	r.sheet.known, err = t.recall(ctx, r.sheet, t.state.Generation)
	return r, err
}

func (t *task) ask(ctx context.Context, s *sheet, room int) (reply prompts.DistillReply, err error) {
	req, err := s.prompt(t.cfg.Guidance).Request()
	if err != nil {
		return reply, err
	}
	req.MaxTokens = room
	used, err := t.cfg.Model.Call(ctx, req, &reply)
	t.done.spend(used)
	t.unpaid.Add(used)
	return reply, err
}

func (t *task) commit(proposal ledger.Proposal, refused map[string]int) error {
	var outcome ledger.Outcome
	err := t.update(func(tx storage.Tx) error {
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
		return t.pay(tx)
	})
	if err == nil {
		t.done.committed(outcome)
		t.done.refuse(refused)
	}
	return err
}

// split halves a window by size, between two conversations if that is nearly as even.
func (t *task) split(window []storage.Message) error {
	total := 0
	for _, m := range window {
		total += queue.PromptTokens(m)
	}
	at, least, first := 1, 2*total, 0
	for i := 1; i < len(window); i++ {
		first += queue.PromptTokens(window[i-1])
		uneven := max(first, total-first)
		if window[i-1].Conversation == window[i].Conversation {
			uneven += total / 6
		}
		if uneven < least {
			at, least = i, uneven
		}
	}
	err := t.update(func(tx storage.Tx) error {
		if err := queue.Split(t.writes, tx, t.job, window[:at], window[at:], time.Now()); err != nil {
			return err
		}
		return t.pay(tx)
	})
	if err == nil {
		t.done.Splits++
	}
	return err
}

// pay adds the task's calls to the space's totals, unless that would bring a
// forgotten space back.
func (t *task) pay(tx storage.Tx) error {
	if t.unpaid == (llm.Usage{}) {
		return nil
	}
	if live, err := ledger.Live(t.writes, tx); err != nil || !live {
		return err
	}
	return changeState(t.writes, tx, func(s *ledger.State) {
		s.Usage.Calls += t.unpaid.Calls
		s.Usage.InputTokens += t.unpaid.InputTokens
		s.Usage.OutputTokens += t.unpaid.OutputTokens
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

// Cost is model calls and their tokens.
type Cost struct {
	Calls        int `json:"llm_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Cost estimates what windows of a total size will cost if no call fails. The
// output is the rougher guess, since the model decides how much to note.
func (r *Runner) Cost(windows, size int) Cost {
	const emptyReply = 25
	return Cost{Calls: windows, InputTokens: windows*r.overhead + size, OutputTokens: windows*emptyReply + size/2}
}

// overhead estimates what a prompt holds beside its window's messages.
func overhead(guidance string) int {
	req, _ := prompts.Distill{Guidance: guidance}.Request() // the system part needs no rendering
	return tokens.Estimate(req.System) + tokens.Estimate(string(req.Schema)) + knownTokens + contextTokens
}
