#include "textflag.h"
#include "neon_arm64.h"

// func squaresSIMD(x []float32) float32
TEXT ·squaresSIMD(SB), NOSPLIT, $0-28
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	VEOR V0.B16, V0.B16, V0.B16
	VEOR V1.B16, V1.B16, V1.B16

next:
	VLD1.P 32(R0), [V2.S4, V3.S4]
	VFMLA  V2.S4, V2.S4, V0.S4
	VFMLA  V3.S4, V3.S4, V1.S4
	SUBS   $8, R1
	BNE    next

	FADD4(1, 0, 0)
	FADDP4(0, 0, 0)
	FADDP4(0, 0, 0)
	FMOVS F0, ret+24(FP)
	RET

// func roundSIMD(dst []int16, x []float32, factor float32)
TEXT ·roundSIMD(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R2
	MOVD  x_base+24(FP), R0
	MOVD  x_len+32(FP), R1
	FMOVS factor+48(FP), F2
	VDUP  V2.S[0], V2.S4

next:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	FMUL4(2, 0, 0)
	FMUL4(2, 1, 1)
	FCVTNS4(0, 0)
	FCVTNS4(1, 1)
	SQXTN(0, 0)
	SQXTN2(1, 0)
	VST1.P [V0.H8], 16(R2)
	SUBS   $8, R1
	BNE    next
	RET

// TERMS loads seven constants from R2 into V16 to V22, and moves R2 past them.
#define TERM(v) VLD1R.P 4(R2), [v.S4]
#define TERMS TERM(V16); TERM(V17); TERM(V18); TERM(V19); TERM(V20); TERM(V21); TERM(V22)

// HORNER sets out to in * V1 + term.
#define HORNER(term, in, out) VMOV term.B16, out.B16; VFMLA V1.S4, in.S4, out.S4

// QUINTIC sets V2 to the polynomial in V1 with the coefficients V16 to V21.
#define QUINTIC \
	HORNER(V17, V16, V2); HORNER(V18, V2, V3); HORNER(V19, V3, V2); \
	HORNER(V20, V2, V3);  HORNER(V21, V3, V2)

// func geluSIMD(x []float32)
TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	MOVD $·geluTerms(SB), R2
	TERMS
	TERM(V23)
	TERM(V24)
	VEOR V25.B16, V25.B16, V25.B16

next:
	VLD1   (R0), [V0.S4]
	FABS4(0, 1)
	FMIN4(23, 1, 1)
	QUINTIC
	HORNER(V22, V2, V3)
	FMUL4(3, 3, 3)
	FMUL4(3, 3, 3)
	FMUL4(3, 3, 3)
	FMUL4(3, 3, 3)
	FDIV4(3, 1, 1)
	FMAX4(25, 0, 0)
	VFMLS  V24.S4, V1.S4, V0.S4
	VST1.P [V0.S4], 16(R0)
	SUBS   $4, R1
	BNE    next
	RET

// func softmaxSIMD(x []float32)
TEXT ·softmaxSIMD(SB), NOSPLIT, $0-24
	MOVD x_base+0(FP), R3
	MOVD x_len+8(FP), R1
	ADD  R1<<2, R3, R1
	MOVD $·powerTerms(SB), R2
	TERMS
	MOVD R3, R0
	VLD1 (R0), [V5.S4]

peak:
	VLD1.P 16(R0), [V1.S4]
	FMAX4(1, 5, 5)
	CMP    R1, R0
	BLO    peak
	FMAXP4(5, 5, 5)
	FMAXP4(5, 5, 5)
	VEOR   V0.B16, V0.B16, V0.B16
	MOVD   R3, R0

power:
	VLD1   (R0), [V1.S4]
	FSUB4(5, 1, 1)
	FMAX4(22, 1, 1)
	FCVTNS4(1, 4)
	SCVTF4(4, 2)
	FSUB4(2, 1, 1)
	QUINTIC
	VSHL   $23, V4.S4, V4.S4 // the whole part goes into the exponent
	VADD   V4.S4, V2.S4, V2.S4
	VST1.P [V2.S4], 16(R0)
	FADD4(2, 0, 0)
	CMP    R1, R0
	BLO    power
	FADDP4(0, 0, 0)
	FADDP4(0, 0, 0)
	FDIV4(0, 21, 0)

share:
	VLD1   (R3), [V1.S4]
	FMUL4(0, 1, 1)
	VST1.P [V1.S4], 16(R3)
	CMP    R1, R3
	BLO    share
	RET
