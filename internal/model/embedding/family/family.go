// Package family knows what differs between kinds of embedding model: the
// prefixes that they were trained with, and the range of their cosines.
package family

import "regexp"

// Family is embedding models that are used alike. The zero value takes texts as
// they are, and has the cosines of all-MiniLM-L6-v2.
type Family struct {
	Name string
	// Query and Passage are put before a question, and before a text that is stored.
	Query, Passage string

	// unrelated is the cosine that means what 0 does for all-MiniLM-L6-v2.
	// docs/embeddings.md says how it is measured.
	unrelated float32
	names     *regexp.Regexp
}

var families = []Family{
	{Name: "e5", Query: "query: ", Passage: "passage: ", unrelated: 0.72, names: regexp.MustCompile(`(?i)\be5($|@|[-_](small|base|large))`)},
	{Name: "nomic", Query: "search_query: ", Passage: "search_document: ", names: regexp.MustCompile(`(?i)\bnomic($|@|[-_]embed[-_]text)`)},
	{Name: "multilingual-minilm", unrelated: 0.09, names: regexp.MustCompile(`(?i)\bmultilingual-minilm`)},
}

// Of returns the family of a model, by its name or its stamp.
func Of(model string) Family {
	for _, f := range families {
		if f.names.MatchString(model) {
			return f
		}
	}
	return Family{}
}

// Scale maps a cosine of this family onto the scale of all-MiniLM-L6-v2, on
// which all thresholds are set. 0, which stands for no vector, stays 0.
func (f Family) Scale(cosine float32) float32 {
	if cosine == 0 {
		return 0
	}
	return (cosine - f.unrelated) / (1 - f.unrelated)
}
