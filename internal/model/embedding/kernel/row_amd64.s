#include "textflag.h"

// SPREAD combines the lanes of Y0 with op, and leaves the result in all of them.
#define SPREAD(op) \
	VPERM2F128 $1, Y0, Y0, Y1; op Y1, Y0, Y0; \
	VPERMILPS  $0x4E, Y0, Y1;  op Y1, Y0, Y0; \
	VPERMILPS  $0xB1, Y0, Y1;  op Y1, Y0, Y0

// func squaresSIMD(x []float32) float32
TEXT ·squaresSIMD(SB), NOSPLIT, $0-28
	MOVQ   x_base+0(FP), SI
	MOVQ   x_len+8(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1

next:
	VMOVUPS     (SI), Y2
	VMOVUPS     32(SI), Y3
	VFMADD231PS Y2, Y2, Y0
	VFMADD231PS Y3, Y3, Y1
	ADDQ        $64, SI
	SUBQ        $16, CX
	JNZ         next

	VADDPS Y1, Y0, Y0
	SPREAD(VADDPS)
	VZEROUPPER
	MOVSS  X0, ret+24(FP)
	RET

// func roundSIMD(dst []int16, x []float32, factor float32)
TEXT ·roundSIMD(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	VBROADCASTSS factor+48(FP), Y2

next:
	VMULPS    (SI), Y2, Y0
	VMULPS    32(SI), Y2, Y1
	VCVTPS2DQ Y0, Y0
	VCVTPS2DQ Y1, Y1
	VPACKSSDW Y1, Y0, Y0
	VPERMQ    $0xD8, Y0, Y0 // packing interleaves the halves
	VMOVDQU   Y0, (DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	SUBQ      $16, CX
	JNZ       next
	VZEROUPPER
	RET

// TERMS loads seven constants from AX into Y4 to Y10.
#define TERMS \
	VBROADCASTSS 0(AX), Y4;  VBROADCASTSS 4(AX), Y5;  VBROADCASTSS 8(AX), Y6; \
	VBROADCASTSS 12(AX), Y7; VBROADCASTSS 16(AX), Y8; VBROADCASTSS 20(AX), Y9; \
	VBROADCASTSS 24(AX), Y10

// QUINTIC sets Y2 to the polynomial in Y1 with the coefficients Y4 to Y9.
#define QUINTIC \
	VMOVAPS     Y4, Y2;     VFMADD213PS Y5, Y1, Y2; VFMADD213PS Y6, Y1, Y2; \
	VFMADD213PS Y7, Y1, Y2; VFMADD213PS Y8, Y1, Y2; VFMADD213PS Y9, Y1, Y2

// func geluSIMD(x []float32)
TEXT ·geluSIMD(SB), NOSPLIT, $0-24
	MOVQ         x_base+0(FP), SI
	MOVQ         x_len+8(FP), CX
	LEAQ         ·geluTerms(SB), AX
	TERMS
	VBROADCASTSS 28(AX), Y11
	VBROADCASTSS 32(AX), Y12
	VXORPS       Y13, Y13, Y13
	VPCMPEQD     Y14, Y14, Y14
	VPSRLD       $1, Y14, Y14 // all but the sign

next:
	VMOVUPS      (SI), Y0
	VANDPS       Y14, Y0, Y1
	VMINPS       Y11, Y1, Y1
	QUINTIC
	VFMADD213PS  Y10, Y1, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VMULPS       Y2, Y2, Y2
	VDIVPS       Y2, Y1, Y1
	VMAXPS       Y13, Y0, Y0
	VFNMADD231PS Y12, Y1, Y0
	VMOVUPS      Y0, (SI)
	ADDQ         $32, SI
	SUBQ         $8, CX
	JNZ          next
	VZEROUPPER
	RET

// func softmaxSIMD(x []float32)
TEXT ·softmaxSIMD(SB), NOSPLIT, $0-24
	MOVQ    x_base+0(FP), DI
	MOVQ    x_len+8(FP), CX
	LEAQ    (DI)(CX*4), CX
	LEAQ    ·powerTerms(SB), AX
	TERMS
	MOVQ    DI, SI
	VMOVUPS (SI), Y0

peak:
	VMAXPS  (SI), Y0, Y0
	ADDQ    $32, SI
	CMPQ    SI, CX
	JB      peak
	SPREAD(VMAXPS)
	VMOVAPS Y0, Y11
	VXORPS  Y0, Y0, Y0
	MOVQ    DI, SI

power:
	VMOVUPS   (SI), Y1
	VSUBPS    Y11, Y1, Y1
	VMAXPS    Y10, Y1, Y1
	VCVTPS2DQ Y1, Y3
	VCVTDQ2PS Y3, Y2
	VSUBPS    Y2, Y1, Y1
	QUINTIC
	VPSLLD    $23, Y3, Y3 // the whole part goes into the exponent
	VPADDD    Y3, Y2, Y2
	VMOVUPS   Y2, (SI)
	VADDPS    Y2, Y0, Y0
	ADDQ      $32, SI
	CMPQ      SI, CX
	JB        power
	SPREAD(VADDPS)
	VDIVPS    Y0, Y9, Y0

share:
	VMULPS  (DI), Y0, Y1
	VMOVUPS Y1, (DI)
	ADDQ    $32, DI
	CMPQ    DI, CX
	JB      share
	VZEROUPPER
	RET
