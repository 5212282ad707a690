#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// A tile of 6 by 16 sums lives in V8 to V31, four registers to a row. V4 to V7
// hold a row of the right operand, read at R2. R10 to R15 point into the rows
// of the left operand.

#define ZERO(v) VEOR v.B16, v.B16, v.B16
#define CLEAR(a, b, c, d) ZERO(a); ZERO(b); ZERO(c); ZERO(d)

// START clears the tile, and sets R11 to R15 from R10 and the stride in R3.
#define START \
	ADD R3, R10, R11; ADD R3, R11, R12; ADD R3, R12, R13; ADD R3, R13, R14; ADD R3, R14, R15; \
	CLEAR(V8, V9, V10, V11);   CLEAR(V12, V13, V14, V15); CLEAR(V16, V17, V18, V19); \
	CLEAR(V20, V21, V22, V23); CLEAR(V24, V25, V26, V27); CLEAR(V28, V29, V30, V31)

// STORE writes a row at R0, and moves R0 on by R1.
#define STORE(a, b, c, d) VST1 [a.S4, b.S4, c.S4, d.S4], (R0); ADD R1, R0

// INT_ROW adds the products of a pair of inputs to the four registers from sum.
// V4 and V6 have the weights of the first input, V5 and V7 those of the second.
#define INT_ROW(row, sum) \
	FMOVS.P 4(row), F0; \
	SMLAL(0, 0, 4, sum); SMLAL2(0, 0, 4, sum+1); SMLAL(0, 0, 6, sum+2); SMLAL2(0, 0, 6, sum+3); \
	SMLAL(0, 1, 5, sum); SMLAL2(0, 1, 5, sum+1); SMLAL(0, 1, 7, sum+2); SMLAL2(0, 1, 7, sum+3)

#define INT_SCALE(sum, column) SCVTF4(sum, sum); FMUL4(0, sum, sum); FMUL4(column, sum, sum)

// INT_FINISH scales a row by the value at R4 and by V4 to V7, then adds the
// biases at R6.
#define INT_FINISH(sum) \
	VLD1R.P 4(R4), [V0.S4]; \
	INT_SCALE(sum, 4); INT_SCALE(sum+1, 5); INT_SCALE(sum+2, 6); INT_SCALE(sum+3, 7); \
	VLD1    (R6), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	FADD4(0, sum, 0); FADD4(1, sum+1, 1); FADD4(2, sum+2, 2); FADD4(3, sum+3, 3); \
	STORE(V0, V1, V2, V3)

// func intTileSIMD(c []float32, stride int, a []int16, rowScales []float32, p *panel)
TEXT ·intTileSIMD(SB), NOSPLIT, $0-88
	MOVD c_base+0(FP), R0
	MOVD stride+24(FP), R1
	LSL  $2, R1
	MOVD a_base+32(FP), R10
	MOVD rowScales_base+56(FP), R4
	MOVD p+80(FP), R5
	MOVD panel_weights(R5), R2
	MOVD (panel_weights+8)(R5), R7 // weights left
	LSR  $3, R7, R3
	START

pair:
	VLD2.P 32(R2), [V4.H8, V5.H8]
	VLD2.P 32(R2), [V6.H8, V7.H8]
	INT_ROW(R10, 8)
	INT_ROW(R11, 12)
	INT_ROW(R12, 16)
	INT_ROW(R13, 20)
	INT_ROW(R14, 24)
	INT_ROW(R15, 28)
	SUBS   $32, R7
	BNE    pair

	ADD  $panel_biases, R5, R6
	ADD  $panel_scales, R5
	VLD1 (R5), [V4.S4, V5.S4, V6.S4, V7.S4]
	INT_FINISH(8)
	INT_FINISH(12)
	INT_FINISH(16)
	INT_FINISH(20)
	INT_FINISH(24)
	INT_FINISH(28)
	RET

#define FLOAT_ROW(row, a, b, c, d) \
	VLD1R.P 4(row), [V0.S4]; \
	VFMLA   V0.S4, V4.S4, a.S4; VFMLA V0.S4, V5.S4, b.S4; \
	VFMLA   V0.S4, V6.S4, c.S4; VFMLA V0.S4, V7.S4, d.S4

// func floatTileSIMD(c, a, b []float32, cStride, aStride, bStride, depth int)
TEXT ·floatTileSIMD(SB), NOSPLIT, $0-104
	MOVD c_base+0(FP), R0
	MOVD a_base+24(FP), R10
	MOVD b_base+48(FP), R2
	MOVD cStride+72(FP), R1
	MOVD aStride+80(FP), R3
	MOVD bStride+88(FP), R4
	MOVD depth+96(FP), R7
	LSL  $2, R1
	LSL  $2, R3
	START

step:
	VLD1 (R2), [V4.S4, V5.S4, V6.S4, V7.S4]
	ADD  R4<<2, R2
	FLOAT_ROW(R10, V8, V9, V10, V11)
	FLOAT_ROW(R11, V12, V13, V14, V15)
	FLOAT_ROW(R12, V16, V17, V18, V19)
	FLOAT_ROW(R13, V20, V21, V22, V23)
	FLOAT_ROW(R14, V24, V25, V26, V27)
	FLOAT_ROW(R15, V28, V29, V30, V31)
	SUBS $1, R7
	BNE  step

	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)
	STORE(V24, V25, V26, V27)
	STORE(V28, V29, V30, V31)
	RET
