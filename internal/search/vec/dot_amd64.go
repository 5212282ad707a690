package vec

import "golang.org/x/sys/cpu"

var hasSIMD = cpu.X86.HasAVX2

// dotBlocks is dot for a length that is a positive multiple of 32.
//
//go:noescape
func dotBlocks(a, b []byte) int32
