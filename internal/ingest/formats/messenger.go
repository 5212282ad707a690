package formats

import (
	"cmp"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var metaNotice = regexp.MustCompile(`^(Liked a message|Reacted \S+ to your message ?|.{1,60} sent an attachment\.)$`)

func isMessenger(o object) bool {
	first := objectOf(o.list("messages").Get("0"))
	return o.list("participants").Exists() && first.has("sendername") && first.has("timestampms", "timestamp")
}

// readMessenger reads one thread of a Messenger or Instagram export, which lists the newest message first.
func readMessenger(f *file, e entry, o object) error {
	messages := objectsOf(o.list("messages"))
	if messages[0].has("timestampms") {
		slices.Reverse(messages)
	}
	slices.SortStableFunc(messages, func(a, b object) int {
		return cmp.Compare(a.get("timestampms", "timestamp").Int(), b.get("timestampms", "timestamp").Int())
	})
	for _, m := range messages {
		if m.has("callduration") || m.get("isunsent").Bool() || m.has("users") || metaNotice.MatchString(m.get("content").Str) {
			f.leaveOut(notice)
			continue
		}
		e.Drafts = append(e.Drafts, draft{
			Role: RoleUser, Speaker: fromMeta(m.get("sendername").Str), When: whenOf(m), Text: fromMeta(m.get("content", "text").Str),
		})
	}
	e.Whole, e.Conversation, e.Title = true, o.str("threadpath"), fromMeta(o.get("title", "threadname").Str)
	f.add(e)
	return nil
}

// fromMeta decodes text in which Meta's exports write each byte of UTF-8 as a character.
func fromMeta(s string) string {
	if raw, err := charmap.ISO8859_1.NewEncoder().String(s); err == nil && utf8.ValidString(raw) {
		return raw
	}
	return s
}
