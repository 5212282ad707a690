package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/prompts"
)

// finding is the outcome of one of the doctor's checks.
type finding struct {
	Part   string `json:"part"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
}

func newFinding(part, detail string, err error, advice string) finding {
	if err != nil {
		return finding{Part: part, Detail: err.Error(), Advice: advice}
	}
	return finding{Part: part, OK: true, Detail: detail}
}

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Test the store, the embedder, the model and the clients that were set up, and say what to change",
		Long: "Tests each part with the present settings. It makes one small call to each model, and sends no memory.", Args: cobra.NoArgs,
	}
	out := a.printer(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, opts := cmd.Context(), a.options()
		store := a.checkStore(ctx, opts)
		findings := []finding{store, a.checkEmbedder(ctx, opts, store.OK)}
		o := opts.LLM
		for _, model := range slices.Compact([]string{cmp.Or(o.DistillModel, o.Model), cmp.Or(o.RecallModel, o.Model)}) {
			findings = append(findings, checkModel(ctx, o, model))
		}
		findings = append(findings, a.checkClients()...)
		err := out.print(findings, func() {
			for _, f := range findings {
				a.printf("%-5s%-10s%s", map[bool]string{true: "ok", false: "FAIL"}[f.OK], f.Part, f.Detail)
				if f.Advice != "" {
					a.printf("%15s%s", "", f.Advice)
				}
			}
		})
		if slices.ContainsFunc(findings, func(f finding) bool { return !f.OK }) {
			return errors.New("some checks failed")
		}
		return err
	}
	return cmd
}

func (a *app) checkStore(ctx context.Context, opts recollect.Options) finding {
	var status recollect.WorkStatus
	err := a.withMemory(ctx, recollect.Options{Store: opts.Store}, func(memory *recollect.Memory) (err error) {
		if err := memory.Ping(ctx); err != nil {
			return err
		}
		status, err = memory.Status(ctx, "")
		return err
	})
	f := newFinding("store", fmt.Sprintf("answers; %s pending, %d failed", count(status.Pending, "job"), status.Failed), err,
		"Set RECOLLECT_STORE to a file that you may write, or to neo4j://user:password@host:7687 of a running server.")
	if status.Failed > 0 {
		f.Advice = "`recollect status` shows why."
	}
	return f
}

func (a *app) checkEmbedder(ctx context.Context, opts recollect.Options, storeOK bool) finding {
	const advice = "Set RECOLLECT_EMBEDDER to a model folder, or to a URL with RECOLLECT_EMBEDDER_MODEL, or HF_ENDPOINT to a mirror; none recalls by terms alone."
	if !storeOK { // test the settings on an empty one
		dir, err := os.MkdirTemp("", "recollect-")
		if err != nil {
			return newFinding("embedder", "", err, "")
		}
		defer os.RemoveAll(dir)
		opts.Store = filepath.Join(dir, "memory.db")
	}
	var health recollect.EmbedderHealth
	err := a.withMemory(ctx, recollect.Options{Store: opts.Store, Embedder: opts.Embedder}, func(memory *recollect.Memory) (err error) {
		health, err = memory.CheckEmbedder(ctx)
		return err
	})
	if health.Model == "" {
		return newFinding("embedder", "none: recall goes by terms alone", err, advice)
	}
	f := newFinding("embedder", fmt.Sprintf("%s, %d dimensions", health.Model, health.Dimensions), err, advice)
	if f.OK && health.Behind > 0 {
		f.Advice = fmt.Sprintf("Warning: in %s, contents lack vectors of this model and size. `recollect distill` embeds them again.", count(health.Behind, "space"))
	}
	return f
}

func checkModel(ctx context.Context, o recollect.LLMOptions, name string) finding {
	if name == "" {
		return finding{Part: "model", OK: true, Detail: "none: passages only, and fast recall", Advice: "Set RECOLLECT_LLM_MODEL for facts, events and answers."}
	}
	model, err := llm.New(llm.Config{Provider: o.Provider, Model: name, URL: o.URL, Key: o.Key, Effort: o.Effort, Headers: o.Headers, Timeout: o.Timeout, ContextTokens: o.ContextTokens})
	if err != nil {
		return newFinding("model", "", err, "Check RECOLLECT_LLM_PROVIDER and RECOLLECT_LLM_URL.")
	}
	req, err := prompts.Navigate{
		Question: "What colour is the door?", Today: time.Now().Format(time.DateOnly), Last: true,
		Evidence: []prompts.NavigateEvidence{{Handle: "e1", Line: `[undated] user: "I painted the door green."`}},
	}.Request()
	var usage llm.Usage
	if req.MaxTokens = 500; err == nil {
		usage, err = model.Call(ctx, req, new(prompts.NavigateReply))
	}
	advice := "The model did not keep to the reply's schema: try a larger one, or a server that enforces schemas."
	switch {
	case errors.Is(err, llm.ErrDenied):
		advice = "Check RECOLLECT_LLM_KEY, the model's name, RECOLLECT_LLM_URL and the account's quota."
	case errors.Is(err, llm.ErrUnavailable):
		advice = "Start the server, or check RECOLLECT_LLM_URL: for an OpenAI-compatible one it usually ends in /v1."
	case errors.Is(err, llm.ErrRefused):
		advice = "A filter rejects even a harmless test: check the account's guardrails."
	case errors.Is(err, llm.ErrTruncated):
		advice = "The model ran out of tokens before it answered: lower RECOLLECT_LLM_EFFORT."
	case errors.Is(err, llm.ErrTooLong):
		advice = "Give the model a context of at least 8,192 tokens."
	}
	return newFinding("model", fmt.Sprintf("%s keeps to a schema; %s", name, cost(recollect.Cost{Calls: usage.Calls, InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens})), err, advice)
}
