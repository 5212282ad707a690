#include "textflag.h"

// func dotBlocks(a, b []byte) int32
TEXT ·dotBlocks(SB), NOSPLIT, $0-52
	MOVQ  a_base+0(FP), SI
	MOVQ  a_len+8(FP), CX
	MOVQ  b_base+24(FP), DI
	VPXOR Y0, Y0, Y0

block:
	PREFETCHT0 1024(DI) // in a scan, the rows to come
	VPMOVSXBW  (SI), Y1
	VPMOVSXBW  (DI), Y2
	VPMOVSXBW  16(SI), Y3
	VPMOVSXBW  16(DI), Y4
	VPMADDWD   Y1, Y2, Y1
	VPMADDWD   Y3, Y4, Y3
	VPADDD     Y1, Y3, Y1
	VPADDD     Y1, Y0, Y0
	ADDQ       $32, SI
	ADDQ       $32, DI
	SUBQ       $32, CX
	JNZ        block

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	VZEROUPPER
	MOVL         AX, ret+48(FP)
	RET
