package distill_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/distill"
	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/model/llm/llmtest"
	"github.com/recollect/recollect/internal/storage"
)

func TestWrappedRepliesAreUsedUnchanged(t *testing.T) {
	const object = `{"events":[{"src":[1],"text":"Ada fixed the parser with a ` + "```json" + ` fence."}]}`
	eachStore(t, func(r *rig) {
		for name, raw := range map[string]string{
			"fenced":  "```json\n" + object + "\n```",
			"prose":   "Here are the notes:\n" + object,
			"thought": `<think>{"events":[{"src":[1],"text":"Ada drafted a parser."}]}</think>` + object,
		} {
			report := r.distils(name, raw, ada("2023-03-10", "I fixed the parser with a json fence."))
			assert.Equal(r, 1, report.Calls, name)
		}
		want := "Ada fixed the parser with a ```json fence."
		assert.Equal(r, []string{want, want, want}, r.current(graph.Event))
	})
}

func TestOnlyAnEmptyListMeansNothingToRemember(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.cfg.Policy.Attempts = 1
		assert.Equal(r, 1, r.distils("empty", `{"events":[],"facts":[]}`, ada("2023-03-10", "Thanks!")).Windows)
		for i, raw := range []string{"{}", "null", "", string(r.server.Requests()[0].Schema)} {
			r.add("bad"+strings.Repeat("!", i), ada("2023-03-10", "I bought a kayak."))
			r.replies(raw)
			report, err := r.run(distill.Options{})
			require.ErrorContains(r, err, "no usable reply", raw)
			assert.Equal(r, 2, report.Calls, "one repair")
			assert.Zero(r, report.Windows)
			assert.Equal(r, i+1, report.Failed)
		}
	})
}

func TestNotesUnderAnUnknownNameAreAskedForAgain(t *testing.T) {
	const note = `[{"src":[1],"text":"Ada visited harbour 0."}]`
	eachStore(t, func(r *rig) {
		r.cfg.Policy.Attempts = 1
		r.add("mended", trips(1)...)
		r.answers(func(req llmtest.Request) llmtest.Reply {
			if strings.Contains(req.User, "other than aliases, events, facts") {
				return faithful(req)
			}
			return llmtest.Reply{Text: `{"events":[],"facts":[],"memory":{"notes":` + note + `}}`}
		})
		assert.Equal(r, 1, r.work().Notes)

		report := r.distils("in part", `{"events":`+note+`,"places":["harbour"]}`, trips(1)...)
		assert.Equal(r, []int{2, 1}, []int{report.Calls, report.Notes})

		r.add("stubborn", trips(1)...)
		r.replies(`{"events":[],"new_events":` + note + `}`)
		_, err := r.run(distill.Options{})
		require.ErrorContains(r, err, "no usable reply")
	})
}

func TestTooMuchIsSplitAndNeverRepeated(t *testing.T) {
	for name, refusal := range map[string]llmtest.Reply{
		"cut":      {Text: `{"events":[{"src":[1],"text":"Ada vis`, FinishReason: "length"},
		"too long": {Status: http.StatusBadRequest, Text: "This model's maximum context length is 512 tokens."},
	} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(r *rig) {
				r.answers(func(req llmtest.Request) llmtest.Reply {
					if len(shownIn(req.User)) > 2 {
						return refusal
					}
					return faithful(req)
				})
				r.add("c", trips(8)...)
				report := r.work()
				assert.Len(r, r.notes(graph.Event), 8)
				assert.Equal(r, []int{3, 4, 7}, []int{report.Splits, report.Windows, report.Calls})
				assert.Equal(r, distill.Cost{Calls: 7, InputTokens: report.InputTokens, OutputTokens: report.OutputTokens}, r.status().Spent)
				assertNoRepeats(r)
			})
		})
	}
}

func assertNoRepeats(r *rig) {
	seen := map[string]bool{}
	for _, req := range r.server.Requests() {
		assert.False(r, seen[string(req.Body)], "a request was repeated")
		seen[string(req.Body)] = true
	}
}

func TestOneOversizedMessageIsClippedOrParked(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.answers(func(req llmtest.Request) llmtest.Reply {
			if len(req.User) > 3000 || strings.Contains(req.User, "endless") {
				return llmtest.Reply{Text: `{"events":[`, FinishReason: "length"}
			}
			return llmtest.Reply{Text: `{"events":[{"src":[1],"text":"Ada sold her kayak."}]}`}
		})
		r.add("long", ada("2023-03-10", "Here is my log. "+strings.Repeat("The tide came in again. ", 4000)+"Anyway, I sold my kayak."))
		r.work()
		assert.Equal(r, []string{"Ada sold her kayak."}, r.current(graph.Event))

		r.add("short", ada("2023-03-10", "An endless tale."))
		report, err := r.run(distill.Options{})
		require.ErrorContains(r, err, "even clipped")
		assert.Equal(r, 3, report.Calls)
		assertNoRepeats(r)
	})
}

