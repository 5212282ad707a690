package neo4j

import (
	"cmp"
	"context"
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

func decodeContent(r row) storage.Content {
	filing := decodeFiling(r)
	return storage.Content{
		ID: rowID(r), Kind: graph.Kind(r.str("kind")), Text: r.str("text"), Context: r.str("context"),
		Role: r.str("role"), Speaker: r.str("speaker"), SaidAt: r.time("said_at"),
		Happened: graph.Interval{From: r.str("happened_from"), To: r.str("happened_to")},
		Cues:     filing.Cues, Tags: filing.Tags,
		Sources: zip(r.strs("source_conversations"), r.strs("source_messages"), func(c, m string) graph.Source {
			return graph.Source{Conversation: c, Message: m}
		}),
		Influences: r.ids("influences"), Generation: r.int("generation"),
		Subject:   graph.Label{ID: r.id("subject_id"), Name: r.str("subject")},
		Attribute: r.str("attribute"), Slot: r.id("slot"),
		SupersededBy: r.id("superseded_by"), Retracted: r.bool("retracted"),
		Status: graph.Status(r.str("status")), Contradicts: r.ids("contradicts"), Until: r.str("until"), Standing: r.bool("standing"),
		History: r.json("history"), Entry: r.bytes("entry"), VectorOf: r.id("vector_of"),
	}
}

// encodeContent names every property, so that a null clears what a replaced content had.
func encodeContent(c storage.Content) params {
	id := func(l graph.Label) string { return string(l.ID) }
	name := func(l graph.Label) string { return l.Name }
	return params{
		"kind": string(c.Kind), "text": c.Text, "context": optional(c.Context),
		"role": optional(c.Role), "speaker": optional(c.Speaker), "said_at": encodeTime(c.SaidAt),
		"happened_from": optional(c.Happened.From), "happened_to": optional(c.Happened.To),
		"cue_ids": optionalList(each(c.Cues, id)), "cues": optionalList(each(c.Cues, name)),
		"tag_ids": optionalList(each(c.Tags, id)), "tags": optionalList(each(c.Tags, name)),
		"source_conversations": optionalList(each(c.Sources, func(s graph.Source) string { return s.Conversation })),
		"source_messages":      optionalList(each(c.Sources, func(s graph.Source) string { return s.Message })),
		"influences":           optionalList(c.Influences), "generation": optional(c.Generation),
		"subject_id": optional(c.Subject.ID), "subject": optional(c.Subject.Name),
		"attribute": optional(c.Attribute), "slot": optional(c.Slot),
		"superseded_by": optional(c.SupersededBy), "retracted": optional(c.Retracted),
		"status": optional(string(c.Status)), "contradicts": optionalList(c.Contradicts), "until": optional(c.Until), "standing": optional(c.Standing),
		"history": encodeJSON(c.History), "entry": optionalList(c.Entry), "vector_of": optional(c.VectorOf),
	}
}

func (r reader) Contents(ctx context.Context, ids []graph.ID) ([]storage.Content, error) {
	rows, err := r.get(ctx, "contents_get", ids, params{})
	return each(rows, decodeContent), err
}

func (r reader) ListContents(ctx context.Context, q storage.ContentQuery) ([]storage.Content, error) {
	query := "contents_list"
	switch {
	case q.Subject != "":
		query = "contents_list_subject"
	case q.Kind != "":
		query = "contents_list_kind"
	}
	rows, err := r.ask(ctx, query, params{"subject": q.Subject, "kind": q.Kind, "after": q.After, "limit": q.Limit})
	return each(rows, decodeContent), err
}

func (r reader) Slots(ctx context.Context, slots []graph.ID) ([]storage.Content, error) {
	rows, err := r.about(ctx, "contents_slots", slots, params{})
	return each(sortedByID(rows), decodeContent), err
}

func (r reader) Dependents(ctx context.Context, keys []graph.ID) ([]storage.Content, error) {
	rows, err := r.about(ctx, "contents_dependents", keys, params{})
	return each(sortedByID(rows), decodeContent), err
}

func sortedByID(rows []row) []row {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(rowID(a), rowID(b)) })
	return rows
}

// modelKey is never empty, which is the key of a content with no vector.
func modelKey(model string) graph.ID { return graph.NewID("model", model) }

func (r reader) Unembedded(ctx context.Context, model string, limit int) ([]storage.Content, error) {
	rows, err := r.ask(ctx, "contents_unembedded", params{"model_id": modelKey(model), "limit": limit})
	return each(rows, decodeContent), err
}

func (r reader) Embeddings(ctx context.Context, ids []graph.ID) ([]storage.Embedding, error) {
	rows, err := r.get(ctx, "embeddings_get", ids, params{})
	return each(rows, func(r row) storage.Embedding {
		return storage.Embedding{Content: rowID(r), Of: r.id("vector_of"), Model: r.str("model"), Vector: r.bytes("vector")}
	}), err
}

func (t *tx) PutContents(ctx context.Context, contents []storage.Content) error {
	if len(contents) == 0 {
		return nil
	}
	t.create()
	ids := each(contents, func(c storage.Content) graph.ID { return c.ID })
	old, err := t.about(ctx, "contents_unfile", ids, params{})
	if err != nil {
		return err
	}
	vectorOf := make(map[graph.ID]graph.ID, len(old))
	for _, r := range old {
		vectorOf[rowID(r)] = r.id("vector_of")
	}
	if len(old) < len(ids) {
		if err := t.undelete(ctx, contentChange, ids); err != nil {
			return err
		}
	}
	encoded := each(contents, func(c storage.Content) any {
		p := encodeContent(c)
		p["space"], p["seq"] = t.name, t.number(contentChange, c.ID)
		if was, replaced := vectorOf[c.ID]; !replaced || was != c.VectorOf {
			p["vector"], p["model"], p["model_id"] = nil, nil, ""
		}
		return params{
			"id": c.ID, "properties": p,
			"sources": distinct(each(c.Sources, graph.Source.Key)), "influences": distinct(c.Influences),
		}
	})
	if err := t.do(ctx, "contents_put", params{"contents": encoded}); err != nil {
		return err
	}
	return t.refile(ctx, each(old, decodeFiling), each(contents, func(c storage.Content) storage.Filing {
		return storage.Filing{Content: c.ID, Cues: c.Cues, Tags: c.Tags}
	}))
}

func (t *tx) DeleteContents(ctx context.Context, ids []graph.ID) error {
	old, err := t.get(ctx, "contents_unfile", ids, params{})
	if err != nil || len(old) == 0 {
		return err
	}
	ids = each(old, rowID)
	if err := t.do(ctx, "contents_delete", params{"ids": ids}); err != nil {
		return err
	}
	if err := t.recordDeletions(ctx, contentChange, ids); err != nil {
		return err
	}
	return t.refile(ctx, each(old, decodeFiling), nil)
}

func (t *tx) PutEmbeddings(ctx context.Context, embeddings []storage.Embedding) error {
	if len(embeddings) == 0 {
		return nil
	}
	rows, err := t.ask(ctx, "embeddings_put", params{"seq": t.head.Seq, "embeddings": each(embeddings, func(e storage.Embedding) any {
		return params{"id": e.Content, "of": e.Of, "model": e.Model, "model_id": modelKey(e.Model), "vector": optionalList(e.Vector)}
	})})
	for _, r := range rows {
		t.number(contentChange, rowID(r))
	}
	return err
}
