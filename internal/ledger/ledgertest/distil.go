package ledgertest

import (
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// Distiller stands in for a model.
type Distiller func(window []storage.Message) ledger.Proposal

var sentence = regexp.MustCompile(`(\w+) (lives in|no longer lives in|likes|no longer likes|visited|is short for) (\w+)`)

// Distil understands "X lives in Y" (one at a time), "X likes Y" (any number),
// both with "no longer", "X visited Y" (an event, in the topic "Travel") and
// "X is short for Y". Like a model, it lets words stray: each context line ends
// with the last word of the window.
func Distil(window []storage.Message) (p ledger.Proposal) {
	words := strings.Fields(window[len(window)-1].Text)
	for _, m := range window {
		for _, match := range sentence.FindAllStringSubmatch(m.Text, -1) {
			who, verb, what := match[1], match[2], match[3]
			s := Fact(m, who, "likes", what, match[0])
			s.Context, s.Influences, s.Negated = "Said before "+words[len(words)-1], Keys(window), strings.HasPrefix(verb, "no")
			switch verb {
			case "lives in", "no longer lives in":
				s.Attribute, s.Single, s.Tags = "city", true, []graph.Label{text.Tag("home")}
			case "visited":
				s.Kind = graph.Event
				topic := s
				topic.Kind, topic.Topic, topic.Text = graph.Topic, "Travel", "Trips, lately to "+what
				p.Statements = append(p.Statements, topic)
			case "is short for":
				p.Aliases = append(p.Aliases, ledger.Alias{Name: text.Cue(who), Of: text.Cue(what), Sources: s.Sources, Influences: s.Influences})
				continue
			}
			p.Statements = append(p.Statements, s)
		}
	}
	return p
}

// Fact returns a statement that rests on one message.
func Fact(m storage.Message, subject, attribute, value, wording string) ledger.Statement {
	return ledger.Statement{
		Kind: graph.Fact, Text: wording, Subject: text.Cue(subject), Attribute: attribute, Value: value,
		Cues: []graph.Label{text.Cue(value)}, Tags: []graph.Label{text.Tag(attribute)}, Sources: []graph.ID{m.Key()},
	}
}

// Keys returns the keys of messages.
func Keys(messages []storage.Message) []graph.ID {
	var keys []graph.ID
	for _, m := range messages {
		keys = append(keys, m.Key())
	}
	return keys
}

// Windows returns the windows that are queued, in order.
func (w *World) Windows() []storage.Job {
	w.T.Helper()
	jobs, err := w.Ledger.Store.Jobs(w.T.Context(), storage.JobQuery{Space: w.Name(), Kind: storage.WindowJob, Limit: 10000})
	require.NoError(w.T, err)
	return jobs
}

// Read has d read a window, as a worker would before it commits.
func (w *World) Read(job storage.Job, d Distiller) ledger.Proposal {
	w.T.Helper()
	state, err := ledger.ReadState(w.T.Context(), w.Graph)
	require.NoError(w.T, err)
	window, err := w.Graph.Messages(w.T.Context(), job.Messages)
	require.NoError(w.T, err)
	p := d(window)
	p.Shown.Removals, p.Shown.Messages = state.Removals, window
	return p
}

// Commit commits a proposal and finishes its window.
func (w *World) Commit(job storage.Job, p ledger.Proposal) (o ledger.Outcome, err error) {
	ctx := w.T.Context()
	err = w.Graph.Update(ctx, func(tx storage.Tx) (err error) {
		if err := queue.Finish(ctx, tx, job); err != nil {
			return err
		}
		o, err = w.Ledger.Commit(ctx, tx, job, p)
		return err
	})
	return o, err
}

// Drain distils until no window is left, and returns the outcome of the last.
func (w *World) Drain(d Distiller) (o ledger.Outcome) {
	w.T.Helper()
	for rounds := 0; ; rounds++ {
		jobs := w.Windows()
		if len(jobs) == 0 {
			return o
		}
		require.Less(w.T, rounds, 1000, "windows keep queueing each other")
		var err error
		o, err = w.Commit(jobs[0], w.Read(jobs[0], d))
		require.NoError(w.T, err)
	}
}
