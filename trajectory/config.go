package trajectory

import (
	"context"
	"time"

	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/search/stepindex"
	"github.com/recollect/recollect/internal/storage"
)

// Config is what trace memory works with.
type Config struct {
	Space    storage.Space
	Indexes  *stepindex.Cache
	Embedder embedding.Embedder // nil for none
	// Update runs a transaction that adds data to a space. It waits for an
	// erasure of the space to end, which would delete the new data too.
	Update func(context.Context, storage.Space, func(storage.Tx) error) error
	Now    func() time.Time

	MaskStored    bool // credentials are masked before they are stored
	TextBytes     int  // the limit on a task, state, action or observation
	MetadataBytes int
	MetadataDepth int
	IndexBytes    int64
}
