package httpapi

import (
	"net/http"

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

func (s *server) factRoutes() {
	at := func(id, method, path, summary, doc string) route {
		rt := route{id: id, method: method, path: inSpace + path, tag: tagFacts, summary: summary, doc: doc}
		if method != http.MethodGet {
			rt.errors = []int{http.StatusConflict}
		}
		return rt
	}
	handle(s, at("list-facts", http.MethodGet, "/facts", "List facts", "By id."),
		func(c *call, p *factsParams) (recollect.Page[recollect.Note], error) {
			return c.space.Facts(c.ctx, recollect.FactQuery{Subject: p.Subject, Outdated: p.Outdated, Paging: p.paging()})
		})
	handle(s, at("get-profile", http.MethodGet, "/profile", "Read a subject's profile", "Its current facts by aspect, under all its names. It is empty if nothing is known."),
		func(c *call, p *profileParams) (recollect.Profile, error) { return c.space.Profile(c.ctx, p.Subject) })
	handleJSON(s, at("correct-fact", http.MethodPost, "/facts/{id}/correct", "Correct a fact",
		"Returns the new fact, which has an id of its own. The wrong one stays in its history. A correction outlasts a rebuild."),
		func(c *call, p *idParams, body correction) (recollect.NoteDetail, error) {
			return c.space.Correct(c.ctx, p.ID, body.Text)
		})
	handle(s, at("retract-fact", http.MethodPost, "/facts/{id}/retract", "Retract a fact",
		"It is no longer recalled, and one that it had superseded holds again. Its messages stay as they are."),
		func(c *call, p *idParams) (recollect.NoteDetail, error) {
			if err := c.space.Retract(c.ctx, p.ID); err != nil {
				return recollect.NoteDetail{}, err
			}
			return c.space.Note(c.ctx, p.ID)
		})
	handle(s, at("list-aliases", http.MethodGet, "/aliases", "List aliases", ""),
		func(c *call, _ *none) (list[recollect.Alias], error) { return listOf(c.space.Aliases(c.ctx)) })
	handleJSON(s, at("add-alias", http.MethodPost, "/aliases", "Make one name stand for another", "Names that differ in a number are refused."),
		func(c *call, _ *none, a newAlias) (none, error) { return none{}, c.space.Alias(c.ctx, a.Name, a.Of) })
	handle(s, at("remove-alias", http.MethodDelete, "/aliases/{name}", "Undo an alias", "A model will not join the names again."),
		func(c *call, p *aliasParams) (none, error) { return none{}, c.space.Unalias(c.ctx, p.Name) })
}
