package reconstruct

import (
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text/dates"
)

// Marks say how far a piece of evidence can be relied on now.
type Marks struct {
	Outdated        bool         `json:"outdated,omitempty" doc:"It no longer holds, or is retracted."`
	Retracted       bool         `json:"retracted,omitempty" doc:"A passage whose facts a person has all retracted or corrected."`
	PartlyRetracted bool         `json:"partly_retracted,omitempty" doc:"A passage of whose facts a person has retracted or corrected some."`
	Status          graph.Status `json:"status,omitempty" enum:"planned,done,cancelled" doc:"Of an event, when it was spoken of. A fact is planned until it begins."`
	Standing        bool         `json:"standing,omitempty" doc:"A fact that should shape what an assistant does unasked."`
	Contradicts     []string     `json:"contradicts,omitempty" doc:"The ids of notes that cannot be true together with this one."`
}

// Remarks puts into words the marks that a reader should heed.
func (m Marks) Remarks() (remarks []string) {
	if m.Status == graph.Planned || m.Status == graph.Cancelled {
		remarks = append(remarks, string(m.Status))
	}
	switch {
	case m.Retracted:
		remarks = append(remarks, "retracted")
	case m.PartlyRetracted:
		remarks = append(remarks, "partly retracted")
	case m.Outdated:
		remarks = append(remarks, "outdated")
	case len(m.Contradicts) > 0:
		remarks = append(remarks, "contradicted by another statement")
	}
	return remarks
}

func (r *run) marks(c *candidate) Marks {
	today := dates.DayOf(r.query.Now)
	retracted, others := r.view.Retractions(c.ref)
	m := Marks{Retracted: retracted > 0 && others == 0, PartlyRetracted: retracted > 0 && others > 0, Standing: c.content.Standing}
	m.Outdated = m.Retracted || r.view.Outdated(c.ref, today)
	if c.doc.Kind == graph.Event || c.doc.Upcoming(today) {
		m.Status = c.content.Status
	}
	for _, id := range c.content.Contradicts {
		if r.view.Find(id) != index.None {
			m.Contradicts = append(m.Contradicts, string(id))
		}
	}
	return m
}
