package ledger

import (
	"errors"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/storage"
)

// ErrStale means that something a prompt showed has been forgotten or edited
// since. Nothing was written, and the window has to be distilled again.
var ErrStale = errors.New("the window changed while the model was reading it")

// Proposal is a model's validated reply to one window.
type Proposal struct {
	Shown      Shown
	Statements []Statement
	Revisions  []Revision
	Aliases    []Alias
}

// Shown is everything that the prompt took words from, as it was read.
type Shown struct {
	Removals int64             // State.Removals, read under the space's lock before anything else was
	Messages []storage.Message // the window and its earlier context
	Contents []storage.Content // the notes shown, and the contents whose tags were
}

// Statement is an event, a fact or a topic that the model found. Its role,
// speaker and time are taken from its sources.
type Statement struct {
	// Handle, if set, is any ID that is unique in the proposal. Replaces,
	// Contradicts and links may name it, as they name a stored note.
	Handle graph.ID

	Kind          graph.Kind
	Text, Context string
	Cues, Tags    []graph.Label
	Happened      graph.Interval // for a fact, To is its end
	Sources       []graph.ID     // keys of messages of the window
	Influences    []graph.ID     // keys of the messages that shaped its words; may repeat Sources
	Links         []Link
	Replaces      graph.ID     // a fact that this fact ends, or an event that this event is later news of
	Contradicts   graph.ID     // a note that cannot be true together with this one; both are kept
	Status        graph.Status // events only

	// Topic is a topic's own title. For an event or a fact it is the title of
	// its topic; if empty, it joins the proposal's topics that share a source.
	Topic string

	// Facts only.
	Subject   graph.Label
	Attribute string
	Value     string // if empty, and not Negated, the text stands in
	Single    bool   // the attribute has one value at a time
	Negated   bool   // the value does not hold, or no longer does
	Standing  bool   // it should shape what an assistant does unasked
	Borrowed  bool   // its words come from pasted text or a machine more than from the person, so it cannot stand
	BeganBy   string // the last day of the period in which it began, if that is more than the day Happened.From
}

// Link joins a statement to a stored content, or to another of the proposal.
type Link struct {
	To       graph.ID
	Relation string
}

// Revision changes a stored note. An empty field stays as it is.
type Revision struct {
	Note       graph.ID
	Context    string
	Tags       []graph.Label
	Text       string     // a new summary; for topics only
	Sources    []graph.ID // its cause: keys of messages of the window
	Influences []graph.ID
}

// Alias says that two names mean the same.
type Alias struct {
	Name, Of   graph.Label
	Sources    []graph.ID // keys of messages of the window
	Influences []graph.ID
}

// The reasons for which Commit refuses a part of a proposal.
const (
	RefusedNoSource    = "no_source"    // none of its sources is a message of the window
	RefusedIncomplete  = "incomplete"   // it lacks a text, a subject or a title
	RefusedHearsay     = "hearsay"      // only an assistant or a tool said it
	RefusedReplacement = "replacement"  // the two facts do not settle the same thing
	RefusedLink        = "link"         // the other end does not exist
	RefusedRevision    = "revision"     // the note does not exist, or the revision is empty
	RefusedAlias       = "alias"        // the names differ in a number, or merely look alike
	RefusedUndone      = "alias_undone" // a person has undone this alias
)

// Outcome counts what a commit did.
type Outcome struct {
	Events, Facts, Topics int // statements accepted, repeats included
	Repeats               int // of those, the ones that joined a note that was there
	Links                 int
	Superseded            int // facts that were closed
	Revisions, Aliases    int
	Refused               map[string]int // by reason; nil if nothing was
}
