package reconstruct

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/text/secrets"
	"github.com/recollect/recollect/internal/text/tokens"
)

const (
	standingHeader = "Standing instructions and constraints, in the user's words or as noted, oldest first. A later one overrides an earlier.\n"
	standingFooter = "(%d more standing facts did not fit.)\n"
	// turnPassage is the most bytes of one passage that a turn recalls.
	turnPassage = 400
	// recalledShare is the part of a block that standing facts leave to what the turn recalls.
	recalledShare = 0.3
)

// blockLine is evidence that a Block may hold.
type blockLine struct {
	BlockEvidence
	ref  index.Ref
	line string
}

func (r *run) blockLine(c *candidate, why, words string, score float64) blockLine {
	e := r.evidenceOf(c, math.Round(1e4*score)/1e4)
	e.Text, e.Standing = secrets.Mask(words), e.Standing || why == Standing
	return blockLine{BlockEvidence{e, why}, c.ref, r.describe(c, words)}
}

func (l blockLine) String() string {
	if l.Space != "" {
		return "- (" + l.Space + ") " + l.line + "\n"
	}
	return "- " + l.line + "\n"
}

func (l blockLine) tokens() int { return tokens.Estimate(l.String()) + 1 }

// write fills the block with the lines that fit: the standing facts, and then what was recalled.
func (b *Block) write(lines []blockLine, budget int) {
	var standing, recalled []blockLine
	for _, l := range lines {
		if l.Why == Standing {
			standing = append(standing, l)
		} else {
			recalled = append(recalled, l)
		}
	}
	_, reserved := fitLines(recalled, contextHeader, int(recalledShare*float64(budget)))
	kept, used := fitLines(standing, standingHeader, budget-reserved)
	if b.LeftOut > 0 || len(kept) < len(standing) {
		if kept, used = fitLines(standing, standingHeader, budget-reserved-footerTokens); len(kept) == 0 {
			kept, used = fitLines(standing, standingHeader, budget-footerTokens)
		}
		b.LeftOut += len(standing) - len(kept)
	}
	var text strings.Builder
	b.Evidence = []BlockEvidence{}
	add := func(header string, lines []blockLine) {
		for _, l := range lines {
			text.WriteString(header + l.String())
			header, b.Evidence = "", append(b.Evidence, l.BlockEvidence)
		}
	}
	if add(standingHeader, kept); len(kept) > 0 && b.LeftOut > 0 {
		fmt.Fprintf(&text, standingFooter, b.LeftOut)
		used += footerTokens
	}
	recalled, _ = fitLines(recalled, contextHeader, budget-used)
	add(contextHeader, recalled)
	b.Context = text.String()
	b.Tokens = tokens.Estimate(b.Context)
}

// fitLines returns the lines of the highest scores that fit a budget under a header,
// in their order, and the tokens that they take. Of equal scores the later wins.
func fitLines(lines []blockLine, header string, budget int) (kept []blockLine, used int) {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(lines[b].Score, lines[a].Score), cmp.Compare(b, a)) })
	fits := make([]bool, len(lines))
	used = tokens.Estimate(header) + 1
	for _, i := range order {
		if cost := lines[i].tokens(); used+cost <= budget {
			fits[i], used = true, used+cost
		}
	}
	for i, l := range lines {
		if fits[i] {
			kept = append(kept, l)
		}
	}
	if len(kept) == 0 {
		return nil, 0
	}
	return kept, used
}
