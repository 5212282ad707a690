package httpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/reconstruct"
)

func (s *server) recallRoutes() {
	handleJSON(s, route{
		id: "recall", method: http.MethodPost, path: inSpace + "/recall", tag: tagRecall, reads: true,
		summary: "Recall what bears on a question",
		doc:     "Finding nothing is no error, also in a space that does not exist, and neither is a model that fails: see status and warnings.",
	}, func(c *call, _ *none, q recollect.Query) (recollect.Result, error) { return s.recall(c, q) })

	schemas := s.api.OpenAPI().Components.Schemas
	event := func(name string, data reflect.Type) *huma.Schema {
		return &huma.Schema{Type: huma.TypeObject, Title: name, Required: []string{"event", "data"}, Properties: map[string]*huma.Schema{
			"event": {Type: huma.TypeString, Enum: []any{name}},
			"data":  {Type: huma.TypeString, Extensions: map[string]any{"contentMediaType": jsonType, "contentSchema": schemas.Schema(data, true, "")}},
		}}
	}
	rt := route{
		id: "recall-stream", method: http.MethodPost, path: inSpace + "/recall/stream", tag: tagRecall, reads: true,
		summary: "Recall, and watch the rounds",
		doc: "Server-sent events: round (a Round) as each ends, and last either result (a Result) or error (a Problem). " +
			"A stream that ends with neither was cut off. A later round with the number 1 means that the recall has begun again, " +
			"since something was forgotten or edited meanwhile: drop the rounds before it.",
		reply: &huma.Response{Description: "Server-sent events; the schema is that of one event.", Content: map[string]*huma.MediaType{eventStreamType: {
			Schema: &huma.Schema{OneOf: []*huma.Schema{
				event("round", reflect.TypeFor[reconstruct.Round]()),
				event("result", reflect.TypeFor[recollect.Result]()),
				event("error", reflect.TypeFor[huma.ErrorModel]()),
			}},
		}}},
	}
	read := bodyOf[recollect.Query](s, &rt)
	handleStream(s, rt, func(c *call) error {
		q, release, err := read(c)
		if err != nil {
			return err
		}
		defer release()
		return s.streamRecall(c, q)
	})
}

func (s *server) recall(c *call, q recollect.Query) (recollect.Result, error) {
	mode := cmp.Or(q.Mode, s.mem.DefaultMode())
	var warnings []string
	if mode == recollect.Deep {
		done, err := c.caller.BeginDeep()
		if err != nil {
			return recollect.Result{}, err
		}
		defer done()
		q.Budget, warnings = capBudget(q.Budget, s.cfg.Budget)
	}
	began := time.Now()
	result, err := c.space.Recall(c.ctx, q)
	s.metrics.recalled(access.Recall{
		Mode: string(mode), Status: string(result.Status), Took: time.Since(began),
		Calls: result.Usage.LLMCalls, InputTokens: result.Usage.InputTokens, OutputTokens: result.Usage.OutputTokens,
	})
	result.Warnings = append(result.Warnings, warnings...)
	return result, err
}

// capBudget holds what a client asked for to the server's budget, and says what it cut.
func capBudget(asked, own reconstruct.Budget) (capped reconstruct.Budget, warnings []string) {
	hold := func(name string, asked, own, ceiling int) int {
		if most := cmp.Or(own, ceiling); asked > most {
			warnings = append(warnings, fmt.Sprintf("budget.%s was cut to this server's limit of %d", name, most))
			return most
		}
		return cmp.Or(asked, own)
	}
	capped = reconstruct.Budget{
		Rounds:  hold("rounds", asked.Rounds, own.Rounds, defaultCeiling.Rounds),
		Tokens:  hold("tokens", asked.Tokens, own.Tokens, defaultCeiling.Tokens),
		Seconds: hold("seconds", asked.Seconds, own.Seconds, defaultCeiling.Seconds),
	}
	return capped, warnings
}

func (s *server) streamRecall(c *call, q recollect.Query) error {
	events := openEvents(c.w, heartbeat)
	defer events.close()
	q.OnRound = func(r reconstruct.Round) { events.send("round", r) }
	result, err := s.recall(c, q)
	if err == nil {
		events.send("result", result)
		return nil
	}
	if begun := events.close(); !begun {
		return err
	}
	p, _ := errors.AsType[*huma.ErrorModel](asProblem(c.r.Context(), err))
	events.send("error", p)
	return nil
}
