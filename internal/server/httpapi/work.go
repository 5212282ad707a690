package httpapi

import (
	"slices"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/server/access"
)

// mostFailures is how many causes a status over several spaces lists.
const mostFailures = 20

type retried struct {
	Retried int `json:"retried" doc:"The parked jobs that were queued again."`
}

func init() {
	const statusDoc = "What is pending, what has failed and why, what has been spent and what the rest will cost."
	handle(tagWork.route("get-space-status", "GET S/status", "Show the background work of a space", statusDoc), status)
	handle(tagWork.route("get-status", "GET /v1/status", "Show the background work of all the key's spaces", statusDoc), status)
	handle(tagWork.route("retry-space", "POST S/retry", "Retry the failed work of a space", ""), retry)
	handle(tagWork.route("retry", "POST /v1/retry", "Retry the failed work of all the key's spaces", ""), retry)
	handle(tagWork.route("rebuild", "POST S/rebuild", "Distil a space again",
		"Queues all its messages for the model, which costs as much as the first time. Recall works meanwhile, and corrections are kept.").withoutTimeout(),
		func(c *call, _ *none) (recollect.WorkStatus, error) {
			if err := c.mem.Rebuild(c.ctx, c.space.Name()); err != nil {
				return recollect.WorkStatus{}, err
			}
			return status(c, nil)
		})
}

func status(c *call, _ *none) (sum recollect.WorkStatus, err error) {
	err = c.eachScope(access.Read, func(scope string) error {
		part, err := c.mem.Status(c.ctx, scope)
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

func retry(c *call, _ *none) (sum retried, err error) {
	err = c.eachScope(access.Write, func(scope string) error {
		n, err := c.mem.Retry(c.ctx, scope)
		sum.Retried += n
		return err
	})
	return sum, err
}

// eachScope calls fn with the route's space, or else with each in which the key
// allows the action. Only a key to all spaces gets the empty name, which means all.
func (c *call) eachScope(action access.Action, fn func(scope string) error) error {
	switch {
	case c.space != nil:
		return fn(c.space.Name())
	case slices.Contains(c.key.Patterns(action), access.Everything):
		return fn("")
	}
	for q := (recollect.SpaceQuery{}); ; {
		page, err := c.visibleSpaces(c.key.Patterns(action), q)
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
