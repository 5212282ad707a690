package graph

// Status says whether an event has taken place. It is empty if unknown.
type Status string

// The statuses, as of the time when the event was spoken of.
const (
	Planned   Status = "planned"
	Done      Status = "done"
	Cancelled Status = "cancelled"
)
