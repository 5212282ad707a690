package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/recollect/recollect/internal/ingest/formats"
)

// choiceValue is a flag that takes one of a few words.
type choiceValue struct {
	value string
	words []string
}

// choiceFlag declares a choice whose default is the first word, which may be empty.
func choiceFlag(flags *pflag.FlagSet, name, usage string, words ...string) *choiceValue {
	c := &choiceValue{value: words[0], words: slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "" })}
	flags.Var(c, name, usage)
	return c
}

func (c *choiceValue) String() string { return c.value }
func (c *choiceValue) Type() string   { return strings.Join(c.words, "|") }

func (c *choiceValue) Set(s string) error {
	if s = strings.ToLower(s); !slices.Contains(c.words, s) {
		return fmt.Errorf("must be one of %s", strings.Join(c.words, ", "))
	}
	c.value = s
	return nil
}

// onceValue is a flag that refuses a second value.
type onceValue struct {
	pflag.Value
	given bool
}

func onlyOnce(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flag := flags.Lookup(name)
		flag.Value = &onceValue{Value: flag.Value}
	}
}

func (s *onceValue) Set(value string) error {
	if s.given {
		return errors.New("is given twice: run the command once for each")
	}
	s.given = true
	return s.Value.Set(value)
}

// timeFlag declares a flag that takes a time in any usual spelling. One with
// no offset is in UTC.
func timeFlag(flags *pflag.FlagSet, t *time.Time, name, usage string) {
	flags.Func(name, usage+", as a `time` such as 2025-03-10 (UTC) or 2025-03-10T09:00:00+01:00", func(s string) (err error) {
		*t, err = formats.ParseTime(s, formats.Options{})
		return err
	})
}

// zoneFlag declares a flag that takes a zone's name or an offset.
func zoneFlag(flags *pflag.FlagSet, zone **time.Location) {
	flags.Func("zone", "the `zone` of times that have no offset, such as Europe/Berlin or +01:00 (default UTC)", func(s string) (err error) {
		*zone, err = formats.ParseZone(s)
		return err
	})
}

// numberFlag declares a flag whose absence differs from 0.
func numberFlag(flags *pflag.FlagSet, number **float64, name, usage string) {
	flags.Func(name, usage, func(s string) error {
		n, err := strconv.ParseFloat(s, 64)
		if err != nil {
			return errors.New("must be a number")
		}
		*number = &n
		return nil
	})
}

// metadataFlag declares a repeatable key=value flag.
func metadataFlag(flags *pflag.FlagSet, metadata *map[string]any) {
	flags.Func("metadata", "only what has this `key=value` in its metadata; a value is read as JSON if it can be (repeatable)", func(s string) error {
		key, value, ok := strings.Cut(s, "=")
		if !ok || strings.TrimRight(key, "<>!") != key {
			return errors.New("must be key=value, which tests for an equal value")
		}
		if *metadata == nil {
			*metadata = map[string]any{}
		}
		if (*metadata)[key] = value; json.Valid([]byte(value)) {
			(*metadata)[key] = json.RawMessage(value)
		}
		return nil
	})
}
