package graphtest

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

var (
	noon = time.Date(2024, 3, 9, 12, 0, 0, 123456000, time.FixedZone("", 2*3600))
	// No worker that shares the database takes a job that is due so late.
	someday = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)
)

// id returns an ID of the usual form. These sort as their numbers do.
func id(n int) graph.ID { return graph.ID(fmt.Sprintf("%024x", n)) }

func ids(numbers ...int) (list []graph.ID) {
	for _, n := range numbers {
		list = append(list, id(n))
	}
	return list
}

// label returns the cue or tag with a number: a cue and a tag with the same
// number have the same ID, and a store must not confuse them.
func label(n int) graph.Label { return graph.Label{ID: id(n), Name: fmt.Sprint("label ", n)} }

func labels(numbers ...int) (list []graph.Label) {
	for _, n := range numbers {
		list = append(list, label(n))
	}
	return list
}

func message(conversation string, position int, ordinal int64) storage.Message {
	return storage.Message{
		Source: graph.Source{Conversation: conversation, Message: fmt.Sprint("m", position)},
		Role:   graph.RoleUser, Speaker: "Ada", Text: fmt.Sprint("message ", ordinal),
		SaidAt: noon, StoredAt: noon.Add(time.Hour).UTC(), Metadata: json.RawMessage(`{"z": 1.0,  "a":[]}`),
		Position: position, Ordinal: ordinal, ExpiresAt: noon.AddDate(1, 0, 0).UTC(),
	}
}

func passage(n int, cues, tags []graph.Label) storage.Content {
	return storage.Content{
		ID: id(n), Kind: graph.Passage, Text: fmt.Sprint("content ", n), Cues: cues, Tags: tags,
		Entry: []byte{byte(n), 0, 0xff}, VectorOf: id(1000 + n),
	}
}

// plainPassage returns a passage whose labels do not matter.
func plainPassage(n int) storage.Content { return passage(n, labels(1), labels(1)) }

func tagIDs(k storage.Content) (tags []graph.ID) {
	for _, tag := range k.Tags {
		tags = append(tags, tag.ID)
	}
	return tags
}

func fact(n, subject, slot int) storage.Content {
	k := plainPassage(n)
	k.Kind, k.Subject, k.Attribute, k.Slot = graph.Fact, label(subject), "city", id(slot)
	return k
}

func embedding(k storage.Content, model string) storage.Embedding {
	return storage.Embedding{Content: k.ID, Of: k.VectorOf, Model: model, Vector: append([]byte{0, 0x80}, model+k.Text...)}
}

func link(from, to int, kind graph.LinkKind) graph.Link {
	return graph.Link{From: id(from), To: id(to), Kind: kind}
}

func branch(cue, tag int, contents ...int) storage.Branch {
	return storage.Branch{Cue: id(cue), Tag: label(tag), Contents: ids(contents...)}
}

func fan(cue, count int, branches ...storage.Branch) storage.Fan {
	return storage.Fan{Cue: label(cue), Count: count, Branches: branches}
}

func path(cue, tag int) storage.Path { return storage.Path{Cue: id(cue), Tag: id(tag)} }

func episode(n, steps int) storage.Episode {
	return storage.Episode{
		Key: id(n), ID: fmt.Sprint("run ", n), Task: "boil water", Time: noon, StoredAt: noon.UTC(),
		Steps: steps, Revision: id(2000 + n),
	}
}

func steps(episode, count int) (list []storage.Step) {
	for i := range count {
		list = append(list, storage.Step{
			Episode: id(episode), Index: i, State: fmt.Sprint("state ", i), Action: "wait", Observation: "steam",
			Time: noon, Metadata: json.RawMessage(`{"tool": "kettle"}`), Vector: []byte{byte(i), 0},
		})
	}
	return list
}

func record(kind string, n int, data string) storage.Record {
	return storage.Record{Kind: kind, ID: id(n), Data: json.RawMessage(data)}
}

func (f *fixture) job(n int, kind storage.JobKind) storage.Job {
	return storage.Job{Space: f.space.Name(), ID: id(n), Kind: kind, Created: noon.UTC(), Due: someday}
}
