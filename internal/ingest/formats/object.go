package formats

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
)

// object is a JSON object or a table's row. Its keys match whatever their
// letter case and separators: "Conversation ID" is "conversationid".
type object []field

type field struct {
	key   string
	value gjson.Result
}

// objectOf returns nil if v is not an object.
func objectOf(v gjson.Result) object {
	if !v.IsObject() {
		return nil
	}
	o := make(object, 0, 8)
	v.ForEach(func(key, value gjson.Result) bool {
		o = append(o, field{foldKey(key.Str), value})
		return true
	})
	return o
}

// get returns the value of the first of keys that has one other than null.
func (o object) get(keys ...string) gjson.Result {
	return o.first(keys, func(v gjson.Result) bool { return v.Type != gjson.Null })
}

// list returns the first of keys that holds an array.
func (o object) list(keys ...string) gjson.Result { return o.first(keys, gjson.Result.IsArray) }

// child returns the first of keys that holds an object.
func (o object) child(keys ...string) object { return objectOf(o.first(keys, gjson.Result.IsObject)) }

// str returns the first of keys that holds a number or a string that is not
// blank, trimmed. Numbers keep every digit.
func (o object) str(keys ...string) string {
	v := o.first(keys, func(v gjson.Result) bool { return v.Type == gjson.Number || !blank(v.Str) })
	if v.Type == gjson.Number {
		return strings.Clone(v.Raw)
	}
	return strings.Clone(strings.TrimSpace(v.Str)) // a copy does not keep the whole record alive
}

// has reports whether one of keys is there, even as null.
func (o object) has(keys ...string) bool {
	return o.first(keys, gjson.Result.Exists).Exists()
}

func (o object) first(keys []string, fits func(gjson.Result) bool) gjson.Result {
	for _, key := range keys {
		for i := range o {
			if o[i].key == key && fits(o[i].value) {
				return o[i].value
			}
		}
	}
	return gjson.Result{}
}

// foldKey keeps only the letters and digits of s, in lower case.
func foldKey(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// plain undoes the ways of typing a keyword or a date that do not change its meaning.
func plain(s string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(s))) }

// keyword folds a value such as a role or the type of a block.
func keyword(s string) string { return foldKey(plain(s)) }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// numbered maps each word to the number of its group, from 1.
func numbered(groups ...string) map[string]int {
	words := map[string]int{}
	for i, group := range groups {
		for word := range strings.FieldsSeq(group) {
			words[word] = i + 1
		}
	}
	return words
}

// objectsOf returns the elements of an array; one that is no object is nil.
func objectsOf(list gjson.Result) (objects []object) {
	for _, v := range list.Array() {
		objects = append(objects, objectOf(v))
	}
	return objects
}

func textField(key, text string) field {
	return field{key, gjson.Result{Type: gjson.String, Str: text}}
}
