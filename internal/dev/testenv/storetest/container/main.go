// Command container runs a throwaway Neo4j in Docker for storetest. It prints
// the store URL, and removes the container when its standard input ends.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
)

const (
	image = "neo4j:5.26-community"
	bolt  = "7687/tcp"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	// Docker publishes the port on every interface, so the server gets a password.
	password := rand.Text()
	container, err := testcontainers.Run(ctx, image,
		testcontainers.WithExposedPorts(bolt),
		testcontainers.WithEnv(map[string]string{
			"NEO4J_AUTH":                       "neo4j/" + password,
			"NEO4J_dbms_usage__report_enabled": "false",
			"NEO4J_db_tx__log_preallocate":     "false",
		}),
		testcontainers.WithWaitStrategyAndDeadline(3*time.Minute,
			wait.ForLog("Started.").WithStartupTimeout(3*time.Minute), wait.ForListeningPort(bolt)),
	)
	defer func() { err = errors.Join(err, testcontainers.TerminateContainer(container)) }()
	if err != nil {
		return err
	}
	address, err := container.PortEndpoint(ctx, bolt, "")
	if err != nil {
		return err
	}
	fmt.Printf("bolt://neo4j:%s@%s\n", password, address)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
