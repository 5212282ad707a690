package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recollect/recollect/graph"
)

// maxLabel is the longest name of a cue or tag, in bytes.
const maxLabel = 80

// Cue returns the label of a cue. Spellings that differ in case, accents,
// inflection or a leading article share an ID. It is the zero Label if name
// holds no word.
func Cue(name string) graph.Label {
	name = Head(strings.Join(strings.Fields(name), " "), maxLabel)
	all := wholeWords(name)
	for len(all) > 1 && all[0].determiner {
		all = all[1:]
	}
	if len(all) == 0 {
		return graph.Label{}
	}
	return graph.Label{ID: cueID(all), Name: name}
}

func cueID(words []Word) graph.ID {
	parts := append(make([]string, 0, 4), "cue")
	for _, w := range words {
		if w.dense {
			if utf8.RuneCountInString(w.Term) == 1 {
				parts = append(parts, w.Term)
			} else if len(words) == 1 {
				parts = append(parts, strings.Split(w.Term, "")...)
			}
			continue
		}
		parts = append(parts, w.Term)
	}
	return graph.NewID(parts...)
}

// Tag returns the label of a tag: lower case, at most three words. It is the
// zero Label if name holds no word.
func Tag(name string) graph.Label {
	fields := strings.Fields(strings.ToLower(strings.ReplaceAll(name, "_", " ")))
	name = Head(strings.Join(fields[:min(len(fields), 3)], " "), maxLabel)
	if strings.IndexFunc(name, isWordRune) < 0 {
		return graph.Label{}
	}
	return graph.Label{ID: graph.NewID("tag", name), Name: name}
}

// IsName reports whether a cue is written like a proper name.
func IsName(cue string) bool {
	r, _ := utf8.DecodeRuneInString(cue)
	return unicode.IsUpper(r)
}

// Cues picks up to limit cues from s by rule, the most specific first.
func Cues(s string, limit int) []graph.Label { return CuesOf(Words(s), limit) }

// CuesOf is Cues for words that are split already. Names come first, then
// likely nouns, then other uncommon words.
func CuesOf(words []Word, limit int) []graph.Label {
	type candidate struct {
		words  []Word
		weight float64
	}
	var found []candidate
	at := map[string]int{}
	add := func(run []Word, weight float64) {
		key := run[0].Term
		for _, w := range run[1:] {
			key += " " + w.Term
		}
		if i, ok := at[key]; ok {
			found[i].weight = max(found[i].weight, weight) + 0.3
			return
		}
		at[key] = len(found)
		found = append(found, candidate{run, weight})
	}
	for i, w := range words {
		if end := nameEnd(words, i); end > i+1 {
			add(words[i:end], 4)
		}
		if weight := salience(words, i); weight > 0 && !w.Common {
			add(words[i:i+1], weight)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.weight, a.weight) })
	cues := make([]graph.Label, 0, min(limit, len(found)))
	for _, c := range found[:cap(cues)] {
		cues = append(cues, graph.Label{ID: cueID(c.words), Name: Head(spell(c.words), maxLabel)})
	}
	return cues
}

// Keywords returns the distinct words of s that could name its subject, the likeliest first.
func Keywords(s string) []Word {
	words := wholeWords(s)
	weights := map[string]float64{}
	var keywords []Word
	for i, w := range words {
		if weight := min(salience(words, i), maxKeywordWeight); weight > 0 && !w.Common {
			if weights[w.Term] == 0 {
				keywords = append(keywords, w)
			}
			weights[w.Term] += weight
		}
	}
	slices.SortStableFunc(keywords, func(a, b Word) int { return cmp.Compare(weights[b.Term], weights[a.Term]) })
	return keywords
}

// maxKeywordWeight holds a name to the weight of a noun: it is a better cue than a subject.
const maxKeywordWeight = 2.3

// Mentions returns every word and short run of words of a question that could
// be a cue, up to limit. A question is short, so it can afford to try them all.
func Mentions(words []Word, limit int) []graph.Label {
	var cues []graph.Label
	seen := map[graph.ID]bool{}
	for size := 1; size <= 3; size++ {
		for i := 0; i+size <= len(words) && len(cues) < limit; i++ {
			run := words[i : i+size]
			apart := slices.ContainsFunc(run[1:], func(w Word) bool { return !w.Follows || w.dense })
			if apart || run[0].Stop || run[size-1].Stop {
				continue
			}
			if id := cueID(run); !seen[id] {
				seen[id] = true
				cues = append(cues, graph.Label{ID: id, Name: spell(run)})
			}
		}
	}
	return cues
}

// nameEnd returns where the name that starts at words[i] ends: up to three
// capitalised words, the last of which may be a number, as in "Gate 14".
func nameEnd(words []Word, i int) int {
	named := func(w Word) bool { return IsName(w.Text) && !w.Stop && (!w.Opens || !w.Common) }
	if !named(words[i]) || i > 0 && words[i].Follows && named(words[i-1]) {
		return i
	}
	end := i + 1
	for end < len(words) && end < i+3 && words[end].Follows && named(words[end]) {
		end++
	}
	if end < len(words) && end < i+3 && words[end].Follows && isNumber(words[end]) {
		end++
	}
	return end
}

func isNumber(w Word) bool { return w.Term != "" && isDigit(w.Term[0]) }

// salience guesses how well words[i] would serve as a cue, without a parser.
func salience(words []Word, i int) float64 {
	w := words[i]
	switch {
	case w.dense:
		return 1
	case w.Term == "" || isNumber(w):
		return 0
	case IsName(w.Text) && !w.Opens:
		return 3
	case len(w.Text) < 3 || strings.HasSuffix(w.Text, "ly") && !IsName(w.Text) && w.Term != "famili":
		return 0
	}
	weight := 1 + float64(min(len(w.Text), 9))/30
	if afterDeterminer(words, i) {
		weight++
	}
	if IsName(w.Text) {
		weight += 0.8 // opens a sentence: a name as often as not
	} else if strings.HasSuffix(w.Text, "ed") || strings.HasSuffix(w.Text, "ful") || strings.HasSuffix(w.Text, "ous") {
		weight -= 0.6
	}
	return weight
}

// afterDeterminer reports whether a determiner stands just before words[i], with at
// most two other content words between them.
func afterDeterminer(words []Word, i int) bool {
	for j := i; j > 0 && j > i-3 && words[j].Follows; j-- {
		if words[j-1].Stop {
			return words[j-1].determiner
		}
	}
	return false
}

// spell writes words as a label. A capital that may only open a sentence stays,
// since it cannot be told from a name's.
func spell(words []Word) string {
	parts := make([]string, len(words))
	for i, w := range words {
		parts[i] = w.Text
	}
	return strings.Join(parts, " ")
}
