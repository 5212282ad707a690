package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recollect/recollect/eval/internal/dataset"
	"github.com/recollect/recollect/internal/invalid"
)

// keptBytes is the most history that is left in a store for the next run.
const keptBytes = 400 << 20

// plan is what a first pass over the file finds. It holds none of its text.
type plan struct {
	questions []plannedQuestion // in the file's order
	samples   []*plannedSample
	// distiller is a fingerprint of how this build distils the file's first sample.
	distiller string
}

type plannedQuestion struct {
	id, digest string
	sortKey    string // a hash of the seed and the id
	sample     *plannedSample
}

type plannedSample struct {
	index  int
	digest string
	size   sampleSize
}

// makePlan checks the file, and chooses the questions.
func (r *run) makePlan(ctx context.Context) (*plan, error) {
	p, index := &plan{}, -1
	seen, names, categories := map[string]bool{}, map[string]bool{}, slices.Clone(r.bench.Categories)
	for s, err := range r.bench.Samples(ctx, r.opts.files()) {
		if err != nil {
			return nil, err
		}
		if index++; index == 0 {
			if p.distiller, err = r.distillerFingerprint(ctx, s); err != nil {
				return nil, err
			}
		}
		position := strconv.Itoa(index + 1)
		names[s.ID], names[position] = true, true
		if len(r.opts.Samples) > 0 && !slices.Contains(r.opts.Samples, s.ID) && !slices.Contains(r.opts.Samples, position) {
			continue
		}
		sample := &plannedSample{index: index, digest: s.Digest(), size: r.sizeOf(s)}
		for _, q := range s.Questions {
			if seen[q.ID] {
				return nil, fmt.Errorf("%s: the question id %q is used twice", r.opts.File, q.ID)
			}
			if seen[q.ID] = true; !slices.Contains(categories, q.Category) {
				categories = append(categories, q.Category)
			}
			if r.wants(q) {
				digest := fingerprint(q.ID, q.Category, q.Text, q.Now.Unix(), q.Answer, q.Points, q.Gold, r.disputed.Has(q), sample.digest)
				p.questions = append(p.questions, plannedQuestion{id: q.ID, digest: digest, sortKey: fingerprint(r.opts.Seed, q.ID), sample: sample})
			}
		}
	}
	for _, name := range r.opts.Samples {
		if !names[name] {
			return nil, invalid.Field("samples", "%q is neither an id in the file nor a position from 1 to %d", name, index+1)
		}
	}
	for _, name := range r.opts.Categories {
		if !slices.Contains(categories, name) {
			return nil, invalid.Field("categories", "%q is not one of %s", name, strings.Join(categories, ", "))
		}
	}
	if len(p.questions) == 0 {
		return nil, fmt.Errorf("%s has no such questions to score; outside deep mode only those with gold evidence count", r.opts.File)
	}
	p.subsample(r.opts.Questions)
	return p, nil
}

// wants reports whether a question is asked for, and there is something to score on it.
func (r *run) wants(q dataset.Question) bool {
	return (len(r.opts.Categories) == 0 || slices.Contains(r.opts.Categories, q.Category)) && (len(q.Gold) > 0 || r.arms[0].answers())
}

// subsample keeps the n questions with the lowest sort keys, or all for 0. So with
// the same seed, a larger selection includes a smaller one.
func (p *plan) subsample(n int) {
	if 0 < n && n < len(p.questions) {
		last := slices.SortedFunc(slices.Values(p.questions), func(a, b plannedQuestion) int { return cmp.Compare(a.sortKey, b.sortKey) })[n-1].sortKey
		p.questions = slices.DeleteFunc(p.questions, func(q plannedQuestion) bool { return q.sortKey > last })
	}
	for _, q := range p.questions {
		p.samples = append(p.samples, q.sample)
	}
	p.samples = slices.Compact(p.samples)
}

// digest hashes the chosen questions, with their labels and histories.
func (p *plan) digest() string {
	digests := make([]string, len(p.questions))
	for i, q := range p.questions {
		digests[i] = q.digest
	}
	return fingerprint(digests)
}

func (p *plan) tooLargeToKeep() bool {
	total := 0
	for _, s := range p.samples {
		total += s.size.bytes
	}
	return total > keptBytes
}
