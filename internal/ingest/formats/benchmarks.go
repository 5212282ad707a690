package formats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Sample is one LoCoMo conversation or LongMemEval instance. Its Batches are
// what Read gives for it and hold no labels; the other fields are for scoring only.
type Sample struct {
	Format, Space string
	Batches       []Batch
	// Raw holds the sample's fields under their own names, except the history
	// itself: "qa" and "sample_id"; "question_id", "question", "answer" and so on.
	Raw map[string]json.RawMessage
	// Sessions maps LongMemEval's neutral conversation ids to its session ids, which can repeat.
	Sessions map[string]string
	// Marked holds LongMemEval's conversations in which a user's turn has the answer.
	Marked map[string]bool
}

// Samples streams the samples of a LoCoMo or LongMemEval file, opened as by Read.
func Samples(ctx context.Context, path string) iter.Seq2[Sample, error] {
	return run(ctx, Options{}, func(o *opener) { o.paths([]string{path}) }, func(o *opener, src source, emit func(Sample)) error {
		return readValues(o, src, func(v Value) {
			if s, err := sampleOf(o, src, v); err != nil {
				o.report(v.Fail(err))
			} else {
				emit(s)
			}
		})
	})
}

func sampleOf(run *opener, src source, v Value) (Sample, error) {
	record := gjson.ParseBytes(v.Raw)
	o := objectOf(record)
	if !isLoCoMo(o) && !isLongMemEval(o) {
		return Sample{}, errors.New(`not a LoCoMo or LongMemEval sample: it needs "conversation" with "session_1", or "haystack_sessions"`)
	}
	s := Sample{Space: sampleSpace(o), Raw: map[string]json.RawMessage{}, Sessions: map[string]string{}, Marked: map[string]bool{}}
	run.known = identities{}
	f := newFile(run, src, func(b Batch) { s.Batches = append(s.Batches, b) })
	err := f.readRecord(entry{Line: v.Line, Record: v.Record}, record, 0)
	f.close()
	s.Format = f.format
	record.ForEach(func(key, value gjson.Result) bool {
		if k := foldKey(key.Str); k != "conversation" && k != "haystacksessions" {
			s.Raw[strings.Clone(key.Str)] = json.RawMessage(value.Raw)
		}
		return true
	})
	for i, id := range o.list("haystacksessionids").Array() {
		s.Sessions[sessionName(i)] = strings.Clone(id.String())
	}
	for i, session := range o.list("haystacksessions").Array() {
		if slices.Contains(strings.Split(session.Get(`#(has_answer==true)#.role`).Raw, `"`), RoleUser) {
			s.Marked[sessionName(i)] = true
		}
	}
	return s, err
}

// sampleSpace hides the suffix that tells LongMemEval's unanswerable questions.
func sampleSpace(o object) string {
	id := o.str("sampleid", "questionid")
	if stem, marked := strings.CutSuffix(id, "_abs"); marked {
		return stem + "-" + digestOf(id).String()[:4]
	} else if id != "" {
		return id
	}
	return "sample-" + digestOf(o.get("haystacksessions", "conversation").Raw).String()[:8]
}

func isLoCoMo(o object) bool { return o.child("conversation").has("speakera", "session1") }

func readLoCoMo(f *file, e entry, o object) error {
	e.Whole, e.Space = true, sampleSpace(o)
	conversation := o.child("conversation")
	var numbers []int
	for _, field := range conversation {
		if n, err := strconv.Atoi(strings.TrimPrefix(field.key, "session")); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Compact(numbers) {
		key := "session" + strconv.Itoa(n)
		e.Conversation, e.When, e.Drafts = "session_"+strconv.Itoa(n), conversation.str(key+"datetime"), nil
		for _, item := range conversation.list(key).Array() {
			turn := objectOf(item)
			text := turn.get("text").String()
			if caption := turn.get("blipcaption").Str; !blank(caption) {
				text += " [image: " + caption + "]"
			}
			e.Drafts = append(e.Drafts, draft{ID: turn.str("diaid"), Role: RoleUser, Speaker: turn.str("speaker"), Text: text})
		}
		f.add(e)
	}
	return nil
}

func isLongMemEval(o object) bool { return o.list("haystacksessions").Exists() }

// readLongMemEval names conversations and messages by position, since the
// file's own ids give away which hold the answer.
func readLongMemEval(f *file, e entry, o object) error {
	sessions, dates, ids := o.list("haystacksessions").Array(), o.list("haystackdates").Array(), o.list("haystacksessionids").Array()
	if n := len(sessions); cmp.Or(len(dates), n) != n || cmp.Or(len(ids), n) != n {
		return errors.New("haystack_sessions, haystack_dates and haystack_session_ids must be arrays of one length")
	}
	e.Whole, e.Space = true, sampleSpace(o)
	for i, session := range sessions {
		if e.Conversation, e.Drafts = sessionName(i), nil; len(dates) > 0 {
			e.When = dates[i].String()
		}
		for j, item := range session.Array() {
			turn := objectOf(item)
			d := draft{ID: fmt.Sprintf("%s-%d", e.Conversation, j+1), Text: turn.get("content").String()}
			d.Role, d.Speaker = whoSpeaks(turn)
			e.Drafts = append(e.Drafts, d)
		}
		f.add(e)
	}
	return nil
}

func sessionName(i int) string { return fmt.Sprintf("s%03d", i+1) }
