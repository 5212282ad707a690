package distill

import (
	"slices"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
	"github.com/recollect/recollect/internal/text"
)

// borrowed returns the messages outside the prompt from which some generated
// words may stem, by way of a known note or tag. When one of them is forgotten,
// these words have to go too. Only the terms that the prompt's own messages
// lack are traced, so that influence does not spread through a whole space.
func (k *known) borrowed(said termSet, words ...string) []graph.ID {
	foreign := map[string]text.Word{}
	for _, s := range words {
		for _, w := range text.Words(s) {
			if !w.Stop && !said[w.Term] {
				foreign[w.Term] = w
			}
		}
	}
	var keys []graph.ID
	trace := func(c storage.Content, stated, labelled termSet) {
		sources := make([]graph.ID, len(c.Sources))
		for i, s := range c.Sources {
			sources[i] = s.Key()
		}
		for term, w := range foreign {
			if stated[term] && !w.Common { // it may be the model's own word for what they say
				keys = append(keys, sources...)
			}
			if stated[term] || labelled[term] {
				keys = append(keys, k.view.MessagesWith(term, slices.Concat(sources, c.Influences))...)
			}
		}
	}
	if len(foreign) == 0 {
		return nil
	}
	for _, c := range k.notes {
		d := describe(c, 0)
		trace(c, termsOf(d.Text, c.Subject.Name), termsOf(d.About))
	}
	for i, c := range k.tagging {
		trace(c, nil, termsOf(k.tags[i].Name))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
