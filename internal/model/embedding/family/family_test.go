package family_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/recollect/recollect/internal/model/embedding/family"
)

func TestAModelIsKnownByItsNameAndItsStamp(t *testing.T) {
	for name, want := range map[string]string{
		"intfloat/multilingual-e5-large": "e5", "/hub/models--intfloat--e5-small-v2/snapshots/1": "e5", "/models/e5": "e5", "bert-12+e5": "e5",
		"nomic-embed-text:v1.5": "nomic", "text-embedding-nomic-embed-text-v1.5": "nomic", "bert-12+nomic": "nomic",
		"/tmp/e5-12/model": "", "bert-e5e5": "", "intfloat/e5-mistral-7b-instruct": "", "sentence-transformers/all-MiniLM-L6-v2": "",
	} {
		assert.Equal(t, want, family.Of(name).Name, name)
	}
}
