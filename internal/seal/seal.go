// Package seal closes the store contracts to outside implementations, so that
// methods can be added to them in any release.
package seal

// Sealed is embedded in an interface that only this module may implement.
type Sealed interface{ sealed() }

// Mark is embedded in an implementation of such an interface.
type Mark struct{}

func (Mark) sealed() {}
