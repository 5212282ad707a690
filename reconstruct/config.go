package reconstruct

import (
	"github.com/recollect/recollect/internal/model/embedding"
	"github.com/recollect/recollect/internal/model/llm"
	"github.com/recollect/recollect/internal/search/index"
	"github.com/recollect/recollect/internal/storage"
)

// Config is what a reconstruction works with.
type Config struct {
	Space    storage.Space
	Indexes  *index.Cache
	Embedder embedding.Embedder // nil for none
	Model    llm.Model          // needed in deep mode
}
