package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"slices"

	"github.com/recollect/recollect/internal/text"
	"github.com/recollect/recollect/reconstruct"
)

const (
	// missBytes is about the most that a page gives to misses.
	missBytes = 4 << 20
	// shownItems is the most items of any list within a miss.
	shownItems = 20
	shownBytes = 600
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	page = template.Must(template.New("page").Funcs(template.FuncMap{
		"count": Count, "clip": clip, "cues": some[reconstruct.RoundCue], "paths": some[reconstruct.RoundTag],
		"readings": some[reconstruct.Reading], "gold": some[Gold], "evidence": some[Found],
		"more": func(n int) int { return max(n-shownItems, 0) },
	}).Parse(pageSource))
)

func some[T any](list []T) []T { return list[:min(len(list), shownItems)] }

func clip(s string) string {
	if len(s) <= shownBytes {
		return s
	}
	return text.Head(s, shownBytes) + "…"
}

// missView is a record as its part of the page needs it.
type missView struct {
	*Record
	Outcome   *Outcome
	K, Within int // Within of the gold units are among the first K
	Wrong     bool
}

// IsGold reports whether a content was returned and is gold.
func (m missView) IsGold(id string) bool {
	return slices.ContainsFunc(m.Miss.Evidence, func(f Found) bool { return f.Gold && f.ID == id })
}

type headline struct {
	Label string
	cell
}

// WriteHTML writes the summary as one page that loads nothing and runs no script.
func (s *Summary) WriteHTML(w io.Writer) error {
	var misses bytes.Buffer
	missed, shown := 0, 0
	for _, r := range s.records {
		if r.Miss == nil {
			continue
		}
		if missed++; misses.Len() >= missBytes {
			continue
		}
		shown++
		if err := page.ExecuteTemplate(&misses, "miss", s.viewOf(r)); err != nil {
			return err
		}
	}
	return page.Execute(w, map[string]any{
		"Summary": s, "Title": s.bench.Title, "Style": template.CSS(pageStyle),
		"Headlines": s.headlines(), "Charts": s.charts(), "Tables": s.tables(),
		"Missed": missed, "Shown": shown, "Misses": template.HTML(misses.String()), // escaped as it was rendered
	})
}

func (s *Summary) viewOf(r *Record) missView {
	v := missView{Record: r, Outcome: r.Arms[s.Arms[0].Name], K: s.bench.K}
	for _, g := range r.Gold {
		if 0 < g.Rank && g.Rank <= v.K {
			v.Within++
		}
	}
	v.Wrong = v.Outcome.Wrong(r.Unanswerable)
	return v
}

// Wrong reports whether the answer is known to be wrong: by the judge or, with
// none, because the model abstained where it should not have, or the reverse.
func (o *Outcome) Wrong(unanswerable bool) bool {
	if correct, judged := o.Scores[Correct]; judged {
		return correct < 1
	}
	abstained, asked := o.Scores[Abstained]
	return asked && (abstained == 1) != unanswerable
}

func (s *Summary) headlines() []headline {
	first := s.Arms[0]
	figures, at, deepest := first.Figures[All], s.bench.At(s.bench.K), s.bench.At(s.bench.Depth())
	all := []headline{
		{at, figureCell(figures[at])}, {deepest, figureCell(figures[deepest])},
		{"F1", figureCell(figures[F1])}, {"judged right", figureCell(figures[Correct])},
		{"mean tokens", number(first.Cost.InputTokens + first.Cost.OutputTokens)},
		{"median ms", number(first.Cost.MedianMillis)},
	}
	if first.Cost.ContentsRead > 0 {
		all = append(all, headline{"contents read", cell{Text: number(first.Cost.ContentsRead).Text, Range: "of " + number(first.Cost.ContentsScored).Text + " scored"}})
	}
	return slices.DeleteFunc(all, func(h headline) bool { return h.cell == none })
}
