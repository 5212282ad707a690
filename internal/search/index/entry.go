package index

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/internal/text/dates"
)

// Hash stands for a term, a name or an id, so that the index holds no text.
// The hash of nothing is 0.
type Hash uint64

// HashOf returns the 64-bit FNV-1a hash of s.
func HashOf[S ~string](s S) Hash {
	if s == "" {
		return 0
	}
	h := Hash(14695981039346656037)
	for i := range len(s) {
		h = (h ^ Hash(s[i])) * 1099511628211
	}
	return h
}

// Traits are yes-or-no properties of a content. Their values are stored.
type Traits uint32

// The traits.
const (
	ByPerson    Traits = 1 << iota // said in the user role
	ByTool                         // said in the tool role
	Asks                           // holds a question
	EndsAsking                     // its last sentence is a question
	FirstPerson                    // the speaker speaks of themselves
	Timed                          // it is known when it was said
	Dated                          // it is known when it happened
	Retracted                      // a person said that it is wrong
	Counts                         // holds a number
	Names                          // holds a proper name or a quoted title
	Standing                       // a fact, or a person's words, that should shape what an assistant does unasked
	Planned                        // it lay ahead when it was said
	Ended                          // a fact that a person has ended
	Correction                     // a fact that a person put in the place of a wrong one
	NotEnglish                     // plainly in another language
	HoldsFact                      // the passage of a fact that was added by hand
	Lasting                        // its wording speaks of a limit or a routine
)

// Doc is what the index knows of a content. It never changes.
type Doc struct {
	// What a pass over a whole space reads is kept small, so that it is quick.
	Traits   Traits
	Length   int32 // in terms
	SaidDay  dates.Day
	Happened dates.Span // if Dated
	Speaker  Hash       // of the folded name
	Ordinal  int64      // of a passage
	*details
}

// details are the rest of a Doc.
type details struct {
	ID     graph.ID
	Kind   graph.Kind
	SaidAt int64  // Unix microseconds, if Timed
	Tags   []Hash // of their IDs, the main one first

	// Passages only.
	Conversation   Hash
	Position, Part int32

	// Notes only.
	Successor graph.ID
	Until     dates.Day // the last day on which a fact is current, or 0

	basis int32  // how many leading sources gave the text
	lists []byte // sources, metadata, speaker's terms, terms; then the metadata as JSON
}

// Is reports whether the content has any of these traits.
func (d *Doc) Is(t Traits) bool { return d.Traits&t != 0 }

// Shows returns the keys of the messages whose substance the content shows. A
// topic has none, since a summary does not show what its sources say.
func (d *Doc) Shows() (messages []Hash) {
	for i, sources := 0, d.list(sourceList); i < sources.len() && d.Kind != graph.Topic; i++ {
		messages = append(messages, sources.at(i))
	}
	return messages
}

// The lists of an entry, in their order. Each is a count and that many hashes.
const (
	sourceList = iota
	metadataList
	speakerList
	termList // sorted, a term once for each time it occurs
	listCount
)

// hashes is one list of an entry.
type hashes []byte

func (h hashes) len() int      { return len(h) / 8 }
func (h hashes) at(i int) Hash { return Hash(binary.LittleEndian.Uint64(h[8*i:])) }

func (h hashes) has(want Hash) bool {
	for i := range h.len() {
		if h.at(i) == want {
			return true
		}
	}
	return false
}

// runs yields each distinct hash of a sorted list with its count.
func (h hashes) runs(yield func(Hash, int) bool) {
	for i := 0; i < h.len(); {
		term, from := h.at(i), i
		for i < h.len() && h.at(i) == term {
			i++
		}
		if !yield(term, i-from) {
			return
		}
	}
}

func (d *Doc) list(which int) hashes {
	rest := d.lists
	for ; ; which-- {
		size := 4 + 8*int(binary.LittleEndian.Uint32(rest))
		if which == 0 {
			return rest[4:size]
		}
		rest = rest[size:]
	}
}

// entryVersion opens every entry. Entries are stored, so a later layout takes
// a new number, and this one must still be read.
const entryVersion = 1

// FinishPassage sets the search entry and VectorOf of a passage, which is a
// part of m and has these words.
func FinishPassage(c *storage.Content, m storage.Message, part int, words []text.Word) {
	d := Doc{Ordinal: m.Ordinal, details: &details{Conversation: HashOf(m.Conversation), Position: int32(m.Position), Part: int32(part), basis: 1}}
	if m.HoldsFact() {
		d.Traits = HoldsFact
	} else {
		d.Traits = standingTraits(c.Text, m)
	}
	finish(c, d, words, MetadataPairs(m.Metadata))
	c.Entry = append(c.Entry, m.Metadata...)
}

// FinishNote sets the search entry and VectorOf of a note. Its first basis
// sources gave its text, and the rest repeat it.
func FinishNote(c *storage.Content, basis int, correction bool) {
	d := Doc{details: &details{Successor: c.SupersededBy, basis: int32(min(basis, len(c.Sources)))}}
	if correction {
		d.Traits = Correction
	}
	d.Traits |= lastingFact(*c)
	finish(c, d, text.Words(noteText(*c)), nil)
}

