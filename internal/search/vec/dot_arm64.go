package vec

// NEON is part of every arm64 processor.
const hasSIMD = true

// dotBlocks is dot for a length that is a positive multiple of 32.
//
//go:noescape
func dotBlocks(a, b []byte) int32
