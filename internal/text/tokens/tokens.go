// Package tokens estimates how many tokens a model will make of a text. The
// exact count needs a vocabulary, and lives in package bpe.
package tokens

import (
	"unicode"
	"unicode/utf8"
)

// Costs are in hundredths of a token, fitted to the o200k_base vocabulary.
const (
	whole       = 100
	shortWord   = 6   // letters that the first token of a word covers
	longWord    = 14  // letters past which a run is unlikely to be a word
	extraLetter = 16  // each letter between the two
	noiseLetter = 55  // each letter after that
	caseChange  = 100 // camelCase, or base64
	afterDigit  = 140 // a letter straight after a digit: a hash or an id
	extraMark   = 35  // punctuation after punctuation
	joiningMark = 55  // punctuation between two words, which often joins the second
	extraSpace  = 12
	accented    = 75 // a Latin letter outside ASCII, which tends to split its word
	alphabetic  = 38 // Greek, Cyrillic, Hebrew, Arabic
	indic       = 50 // South Asian scripts and Thai
	ideograph   = 88 // Chinese, Japanese, Korean
	rare        = 200
)

// Estimate guesses the number of tokens in s without allocating. On chat, code
// and CJK text it errs a little high. It is 0 only for the empty string.
func Estimate(s string) int {
	cost, letters, digits := 0, 0, 0
	var prev rune
	for i, r := range s {
		wordLen, numberLen := 0, 0
		switch {
		case isLetter(r):
			wordLen = letters + 1
			switch {
			case digits > 0:
				cost += afterDigit
			case letters == 0:
				cost += whole
			case r <= 'Z' && prev >= 'a':
				cost += caseChange
			case wordLen > longWord:
				cost += noiseLetter
			case wordLen > shortWord, r <= 'Z':
				cost += extraLetter
			}
		case isDigit(r):
			numberLen = digits + 1
			if digits%3 == 0 {
				cost += whole
			}
			if prev == ' ' { // a space joins a word, but not a number
				cost += whole
			}
		case r == ' ':
			if prev == ' ' {
				cost += extraSpace
			}
		case r < ' ':
			if !unicode.IsSpace(r) || prev > ' ' && !isMark(prev) || r != '\n' && r != prev {
				cost += whole
			} else {
				cost += extraSpace
			}
		case r < utf8.RuneSelf:
			switch {
			case isMark(prev):
				cost += extraMark
			case letters > 0 && i+1 < len(s) && isLetter(rune(s[i+1])):
				cost += joiningMark
			default:
				cost += whole
			}
		default:
			cost += wide(r)
			if r < 0x250 && letters > 0 {
				wordLen = letters + 1
			}
		}
		prev, letters, digits = r, wordLen, numberLen
	}
	if s == "" {
		return 0
	}
	return max(1, (cost+whole-1)/whole)
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isMark(r rune) bool   { return ' ' < r && r < utf8.RuneSelf && !isLetter(r) && !isDigit(r) }

// wide is the cost of a character outside ASCII.
func wide(r rune) int {
	switch {
	case r < 0x370, 0x1E00 <= r && r < 0x1F00:
		return accented
	case r < 0x700:
		return alphabetic
	case 0x900 <= r && r < 0xE80:
		return indic
	case 0x3040 <= r && r < 0x3100, 0x4E00 <= r && r < 0xA000, 0xAC00 <= r && r < 0xD7B0:
		return ideograph
	case unicode.IsPunct(r):
		return whole
	default:
		return rare
	}
}
