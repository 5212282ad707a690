package main

import (
	"errors"
	"fmt"
	"regexp"
	"sync"
)

// A mark is a word that only one message holds.
var markPattern = regexp.MustCompile(`zq\d+x`)

// tally holds what was written, and counts where the store's answers differ from it.
type tally struct {
	mu       sync.Mutex
	messages map[string]*written // by mark
	spaces   map[string]bool

	notRecalled, strayed int
}

type written struct {
	space        string
	acknowledged bool
	copies       int // found in its space at the end
}

// mark returns the mark of a new message for a space.
func (t *tally) mark(space string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.messages == nil {
		t.messages, t.spaces = map[string]*written{}, map[string]bool{}
	}
	mark := fmt.Sprintf("zq%dx", len(t.messages))
	t.messages[mark], t.spaces[space] = &written{space: space}, true
	return mark
}

func (t *tally) acknowledge(mark string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.messages[mark].acknowledged = true
}

func (t *tally) wroteTo(space string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.spaces[space]
}

// seen returns the message that has a text, or counts it if it is not of this space.
func (t *tally) seen(space, text string) *written {
	if m := t.messages[markPattern.FindString(text)]; m != nil && m.space == space {
		return m
	}
	t.strayed++
	return nil
}

// recalled checks what a space gave when it was asked for a mark.
func (t *tally) recalled(space, mark string, reply recalled) {
	t.mu.Lock()
	defer t.mu.Unlock()
	want, found := t.messages[mark], false
	for _, e := range reply.Evidence {
		found = t.seen(space, e.Text) == want || found
	}
	if want.space == space && !found {
		t.notRecalled++
	}
}

// listed notes a message that a space holds at the end.
func (t *tally) listed(space, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m := t.seen(space, text); m != nil {
		m.copies++
	}
}

// outcome, like String and verdict, is for when all clients have ended.
func (t *tally) outcome() (acknowledged, lost, doubled int) {
	for _, m := range t.messages {
		if m.acknowledged {
			acknowledged++
		}
		if m.acknowledged && m.copies == 0 {
			lost++
		}
		if m.copies > 1 {
			doubled++
		}
	}
	return acknowledged, lost, doubled
}

func (t *tally) String() string {
	acknowledged, lost, doubled := t.outcome()
	return fmt.Sprintf("acknowledged %d, lost %d, stored twice %d, seen in another space %d, not recalled at once %d",
		acknowledged, lost, doubled, t.strayed, t.notRecalled)
}

func (t *tally) verdict() error {
	if acknowledged, lost, doubled := t.outcome(); acknowledged == 0 || lost+doubled+t.strayed+t.notRecalled > 0 {
		return errors.New("the soak failed")
	}
	return nil
}
