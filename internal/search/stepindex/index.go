// Package stepindex finds the episodes and steps of a space that resemble a
// query. It keeps one index for each space in the process, the same for every
// store, and catches it up from the space's change log. An index holds hashes,
// numbers and vectors, and no text.
package stepindex

import (
	"strings"
	"time"
	"unicode"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/search/vec"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// Index is the episodes of one space. The zero value is empty.
type Index struct {
	epoch, model string
	seq          int64

	vocabulary             interner[term]
	tasks, states, actions corpus
	forms                  []actionForm // by action
	episodes               map[graph.ID]*episode
	steps, embedded        int // in all episodes
	noiseCurrent           bool
}

type episode struct {
	key, revision  graph.ID
	time, storedAt time.Time
	reward         *float64
	metadata       []index.Hash
	task           int32
	steps          []step
	embedded       int // how many of its leading steps have had their vectors loaded
	noise          float64
	noiseCurrent   bool
}

type step struct{ state, action int32 }

// actionForm is two hashes by which actions are compared loosely.
type actionForm struct {
	verb  uint64 // its first word, or the name of its tool
	shape uint64 // all of it but case and digits
}

func formOf(action string) actionForm {
	action = text.Fold(strings.TrimSpace(text.Head(action, termBytes)))
	verb := action
	if i := strings.IndexFunc(action, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("([{:", r) }); i > 0 {
		verb = action[:i]
	}
	shape := strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, action)
	return actionForm{hash(verb), hash(shape)}
}

// HasVectors reports whether any step could be compared with a query's vector.
func (x *Index) HasVectors() bool { return x.embedded > 0 }

// Vectors returns those vectors of a task and a state that the index has, which
// saves making them again.
func (x *Index) Vectors(task, state string) (taskVector, stateVector vec.Vector) {
	return x.tasks.vectorOf(task), x.states.vectorOf(state)
}

// Embedded returns how many of an episode's first steps have vectors of a model.
func Embedded(e *storage.Episode, model string) int {
	if model == "" || e.Model != model {
		return 0
	}
	return e.Embedded
}

// put adds or updates an episode, and returns the span of steps that must still be read.
func (x *Index) put(stored *storage.Episode) storage.StepSpan {
	e, vectors := x.episodes[stored.Key], Embedded(stored, x.model)
	if e != nil && (e.revision != stored.Revision || !e.storedAt.Equal(stored.StoredAt) || len(e.steps) > stored.Steps ||
		e.embedded > vectors || x.tasks.texts.keys[e.task] != digestOf(stored.Task)) {
		x.remove(stored.Key)
		e = nil
	}
	if e == nil {
		e = &episode{key: stored.Key, revision: stored.Revision, storedAt: stored.StoredAt}
		e.task, _ = x.tasks.acquire(&x.vocabulary, stored.Task)
		if x.episodes == nil {
			x.episodes = map[graph.ID]*episode{}
		}
		x.episodes[e.key] = e
	}
	e.time, e.reward, e.metadata = stored.Time, stored.Reward, index.MetadataPairs(stored.Metadata)
	if x.model != "" && stored.Model == x.model {
		x.tasks.setVector(e.task, stored.Vector)
	}
	span := storage.StepSpan{Episode: e.key, From: len(e.steps), To: stored.Steps}
	if e.embedded < vectors {
		span.From = e.embedded
	}
	if span.From < span.To {
		e.noiseCurrent = false
	}
	x.noiseCurrent = x.noiseCurrent && e.noiseCurrent
	return span
}

// putStep adds a new step, or the vector of a known one. It ignores a step that
// is out of order: its episode was rewritten, and a later change will replace it.
func (x *Index) putStep(stored storage.Step, hasVector bool) {
	e := x.episodes[stored.Episode]
	if stored.Index == len(e.steps) {
		state, _ := x.states.acquire(&x.vocabulary, stored.State)
		action, fresh := x.actions.acquire(&x.vocabulary, stored.Action)
		if fresh {
			x.forms = grow(x.forms, int(action)+1)
			x.forms[action] = formOf(stored.Action)
		}
		e.steps = append(e.steps, step{state, action})
		x.steps++
	}
	if hasVector && stored.Index == e.embedded && stored.Index < len(e.steps) {
		if id := e.steps[stored.Index].state; x.states.texts.keys[id] == digestOf(stored.State) {
			state, _ := splitVector(stored.Vector)
			x.states.setVector(id, state)
		}
		e.embedded++
		x.embedded++
	}
}

func (x *Index) remove(key graph.ID) {
	e := x.episodes[key]
	if e == nil {
		return
	}
	x.tasks.release(&x.vocabulary, e.task)
	for _, s := range e.steps {
		x.states.release(&x.vocabulary, s.state)
		if x.actions.release(&x.vocabulary, s.action); x.actions.texts.refs[s.action] == 0 {
			x.forms[s.action] = actionForm{}
		}
	}
	x.steps -= len(e.steps)
	x.embedded -= e.embedded
	delete(x.episodes, key)
}

func (x *Index) updateWeights() {
	x.tasks.updateWeights(&x.vocabulary)
	x.states.updateWeights(&x.vocabulary)
	x.actions.updateWeights(&x.vocabulary)
}

// bytes estimates the memory that the index holds.
func (x *Index) bytes() int64 {
	const base, perEpisode, perStep, perTerm, perForm = 2048, 320, 12, 40, 16
	return int64(base + len(x.episodes)*perEpisode + x.steps*perStep + len(x.vocabulary.keys)*perTerm +
		len(x.forms)*perForm + x.tasks.bytes() + x.states.bytes() + x.actions.bytes())
}
