package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/recollect/recollect"
)

var firstDay = time.Date(2022, 1, 3, 9, 0, 0, 0, time.UTC)

// corpus writes a history, and questions on it. Words follow Zipf's law, so a
// few cues are hubs and most are rare. Each conversation dwells on a few
// subjects of its own. The same seed gives the same text.
type corpus struct {
	random *rand.Rand
	sorts  map[byte]func() string

	now                time.Time
	conversation, turn int
	turns              int // of this conversation
	pair               int // who talks: this speaker and the next
	subjects           []string
}

func newCorpus(seed uint64) *corpus {
	c := &corpus{random: rand.New(rand.NewPCG(seed, 0)), now: firstDay}
	c.sorts = map[byte]func() string{
		'N': c.zipf(nouns, 50_000, "n"), 'V': c.zipf(verbs, 2000, "ed"), 'A': c.zipf(adjectives, 2000, "ic"),
		'P': c.zipf(people, 3000, "a"), 'L': c.zipf(places, 1000, "ton"),
		'W': func() string { return pick(c, whens) },
		'S': func() string { return pick(c, speakers) },
		'Q': func() string { return strconv.Itoa(2 + c.random.IntN(40)) },
		'M': func() string { return firstDay.AddDate(0, c.random.IntN(12), 0).Format("January 2006") },
	}
	return c
}

func pick[T any](c *corpus, list []T) T { return list[c.random.IntN(len(list))] }

// zipf draws from so many words: first the common ones, then made-up ones with this ending.
func (c *corpus) zipf(common []string, size uint64, ending string) func() string {
	ranks := rand.NewZipf(c.random, 1.1, 2, size-1)
	return func() string {
		rank := int(ranks.Uint64())
		if rank < len(common) {
			return common[rank]
		}
		word := ending
		for ; rank > 0; rank /= len(syllables) {
			word = syllables[rank%len(syllables)] + word
		}
		if common[0][0] < 'a' {
			return strings.ToUpper(word[:1]) + word[1:]
		}
		return word
	}
}

func (c *corpus) sentence(from [][]string) string {
	var words []string
	for _, word := range pick(c, from) {
		if draw := c.sorts[word[0]]; draw != nil && len(strings.TrimRight(word, ".,!?")) == 1 {
			if word[0] == 'N' && len(c.subjects) > 0 && c.random.IntN(3) == 0 {
				word = pick(c, c.subjects) + word[1:]
			} else {
				word = draw() + word[1:]
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (c *corpus) question() string { return c.sentence(questions) }

// message returns the next turn, of one to four sentences: about 24 words.
func (c *corpus) message() recollect.Message { return c.next(statements, 4) }

// remark returns the next turn, of one short sentence.
func (c *corpus) remark() recollect.Message { return c.next(remarks, 1) }

func (c *corpus) next(from [][]string, most int) recollect.Message {
	if c.turn == c.turns {
		c.conversation, c.turn, c.turns = c.conversation+1, 0, 6+c.random.IntN(35)
		c.pair, c.now = c.random.IntN(len(speakers)), c.now.Add(time.Duration(1+c.random.IntN(10))*time.Hour)
		c.subjects = []string{c.sorts['N'](), c.sorts['N'](), c.sorts['N']()}
	}
	sentences := make([]string, 1+c.random.IntN(most))
	for i := range sentences {
		sentences[i] = c.sentence(from)
	}
	c.turn, c.now = c.turn+1, c.now.Add(40*time.Second)
	return recollect.Message{
		ID: "m" + strconv.Itoa(c.turn), Conversation: "c" + strconv.Itoa(c.conversation), Role: "user",
		Speaker: speakers[(c.pair+c.turn%2)%len(speakers)], Time: c.now, Content: strings.Join(sentences, " "),
	}
}

func take[T any](n int, next func() T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = next()
	}
	return items
}

// The seeds of the history, of the questions, and of what else is said.
const (
	historySeed = iota + 1
	questionSeed
	otherSeed
)

// writeLines saves items as JSON Lines, which for messages is a native history file.
func writeLines[T any](path string, items []T) (err error) {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	for i, encoder := 0, json.NewEncoder(w); i < len(items) && err == nil; i++ {
		err = encoder.Encode(items[i])
	}
	return errors.Join(err, w.Flush(), f.Close())
}
