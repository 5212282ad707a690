package formats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Sample is one LoCoMo conversation or LongMemEval instance. Its Batches are
// what Read gives for it and hold no labels; Raw, Sessions and Marked are for scoring only.
type Sample struct {
	Format, Space string
	Batches       []Batch
	// Raw holds the sample's fields under their own names, except the history
	// itself: "qa" and "sample_id"; "question_id", "question", "answer" and so on.
	Raw map[string]json.RawMessage
	// Sessions maps LongMemEval's neutral conversation ids to its session ids, which can repeat.
	Sessions map[string]string
	// Marked holds those of them in which a turn of the user is marked as giving the answer.
	Marked map[string]bool
}

// Samples streams the samples of a LoCoMo or LongMemEval file, opened as by Read.
func Samples(ctx context.Context, path string) iter.Seq2[Sample, error] {
	return func(yield func(Sample, error) bool) {
		run(ctx, Options{}, yield, func(o *opener) { o.paths([]string{path}) }, func(o *opener, src source, emit func(Sample)) bool {
			return emitValues(o, src, func(v Value) {
				if s, err := sampleOf(o, v); err != nil {
					o.report(v.Fail(err))
				} else {
					emit(s)
				}
			})
		})
	}
}

func sampleOf(o *opener, v Value) (Sample, error) {
	record := gjson.ParseBytes(v.Raw)
	var batches []Batch
	f := newFile(o, v.File, new(identities), func(b Batch) { batches = append(batches, b) })
	s, err := f.readSample(entry{Line: v.Line, Record: v.Record}, objectOf(record))
	f.close()
	s.Batches, s.Raw = batches, map[string]json.RawMessage{}
	record.ForEach(func(key, value gjson.Result) bool {
		if k := foldKey(key.Str); k != "conversation" && k != "haystacksessions" {
			s.Raw[strings.Clone(key.Str)] = json.RawMessage(value.Raw)
		}
		return true
	})
	return s, err
}

func sampleFormat(o object) string {
	switch {
	case o.has("haystacksessions"):
		return FormatLongMemEval
	case o.child("conversation").has("speakera", "session1"):
		return FormatLoCoMo
	}
	return ""
}

// readSample adds a sample's history to f.
func (f *file) readSample(e entry, o object) (Sample, error) {
	e.Format, e.Whole = sampleFormat(o), true
	switch e.Format {
	case FormatLoCoMo:
		return f.readLoCoMo(e, o), nil
	case FormatLongMemEval:
		return f.readLongMemEval(e, o)
	}
	return Sample{}, errors.New(`not a LoCoMo or LongMemEval sample: it needs "conversation" with "session_1", or "haystack_sessions"`)
}

var sessionKey = regexp.MustCompile(`^session(\d{1,9})$`)

func (f *file) readLoCoMo(e entry, o object) Sample {
	if e.Space = o.str("sampleid"); e.Space == "" {
		e.Space = "sample-" + digestOf(o.get("conversation").Raw).String()[:8]
	}
	conversation := o.child("conversation")
	var numbers []string
	for _, field := range conversation {
		if m := sessionKey.FindStringSubmatch(field.key); m != nil {
			numbers = append(numbers, m[1])
		}
	}
	slices.SortFunc(numbers, func(a, b string) int { return cmp.Compare(atoi(a), atoi(b)) })
	for _, number := range slices.Compact(numbers) {
		e.Conversation, e.When, e.Drafts = "session_"+number, conversation.str("session"+number+"datetime"), nil
		for _, item := range conversation.list("session" + number).Array() {
			turn := objectOf(item)
			text := turn.get("text").String()
			if caption := turn.get("blipcaption").Str; !blank(caption) {
				text += " [image: " + caption + "]"
			}
			e.Drafts = append(e.Drafts, draft{ID: turn.str("diaid"), Role: RoleUser, Speaker: turn.str("speaker"), Text: text})
		}
		f.add(e)
	}
	return Sample{Format: e.Format, Space: e.Space}
}

// readLongMemEval names conversations and messages by position, since the
// file's own ids give away which hold the answer.
func (f *file) readLongMemEval(e entry, o object) (Sample, error) {
	sessions, dates, ids := o.list("haystacksessions"), o.list("haystackdates").Array(), o.list("haystacksessionids").Array()
	haystack := sessions.Array()
	if !sessions.Exists() || len(dates) > 0 && len(dates) != len(haystack) || len(ids) > 0 && len(ids) != len(haystack) {
		return Sample{}, errors.New("haystack_sessions, haystack_dates and haystack_session_ids must be arrays of one length")
	}
	id := o.str("questionid")
	if e.Space = id; id == "" {
		e.Space = "sample-" + digestOf(sessions.Raw).String()[:8]
	} else if stem, marked := strings.CutSuffix(id, "_abs"); marked {
		e.Space = stem + "-" + digestOf(id).String()[:4]
	}
	s := Sample{Format: e.Format, Space: e.Space, Sessions: map[string]string{}, Marked: map[string]bool{}}
	for i, session := range haystack {
		e.Conversation, e.Drafts = fmt.Sprintf("s%03d", i+1), nil
		if len(dates) > 0 {
			e.When = dates[i].String()
		}
		if len(ids) > 0 {
			s.Sessions[e.Conversation] = strings.Clone(ids[i].String())
		}
		for j, item := range session.Array() {
			turn := objectOf(item)
			d := draft{ID: fmt.Sprintf("%s-%d", e.Conversation, j+1), Text: turn.get("content").String()}
			if d.Role, d.Speaker = whoSpeaks(turn); d.Role == RoleUser && turn.get("hasanswer").Bool() {
				s.Marked[e.Conversation] = true
			}
			e.Drafts = append(e.Drafts, d)
		}
		f.add(e)
	}
	return s, nil
}
