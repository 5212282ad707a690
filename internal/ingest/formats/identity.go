package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

const (
	defaultConversation = "default"
	// openingRecords is how many records tell one stream of unnamed messages from another.
	openingRecords = 20
	// continued is set in a tree value once some list has gone on from that message.
	continued = 1
)

// identities is what one run remembers across its files.
type identities struct {
	// tree maps each beginning of a list of messages to its conversation.
	tree table
	// claims maps a message's id to its text, and a label to its first message.
	claims table
	// ages maps a message's id to the age of the file that its text is from.
	ages table
}

// naming is what one file remembers in order to derive ids.
type naming struct {
	*identities
	counts table // of equal messages in each conversation
	latest table // where each named conversation's last list ended

	origin string // stands for the file: its name and its first message

	array   int       // the top-level array being read
	opening []pending // records that wait for the name of their conversation
	unnamed string    // that name, once it is known
}

type pending struct {
	entry
	messages []checked
}

// identify gives messages their conversation and ids, and puts them in batches.
func (f *file) identify(e entry, messages []checked) {
	n := &f.names
	if n.origin == "" {
		n.origin = chainOf(messages)[0].with(f.stem).String()[:8]
	}
	if e.Whole || e.Array != n.array {
		f.nameOpening()
	}
	if e.Array != n.array {
		n.array, n.unnamed = e.Array, ""
	}
	switch {
	case e.Whole:
		f.identifyList(e, messages)
	case len(n.opening) > 0 || e.Conversation == "" && n.unnamed == "":
		if n.opening = append(n.opening, pending{e, messages}); len(n.opening) == openingRecords {
			f.nameOpening()
		}
	default:
		f.identifyLoose(e, messages)
	}
}

// nameOpening names a stream of messages after its first few, and lets those go.
func (f *file) nameOpening() {
	n := &f.names
	if len(n.opening) == 0 {
		return
	}
	var first []checked
	for _, p := range n.opening {
		if p.Conversation == "" {
			first = append(first, p.messages...)
		}
	}
	n.unnamed = f.conversationOf(n.opening[0].entry, first)
	for _, p := range n.opening {
		f.identifyLoose(p.entry, p.messages)
	}
	n.opening = nil
}

// identifyLoose handles messages that come one to a record: each is new, however
// many equal ones came before it.
func (f *file) identifyLoose(e entry, messages []checked) {
	scope := ""
	if e.Conversation == "" {
		// The next array may repeat this one with more at its end, so it counts afresh.
		e.Conversation, scope = f.names.unnamed, strconv.Itoa(e.Array)
	}
	for _, m := range messages {
		if m.ID == "" {
			key := m.digest.with(e.Space, e.Conversation, scope)
			before, _ := f.names.counts.get(key)
			f.names.counts.set(key, before+1)
			if m.ID = derivedID(m, before); scope == "" && !m.timed && m.Role != RoleSystem {
				m.Origin = f.names.origin
			}
		}
		f.claim(e, m)
	}
}

// identifyList counts equal messages within the list, so that a list which
// repeats an earlier one repeats its ids.
func (f *file) identifyList(e entry, messages []checked) {
	n := &f.names
	named, allNew := e.Conversation != "", false
	var users, lastUser int
	for i, m := range messages {
		if m.Role == RoleUser {
			users, lastUser = users+1, i
		}
	}
	switch {
	case named:
		allNew = n.startsAfresh(e, messages) && users <= 1
	case e.Label != "":
		e.Conversation = n.conversationOfLabel(e, messages)
	default:
		e.Conversation = f.conversationOf(e, messages)
	}
	inList := map[digest]uint64{}
	for i, m := range messages {
		if m.ID == "" {
			before := inList[m.digest]
			inList[m.digest]++
			if named && m.Role != RoleSystem {
				key := m.digest.with(e.Space, e.Conversation, "")
				inFile, _ := n.counts.get(key)
				if allNew {
					before = inFile
				}
				n.counts.set(key, max(inFile, before+1))
				if users <= 1 && !m.timed && before >= inFile { // one exchange, which another log may have too
					shared, _ := parseStamp(e.When, f.dates.order)
					m.Origin = cmp.Or(shared.key(), n.origin)
				}
			}
			m.ID, m.Resent = derivedID(m, before), !m.timed && !m.Time.IsZero() && (i < lastUser || m.Role == RoleSystem)
		}
		f.claim(e, m)
	}
}

