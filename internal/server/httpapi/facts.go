package httpapi

import (
	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/invalid"
)

type (
	factsParams struct {
		Subject  string `query:"subject" doc:"Under any of its names. All subjects by default."`
		Outdated bool   `query:"outdated" doc:"Also those that do not hold today: outdated, retracted or planned."`
		Search   string `query:"search" doc:"Words, or their beginnings, that its subject, attribute, tags or text must all hold."`
		Standing bool   `query:"standing" doc:"Only standing facts."`
		PageParams
	}
	profileParams struct {
		Subject string `query:"subject" required:"true"`
	}
	aliasParams struct {
		Name string `path:"name"`
	}
	correction struct {
		Text string `json:"text" minLength:"1" doc:"What the fact should say."`
	}
	standingMark struct {
		Standing *bool `json:"standing" required:"true"`
	}
	newAlias struct {
		Name string `json:"name" minLength:"1" example:"Mel"`
		Of   string `json:"of" minLength:"1" example:"Melanie"`
	}
)

func init() {
	handle(tagFacts.route("list-facts", "GET S/facts", "List facts", "By id."),
		func(c *call, p *factsParams) (recollect.Page[recollect.Note], error) {
			return c.space.Facts(c.ctx, recollect.FactQuery{Subject: p.Subject, Outdated: p.Outdated, Search: p.Search, Standing: p.Standing, Paging: p.paging()})
		})
	handleJSON(tagFacts.route("add-fact", "POST S/facts", "Add a fact",
		"It needs no model, and outlasts a rebuild. Its text is also stored as a message, which is its source: forget that to forget the fact."),
		func(c *call, _ *none, f recollect.NewFact) (recollect.NoteDetail, error) {
			return c.space.AddFact(c.ctx, f)
		})
	handle(tagFacts.route("get-profile", "GET S/profile", "Read a subject's profile", "Its current facts by aspect, under all its names. It is empty if nothing is known."),
		func(c *call, p *profileParams) (recollect.Profile, error) { return c.space.Profile(c.ctx, p.Subject) })
	handleJSON(tagFacts.route("correct-fact", "POST S/facts/{id}/correct", "Correct a fact",
		"Returns the new fact, which has an id of its own. The wrong one stays in its history. A correction outlasts a rebuild."),
		func(c *call, p *idParams, body correction) (recollect.NoteDetail, error) {
			return c.space.Correct(c.ctx, p.ID, body.Text)
		})
	handle(tagFacts.route("retract-fact", "POST S/facts/{id}/retract", "Retract a fact",
		"It is no longer recalled, and one that it had superseded or corrected holds again. Its messages stay as they are."),
		func(c *call, p *idParams) (recollect.NoteDetail, error) {
			return c.changedFact(p.ID, c.space.Retract(c.ctx, p.ID))
		})
	handle(tagFacts.route("end-fact", "POST S/facts/{id}/end", "End a fact", "It was true, and holds no longer. The value before it does not come back."),
		func(c *call, p *idParams) (recollect.NoteDetail, error) {
			return c.changedFact(p.ID, c.space.EndFact(c.ctx, p.ID))
		})
	handleJSON(tagFacts.route("set-standing", "POST S/facts/{id}/standing", "Mark or unmark a fact as standing", "It overrules a model, also after a rebuild."),
		func(c *call, p *idParams, body standingMark) (recollect.NoteDetail, error) {
			if body.Standing == nil {
				return recollect.NoteDetail{}, invalid.Field("standing", "is missing: give true or false")
			}
			return c.changedFact(p.ID, c.space.SetStanding(c.ctx, p.ID, *body.Standing))
		})
	handle(tagFacts.route("list-aliases", "GET S/aliases", "List aliases", ""),
		func(c *call, _ *none) (list[recollect.Alias], error) { return listOf(c.space.Aliases(c.ctx)) })
	handleJSON(tagFacts.route("add-alias", "POST S/aliases", "Make one name stand for another", "Names that differ in a number are refused."),
		func(c *call, _ *none, a newAlias) (none, error) { return none{}, c.space.Alias(c.ctx, a.Name, a.Of) })
	handle(tagFacts.route("remove-alias", "DELETE S/aliases/{name}", "Undo an alias", "A model will not join the names again."),
		func(c *call, p *aliasParams) (none, error) { return none{}, c.space.Unalias(c.ctx, p.Name) })
}

// changedFact returns a fact after a change to it, unless that failed.
func (c *call) changedFact(id string, err error) (recollect.NoteDetail, error) {
	if err != nil {
		return recollect.NoteDetail{}, err
	}
	return c.space.Note(c.ctx, id)
}
