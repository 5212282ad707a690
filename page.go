package recollect

import (
	"cmp"
	"encoding/base64"
	"unicode/utf8"

	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/ledger"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// Paging asks for one page of a list.
type Paging struct {
	Cursor string `json:"cursor,omitempty"` // the Next of the page before; empty for the first
	Limit  int    `json:"limit,omitempty"`  // 100 by default, at most 1,000
}

// Page is a part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next_cursor,omitempty"` // the cursor of the next page; empty on the last
}

var errCursor = invalid.Field("cursor", "is not one that this list gave: start again without it")

// open returns what the page starts after, and its size.
func (p Paging) open() (after string, limit int, err error) {
	raw, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || !utf8.Valid(raw) || len(raw) > ledger.NameBytes {
		return "", 0, errCursor
	}
	return string(raw), cmp.Or(p.Limit, defaultPageSize), checkLimit(p.Limit, maxPageSize)
}

// pageOf makes a page of the first limit items. One more shows that the list goes on.
func pageOf[S, T any](items []S, limit int, cursor func(S) string, show func(S) T) Page[T] {
	page := Page[T]{Items: mapSlice(items[:min(len(items), limit)], show)}
	if len(items) > limit {
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(cursor(items[limit-1])))
	}
	return page
}

// mapSlice never returns nil, so that an empty list is [] in JSON.
func mapSlice[S, T any](items []S, fn func(S) T) []T {
	mapped := make([]T, len(items))
	for i, item := range items {
		mapped[i] = fn(item)
	}
	return mapped
}