// startsAfresh reports whether a list follows another of its conversation
// without repeating it. With one turn of the user's, it is then one more exchange.
func (n *naming) startsAfresh(e entry, messages []checked) bool {
	key, chain := digestOf(e.Space, e.Conversation), chainOf(messages)
	previous, seen := n.latest.get(key)
	n.latest.set(key, chain[len(chain)-1].short())
	return seen && !slices.ContainsFunc(chain[:len(chain)-1], func(d digest) bool { return d.short() == previous })
}

// conversationOfLabel uses the label unless another conversation of the run has it.
func (n *naming) conversationOfLabel(e entry, messages []checked) string {
	key, first := digestOf("label", e.Space, e.Label), chainOf(messages)[0]
	if owner, taken := n.claims.get(key); taken && owner != first.short() {
		return e.Label + "~" + first.String()[:8]
	}
	n.claims.set(key, first.short())
	return e.Label
}

// conversationOf names a conversation that has no id. A list that repeats or
// extends an earlier one is the same conversation. Any other is named after its
// messages up to the first that sets it apart, and after its time or, with no
// time, its file's stem. So the name holds however the list or the file grows.
func (f *file) conversationOf(e entry, messages []checked) string {
	tree, chain := &f.names.tree, chainOf(messages)
	key := func(i int) digest { return chain[i].with(e.Space, f.base) }
	var value uint64
	known := 0
	for ; known < len(chain); known++ {
		v, ok := tree.get(key(known))
		if !ok {
			break
		}
		value = v
	}
	if known < len(chain) && (known == 0 || value&continued != 0) {
		salt := f.stem
		if when := messages[0].Time; !when.IsZero() {
			shared, _ := parseStamp(e.When, f.dates.order) // a message's own time is in the chain
			salt = shared.key()
		}
		value = chain[known].with(salt).short()
	} else if known < len(chain) {
		tree.set(key(known-1), value|continued)
	}
	for i := known; i < len(chain); i++ {
		if value |= continued; i == len(chain)-1 {
			value &^= continued
		}
		tree.set(key(i), value)
	}
	return fmt.Sprintf("c-%016x", value&^continued)
}

// chainOf returns a digest of each beginning of messages. System prompts are
// left out: many conversations share one, and it can change from request to request.
func chainOf(messages []checked) []digest {
	var chain []digest
	var link digest
	for _, m := range messages {
		if m.Role != RoleSystem {
			link = link.with(string(m.digest[:]))
			chain = append(chain, link)
		}
	}
	if len(chain) == 0 {
		return []digest{messages[0].digest}
	}
	return chain
}

func derivedID(m checked, equalBefore uint64) string {
	if equalBefore == 0 {
		return "m-" + m.digest.String()
	}
	return fmt.Sprintf("m-%s-%d", m.digest, equalBefore+1)
}

// claim drops a message that the run has met before. If its id was met with
// other text, it is an edit in the native format, whose ids say so. Elsewhere ids
// are often reused, so it gets one of its own.
func (f *file) claim(e entry, m checked) {
	text := digestOf(m.Text)
	for {
		key := digestOf(e.Space, e.Conversation, m.ID, m.Origin)
		owner, taken := f.names.claims.get(key)
		if taken && e.Edits {
			if age, _ := f.names.ages.get(key); owner == text.short() || f.age > age {
				f.leaveOut(repeated)
				return
			}
		}
		if !taken || e.Edits {
			if f.age > 0 || taken {
				f.names.ages.set(key, f.age)
			}
			f.names.claims.set(key, text.short())
			if m.Origin != "" { // a longer list repeats it with none
				f.names.claims.set(digestOf(e.Space, e.Conversation, m.ID, ""), text.short())
			}
			f.put(e, m.Message)
			return
		}
		if owner == text.short() {
			f.leaveOut(repeated)
			return
		}
		m.ID += "~" + text.String()[:8]
	}
}
