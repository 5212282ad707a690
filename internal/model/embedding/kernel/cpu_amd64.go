package kernel

import "golang.org/x/sys/cpu"

func fastest() routines {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return simd
	}
	return portable
}
