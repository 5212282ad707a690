package eval

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/episodefile"
	"github.com/recollect/recollect/internal/ingest/formats"
)

const (
	// testEvery is the distance between held-out episodes.
	testEvery = 5
	// rewardFloor is the least reward of a run that counts as a success.
	rewardFloor = 0.5
)

// EpisodeOptions configure [Episodes].
type EpisodeOptions struct {
	// Path is a file of episodes, or of tool-calling transcripts.
	Path string
	// Limit is the most episodes to ask about; 0 is all. Memory is filled all the same.
	Limit int
	// Progress, if set, is told how many of the steps have been asked about.
	Progress func(done, total int)
}

// Episodes measures how often trace memory's best match names the action that
// really came next. At each step it asks with the task, the state and the
// actions so far, and it runs two BM25 baselines on the same steps.
//
// Of a file of episodes, every fifth is held out and the rest are memory; an
// action is right if it is equal but for case and digits. Of a file of
// transcripts, each run is left out in turn, and the tool's name must be right.
// Where some runs failed, next steps are measured with a reward floor too.
//
// It records the episodes in a new space, which it leaves behind: give it a
// Memory on a temporary store.
func Episodes(ctx context.Context, m *recollect.Memory, opts EpisodeOptions) (*Report, error) {
	episodes, transcripts, err := readEpisodes(ctx, opts.Path)
	if err != nil {
		return nil, err
	}
	trial := episodeTrial{memory: episodes, tests: episodes, label: episodefile.Tool}
	report := &episodeReport{File: opts.Path, Protocol: "next tool, leaving each run out in turn"}
	if !transcripts {
		trial = holdOut(episodes)
		report.Protocol = "next action, holding out every fifth episode"
	}
	if opts.Limit > 0 {
		trial.tests = trial.tests[:min(opts.Limit, len(trial.tests))]
	}
	report.Memory, report.Tests = len(trial.memory), len(trial.tests)

	if trial.space, err = m.Space("eval-episodes-" + rand.Text()); err != nil {
		return nil, err
	}
	if err := recordEmbedded(ctx, trial.space, trial.memory); err != nil {
		return nil, err
	}
	if report.Methods, err = trial.run(ctx, opts.Progress); err != nil {
		return nil, err
	}
	if report.Seams, err = findSeams(ctx, trial.space, trial.tests); err != nil {
		return nil, err
	}
	return &Report{summary: report}, nil
}

// readEpisodes reads a file, and reports whether all of it is transcripts.
func readEpisodes(ctx context.Context, path string) (episodes []recollect.Episode, transcripts bool, err error) {
	transcripts = true
	seen := map[string]bool{}
	for value, err := range formats.Values(ctx, path, formats.Options{}) {
		if err != nil {
			return nil, false, err
		}
		entry, err := episodefile.Parse(value.Raw)
		if err != nil {
			return nil, false, value.Fail(err)
		}
		entry.ID = cmp.Or(entry.ID, "#"+strconv.Itoa(len(episodes)))
		if seen[entry.ID] {
			return nil, false, value.Fail(fmt.Errorf("the id %q is used twice: give each run its own", entry.ID))
		}
		episodes, transcripts, seen[entry.ID] = append(episodes, entry.Episode), transcripts && entry.Transcript, true
	}
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	if len(episodes) < 2 {
		return nil, false, fmt.Errorf("%s holds %d episodes: at least two are needed, one to remember and one to test", path, len(episodes))
	}
	return episodes, transcripts, nil
}

func holdOut(episodes []recollect.Episode) episodeTrial {
	trial := episodeTrial{label: withoutCaseOrDigits}
	for i, e := range episodes {
		if i%testEvery == 0 {
			trial.tests = append(trial.tests, e)
		} else {
			trial.memory = append(trial.memory, e)
		}
	}
	return trial
}

func withoutCaseOrDigits(action string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, action)), " ")
}

// recordEmbedded records episodes, and fails unless they have been embedded.
func recordEmbedded(ctx context.Context, space *recollect.Space, episodes []recollect.Episode) error {
	result, err := space.RecordEpisodes(ctx, recollect.RecordEpisodesRequest{Episodes: episodes, Wait: true})
	if err == nil && result.Embedding.State != recollect.DistillationDone {
		err = fmt.Errorf("the episodes could not be embedded: %s", *cmp.Or(result.Embedding.Error, &result.Embedding.State))
	}
	return cmp.Or(ctx.Err(), err)
}

// episodeTrial is what is remembered, what is asked, and what of an action must be right.
type episodeTrial struct {
	space         *recollect.Space
	memory, tests []recollect.Episode
	label         func(action string) string
}

// predictFunc guesses the action of a step from what came before it. It never
// draws on the episode itself, and returns "" if it has no guess.
type predictFunc func(ctx context.Context, e recollect.Episode, step int) (string, error)

type predictor struct {
	name    string
	predict predictFunc
}

func (t episodeTrial) predictors() []predictor {
	predictors := []predictor{
		{"task only (BM25)", byTask(t.memory)},
		{"flat: task and state (BM25)", byTaskAndState(t.memory)},
		{"next steps", t.nextSteps(nil)},
	}
	for _, e := range t.memory {
		if e.Reward != nil && !succeeded(e) {
			return append(predictors, predictor{fmt.Sprintf("next steps, reward at least %v", rewardFloor), t.nextSteps(new(rewardFloor))})
		}
	}
	return predictors
}

func succeeded(e recollect.Episode) bool { return e.Reward != nil && *e.Reward >= rewardFloor }

func (t episodeTrial) nextSteps(floor *float64) predictFunc {
	return func(ctx context.Context, e recollect.Episode, step int) (string, error) {
		q := recollect.NextStepsQuery{Search: recollect.EpisodeSearch{
			Task: e.Task, State: e.Steps[step].State, MinReward: floor, Limit: 1, Filter: recollect.EpisodeFilter{Exclude: []string{e.ID}},
		}}
		for _, s := range e.Steps[:step] {
			q.RecentActions = append(q.RecentActions, s.Action)
		}
		reply, err := t.space.NextSteps(ctx, q)
		switch {
		case err != nil:
			return "", err
		case len(reply.Warnings) > 0:
			return "", errors.New(reply.Warnings[0])
		case len(reply.Matches) == 0:
			return "", nil
		}
		return reply.Matches[0].Next[0].Action, nil
	}
}

func (t episodeTrial) run(ctx context.Context, progress func(done, total int)) ([]episodeMethod, error) {
	predictors := t.predictors()
	methods := make([]episodeMethod, len(predictors))
	for i, p := range predictors {
		methods[i].Name = p.name
	}
	done, total := 0, 0
	for _, e := range t.tests {
		total += len(e.Steps)
	}
	for _, e := range t.tests {
		for step, s := range e.Steps {
			for i, p := range predictors {
				guess, err := p.predict(ctx, e, step)
				if err != nil {
					return nil, fmt.Errorf("episode %q, step %d: %w", e.ID, step, err)
				}
				right := guess != "" && t.label(guess) == t.label(s.Action)
				methods[i].All.count(right)
				if succeeded(e) {
					methods[i].Successful.count(right)
				}
			}
			if done++; progress != nil {
				progress(done, total)
			}
		}
	}
	return methods, nil
}
