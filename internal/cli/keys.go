package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recollect/recollect"
)

func (a *app) keysCommand() *cobra.Command {
	revoke := a.inMemory(&cobra.Command{Use: "revoke ID", Short: "End a key at once, on every server", Args: cobra.ExactArgs(1)},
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
	out := a.printer(cmd)
	return a.inMemory(cmd, func(ctx context.Context, memory *recollect.Memory, _ []string) (err error) {
		var created struct {
			recollect.Key
			Secret string `json:"secret"`
		}
		if created.Key, created.Secret, err = memory.CreateKey(ctx, opts); err != nil {
			return asUsage(err)
		}
		return out.print(created, func() {
			a.notef("Created key %s (%s). Its secret is shown only now:", created.ID, rights(created.Key))
			a.printf("%s", created.Secret)
		})
	})
}

func rights(k recollect.Key) string {
	switch {
	case !k.Revoked.IsZero():
		return "revoked"
	case k.Write:
		return "read and write"
	}
	return "read"
}

func (a *app) keysList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List keys, without their secrets", Args: cobra.NoArgs}
	out := a.printer(cmd)
	return a.inMemory(cmd, func(ctx context.Context, memory *recollect.Memory, _ []string) error {
		keys, err := memory.Keys(ctx)
		if err != nil {
			return err
		}
		return out.print(keys, func() {
			var rows [][]string
			for _, k := range keys {
				rows = append(rows, []string{k.ID, day(k.Created), rights(k), strings.Join(k.Spaces, ","), k.Name})
			}
			a.table([]string{"ID", "CREATED", "ACCESS", "SPACES", "NAME"}, rows, "No keys: the API is open on loopback.")
		})
	})
}
