package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/reconstruct"
)

// printRounds explains a reconstruction. Contents are numbered as they were
// read, so that a hop can name the evidence that it came from.
func (a *app) printRounds(rounds []reconstruct.Round) {
	numbers := map[string]string{}
	for _, round := range rounds {
		for _, r := range round.Read {
			numbers[r.ID] = fmt.Sprintf("#%d", len(numbers)+1)
		}
	}
	origin := func(from string) string {
		if number, ok := numbers[from]; ok {
			return number
		}
		return from
	}
	for _, round := range rounds {
		a.printf("Round %d (%s navigator)", round.Number, round.Navigator)
		var cues, read []string
		for _, c := range round.Cues {
			cues = append(cues, fmt.Sprintf("%s (from %s)", c.Name, origin(c.From)))
		}
		for _, r := range round.Read {
			via := r.Via
			if r.Tag != "" {
				via = cmp.Or(r.Cue, r.Via) + " → " + r.Tag
			}
			if r.From != "" {
				via = origin(r.From) + " → " + via
			}
			words := oneLine(r.Text)
			if short := text.Head(words, 90); short != words {
				words = short + "…"
			}
			read = append(read, fmt.Sprintf("%.2f  %s %q  via %s", r.Score, numbers[r.ID], words, via))
		}
		a.section("cues", strings.Join(cues, ", "))
		a.section("tags", paths(round.Tags, numbers)...)
		a.section("pruned", paths(round.Pruned, numbers)...)
		a.section("read", read...)
		a.section("model", round.Finding)
		a.section("moves", round.Moves...)
		a.printf("")
	}
}

func paths(tags []reconstruct.RoundTag, numbers map[string]string) []string {
	lines := make([]string, len(tags))
	for i, t := range tags {
		name := strings.TrimPrefix(t.Cue+" → "+t.Tag+" "+t.Days, " → ")
		lines[i] = fmt.Sprintf("%.2f  %s (%d)", t.Score, strings.TrimSpace(name), t.Contents)
		if t.Opened {
			lines[i] += " opened"
		}
		for _, id := range t.Reaches {
			lines[i] += " " + numbers[id]
		}
	}
	return lines
}

// section prints lines beside a title, or nothing if there are none.
func (a *app) section(title string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			a.printf("  %-8s%s", title, strings.NewReplacer("\n", " ", "\t", " ").Replace(line))
			title = ""
		}
	}
}
