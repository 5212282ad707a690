//go:build !amd64 && !arm64

package vec

const hasSIMD = false

func dotBlocks(a, b []byte) int32 { return dotPortable(a, b) }
