package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/recollect/recollect"
)

// settings are the flags that every command shares. Each is also a variable.
type settings struct {
	memory    recollect.Options
	storeFile string
	logLevel  *choiceValue
	logFormat *choiceValue
}

func (s *settings) declareSettings(flags *pflag.FlagSet) {
	asSettings(flags, func(f *pflag.FlagSet) {
		llm, embedder, limits := &s.memory.LLM, &s.memory.Embedder, &s.memory.Limits
		f.StringVar(&s.memory.Store, "store", "", "a SQLite file, or a neo4j://, neo4j+s:// or bolt:// URL (default: a file in your data folder)")
		f.StringVar(&llm.Provider, "llm-provider", "openai", "openai (any compatible server), anthropic, ollama or gemini")
		f.StringVar(&llm.Model, "llm-model", "", "the chat model; with none, no history is sent to one")
		f.StringVar(&llm.URL, "llm-url", "", "the model's base URL (default: the provider's)")
		f.StringVar(&llm.Key, "llm-key", "", "the model's API key")
		f.StringVar(&llm.Effort, "llm-effort", "", "how hard a reasoning model thinks, such as low or high")
		f.StringVar(&llm.DistillModel, "distill-model", "", "another model for distillation")
		f.StringVar(&llm.RecallModel, "recall-model", "", "another model for deep recall")
		f.StringVar(&embedder.Source, "embedder", "", "local, multilingual, none, a model folder, or an OpenAI-compatible base URL (default: the store's own, at first local)")
		f.StringVar(&embedder.Model, "embedder-model", "", "the model at an embedding URL")
		f.StringVar(&embedder.Key, "embedder-key", "", "the API key of an embedding URL")
		f.BoolVar(&s.memory.MaskStored, "mask-stored", false, "mask API keys, private keys and card numbers before storing them too")
		s.logLevel = choiceFlag(f, "log-level", "the least that is logged", "", "debug", "info", "warn", "error")

		// These are seldom needed, and would bury the others in every help text.
		rare := pflag.NewFlagSet("", pflag.ContinueOnError)
		s.logFormat = choiceFlag(rare, "log-format", "the form of logs", "text", "json")
		rare.StringVar(&s.storeFile, "store-file", "", "a file that holds the value of --store, for a URL with a password")
		rare.StringArrayVar(&llm.Headers, "llm-header", nil, `"Name: value", sent with every request to the model`)
		rare.DurationVar(&llm.Timeout, "llm-timeout", 0, "the longest that one call may take")
		rare.IntVar(&llm.RequestsPerMinute, "llm-rpm", 0, "the most calls a minute")
		rare.IntVar(&llm.ContextTokens, "llm-context-tokens", 0, "the context window to ask Ollama for")
		d := &s.memory.Distill
		rare.StringVar(&d.Guidance, "guidance", "", "your own words on what is worth remembering")
		rare.IntVar(&d.WindowTokens, "window-tokens", 0, "the size of a window of messages")
		rare.DurationVar(&d.Gather, "gather", 0, "how long a window waits for more messages")
		rare.DurationVar(&d.Lease, "lease", 0, "how long a dead worker holds its job")
		rare.IntVar(&d.Attempts, "attempts", 0, "tries before a job is parked")
		rare.IntVar(&limits.SpaceName, "max-space-name", 0, "the longest space name")
		rare.IntVar(&limits.MessageBytes, "max-message-bytes", 0, "the largest message")
		rare.IntVar(&limits.QuestionBytes, "max-question-bytes", 0, "the largest question")
		rare.IntVar(&limits.MetadataBytes, "max-metadata-bytes", 0, "the largest metadata")
		rare.IntVar(&limits.MetadataDepth, "max-metadata-depth", 0, "the deepest metadata")
		rare.Int64Var(&limits.IndexBytes, "max-index-bytes", 0, "memory for search indexes")
		rare.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
		f.AddFlagSet(rare)
	})
}

const variableKey = "variable"

// asSettings adds the flags that declare makes, each with an environment
// variable of the same name.
func asSettings(flags *pflag.FlagSet, declare func(*pflag.FlagSet)) {
	declared := pflag.NewFlagSet("", pflag.ContinueOnError)
	declare(declared)
	declared.VisitAll(func(f *pflag.Flag) {
		variable := "RECOLLECT_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		f.Annotations = map[string][]string{variableKey: {variable}}
		f.Usage += " [$" + variable + "]"
	})
	flags.AddFlagSet(declared)
}

// readEnvironment gives each setting that has no flag the value of its
// variable. This happens after parsing, so that help never shows a secret.
func (a *app) readEnvironment(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		for _, variable := range f.Annotations[variableKey] {
			if value := strings.TrimSpace(a.Getenv(variable)); value != "" && !f.Changed {
				if err := f.Value.Set(value); err != nil {
					errs = append(errs, fmt.Errorf("%s: %w", variable, err))
				}
			}
		}
	})
	if a.storeFile != "" && !flags.Changed("store") {
		store, err := os.ReadFile(a.storeFile)
		a.memory.Store, errs = strings.TrimSpace(string(store)), append(errs, err)
	}
	return errors.Join(errs...)
}

// options returns the settings as the library takes them.
func (a *app) options() recollect.Options {
	opts := a.memory
	opts.Logger = a.logger(slog.LevelError)
	if a.onTerminal() {
		opts.Embedder.Progress = a.Stderr
	}
	return opts
}

// logger logs to standard error, from the level given unless one is set.
func (a *app) logger(level slog.Level) *slog.Logger {
	if a.logLevel.value != "" {
		_ = level.UnmarshalText([]byte(a.logLevel.value)) // one of four that it knows
	}
	opts := &slog.HandlerOptions{Level: level}
	if a.logFormat.value == "json" {
		return slog.New(slog.NewJSONHandler(a.Stderr, opts))
	}
	return slog.New(slog.NewTextHandler(a.Stderr, opts))
}
