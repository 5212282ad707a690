package httpapi

import (
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// field is what the OpenAPI document says of a field of the Go API, whose
// types carry no tags for it.
type field struct {
	doc      string
	enum     []any
	span     []float64 // the least value, and perhaps the most
	optional bool      // in requests, though always there in replies
}

var (
	kinds    = []any{"passage", "event", "fact", "topic"}
	outcomes = []any{"success", "failure", "unknown"}
)

// fields is keyed by schema and field. Several schemas may share an entry, joined by |.
var fields = map[string]field{
	"Query.question":   {doc: "At most 16 KiB."},
	"Query.mode":       {doc: "deep where a model is configured, else fast. Without a model, deep is an error.", enum: []any{"fast", "deep"}},
	"Query.limit":      {doc: "The most evidence to return; 10 by default.", span: []float64{1, 200}},
	"Query.max_tokens": {doc: "Bounds context, and nothing else; 2,000 by default.", span: []float64{1}},
	"Query.now":        {doc: "Anchors relative dates in the question. By default as_of, or else the present."},
	"Query.as_of":      {doc: "Answer from what had been said by then."},
	"Query.filter":     {doc: "Binds all that is read, and all that the model sees."},
	"Query.budget":     {doc: "Bounds the model's part in deep mode, within the server's own bounds."},
	"Query.explain":    {doc: "Add rounds to the result."},
	"Budget.rounds":    {doc: "In which the model is asked.", span: []float64{1}},
	"Budget.tokens":    {doc: "In and out together.", span: []float64{1}},
	"Budget.seconds":   {span: []float64{1}},

	"Filter.speakers":               {doc: "Names in any letter case. A role stands for those who spoke in it without a name."},
	"Filter|EpisodeFilter.after":    {doc: "Inclusive. Leaves out what has no time."},
	"Filter|EpisodeFilter.before":   {doc: "Exclusive. Leaves out what has no time."},
	"Filter|EpisodeFilter.metadata": {doc: "Each member must be there with an equal value."},
	"EpisodeFilter.max_noise":       {doc: "Leaves out episodes whose velocity varies more."},
	"EpisodeFilter.exclude":         {doc: "Ids of episodes to leave out, such as the one that is running."},

	"Result.status": {
		doc:  "not_found: nothing passed the gate, or the model found no answer. partial: a budget ended or the model failed.",
		enum: []any{"ok", "not_found", "partial"},
	},
	"Result.answer":                          {doc: "The model's, in deep mode."},
	"Result.citations":                       {doc: "Ids of the evidence that the answer rests on."},
	"Result.evidence":                        {doc: "Best first."},
	"Result|NextReply|SimilarReply.context":  {doc: "The findings as a block to paste into a prompt, within max_tokens."},
	"Result|NextReply|SimilarReply.warnings": {doc: "In what way the reply is degraded, and why."},
	"Evidence.score":                         {doc: "From 0 to 1. It orders evidence, and is no probability."},
	"Evidence|Note|NoteDetail.happened":      {doc: "When it happened or, for a fact, when it holds."},
	"Evidence|Note|NoteDetail.outdated":      {doc: "Marks a fact that no longer holds."},
	"Interval.from":                          {doc: "The first day, as YYYY-MM-DD; absent if open."},
	"Interval.to":                            {doc: "The last day, likewise."},
	"NoteDetail.history":                     {doc: "For a fact, all the values that its attribute has had, oldest first."},

	"NoteLink.link":            {enum: []any{"related", "supersedes", "in_topic"}},
	"NoteLink.incoming":        {doc: "The link starts at the other end."},
	"NoteLink.id":              {doc: "Of the other end, whose kind and opening come with it."},
	"Branch.said":              {doc: "The first and last day on which its contents were said."},
	"IngestReport.bytes_total": {doc: "0 where it is not known beforehand, as for an upload."},

	"Evidence|Note|NoteDetail|NoteLink|Reading.kind": {enum: kinds},

	"Distillation.state":        {doc: "Of the space's background work. Messages can be recalled in any state.", enum: []any{"done", "pending", "failed"}},
	"Distillation.error":        {doc: "Why it failed."},
	"WorkStatus.pending":        {doc: "Jobs that this server would take on."},
	"WorkStatus.awaiting_model": {doc: "Windows that wait for a chat model to be configured."},
	"WorkStatus.failed":         {doc: "Jobs that are parked until a retry."},
	"WorkStatus.oldest":         {doc: "When the oldest pending job was queued."},
	"Forgotten.notes":           {doc: "Deleted, or cut back to what other messages say."},
	"Fault.location":            {doc: "The field, parameter or header at fault, such as messages[2].content."},

	"RecordEpisodesRequest.wait":            {doc: "Reply only once the episodes are embedded, or the server's wait has timed out."},
	"Episode.id":                            {doc: "Derived from the rest if empty."},
	"Episode.reward":                        {doc: "It can be set later."},
	"Step.state":                            {doc: "What the agent saw.", optional: true},
	"Step.action":                           {doc: "What it did."},
	"Step.observation":                      {doc: "What the action brought."},
	"NextQuery|SimilarQuery.task":           {doc: "A task or a state is needed."},
	"NextQuery|SimilarQuery.min_reward":     {doc: "Inclusive. Leaves out runs with no reward."},
	"NextQuery|SimilarQuery.max_reward":     {doc: "Likewise."},
	"NextQuery|SimilarQuery.limit":          {doc: "5 by default.", span: []float64{1, 200}},
	"NextQuery|SimilarQuery.max_tokens":     {doc: "Bounds context; 600 by default.", span: []float64{1}},
	"NextQuery|SimilarQuery.success_reward": {doc: "The least reward of a run that counts as a success; 0.5 by default."},
	"NextQuery.recent_actions":              {doc: "Of this run, oldest first."},
	"NextQuery.failures":                    {doc: "Also list up to so many failed runs, apart, as warnings.", span: []float64{0}},
	"SimilarQuery.alpha":                    {doc: "Weighs meaning against time. The default of 1 ignores time.", span: []float64{0, 1}},
	"SimilarQuery.time":                     {doc: "The moment that episodes should be near; by default the present."},
	"Match.step":                            {doc: "Counted from 0."},
	"Match.before":                          {doc: "Up to two steps that led to it."},
	"Match.next":                            {doc: "The step itself, and up to four after it."},
	"Match|Neighbour.outcome":               {enum: outcomes},
	"Dynamics.velocity":                     {doc: "The distance from each step to the next, from 0 to 2."},
	"Dynamics.change_points":                {doc: "The steps at which a new phase begins."},
}

// annotate applies fields to the schemas that a registry has.
func annotate(registry huma.Registry) {
	schemas := registry.Map()
	for key, f := range fields {
		owners, name, _ := strings.Cut(key, ".")
		for owner := range strings.SplitSeq(owners, "|") {
			if schema := schemas[owner]; schema != nil && schema.Properties[name] != nil {
				f.apply(schema, name)
			}
		}
	}
	for _, schema := range schemas {
		for _, name := range schema.Required {
			schema.Properties[name].Nullable = false // huma lets any list be null
		}
	}
	// Logs of runs often hold more than is kept, as do logs of messages.
	for _, name := range []string{"Episode", "Step"} {
		schemas[name].AdditionalProperties = true
	}
}

func (f field) apply(owner *huma.Schema, name string) {
	property := owner.Properties[name]
	property.Description, property.Enum = f.doc, f.enum
	if len(f.span) > 0 {
		property.Minimum = &f.span[0]
	}
	if len(f.span) > 1 {
		property.Maximum = &f.span[1]
	}
	property.PrecomputeMessages()
	if f.optional {
		// A schema remembers what it once required, so it is built anew.
		*owner = huma.Schema{
			Type: owner.Type, Properties: owner.Properties, AdditionalProperties: owner.AdditionalProperties,
			Required: slices.DeleteFunc(owner.Required, func(required string) bool { return required == name }),
		}
		owner.PrecomputeMessages()
	}
}
