package kernel

// NEON is part of every arm64 processor.
func fastest() routines { return simd }
