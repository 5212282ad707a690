#include "textflag.h"

// Instructions that Go's assembler lacks. Arguments are register numbers.
#define SMULL(m, n, d)  WORD $(0x0E20C000 | (m)<<16 | (n)<<5 | (d)) // d.8H = low n.8B * low m.8B
#define SMULL2(m, n, d) WORD $(0x4E20C000 | (m)<<16 | (n)<<5 | (d)) // the same of the high halves
#define SADALP(n, d)    WORD $(0x4E606800 | (n)<<5 | (d))           // d.4S += pairs of n.8H

// func dotBlocks(a, b []byte) int32
TEXT ·dotBlocks(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	VEOR V16.B16, V16.B16, V16.B16
	VEOR V17.B16, V17.B16, V17.B16

block:
	VLD1.P 32(R0), [V0.B16, V1.B16]
	VLD1.P 32(R1), [V2.B16, V3.B16]
	SMULL(2, 0, 4)
	SMULL2(2, 0, 5)
	SMULL(3, 1, 6)
	SMULL2(3, 1, 7)
	SADALP(4, 16)
	SADALP(5, 17)
	SADALP(6, 16)
	SADALP(7, 17)
	SUBS   $32, R2
	BNE    block

	VADD  V17.S4, V16.S4, V16.S4
	VADDV V16.S4, V0
	VMOV  V0.S[0], R0
	MOVW  R0, ret+48(FP)
	RET
