package recollect

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Options configure [Open]. The zero value is a SQLite file in the user's data
// folder, built-in embeddings and no chat model.
type Options struct {
	// Store is a SQLite file, or a neo4j://, neo4j+s:// or bolt:// URL with
	// optional user:password@ and /database.
	Store    string
	LLM      LLMOptions
	Embedder EmbedderOptions
	Distill  DistillOptions
	Limits   Limits
	// MaskStored masks API keys, private keys, passwords in URLs and card numbers
	// before they are stored. Without it they are masked only on their way out to
	// a model, an embedding server or a prompt.
	MaskStored bool
	// CacheDir, if set, keeps embeddings and model replies on disk, so that a
	// repeated evaluation pays for neither. Forgetting does not reach it: do
	// not set it for personal data.
	CacheDir string
	Logger   *slog.Logger     // never given memory text; nil discards
	Now      func() time.Time // nil is the system clock
}

// LLMOptions choose the chat model. With no model named, no history is sent to one.
type LLMOptions struct {
	Provider          string // openai (any compatible server; the default), anthropic, ollama or gemini
	Model             string
	DistillModel      string        // overrides Model for distillation
	RecallModel       string        // overrides Model for deep recall
	URL, Key          string        // default to the provider's
	Effort            string        // how hard a reasoning model thinks, in the provider's words: low, high and the like
	Headers           []string      // each "Name: value", sent with every request
	Timeout           time.Duration // of one call
	RequestsPerMinute int           // shared by all calls of this Memory; 0 is unlimited
	ContextTokens     int           // the context window to ask Ollama for
}

// EmbedderOptions choose where vectors come from.
type EmbedderOptions struct {
	// Source is "local", "multilingual", "none", a model folder, or an
	// OpenAI-compatible base URL. Empty means the store's own, which for a new
	// store is "local". With another, [Memory.Work] embeds everything again.
	Source     string
	Model, Key string    // go with a URL
	Progress   io.Writer // shows the built-in model's download; nil shows nothing
}

// DistillOptions tune distillation. A zero field takes its default.
type DistillOptions struct {
	Guidance     string        // the operator's own words on what is worth remembering
	WindowTokens int           // the size of a window of messages; 5,000
	Gather       time.Duration // how long a window waits for more messages; 30 seconds
	Lease        time.Duration // how long a dead worker holds its job; 15 seconds
	Attempts     int           // tries before a job is parked; 4

	// These two measure what their parts are worth, and are not for real use.
	NoLinks     bool // nothing is linked, by the model or by similarity
	NoEvolution bool // no fact is closed, no note revised and no alias made
}

// Limits bound requests and memory. A zero field takes its default.
type Limits struct {
	SpaceName     int   // characters; 128
	MessageBytes  int   // 1 MiB
	QuestionBytes int   // 16 KiB
	MetadataBytes int   // 16 KiB
	MetadataDepth int   // 8
	IndexBytes    int64 // of search indexes kept in memory; 512 MiB
}

func (o Options) withDefaults() (Options, error) {
	if o.Store == "" {
		dir, err := dataDir()
		if err != nil {
			return o, fmt.Errorf("no folder for the default store, so name one with RECOLLECT_STORE: %w", err)
		}
		o.Store = filepath.Join(dir, "recollect", "memory.db")
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	d, l := &o.Distill, &o.Limits
	d.WindowTokens = positive(d.WindowTokens, 5000)
	d.Gather = positive(d.Gather, 30*time.Second)
	d.Lease = positive(d.Lease, 15*time.Second)
	d.Attempts = positive(d.Attempts, 4)
	l.SpaceName = positive(l.SpaceName, 128)
	l.MessageBytes = positive(l.MessageBytes, 1<<20)
	l.QuestionBytes = positive(l.QuestionBytes, 16<<10)
	l.MetadataBytes = positive(l.MetadataBytes, 16<<10)
	l.MetadataDepth = positive(l.MetadataDepth, 8)
	l.IndexBytes = positive(l.IndexBytes, 512<<20)
	return o, nil
}

func positive[T ~int | ~int64](v, otherwise T) T { return cmp.Or(max(v, 0), otherwise) }

// dataDir returns the folder in which the user's programs keep their data.
func dataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