func TestBadHandlesChangeNothingAndAreCounted(t *testing.T) {
	eachStore(t, func(r *rig) {
		other := r.cfg.Store.Space(r.space.Name() + "-other")
		r.addTo(other, "c", ada("2023-03-10", "I live in Porto."))
		_, err := distill.New(r.cfg).Run(r.Context(), distill.Options{Space: other.Name()})
		require.NoError(r, err)
		foreign, err := other.ListContents(r.Context(), storage.ContentQuery{Kind: graph.Fact, Limit: 1})
		require.NoError(r, err)

		report := r.distils("c", `{"events":[
			{"src":[9],"text":"Ada visited harbour 0."}, {"src":[-1],"text":"Ada visited harbour 1."},
			{"src":[3,3],"text":"Ada visited harbour 2.","links":[{"note":"n7","relation":"cause"}]}],
			"facts":[{"src":[4],"text":"Ada lives in Lisbon.","subject":"Ada","attribute":"city","value":"Lisbon","single":true,"replaces":"`+string(foreign[0].ID)+`"}]}`,
			append(trips(3), ada("2023-04-01", "I live in Lisbon."))...)
		assert.Equal(r, map[string]int{"bad_handle": 5, "no_source": 2}, report.Refused)
		assert.Equal(r, []string{"Ada visited harbour 2."}, r.current(graph.Event))
		assert.Equal(r, []graph.Source{{Conversation: "c", Message: "m2"}}, r.notes(graph.Event)[0].Sources)
		assert.Equal(r, []string{"Ada lives in Lisbon."}, r.current(graph.Fact))
		assert.NotContains(r, r.lastPrompt(), "Porto")
		after, err := other.Contents(r.Context(), []graph.ID{foreign[0].ID})
		require.NoError(r, err)
		assert.Equal(r, foreign, after)
	})
}

func TestUnsupportedNotesAreDropped(t *testing.T) {
	eachStore(t, func(r *rig) {
		report := r.distils("c", `{"events":[{"src":[1],"text":"Ada sailed to Malta."}],
			"facts":[{"src":[1],"text":"Ada's city of residence is Paris.","subject":"Ada","attribute":"city of residence","value":"Paris"},
			         {"src":[2],"text":"Ada lives in Paris.","subject":"Ada","attribute":"city","value":"Paris","single":true}],
			"topics":[{"src":[1],"title":"sailing","text":"Ada's sailing trips."}],
			"aliases":[{"src":[1],"name":"Addie","of":"Ada"}]}`,
			ada("2023-03-10", "thanks, bye"), ada("2023-03-10", "I live by the sea."))
		assert.Equal(r, map[string]int{"unsupported": 5}, report.Refused)
		assert.Zero(r, report.Notes)
	})
}

func TestThePromptsOwnExampleIsDropped(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.answers(func(req llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: req.System[strings.LastIndex(req.System, "\n"):]}
		})
		r.add("c", append(trips(6), ada("2023-03-10", "I left work, so thanks, bye"))...)
		report := r.work()
		assert.Equal(r, map[string]int{"unsupported": 3, "date": 1}, report.Refused)
		assert.Zero(r, report.Notes)
	})
}

func TestThrottlingIsWaitedOut(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.singly()
		r.add("c", trips(5)...)
		var calls atomic.Int32
		var throttled, next atomic.Int64
		r.answers(func(req llmtest.Request) llmtest.Reply {
			switch calls.Add(1) {
			case 3:
				throttled.Store(time.Now().UnixMilli())
				return llmtest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}, Text: "slow down"}
			case 4:
				next.Store(time.Now().UnixMilli())
			}
			return faithful(req)
		})
		report := r.work()
		assert.Equal(r, []int{5, 6, 0}, []int{report.Windows, report.Calls, report.Retries})
		assert.GreaterOrEqual(r, next.Load()-throttled.Load(), int64(1000))
	})
}

func TestDenialStopsTheRunAndARerunResumes(t *testing.T) {
	for name, denial := range map[string]llmtest.Reply{
		"key":   {Status: http.StatusUnauthorized, Text: "Incorrect API key provided"},
		"quota": {Status: http.StatusTooManyRequests, Body: `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(r *rig) {
				r.singly()
				r.add("c", trips(5)...)
				r.answers(func(req llmtest.Request) llmtest.Reply {
					if r.calls() > 2 {
						return denial
					}
					return faithful(req)
				})
				report, err := r.run(distill.Options{Parallel: 1})
				require.ErrorIs(r, err, llm.ErrDenied)
				assert.Equal(r, "denied", report.Stopped)
				assert.Equal(r, []int{2, 3, 3, 0}, []int{report.Windows, report.Calls, report.Pending, report.Failed})
				assert.Contains(r, r.status().Failures[0].Cause, "denied")

				r.answers(faithful)
				assert.Equal(r, 3, r.work().Calls)
				assert.Len(r, r.notes(graph.Event), 5)
				r.assertIdle()
			})
		})
	}
}

func TestTokenCeilingLeavesTheRestQueued(t *testing.T) {
	eachStore(t, func(r *rig) {
		r.singly()
		r.add("c", trips(8)...)
		_, err := r.run(distill.Options{BudgetTokens: 10})
		require.ErrorContains(r, err, "the ceiling is 10: raise it", "every later run would stop there too")
		assert.Zero(r, r.calls())

		ceiling := r.status().Estimated.InputTokens / 2
		report, err := r.run(distill.Options{Parallel: 8, BudgetTokens: ceiling})
		require.NoError(r, err)
		assert.Equal(r, "token_limit", report.Stopped)
		assert.LessOrEqual(r, report.InputTokens+report.OutputTokens, ceiling)
		assert.GreaterOrEqual(r, report.Windows, 3)
		assert.Equal(r, 8-report.Windows, report.Pending)
		assert.Equal(r, report.Pending, r.work().Windows)
	})
}
