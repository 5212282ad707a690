// Command parity is the Go half of scripts/embedding-parity.py. For each JSON
// list of texts on its input, it writes their vectors and the time they took.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"time"

	"github.com/recollect/recollect/internal/model/embedding"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	e, err := embedding.Open(embedding.Config{Progress: os.Stderr})
	if err != nil {
		return err
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var texts []string
		if err := in.Decode(&texts); err != nil {
			return err
		}
		start := time.Now()
		vectors, err := e.Embed(context.Background(), texts)
		if err != nil {
			return err
		}
		if err := out.Encode(map[string]any{"vectors": vectors, "seconds": time.Since(start).Seconds()}); err != nil {
			return err
		}
	}
	return nil
}
