package httpapi

import (
	"net/http"

	"github.com/recollect/recollect"
)

// mostFailures is how many causes a status over several spaces lists.
const mostFailures = 20

type retried struct {
	Retried int `json:"retried" doc:"The parked jobs that were queued again."`
}

func (s *server) workRoutes() {
	at := func(id, method, path, summary, doc string) route {
		return route{id: id, method: method, path: path, tag: tagWork, summary: summary, doc: doc}
	}
	const statusDoc = "What is pending, what has failed and why, what has been spent and what the rest will cost."
	handle(s, at("get-space-status", http.MethodGet, inSpace+"/status", "Show the background work of a space", statusDoc), s.status)
	handle(s, at("get-status", http.MethodGet, "/v1/status", "Show the background work of all the key's spaces", statusDoc), s.status)
	handle(s, at("retry-space", http.MethodPost, inSpace+"/retry", "Retry the failed work of a space", ""), s.retry)
	handle(s, at("retry", http.MethodPost, "/v1/retry", "Retry the failed work of all the key's spaces", ""), s.retry)

	rebuild := at("rebuild", http.MethodPost, inSpace+"/rebuild", "Distil a space again",
		"Queues all its messages for the model, which costs as much as the first time. Recall works meanwhile, and corrections are kept.")
	rebuild.unhurried, rebuild.errors = true, []int{http.StatusConflict}
	handle(s, rebuild, func(c *call, _ *none) (recollect.WorkStatus, error) {
		if err := s.mem.Rebuild(c.ctx, c.space.Name()); err != nil {
			return recollect.WorkStatus{}, err
		}
		return s.status(c, nil)
	})
}

func (s *server) status(c *call, _ *none) (sum recollect.WorkStatus, err error) {
	err = s.eachScope(c, func(scope string) error {
		part, err := s.mem.Status(c.ctx, scope)
		sum.Pending += part.Pending
		sum.Windows += part.Windows
		sum.AwaitingModel += part.AwaitingModel
		sum.Failed += part.Failed
		if part.Oldest != nil && (sum.Oldest == nil || part.Oldest.Before(*sum.Oldest)) {
			sum.Oldest = part.Oldest
		}
		sum.Failures = append(sum.Failures, part.Failures[:min(len(part.Failures), mostFailures-len(sum.Failures))]...)
		addCost(&sum.Estimated, part.Estimated)
		addCost(&sum.Spent, part.Spent)
		return err
	})
	return sum, err
}

func addCost(sum *recollect.Cost, c recollect.Cost) {
	sum.Calls += c.Calls
	sum.InputTokens += c.InputTokens
	sum.OutputTokens += c.OutputTokens
}

func (s *server) retry(c *call, _ *none) (sum retried, err error) {
	err = s.eachScope(c, func(scope string) error {
		n, err := s.mem.Retry(c.ctx, scope)
		sum.Retried += n
		return err
	})
	return sum, err
}

// eachScope calls fn with the route's space, or else with each that the caller
// may see. Only a caller who may see all gets the empty name, which means all.
func (s *server) eachScope(c *call, fn func(scope string) error) error {
	switch {
	case c.space != nil:
		return fn(c.space.Name())
	case c.caller.AllSpaces():
		return fn("")
	}
	for q := (recollect.SpaceQuery{}); ; {
		page, err := s.visibleSpaces(c, q)
		if err != nil {
			return err
		}
		for _, space := range page.Items {
			if err := fn(space.Name); err != nil {
				return err
			}
		}
		if q.Cursor = page.Next; q.Cursor == "" {
			return nil
		}
	}
}
