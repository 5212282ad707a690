package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/reconstruct"
)

func init() {
	define("recall", "Recall", access.Read, (*client).recall,
		"Search long-term memory with a question in plain language. Start here for anything about the past or about the user. "+
			"Returns the evidence, best first, with who said it and when. Where two items disagree, the later one usually holds.")
	define("profile", "Profile of a subject", access.Read, (*client).profile,
		"List what currently holds of one person or thing, by aspect (home, work, ...). For an overview; use recall for a particular question.")
}

type recallArgs struct {
	Question     string                `json:"question" jsonschema:"What you want to know, with the names and dates that you have."`
	Limit        int                   `json:"limit,omitempty" jsonschema:"The most evidence to return; 10 by default."`
	Conversation string                `json:"conversation,omitempty" jsonschema:"Search only this conversation."`
	After        string                `json:"after,omitempty" jsonschema:"Only what was said on or after this day or time, such as 2025-03-10."`
	Before       string                `json:"before,omitempty" jsonschema:"Only what was said before this day or time."`
	Where        []recollect.Condition `json:"where,omitempty" jsonschema:"Conditions on the metadata of messages, all of which must hold. op is eq, ne, lt, lte, gt, gte, in or contains."`
	Mode         reconstruct.Mode      `json:"mode,omitempty" jsonschema:"Usually left out. fast uses no model; deep lets the memory's own model search and answer, and is the default if it has one."`
}

type recalled struct {
	Note     string             `json:"note"`
	Status   reconstruct.Status `json:"status"`
	Answer   string             `json:"answer,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	Evidence []item             `json:"evidence"`
}

func (c *client) recall(ctx context.Context, in recallArgs) (recalled, error) {
	q, err := in.query()
	if err != nil {
		return recalled{}, err
	}
	q.Budget, q.Also = c.Budget, c.Also
	result, err := c.Recall(ctx, q)
	out := recalled{
		Note:   noteFor(len(result.Evidence), "Nothing was found. Try other words, or list_tags with the names in the question."),
		Status: result.Status, Warnings: result.Warnings, Evidence: itemsOf(result.Evidence, in.Question),
	}
	if result.Answer != nil {
		out.Answer = clip(*result.Answer, focusBytes)
	}
	for i, e := range result.Evidence {
		out.Evidence[i].Cited = slices.Contains(result.Citations, e.ID)
		// The other tools would look for these sources in the client's own space.
		if out.Evidence[i].Space = e.Space; e.Space != "" && e.Space != c.space.Name() {
			out.Evidence[i].Sources, out.Evidence[i].MoreSources = []graph.Source{}, 0
		}
	}
	return out, err
}

func (in recallArgs) query() (q recollect.Query, err error) {
	q = recollect.Query{Question: in.Question, Mode: in.Mode, Limit: cmp.Or(in.Limit, defaultItems)}
	q.Filter.Where = in.Where
	if in.Conversation != "" {
		q.Filter.Conversations = []string{in.Conversation}
	}
	if q.Filter.After, err = timeOf("after", in.After); err != nil {
		return q, err
	}
	q.Filter.Before, err = timeOf("before", in.Before)
	return q, err
}

type profileArgs struct {
	Subject string `json:"subject" jsonschema:"A name, or user for a user whose name was not given."`
	Aspect  string `json:"aspect,omitempty" jsonschema:"Only this aspect, such as one with more_facts."`
}

type aspect struct {
	Name      string `json:"name"`
	Facts     []item `json:"facts"`
	MoreFacts int    `json:"more_facts,omitempty"`
}

type profile struct {
	Note        string   `json:"note"`
	Aliases     []string `json:"aliases,omitempty"`
	Aspects     []aspect `json:"aspects"`
	MoreAspects []string `json:"more_aspects,omitempty"` // names only
}

// profile gives each aspect an even share of the result, and fills it with the latest facts.
func (c *client) profile(ctx context.Context, in profileArgs) (profile, error) {
	found, err := c.space.Profile(ctx, in.Subject)
	all := slices.DeleteFunc(found.Aspects, func(a recollect.Aspect) bool { return in.Aspect != "" && !strings.EqualFold(a.Name, in.Aspect) })
	out := profile{Aspects: []aspect{}, Note: noteFor(len(all),
		"No such facts are filed. They are distilled in the background, and only if the memory has a model: use recall, which sees every message.")}
	out.Aliases, _ = firstOf(found.Aliases, maxItems)
	shown, _ := firstOf(all, maxItems)
	for _, a := range shown {
		left := max(0, len(a.Facts)-maxItems/len(shown))
		brief := aspect{Name: a.Name, MoreFacts: left}
		for _, fact := range a.Facts[left:] {
			brief.Facts = append(brief.Facts, itemOf(evidenceOf(fact), "", share(maxItems)))
		}
		out.Aspects = append(out.Aspects, brief)
	}
	rest, _ := firstOf(all[len(shown):], 5*maxItems)
	for _, a := range rest {
		out.MoreAspects = append(out.MoreAspects, a.Name)
	}
	return out, err
}

func evidenceOf(n recollect.Note) recollect.Evidence {
	e := recollect.Evidence{Kind: n.Kind, Text: n.Text, Role: n.Role, Speaker: n.Speaker, SaidAt: &n.SaidAt, Sources: n.Sources}
	if n.Happened != (graph.Interval{}) {
		e.Happened = &n.Happened
	}
	return e
}
