package access

import "errors"

// ErrBusy means that as many deep recalls are running as the server allows.
var ErrBusy = errors.New("too many deep recalls are running: try again shortly, or use fast mode")

// Slots caps how much runs at once, at its capacity. Nil has no cap.
type Slots chan struct{}

// Take takes a slot without waiting, or fails with ErrBusy.
func (s Slots) Take() (done func(), err error) {
	if s == nil {
		return func() {}, nil
	}
	select {
	case s <- struct{}{}:
		return func() { <-s }, nil
	default:
		return nil, ErrBusy
	}
}
