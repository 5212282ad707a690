package httpapi

import (
	"crypto/sha256"
	"hash/maphash"
	"math"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// An address may send so many wrong keys at once, and so many a second after that.
const failureBurst, failureRate = 200, 5

// throttle keeps the rates of this process. Its size depends on the number of
// real keys, and on nothing that a stranger sends.
type throttle struct {
	perKey float64
	keys   sync.Map // key id → *rate.Limiter
	// good holds the digests of secrets that were right when last seen. They are
	// still checked, but never barred: behind a proxy all share one address.
	good sync.Map

	seed     maphash.Seed
	failures [1024]*rate.Limiter // by a hash of the address
}

func newThrottle(perKey float64) *throttle {
	t := &throttle{perKey: perKey, seed: maphash.MakeSeed()}
	for i := range t.failures {
		t.failures[i] = rate.NewLimiter(failureRate, failureBurst)
	}
	return t
}

// spend counts a request against its key. If that is past its rate, it returns how long to wait.
func (t *throttle) spend(keyID string) time.Duration {
	if keyID == "" || t.perKey < 0 {
		return 0
	}
	found, ok := t.keys.Load(keyID)
	if !ok {
		found, _ = t.keys.LoadOrStore(keyID, rate.NewLimiter(rate.Limit(t.perKey), int(math.Ceil(min(2*t.perKey, math.MaxInt32)))))
	}
	limiter := found.(*rate.Limiter)
	if limiter.Allow() {
		return 0
	}
	return max(time.Millisecond, time.Duration((1-limiter.Tokens())/t.perKey*float64(time.Second)))
}

// barred reports whether a secret is to be turned away without asking the store.
func (t *throttle) barred(from netip.Prefix, secret string) bool {
	if t.failuresOf(from).Tokens() >= 1 {
		return false
	}
	_, good := t.good.Load(digest(secret))
	return !good
}

func (t *throttle) failed(from netip.Prefix, secret string) {
	t.failuresOf(from).Allow()
	t.good.Delete(digest(secret))
}

func (t *throttle) passed(secret string) { t.good.LoadOrStore(digest(secret), true) }

func (t *throttle) failuresOf(from netip.Prefix) *rate.Limiter {
	return t.failures[maphash.Comparable(t.seed, from)%uint64(len(t.failures))]
}

func digest(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

// peerOf returns the other end of a request's connection: an IPv4 address, or
// an IPv6 network of the size that one party has.
func peerOf(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // those without an address share the zero value
	addr := peer.Addr().Unmap()
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return network
}
