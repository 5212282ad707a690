// Package bpe counts tokens exactly, with OpenAI's o200k_base vocabulary and
// no network. It is apart from package tokens because the vocabulary is large.
package bpe

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"

	"github.com/recollect/recollect/internal/text/tokens"
)

// chunkBytes bounds the tokeniser's memory and backtracking.
const chunkBytes = 4096

var vocabulary = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of tokens in s. The first call loads the
// vocabulary. A run of several kilobytes with no space between words may be
// off by a token for each 4 KiB.
func Count(s string) int {
	total := 0
	for s != "" {
		chunk := s[:chunkEnd(s)]
		s = s[len(chunk):]
		n, err := vocabulary().Count(strings.ToValidUTF8(chunk, "\uFFFD"))
		if err != nil {
			n = tokens.Estimate(chunk)
		}
		total += n
	}
	return total
}

// chunkEnd cuts before a space that follows a word, where a token always ends.
func chunkEnd(s string) int {
	if len(s) <= chunkBytes {
		return len(s)
	}
	for i := chunkBytes; i > chunkBytes/2; i-- {
		if s[i] == ' ' && s[i-1] > ' ' {
			return i
		}
	}
	end := chunkBytes
	for end > chunkBytes-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return end
}
