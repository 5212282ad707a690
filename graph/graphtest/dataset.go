package graphtest

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// dataset is one of everything that a space can hold, tombstones excepted. All
// datasets have the same IDs, and differ in the text and time that fill them.
type dataset struct {
	message     storage.Message
	fact, event storage.Content
	embedding   storage.Embedding
	link        graph.Link
	episode     storage.Episode
	step        storage.Step
	record      storage.Record
	job         storage.Job
}

// dataset makes a dataset with name in the short fields that are keys, and text in the rest.
func (f *fixture) dataset(name, text string, at time.Time) *dataset {
	object, err := json.Marshal(map[string]string{"text": text})
	require.NoError(f, err)
	w := &dataset{
		message: storage.Message{
			Source: graph.Source{Conversation: name, Message: name}, Role: graph.RoleTool, Speaker: name, Text: text,
			SaidAt: at, StoredAt: at.UTC(), Metadata: object, Ordinal: 1,
		},
		link: graph.Link{From: id(1), To: id(2), Kind: graph.Related, Relation: name},
		episode: storage.Episode{
			Key: id(1), ID: name, Task: text, Reward: new(0.5), Time: at, StoredAt: at.UTC(), Metadata: object,
			Steps: 1, Revision: id(7), Embedded: 1, Model: name, Vector: []byte(text),
		},
		step: storage.Step{
			Episode: id(1), State: text, Action: text, Observation: text, Time: at, Metadata: object, Vector: []byte(text),
		},
		record: storage.Record{Kind: "alias", ID: id(1), Data: object},
		job: storage.Job{
			Space: f.space.Name(), ID: id(1), Kind: "conformance", Messages: ids(2, 1), Tokens: 9,
			Created: at.UTC(), Due: at.UTC(), Fence: name, Attempts: 2, Error: text, Code: name, Parked: true,
		},
	}
	named := []graph.Label{{ID: id(1), Name: name}}
	w.fact = storage.Content{
		ID: id(1), Kind: graph.Fact, Text: text, Context: text, Role: graph.RoleTool, Speaker: name, SaidAt: at,
		Happened: graph.Interval{From: "2023-06-01", To: "2023-08-31"}, Cues: named, Tags: named,
		Sources: []graph.Source{w.message.Source}, Generation: 3,
		Subject: named[0], Attribute: name, Slot: id(5), SupersededBy: id(2), Retracted: true,
		Status: graph.Planned, Contradicts: ids(2), Until: "2023-08-30", Standing: true,
		History: object, Entry: []byte(text), VectorOf: id(6),
	}
	w.event = passage(2, named, named)
	w.event.Kind, w.event.Influences = graph.Event, []graph.ID{w.message.Key()}
	w.embedding = storage.Embedding{Content: id(1), Of: id(6), Model: name, Vector: []byte(text)}
	return w
}

func (w *dataset) write(ctx context.Context, tx storage.Tx) error {
	if err := put(ctx, tx, w.message, w.fact, w.event, w.embedding, w.episode, w.step, w.record, w.job); err != nil {
		return err
	}
	return tx.SetLinks(ctx, ids(1), []graph.Link{w.link})
}

// remove deletes the dataset item by item.
func (w *dataset) remove(ctx context.Context, tx storage.Tx) error {
	return errors.Join(
		tx.SetLinks(ctx, ids(1), nil),
		tx.DeleteContents(ctx, ids(1, 2)),
		tx.DeleteMessages(ctx, []graph.ID{w.message.Key()}),
		tx.DeleteEpisodes(ctx, ids(1)),
		tx.DeleteRecords(ctx, w.record.Kind, ids(1)),
		tx.DeleteJobs(ctx, ids(1)),
	)
}

func (f *fixture) build(name, text string, at time.Time) *dataset {
	f.Helper()
	w := f.dataset(name, text, at)
	f.update(func(tx storage.Tx) error { return w.write(f.ctx, tx) })
	return w
}

// expect requires what a read finds if the dataset is present, and else nothing.
func expect[T any](f *fixture, present bool, r result[T], want ...T) {
	f.Helper()
	if !present {
		want = nil
	}
	r.is(f, want...)
}

// check asks every reading method, the change logs excepted, whether the dataset is present.
func (w *dataset) check(f *fixture, r storage.Reader, present bool) {
	f.Helper()
	ctx, name, keys := f.ctx, w.message.Conversation, []graph.ID{w.message.Key()}
	conversation := storage.Conversation{ID: name, Messages: 1, Next: 1}
	expect(f, present, got(r.Messages(ctx, keys)), w.message)
	expect(f, present, got(r.Spans(ctx, []storage.Span{{Conversation: name, To: 9}})), w.message)
	expect(f, present, got(r.ListMessages(ctx, 0, noLimit)), w.message)
	expect(f, present, got(r.Conversations(ctx, []string{name})), conversation)
	expect(f, present, got(r.ListConversations(ctx, "", noLimit)), conversation)

	expect(f, present, got(r.Contents(ctx, ids(1, 2))), w.fact, w.event)
	expect(f, present, got(r.ListContents(ctx, storage.ContentQuery{Limit: noLimit})), w.fact, w.event)
	expect(f, present, got(r.ListContents(ctx, storage.ContentQuery{Kind: graph.Event, Limit: noLimit})), w.event)
	expect(f, present, got(r.ListContents(ctx, storage.ContentQuery{Subject: id(1), Limit: noLimit})), w.fact)
	expect(f, present, got(r.Slots(ctx, ids(5))), w.fact)
	expect(f, present, got(r.Dependents(ctx, keys)), w.fact, w.event)
	expect(f, present, got(r.Unembedded(ctx, w.embedding.Model, noLimit)), w.event)
	expect(f, present, got(r.Embeddings(ctx, ids(1, 2))), w.embedding)

	both := storage.Branch{Cue: id(1), Tag: w.fact.Tags[0], Contents: ids(1, 2)}
	expect(f, present, got(r.Walk(ctx, ids(1), noLimit)), storage.Fan{Cue: w.fact.Cues[0], Count: 2, Branches: []storage.Branch{both}})
	expect(f, present, got(r.Open(ctx, []storage.Path{path(1, 1)}, noLimit)), both)
	expect(f, present, got(r.Filings(ctx, ids(1))), storage.Filing{Content: id(1), Cues: w.fact.Cues, Tags: w.fact.Tags})
	expect(f, present, got(r.Links(ctx, ids(2))), w.link)

	expect(f, present, got(r.Episodes(ctx, ids(1))), w.episode)
	expect(f, present, got(r.ListEpisodes(ctx, "", noLimit)), w.episode)
	expect(f, present, got(r.Steps(ctx, []storage.StepSpan{{Episode: id(1), To: 9}})), w.step)
	expect(f, present, got(r.Records(ctx, w.record.Kind, ids(1))), w.record)
	expect(f, present, got(r.ListRecords(ctx, w.record.Kind, "", noLimit)), w.record)
	expect(f, present, got(r.Jobs(ctx, ids(1))), w.job)
}

// requireAbsent requires that the space does not exist, and shows nothing of w.
func (f *fixture) requireAbsent(w *dataset) {
	f.Helper()
	name := f.space.Name()
	w.check(f, f.space, false)
	gotChanges(f.space.Changes(f.ctx, 0, noLimit)).is(f)
	gotChanges(f.space.EpisodeChanges(f.ctx, 0, noLimit)).is(f)
	got(f.store.JobStats(f.ctx, name)).is(f)
	got(f.store.Spaces(f.ctx, name, "", noLimit)).is(f)
	require.Equal(f, storage.Head{Name: name}, f.head())
}
