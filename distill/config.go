package distill

import (
	"context"
	"log/slog"
	"time"

	"github.com/recollect/recollect/internal/ledger"
	"github.com/recollect/recollect/internal/ledger/queue"
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// Config is what the job runner works with.
type Config struct {
	Store    storage.Store
	Indexes  *index.Cache
	Ledger   ledger.Ledger
	Embedder embedding.Embedder // nil for none
	Model    llm.Model          // nil for none: windows then stay queued
	// Episodes embeds a space's new steps. It calls finish in a transaction
	// that sees none left.
	Episodes func(ctx context.Context, space storage.Space, finish func(storage.Tx) error) error

	Policy               queue.Policy
	Guidance             string
	NoLinks, NoEvolution bool
	Logger               *slog.Logger
	Now                  func() time.Time // stamps what is stored; leases go by the system clock
}
