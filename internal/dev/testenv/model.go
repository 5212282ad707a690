package testenv

import (
	"os"
	"testing"
)

// Model returns the base URL and the name of a real chat model behind an
// OpenAI-compatible server, or ends the test as Missing does.
func Model(t testing.TB) (url, model string) {
	t.Helper()
	url, model = os.Getenv("RECOLLECT_TEST_LLM_URL"), os.Getenv("RECOLLECT_TEST_LLM_MODEL")
	if url == "" {
		Missing(t, "a chat model: export RECOLLECT_TEST_LLM_URL=$(scripts/model.sh start)")
	}
	if model == "" {
		model = "local" // the name under which scripts/model.sh serves its model
	}
	return url, model
}
