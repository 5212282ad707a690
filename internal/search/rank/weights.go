package rank

import (
	_ "embed"
	"encoding/json"
	"fmt"
)

// Weights has a weight for each signal, in their order. As JSON it is an object
// by the signals' names.
type Weights []float32

//go:embed weights.json
var weightsFile []byte

// shipped are the weights that recall uses. A broken file would fail any test.
var shipped = func() (w Weights) {
	if err := json.Unmarshal(weightsFile, &w); err != nil {
		panic(fmt.Sprint("weights.json: ", err))
	}
	return w
}()

// UnmarshalJSON gives a signal that is not named no weight, so that a new one
// can be added before it is fitted.
func (w *Weights) UnmarshalJSON(data []byte) error {
	var byName map[string]float32
	err := json.Unmarshal(data, &byName)
	*w = named(byName)
	return err
}

// MarshalJSON keeps the order of the signals.
func (w Weights) MarshalJSON() ([]byte, error) {
	out := []byte("{")
	for i, s := range signals {
		out = fmt.Appendf(out, "%q:%v,", s.name, w[i])
	}
	return append(out[:len(out)-1], '}'), nil
}

func named(byName map[string]float32) Weights {
	w := make(Weights, len(signals))
	for i, s := range signals {
		w[i] = byName[s.name]
	}
	return w
}
