#include "go_asm.h"
#include "textflag.h"

// A tile of 6 by 16 sums lives in Y0 to Y11, two registers to a row. Y12 and
// Y13 hold a row of the right operand. SI and DX point into rows 0 and 3 of
// the left operand, whose rows are R8 bytes apart.

#define CLEAR(a, b, c, d) VPXOR a, a, a; VPXOR b, b, b; VPXOR c, c, c; VPXOR d, d, d
#define CLEAR_TILE CLEAR(Y0, Y1, Y2, Y3); CLEAR(Y4, Y5, Y6, Y7); CLEAR(Y8, Y9, Y10, Y11)

// STORE writes a row at DI, and moves DI on by R9.
#define STORE(lo, hi) VMOVUPS lo, (DI); VMOVUPS hi, 32(DI); ADDQ R9, DI

#define INT_ROW(pair, lo, hi) \
	VPBROADCASTD pair, Y14;     \
	VPMADDWD     Y12, Y14, Y15; \
	VPMADDWD     Y13, Y14, Y14; \
	VPADDD       Y15, lo, lo;   \
	VPADDD       Y14, hi, hi

// INT_PAIR adds the products of one pair of inputs, and asks for the same line
// of the next panel, R10 bytes on: a short text is bound by memory.
#define INT_PAIR(left, right) \
	VMOVDQU    right(BX), Y12;           \
	VMOVDQU    (right+32)(BX), Y13;      \
	PREFETCHT1 right(BX)(R10*1);         \
	INT_ROW(left(SI), Y0, Y1);           \
	INT_ROW(left(SI)(R8*1), Y2, Y3);     \
	INT_ROW(left(SI)(R8*2), Y4, Y5);     \
	INT_ROW(left(DX), Y6, Y7);           \
	INT_ROW(left(DX)(R8*1), Y8, Y9);     \
	INT_ROW(left(DX)(R8*2), Y10, Y11)

#define INT_FINISH(scale, lo, hi) \
	VBROADCASTSS scale, Y14;                     \
	VCVTDQ2PS    lo, lo;                         \
	VCVTDQ2PS    hi, hi;                         \
	VMULPS       Y14, lo, lo;                    \
	VMULPS       Y14, hi, hi;                    \
	VFMADD213PS  panel_biases(AX), Y12, lo;      \
	VFMADD213PS  (panel_biases+32)(AX), Y13, hi; \
	STORE(lo, hi)

// func intTileSIMD(c []float32, stride int, a []int16, rowScales []float32, p *panel)
TEXT ·intTileSIMD(SB), NOSPLIT, $0-88
	MOVQ c_base+0(FP), DI
	MOVQ stride+24(FP), R9
	SHLQ $2, R9
	MOVQ a_base+32(FP), SI
	MOVQ p+80(FP), AX
	MOVQ panel_weights(AX), BX
	MOVQ (panel_weights+8)(AX), R10
	SHLQ $1, R10                    // bytes in a panel
	MOVQ R10, R8
	SHRQ $4, R8
	LEAQ (SI)(R8*2), DX
	ADDQ R8, DX
	LEAQ (BX)(R10*1), CX
	CLEAR_TILE

	PCALIGN $32
pairs:
	INT_PAIR(0, 0)
	INT_PAIR(4, 64)
	ADDQ $8, SI
	ADDQ $8, DX
	ADDQ $128, BX
	CMPQ BX, CX
	JB   pairs

	MOVQ    rowScales_base+56(FP), SI
	VMOVUPS panel_scales(AX), Y12
	VMOVUPS (panel_scales+32)(AX), Y13
	INT_FINISH(0(SI), Y0, Y1)
	INT_FINISH(4(SI), Y2, Y3)
	INT_FINISH(8(SI), Y4, Y5)
	INT_FINISH(12(SI), Y6, Y7)
	INT_FINISH(16(SI), Y8, Y9)
	INT_FINISH(20(SI), Y10, Y11)
	VZEROUPPER
	RET

#define FLOAT_ROW(x, lo, hi) VBROADCASTSS x, Y14; VFMADD231PS Y12, Y14, lo; VFMADD231PS Y13, Y14, hi

// func floatTileSIMD(c, a, b []float32, cStride, aStride, bStride, depth int)
TEXT ·floatTileSIMD(SB), NOSPLIT, $0-104
	MOVQ c_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ b_base+48(FP), BX
	MOVQ cStride+72(FP), R9
	MOVQ aStride+80(FP), R8
	MOVQ bStride+88(FP), R10
	MOVQ depth+96(FP), CX
	SHLQ $2, R8
	SHLQ $2, R9
	LEAQ (SI)(R8*2), DX
	ADDQ R8, DX
	CLEAR_TILE

step:
	VMOVUPS (BX), Y12
	VMOVUPS 32(BX), Y13
	FLOAT_ROW((SI), Y0, Y1)
	FLOAT_ROW((SI)(R8*1), Y2, Y3)
	FLOAT_ROW((SI)(R8*2), Y4, Y5)
	FLOAT_ROW((DX), Y6, Y7)
	FLOAT_ROW((DX)(R8*1), Y8, Y9)
	FLOAT_ROW((DX)(R8*2), Y10, Y11)
	ADDQ    $4, SI
	ADDQ    $4, DX
	LEAQ    (BX)(R10*4), BX
	DECQ    CX
	JNZ     step

	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET
