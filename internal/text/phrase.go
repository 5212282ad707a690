package text

// KeyPhrase returns the one or two words that best say what several texts are
// about: likely nouns that recur across them. Terms in ignore are never used.
// It is empty if the texts hold only everyday words.
func KeyPhrase(texts [][]Word, ignore map[string]bool) string {
	usable := func(words []Word, i int) float64 {
		if words[i].Common || ignore[words[i].Term] {
			return 0
		}
		return min(salience(words, i), 2.3) // a name is a better cue than a tag
	}
	weights := map[string]float64{}
	for _, words := range texts {
		best := map[string]float64{}
		for i, w := range words {
			if weight := usable(words, i); weight > best[w.Term] {
				best[w.Term] = weight
			}
		}
		for term, weight := range best {
			weights[term] += weight
		}
	}
	var phrase []Word
	top := 0.0
	for _, words := range texts {
		for i, w := range words {
			if usable(words, i) == 0 {
				continue
			}
			run, score := words[i:i+1], weights[w.Term]
			if i > 0 && w.Follows && !w.dense && usable(words, i-1) > 1.5 && afterDeterminer(words, i) {
				run, score = words[i-1:i+1], 0.75*(score+weights[words[i-1].Term])
			}
			if score > top {
				phrase, top = run, score
			}
		}
	}
	return spell(phrase)
}