// VectorText returns the text that a content's vector is made from.
func VectorText(c storage.Content) string {
	if c.Kind == graph.Passage {
		return text.Gist(c.Text)
	}
	return text.Gist(noteText(c))
}

func noteText(c storage.Content) string {
	var labels []string
	for _, l := range slices.Concat(c.Tags, c.Cues) {
		labels = append(labels, l.Name)
	}
	return strings.Join([]string{c.Text, c.Context, strings.Join(labels, ", ")}, "\n")
}

func finish(c *storage.Content, d Doc, words []text.Word, metadata []Hash) {
	d.Traits |= traitsOf(c, words)
	if d.Is(Timed) {
		d.SaidAt, d.SaidDay = c.SaidAt.UnixMicro(), dates.DayOf(c.SaidAt)
	}
	if from, ok := dates.ParseDay(c.Happened.From); ok {
		d.Traits |= Dated
		d.Happened = dates.Span{From: from, To: from}
		if to, ok := dates.ParseDay(c.Happened.To); ok {
			d.Happened.To = max(from, to)
		}
	}
	lists := [listCount][]Hash{metadataList: metadata, speakerList: HashAll(text.Terms(c.Speaker))}
	for _, s := range c.Sources {
		lists[sourceList] = append(lists[sourceList], HashOf(s.Key()))
	}
	for _, w := range words {
		if !w.Stop {
			lists[termList] = append(lists[termList], HashOf(w.Term))
		}
	}
	slices.Sort(lists[termList])

	out := []byte{entryVersion, byte(slices.Index(graph.Kinds, c.Kind))}
	for _, n := range []int64{
		int64(d.Traits), d.SaidAt, int64(d.SaidDay), int64(d.Happened.From), int64(d.Happened.To),
		int64(HashOf(text.FoldCase(c.Speaker))), int64(d.Conversation), int64(d.Position), int64(d.Part), d.Ordinal,
		int64(d.basis), int64(len(d.Successor)),
	} {
		out = binary.AppendVarint(out, n)
	}
	out = append(out, d.Successor...)
	for _, list := range lists {
		out = binary.LittleEndian.AppendUint32(out, uint32(len(list)))
		for _, h := range list {
			out = binary.LittleEndian.AppendUint64(out, uint64(h))
		}
	}
	if until, ok := dates.ParseDay(c.Until); ok {
		out = binary.AppendVarint(out, int64(cmp.Or(until, -1)))
	}
	c.Entry, c.VectorOf = out, graph.NewID("vector", VectorText(*c))
}

// HashAll hashes terms or ids.
func HashAll[S ~string](terms []S) []Hash {
	out := make([]Hash, len(terms))
	for i, t := range terms {
		out[i] = HashOf(t)
	}
	return out
}

var errEntry = errors.New("its search entry is damaged")

// unpack reads an entry, which the Doc goes on to share.
func unpack(id graph.ID, entry []byte) (Doc, error) {
	if len(entry) < 2 || entry[0] != entryVersion || int(entry[1]) >= len(graph.Kinds) {
		return Doc{}, errEntry
	}
	rest := entry[2:]
	var n [12]int64
	for i := range n {
		var size int
		if n[i], size = binary.Varint(rest); size <= 0 {
			return Doc{}, errEntry
		}
		rest = rest[size:]
	}
	if n[11] < 0 || n[11] > int64(len(rest)) {
		return Doc{}, errEntry
	}
	d := Doc{Traits: Traits(n[0]), SaidDay: dates.Day(n[2]), Speaker: Hash(n[5]), Ordinal: n[9], details: &details{
		ID: id, Kind: graph.Kinds[entry[1]], SaidAt: n[1],
		Conversation: Hash(n[6]), Position: int32(n[7]), Part: int32(n[8]), basis: int32(n[10]),
		Successor: graph.ID(rest[:n[11]]), lists: rest[n[11]:],
	}}
	d.Happened = dates.Span{From: dates.Day(n[3]), To: dates.Day(n[4])}
	rest = d.lists
	for range listCount {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4)/8 {
			return Doc{}, errEntry
		}
		rest = rest[4+8*int(binary.LittleEndian.Uint32(rest)):]
	}
	if d.Kind != graph.Passage { // whose entry ends with its metadata instead
		until, _ := binary.Varint(rest) // 0 if there is none
		d.Until = dates.Day(until)
	}
	d.Length = int32(min(d.list(termList).len(), math.MaxInt32))
	return d, nil
}

// MetadataPairs hashes each top-level key of a JSON object with its value, alike
// for all spellings of it.
func MetadataPairs(object json.RawMessage) []Hash {
	values := storage.DecodeMetadata(object)
	var pairs []Hash
	for _, key := range slices.Sorted(maps.Keys(values)) {
		// Values that came from JSON go back to it, with their keys sorted.
		value, _ := json.Marshal(plainNumbers(values[key]))
		pairs = append(pairs, HashOf(graph.NewID(key, string(value))))
	}
	return pairs
}

// plainNumbers makes 2, 2.0 and 2e0 the same, and keeps long integers exact.
func plainNumbers(v any) any {
	switch v := v.(type) {
	case json.Number:
		if f, err := v.Float64(); err == nil && math.Abs(f) < 1<<53 {
			return f
		}
	case []any:
		for i := range v {
			v[i] = plainNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = plainNumbers(v[key])
		}
	}
	return v
}
