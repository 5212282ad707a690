package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
	"github.com/recollect/recollect/internal/ingest/formats"
)

func (a *app) keysCommand() *cobra.Command {
	revoke := a.runsOnStore(&cobra.Command{Use: "revoke ID", Short: "End a key at once, on every server", Args: cobra.ExactArgs(1)},
		func(ctx context.Context, memory *recollect.Memory, args []string) error {
			return memory.RevokeKey(ctx, args[0])
		})
	return group("keys", "Create, list and revoke the keys of the HTTP API", a.keysCreate(), a.keysList(), revoke)
}

func (a *app) keysCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create", Short: "Create a key, and print its secret",
		Long:    "The secret is shown once, and only its hash is kept. From the first key on, every server on this store requires one.",
		Example: "  recollect keys create --name support-bot --space 'team-*' --write", Args: cobra.NoArgs,
	}
	var opts recollect.KeyOptions
	cmd.Flags().StringVar(&opts.Name, "name", "", "a label for people")
	cmd.Flags().StringSliceVar(&opts.Spaces, "space", nil, "a space that it reaches, or a prefix followed by *; * alone is all (repeatable; required)")
	cmd.Flags().BoolVar(&opts.Write, "write", false, "let it add, correct and forget, as well as read")
	cmd.Flags().StringSliceVar(&opts.ReadSpaces, "read-space", nil, "a further space or prefix, which it may only read (repeatable)")
	cmd.Flags().BoolVar(&opts.NoForget, "no-forget", false, "with --write, do not let it forget, nor replace a stored message or episode")
	cmd.Flags().BoolVar(&opts.Admin, "admin", false, "let it make and revoke keys over HTTP, within its own rights")
	cmd.Flags().Func("expires", "when it ends, as a `time` such as 2030-01-31 or a span such as 12h or 90d", func(s string) error {
		if days, err := strconv.ParseUint(strings.TrimSuffix(s, "d"), 10, 16); err == nil && strings.HasSuffix(s, "d") {
			opts.ExpiresAt = time.Now().AddDate(0, 0, int(days)).Truncate(time.Second)
		} else if span, err := time.ParseDuration(s); err == nil {
			opts.ExpiresAt = time.Now().Add(span).Truncate(time.Second)
		} else {
			opts.ExpiresAt, err = formats.ParseTime(s, formats.Options{})
			return err
		}
		return nil
	})
	out := a.printer(cmd)
	return a.runsOnStore(cmd, func(ctx context.Context, memory *recollect.Memory, _ []string) (err error) {
		var created struct {
			recollect.Key
			Secret string `json:"secret"`
		}
		if created.Key, created.Secret, err = memory.CreateKey(ctx, opts); err != nil {
			return asUsage(err)
		}
		return out.print(created, func() {
			a.notef("Created key %s (%s). Its secret is shown only now:", created.ID, permissions(created.Key))
			a.printf("%s", created.Secret)
		})
	})
}

func permissions(k recollect.Key) string {
	s := "read"
	switch {
	case !k.Revoked.IsZero():
		return "revoked"
	case k.Expired(time.Now()):
		return "expired"
	case k.Write && k.NoForget:
		s = "read and write, no forgetting"
	case k.Write:
		s = "read and write"
	}
	if k.Admin {
		s += ", admin"
	}
	if !k.ExpiresAt.IsZero() {
		s += ", until " + k.ExpiresAt.Format(time.RFC3339)
	}
	return s
}

func (a *app) keysList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List keys, without their secrets", Args: cobra.NoArgs}
	out := a.printer(cmd)
	return a.runsOnStore(cmd, func(ctx context.Context, memory *recollect.Memory, _ []string) error {
		keys, err := memory.Keys(ctx)
		if err != nil {
			return err
		}
		return out.print(keys, func() {
			var rows [][]string
			for _, k := range keys {
				spaces := strings.Join(k.Spaces, ",")
				if len(k.ReadSpaces) > 0 {
					spaces += " (only reads " + strings.Join(k.ReadSpaces, ",") + ")"
				}
				rows = append(rows, []string{k.ID, day(k.Created), permissions(k), spaces, k.Name})
			}
			a.table([]string{"ID", "CREATED", "ACCESS", "SPACES", "NAME"}, rows, "No keys: the API needs none on loopback.")
		})
	})
}
