package httpapi

import (
	"github.com/recollect/recollect"
)

type (
	factsParams struct {
		Subject  string `query:"subject" doc:"Under any of its names. All subjects by default."`
		Outdated bool   `query:"outdated" doc:"Also those that were superseded or retracted."`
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
	newAlias struct {
		Name string `json:"name" minLength:"1" example:"Mel"`
		Of   string `json:"of" minLength:"1" example:"Melanie"`
	}
)

func init() {
	handle(tagFacts.route("list-facts", "GET S/facts", "List facts", "By id."),
		func(c *call, p *factsParams) (recollect.Page[recollect.Note], error) {
			return c.space.Facts(c.ctx, recollect.FactQuery{Subject: p.Subject, Outdated: p.Outdated, Paging: p.paging()})
		})
	handle(tagFacts.route("get-profile", "GET S/profile", "Read a subject's profile", "Its current facts by aspect, under all its names. It is empty if nothing is known."),
		func(c *call, p *profileParams) (recollect.Profile, error) { return c.space.Profile(c.ctx, p.Subject) })
	handleJSON(tagFacts.route("correct-fact", "POST S/facts/{id}/correct", "Correct a fact",
		"Returns the new fact, which has an id of its own. The wrong one stays in its history. A correction outlasts a rebuild."),
		func(c *call, p *idParams, body correction) (recollect.NoteDetail, error) {
			return c.space.Correct(c.ctx, p.ID, body.Text)
		})
	handle(tagFacts.route("retract-fact", "POST S/facts/{id}/retract", "Retract a fact",
		"It is no longer recalled, and one that it had superseded holds again. Its messages stay as they are."),
		func(c *call, p *idParams) (recollect.NoteDetail, error) {
			if err := c.space.Retract(c.ctx, p.ID); err != nil {
				return recollect.NoteDetail{}, err
			}
			return c.space.Note(c.ctx, p.ID)
		})
	handle(tagFacts.route("list-aliases", "GET S/aliases", "List aliases", ""),
		func(c *call, _ *none) (list[recollect.Alias], error) { return listOf(c.space.Aliases(c.ctx)) })
	handleJSON(tagFacts.route("add-alias", "POST S/aliases", "Make one name stand for another", "Names that differ in a number are refused."),
		func(c *call, _ *none, a newAlias) (none, error) { return none{}, c.space.Alias(c.ctx, a.Name, a.Of) })
	handle(tagFacts.route("remove-alias", "DELETE S/aliases/{name}", "Undo an alias", "A model will not join the names again."),
		func(c *call, p *aliasParams) (none, error) { return none{}, c.space.Unalias(c.ctx, p.Name) })
}
