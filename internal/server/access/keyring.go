package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/recollect/recollect/graph"
	"github.com/recollect/recollect/internal/invalid"
	"github.com/recollect/recollect/internal/storage"
)

const (
	keyKind = "api_key"
	keyPage = 500
)

// A secret is "rk_", the key's id, "_" and 256 random bits. That is too many
// to guess, so a fast hash is enough.
var (
	secretForm = regexp.MustCompile(`^rk_([0-9a-f]{12})_[0-9a-f]{64}$`)
	idForm     = regexp.MustCompile(`^[0-9a-f]{12}$`)
)

// ErrBadKey means that a secret is no key's, or that of one which has ended.
var ErrBadKey = errors.New("the key is unknown, has been revoked or has expired")

type storedKey struct {
	Key
	Hash string `json:"hash"`
}

// Keyring is the keys of a store. It caches nothing, so a change made by one
// process holds at once in all.
type Keyring struct{ Records storage.SharedRecords }

// Create gives k an id and a secret, and stores it.
func (r Keyring) Create(ctx context.Context, k Key) (Key, string, error) {
	k.ID = randomHex(6)
	secret := "rk_" + k.ID + "_" + randomHex(32)
	if err := r.put(ctx, storedKey{k, hash(secret)}); err != nil {
		return Key{}, "", err
	}
	return k, secret, nil
}

// List returns all keys, the revoked too, oldest first.
func (r Keyring) List(ctx context.Context) ([]Key, error) {
	keys := []Key{}
	for after, more := graph.ID(""), true; more; {
		records, err := r.Records.ListRecords(ctx, keyKind, after, keyPage)
		if err != nil {
			return nil, fmt.Errorf("list keys: %w", err)
		}
		for _, record := range records {
			k, err := decode(record)
			if err != nil {
				return nil, err
			}
			keys, after = append(keys, k.Key), record.ID
		}
		more = len(records) == keyPage
	}
	slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return keys, nil
}

// Any reports whether a key has ever been created.
func (r Keyring) Any(ctx context.Context) (bool, error) {
	records, err := r.Records.ListRecords(ctx, keyKind, "", 1)
	if err != nil {
		return false, fmt.Errorf("look for keys: %w", err)
	}
	return len(records) > 0, nil
}

// Revoke ends the key with this id. Doing so again changes nothing.
func (r Keyring) Revoke(ctx context.Context, id string, now time.Time) error {
	k, found, err := r.get(ctx, id)
	switch {
	case err != nil:
		return err
	case !found: // what was given is not shown, since it may be a secret
		return fmt.Errorf("key %w: give an id that `recollect keys list` shows", invalid.ErrNotFound)
	case !k.Revoked.IsZero():
		return nil
	}
	k.Revoked = now
	return r.put(ctx, k)
}

// Authenticate returns the live key that has this secret, or ErrBadKey.
func (r Keyring) Authenticate(ctx context.Context, secret string, now time.Time) (Key, error) {
	parts := secretForm.FindStringSubmatch(secret)
	if parts == nil {
		return Key{}, ErrBadKey
	}
	k, found, err := r.get(ctx, parts[1])
	if err != nil {
		return Key{}, err
	}
	if !found || subtle.ConstantTimeCompare([]byte(k.Hash), []byte(hash(secret))) != 1 || !k.Revoked.IsZero() || k.Expired(now) {
		return Key{}, ErrBadKey
	}
	return k.Key, nil
}

func (r Keyring) get(ctx context.Context, id string) (k storedKey, found bool, err error) {
	if !idForm.MatchString(id) {
		return k, false, nil
	}
	records, err := r.Records.Records(ctx, keyKind, []graph.ID{graph.ID(id)})
	if err != nil {
		return k, false, fmt.Errorf("read a key: %w", err)
	}
	if len(records) == 0 {
		return k, false, nil
	}
	k, err = decode(records[0])
	return k, true, err
}

func (r Keyring) put(ctx context.Context, k storedKey) error {
	data, err := json.Marshal(k)
	if err == nil {
		err = r.Records.PutRecords(ctx, []storage.Record{{Kind: keyKind, ID: graph.ID(k.ID), Data: data}})
	}
	if err != nil {
		return fmt.Errorf("store key %s: %w", k.ID, err)
	}
	return nil
}

func decode(record storage.Record) (k storedKey, err error) {
	if err := json.Unmarshal(record.Data, &k); err != nil {
		return k, fmt.Errorf("the record of key %s is damaged: %w", record.ID, err)
	}
	return k, nil
}

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func randomHex(bytes int) string {
	b := make([]byte, bytes)
	rand.Read(b)
	return hex.EncodeToString(b)
}
