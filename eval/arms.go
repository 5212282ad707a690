package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/reconstruct"
)

// The groups of arms that can be asked for by name.
const (
	baselines = "baselines"
	ablations = "ablations"
)

// The arms that are more than a query.
const (
	bm25Arm      = "bm25"
	vectorsArm   = "vectors"
	fusionArm    = "fusion"
	fullArm      = "full"
	unevolvedArm = "no-evolution"
	contextArm   = "context"
)

// productMemory names the memory that all arms but unevolvedArm recall from.
const productMemory = "product"

// arm is one method of finding evidence and, in deep mode, of answering.
type arm struct {
	name    string
	group   string // empty for the product itself
	mode    reconstruct.Mode
	without reconstruct.Ablation
	vectors bool // it makes no sense without an embedder
}

var optionalArms = []arm{
	{name: bm25Arm, group: baselines},
	{name: vectorsArm, group: baselines, vectors: true},
	{name: fusionArm, group: baselines, vectors: true},
	{name: fullArm, group: baselines},
	{name: "no-tags", group: ablations, without: reconstruct.Ablation{Tags: true}},
	{name: "one-round", group: ablations, without: reconstruct.Ablation{Rounds: true}},
	{name: "no-neighbours", group: ablations, without: reconstruct.Ablation{Neighbours: true}},
	{name: "no-vectors", group: ablations, without: reconstruct.Ablation{Vectors: true}, vectors: true},
	{name: "no-links", group: ablations, without: reconstruct.Ablation{Links: true}},
	{name: unevolvedArm, group: ablations},
	{name: contextArm, group: contextArm},
}

func (a arm) answers() bool { return a.mode == recollect.Deep && a.name != contextArm }

// memory names the memory that the arm recalls from, and is empty for a baseline.
func (a arm) memory() string {
	switch {
	case a.group == baselines:
		return ""
	case a.name == unevolvedArm:
		return a.name
	}
	return productMemory
}

// chooseArms returns the product followed by the arms asked for, and notes on
// those that cannot be run.
func chooseArms(o Options) (arms []arm, notes []string, err error) {
	asked := o.Arms
	if models := o.Memory.LLM; len(asked) == 0 && cmp.Or(models.DistillModel, models.RecallModel) == "" {
		asked = []string{"all"}
	} else if len(asked) == 0 {
		asked = []string{baselines}
	}
	known := []string{"all", "none", baselines, ablations, string(o.Mode), string(recollect.Fast)}
	for _, a := range optionalArms {
		known = append(known, a.name)
	}
	for _, name := range asked {
		if !slices.Contains(known, name) {
			return nil, nil, invalid.Field("arms", "%q is not one of %s", name, strings.Join(slices.Compact(known), ", "))
		}
	}

	arms = []arm{{name: string(o.Mode), mode: o.Mode}}
	if o.Mode == recollect.Deep {
		arms = append(arms, arm{name: string(recollect.Fast), mode: recollect.Fast})
	}
	var needVectors []string
	for _, a := range optionalArms {
		switch a.mode = o.Mode; {
		case !slices.ContainsFunc(asked, func(name string) bool { return name == "all" || name == a.group || name == a.name }):
		case a.vectors && o.Memory.Embedder.Source == "none":
			needVectors = append(needVectors, a.name)
		case a.name == unevolvedArm && o.Memory.LLM.DistillModel == "":
			notes = append(notes, "no-evolution is left out: only notes evolve, and no model distils any in this run")
		default:
			arms = append(arms, a)
		}
	}
	if len(needVectors) > 0 {
		notes = append(notes, "left out because the embedder is off: "+strings.Join(needVectors, ", "))
	}
	return arms, notes, nil
}
