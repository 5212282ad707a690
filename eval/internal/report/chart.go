package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/recollect/recollect/eval/internal/metric"
)

// The plot's edges within the SVG's 520 by 330 units.
const plotLeft, plotRight, plotTop, plotBottom = 46.0, 504.0, 12.0, 284.0

// chart is a plot in SVG coordinates.
type chart struct {
	Title, XLabel  string
	XTicks, YTicks []tick
	Series         []series
}

type tick struct {
	At    float64
	Label string
}

type series struct {
	Name   string
	Colour int // the arm's place in the run
	Dashed bool
	Points []point
}

type point struct {
	X, Y, Low, High float64
	Tip             string
	Whisker         bool
	x               float64
	figure          metric.Figure
}

// Line returns the points as a polyline takes them.
func (s series) Line() string {
	var b strings.Builder
	for _, p := range s.Points {
		fmt.Fprintf(&b, "%v,%v ", p.X, p.Y)
	}
	return b.String()
}

func (s *Summary) charts() []chart {
	byK := chart{Title: "Evidence recall against k", XLabel: "k, distinct " + s.bench.Unit + "s"}
	s.plot(&byK, s.curve(func(_ Arm, i int) float64 { return float64(s.bench.Ks[i]) }))
	var ticks []float64
	for _, k := range s.bench.Ks {
		ticks = append(ticks, float64(k))
	}
	byK.place(ticks, func(x float64) float64 { return x })

	byTokens := s.againstTokens()
	byTokens.place(byTokens.roundTicks(), math.Log)
	return slices.DeleteFunc([]chart{byK, byTokens}, func(c chart) bool { return len(c.Series) == 0 })
}

// againstTokens plots the best measure of accuracy that the run has.
func (s *Summary) againstTokens() chart {
	for _, by := range [][2]string{{Correct, "Judged accuracy"}, {F1, "F1"}} {
		if s.count(All, by[0]) > 0 {
			c := chart{Title: by[1] + " against tokens", XLabel: "tokens a question in recall, in and out (log scale)"}
			s.plot(&c, func(arm Arm) []point {
				return []point{{x: arm.Cost.InputTokens + arm.Cost.OutputTokens, figure: arm.Figures[All][by[0]], Whisker: true}}
			})
			return c
		}
	}
	c := chart{Title: "Evidence recall against tokens", XLabel: "tokens in the first k " + s.bench.Unit + "s (log scale)"}
	curve := s.curve(func(arm Arm, i int) float64 { return arm.Cost.SourceTokens[i] })
	s.plot(&c, func(arm Arm) []point {
		if arm.Cost.SourceTokens == nil { // it ranks nothing: the whole history holds all the evidence
			return []point{{x: arm.Cost.ContextTokens, figure: metric.Figure{Mean: 1, Low: 1, High: 1, N: s.Questions}}}
		}
		return curve(arm)
	})
	return c
}

// curve gives an arm's recall at each k.
func (s *Summary) curve(x func(arm Arm, i int) float64) func(Arm) []point {
	return func(arm Arm) (points []point) {
		for i, k := range s.bench.Ks {
			if f := arm.Figures[All][s.bench.At(k)]; f.N > 0 {
				points = append(points, point{x: x(arm, i), figure: f, Whisker: arm.Name == s.Arms[0].Name})
			}
		}
		return points
	}
}

// plot adds the arms last to first, so that the first is drawn on top.
func (s *Summary) plot(c *chart, of func(Arm) []point) {
	for i, arm := range slices.Backward(s.Arms) {
		if points := slices.DeleteFunc(of(arm), func(p point) bool { return p.figure.N == 0 || p.x <= 0 }); len(points) > 0 {
			c.Series = append(c.Series, series{Name: arm.Name, Colour: i, Dashed: arm.Ablation, Points: points})
		}
	}
}

// roundTicks returns steps of 1, 3, 10 and so on that enclose all points.
func (c *chart) roundTicks() (ticks []float64) {
	least, most := math.Inf(1), 0.0
	for _, s := range c.Series {
		for _, p := range s.Points {
			least, most = min(least, p.x), max(most, p.x)
		}
	}
	for step := 0; len(ticks) < 2 || ticks[len(ticks)-1] < most; step++ {
		value := math.Pow10(step/2) * float64(1+2*(step%2))
		if value <= least && len(c.Series) > 0 {
			ticks = nil
		}
		ticks = append(ticks, value)
	}
	return ticks
}

// place sets the coordinates of ticks and points.
func (c *chart) place(ticks []float64, scale func(float64) float64) {
	from, to := scale(ticks[0]), scale(ticks[len(ticks)-1])
	round := func(v float64) float64 { return math.Round(v*10) / 10 }
	x := func(v float64) float64 {
		return round(plotLeft + 8 + (plotRight-plotLeft-16)*(scale(v)-from)/(to-from))
	}
	y := func(v float64) float64 { return round(plotBottom - (plotBottom-plotTop)*v) }
	for _, value := range ticks {
		c.XTicks = append(c.XTicks, tick{x(value), number(value).Text})
	}
	for step := range 6 {
		c.YTicks = append(c.YTicks, tick{y(float64(step) / 5), fmt.Sprintf("%.1f", float64(step)/5)})
	}
	for _, s := range c.Series {
		for i := range s.Points {
			p := &s.Points[i]
			p.X, p.Y, p.Low, p.High = x(p.x), y(p.figure.Mean), y(p.figure.Low), y(p.figure.High)
			p.Tip = fmt.Sprintf("%s: %.3f at %s", s.Name, p.figure.Mean, number(p.x).Text)
		}
	}
}
