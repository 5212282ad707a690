package formats

import (
	"errors"
	"slices"
	"strings"
)

func isMCPMemory(o object) bool {
	if list := o.list("entities"); list.Exists() {
		o = objectOf(list.Get("0"))
	}
	return o.has("entitytype") && o.list("observations").Exists() || o.has("relationtype") && o.has("from") && o.has("to")
}

// readMCPMemory reads a line of the MCP memory server's file, or its whole
// graph. An observation often omits its subject, which is then put before it.
func readMCPMemory(f *file, e entry, o object) error {
	records := []object{o}
	if o.has("entities") {
		records = slices.Concat(objectsOf(o.list("entities")), objectsOf(o.list("relations")))
	}
	for _, r := range records {
		words := func(key string) string { return strings.TrimSpace(strings.ReplaceAll(r.str(key), "_", " ")) }
		subject, observations := words("name"), r.list("observations").Array()
		switch {
		case r.has("relationtype") && words("from") != "":
			f.addFact(e, draft{Subject: words("from"), Text: words("from") + " " + words("relationtype") + " " + words("to")})
		case subject == "":
			f.failAt(e.Line, e.Record, errors.New(`an entity needs a "name", and a relation a "from"`))
			continue
		case len(observations) == 0:
			f.addFact(e, draft{Subject: subject, Text: subject + ": " + words("entitytype")})
		}
		for _, observed := range observations {
			text := observed.String()
			if !blank(text) && !strings.HasPrefix(text, subject+" ") {
				text = subject + ": " + text
			}
			f.addFact(e, draft{Subject: subject, Text: text})
		}
	}
	return nil
}
