// Command chat-agent is a chat in the terminal that remembers across restarts.
// It is a langchaingo conversation chain whose memory is Recollect: each prompt gets
// the standing facts and what bears on the turn, and each turn is stored. It talks
// to any OpenAI-compatible server.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/langchain"
)

const openAI = "https://api.openai.com/v1"

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "chat-agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	flags := flag.NewFlagSet("chat-agent", flag.ExitOnError)
	model := flags.String("model", os.Getenv("RECOLLECT_LLM_MODEL"), "the chat model")
	url := flags.String("url", cmp.Or(os.Getenv("RECOLLECT_LLM_URL"), openAI), "its OpenAI-compatible base URL; the key is $RECOLLECT_LLM_KEY")
	store := flags.String("store", "chat-agent.db", "a SQLite file or a Neo4j URL")
	user := flags.String("space", recollect.DefaultSpace, "whose memory it is")
	embedder := flags.String("embedder", os.Getenv("RECOLLECT_EMBEDDER"), "local, multilingual, none or a model folder (default: the store's own)")
	distill := flags.Bool("distill", false, "also let the model distil the chat into facts and events")
	_ = flags.Parse(args) // it exits on an error
	if *model == "" {
		return errors.New("name a model with -model, and its server with -url")
	}
	key := os.Getenv("RECOLLECT_LLM_KEY")
	if *url == openAI {
		key = cmp.Or(key, os.Getenv("OPENAI_API_KEY"))
	}
	// langchaingo insists on a key, which local servers ignore.
	llm, err := openai.New(openai.WithModel(*model), openai.WithBaseURL(*url), openai.WithToken(cmp.Or(key, "none")))
	if err != nil {
		return err
	}

	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	opts := recollect.Options{Store: *store, Embedder: recollect.EmbedderOptions{Source: *embedder, Progress: os.Stderr}, Logger: log}
	if *distill {
		opts.LLM = recollect.LLMOptions{Model: *model, URL: *url, Key: key}
	}
	memory, err := recollect.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer memory.Close()
	space, err := memory.Space(*user)
	if err != nil {
		return err
	}

	// Embed and distil in the background. What is left at the end waits for the next run.
	ctx, stop := context.WithCancel(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() {
		if _, err := memory.Work(ctx, recollect.WorkOptions{Space: *user, Follow: true}); err != nil && ctx.Err() == nil {
			log.Error("background work stopped", "error", err)
		}
	})

	return chat(ctx, chains.NewConversation(llm, langchain.NewMemory(space, langchain.MemoryOptions{})), in, out)
}

// chat answers each line of input. A turn is durable before its reply is shown.
func chat(ctx context.Context, chain chains.Chain, in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<20)
	for fmt.Fprint(out, "> "); lines.Scan(); fmt.Fprint(out, "> ") {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		reply, err := chains.Run(ctx, chain, lines.Text(), chains.WithTemperature(1))
		if err != nil {
			return err
		}
		fmt.Fprintln(out, strings.TrimSpace(reply))
	}
	fmt.Fprintln(out)
	return lines.Err()
}
