package recollect_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/recollect/recollect"
)

func Example() {
	ctx := context.Background()
	dir := orPanic(os.MkdirTemp("", "recollect"))
	defer os.RemoveAll(dir)

	// With no Embedder option, a small built-in model adds search by meaning.
	memory := orPanic(recollect.Open(ctx, recollect.Options{
		Store:    filepath.Join(dir, "memory.db"),
		Embedder: recollect.EmbedderOptions{Source: "none"},
	}))
	defer memory.Close()
	ada := orPanic(memory.Space("ada"))

	orPanic(ada.Add(ctx, []recollect.Message{
		{Speaker: "Ada", Content: "I adopted a dog yesterday.", Time: time.Date(2025, 3, 10, 9, 0, 0, 0, time.UTC)},
	}, recollect.AddOptions{}))

	result := orPanic(ada.Recall(ctx, recollect.Query{Question: "When did Ada get her dog?"}))
	best := result.Evidence[0]
	fmt.Println(best.Text, best.Happened.From)
	// Output: I adopted a dog yesterday. 2025-03-09
}

func ExampleSpace_Add() {
	ctx, _, ada, done := exampleMemory()
	defer done()

	// A transcript without ids can be sent whole after every turn.
	transcript := []recollect.Message{{Content: "Book me a ferry."}, {Role: "assistant", Content: "For which day?"}}
	orPanic(ada.Add(ctx, transcript, recollect.AddOptions{}))
	added := orPanic(ada.Add(ctx, append(transcript, recollect.Message{Content: "Friday."}), recollect.AddOptions{}))
	fmt.Println(added.Stored, "stored,", added.Unchanged, "unchanged")

	_, err := ada.Add(ctx, []recollect.Message{{Content: " "}}, recollect.AddOptions{})
	if refusal, ok := errors.AsType[*recollect.InputError](err); ok {
		fmt.Println("refused:", refusal.Field)
	}
	// Output:
	// 1 stored, 2 unchanged
	// refused: messages[0].content
}

func ExampleSpace_Recall() {
	ctx, _, ada, done := exampleMemory()
	defer done()

	result := orPanic(ada.Recall(ctx, recollect.Query{
		Question: "Where is the meeting?",
		Filter:   recollect.Filter{Metadata: map[string]any{"channel": "work"}},
	}))
	fmt.Println(result.Status, result.Evidence[0].Text, result.Evidence[0].Sources)
	// Output: ok The budget meeting is in Lisbon. [{office m2}]
}

func ExampleSpace_Branches() {
	ctx, _, ada, done := exampleMemory()
	defer done()

	// Steer by hand: from a cue to its tags, and from a tag to what it holds.
	path := orPanic(ada.Branches(ctx, []string{"Lisbon"}, 1))[0]
	for _, evidence := range orPanic(ada.OpenTag(ctx, path.Cue, path.Tag, 10)) {
		fmt.Println(evidence.Text)
	}
	// Output: The budget meeting is in Lisbon.
}

func ExampleSpace_Forget() {
	ctx, _, ada, done := exampleMemory()
	defer done()

	gone := orPanic(ada.Forget(ctx, recollect.Forget{Conversation: "office"}))
	result := orPanic(ada.Recall(ctx, recollect.Query{Question: "Lisbon"}))
	fmt.Println(gone.Messages, result.Status)
	// Output: 1 not_found
}

func ExampleSpace_Export() {
	ctx, memory, ada, done := exampleMemory()
	defer done()

	var backup bytes.Buffer
	if err := ada.Export(ctx, &backup); err != nil {
		panic(err)
	}
	imported := orPanic(orPanic(memory.Space("ada-copy")).Import(ctx, &backup))
	fmt.Println(imported.Messages, "messages")
	// Output: 2 messages
}

func ExampleSpace_NextSteps() {
	ctx, _, agent, done := exampleMemory()
	defer done()

	orPanic(agent.RecordEpisodes(ctx, recollect.RecordEpisodesRequest{Episodes: []recollect.Episode{{
		Task: "make tea", Reward: new(1.0),
		Steps: []recollect.Step{
			{State: "the kettle is empty", Action: "fill the kettle"},
			{State: "the water has boiled", Action: "pour it on the leaves"},
		},
	}}}))
	reply := orPanic(agent.NextSteps(ctx, recollect.NextStepsQuery{
		Search: recollect.EpisodeSearch{Task: "make tea", State: "the water has boiled"},
	}))
	fmt.Println(reply.Matches[0].Next[0].Action)
	// Output: pour it on the leaves
}

func ExampleMemory_IngestReader() {
	ctx, memory, _, done := exampleMemory()
	defer done()

	log := `{"space": "bo", "conversation": "c1", "id": "m1", "content": "I keep bees."}`
	report := orPanic(memory.IngestReader(ctx, "monday.jsonl", strings.NewReader(log), recollect.IngestOptions{}))
	orPanic(memory.Work(ctx, recollect.WorkOptions{})) // embeds and distils what is queued
	fmt.Println(report.Stored, report.Spaces)
	// Output: 1 [bo]
}

// exampleMemory opens a throwaway store, whose space "ada" holds two messages.
func exampleMemory() (ctx context.Context, memory *recollect.Memory, ada *recollect.Space, done func()) {
	ctx = context.Background()
	dir := orPanic(os.MkdirTemp("", "recollect"))
	memory = orPanic(recollect.Open(ctx, recollect.Options{Store: filepath.Join(dir, "memory.db"), Embedder: recollect.EmbedderOptions{Source: "none"}}))
	ada = orPanic(memory.Space("ada"))
	orPanic(ada.Add(ctx, []recollect.Message{
		{ID: "m1", Conversation: "family", Content: "The choir meeting is in the chapel.", Metadata: map[string]any{"channel": "home"}},
		{ID: "m2", Conversation: "office", Content: "The budget meeting is in Lisbon.", Metadata: map[string]any{"channel": "work"}},
	}, recollect.AddOptions{}))
	return ctx, memory, ada, func() {
		_ = memory.Close()
		_ = os.RemoveAll(dir)
	}
}

// orPanic stands in for the handling of errors.
func orPanic[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
