package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
	"github.com/recollect/recollect/reconstruct"
)

var errBusy = newProblem(http.StatusTooManyRequests, "too many deep recalls are running: try again shortly, or use fast mode").retryAfter(2 * time.Second)

func init() {
	handleJSON(tagRecall.route("recall", "POST S/recall", "Recall what bears on a question",
		"Finding nothing is no error, also in a space that does not exist, and neither is a model that fails: see status and warnings.").needs(access.Read),
		func(c *call, _ *none, q recollect.Query) (recollect.Result, error) { return c.recall(c.ctx, q) })

	stream := tagRecall.route("recall-stream", "POST S/recall/stream", "Recall, and watch the rounds",
		"Server-sent events: round (a Round) as each ends, and last either result (a Result) or error (a Problem). "+
			"A stream that ends with neither was cut off. A later round with the number 1 means that the recall has begun again, "+
			"since something was forgotten or edited meanwhile: drop the rounds before it.").needs(access.Read)
	stream.streamType = eventStreamType
	handleJSON(stream, streamRecall)
}

// recall serves every recall, MCP's too: it applies the server's limits, and counts it in the metrics.
func (c *call) recall(ctx context.Context, q recollect.Query) (recollect.Result, error) {
	if err := c.mayRead(q.Also); err != nil {
		return recollect.Result{}, err
	}
	var warnings []string
	if q.Mode = cmp.Or(q.Mode, c.mem.DefaultMode()); q.Mode == recollect.Deep {
		if !c.deep.begin(c.space.Name(), c.cfg.MaxDeep) {
			return recollect.Result{}, errBusy
		}
		defer c.deep.end(c.space.Name())
		q.Budget, warnings = capBudget(q.Budget, c.cfg.Budget)
	}
	began := time.Now()
	result, err := c.space.Recall(ctx, q)
	c.metrics.recalled(string(q.Mode), result, time.Since(began))
	result.Warnings = append(result.Warnings, warnings...)
	return result, err
}

// mayRead refuses further spaces unless the key may read each of them.
// What is no space's name is left for the Go API to refuse.
func (c *call) mayRead(also []string) error {
	for i, name := range also {
		if _, err := c.mem.Space(name); err == nil && !c.key.May(access.Read, name) {
			return fieldProblem(http.StatusForbidden, fmt.Sprintf("also[%d]", i), "this key has no read access to %s", name)
		}
	}
	return nil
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

func streamRecall(c *call, _ *none, q recollect.Query) (none, error) {
	events := openEvents(c.w, heartbeat)
	defer events.close()
	q.OnRound = func(r reconstruct.Round) { events.send("round", r) }
	result, err := c.recall(c.ctx, q)
	if err == nil {
		events.send("result", result)
	} else if begun := events.close(); begun {
		events.send("error", asProblem(c.r.Context(), err))
		err = nil
	}
	return none{}, err
}
