package metric

import "unicode/utf8"

// Item is a piece of evidence: its size, and the ids of the units that it shows.
// A unit is what a benchmark labels as evidence: a message or a conversation.
type Item struct {
	Tokens float64
	Units  []string
}

// NewItem counts four characters as a token, and ten more tokens for the date
// and speaker that go with the text.
func NewItem(text string, units ...string) Item {
	return Item{Tokens: float64(utf8.RuneCountInString(text))/4 + 10, Units: units}
}

// Within returns the units of the leading items that fit a budget of tokens.
func Within(items []Item, budget int) (units []string) {
	left := float64(budget)
	for _, item := range items {
		if left -= item.Tokens; left < 0 {
			break
		}
		units = append(units, item.Units...)
	}
	return units
}

// Tokens returns the size of all items.
func Tokens(items []Item) (sum float64) {
	for _, item := range items {
		sum += item.Tokens
	}
	return sum
}
