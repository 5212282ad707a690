// NEON instructions that Go's assembler lacks. Arguments are register numbers,
// in Go's order: d = n op m. Lanes are four float32 unless noted.

#define NEON(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

#define FADD4(m, n, d)  NEON(0x4E20D400, m, n, d)
#define FSUB4(m, n, d)  NEON(0x4EA0D400, m, n, d)
#define FMUL4(m, n, d)  NEON(0x6E20DC00, m, n, d)
#define FDIV4(m, n, d)  NEON(0x6E20FC00, m, n, d)
#define FMAX4(m, n, d)  NEON(0x4E20F400, m, n, d)
#define FMIN4(m, n, d)  NEON(0x4EA0F400, m, n, d)
#define FADDP4(m, n, d) NEON(0x6E20D400, m, n, d) // sums of neighbours
#define FMAXP4(m, n, d) NEON(0x6E20F400, m, n, d) // the greater of neighbours
#define FABS4(n, d)     NEON(0x4EA0F800, 0, n, d)
#define SCVTF4(n, d)    NEON(0x4E21D800, 0, n, d) // from int32
#define FCVTNS4(n, d)   NEON(0x4E21A800, 0, n, d) // to the nearest int32
#define SQXTN(n, d)     NEON(0x0E614800, 0, n, d) // int32 to int16, into the low half
#define SQXTN2(n, d)    NEON(0x4E614800, 0, n, d) // into the high half

// d (int32) += the low, or high, four int16 of n * int16 lane 0 or 1 of m (m < 16).
#define SMLAL(m, lane, n, d)  NEON(0x0F402000 | (lane)<<20, m, n, d)
#define SMLAL2(m, lane, n, d) NEON(0x4F402000 | (lane)<<20, m, n, d)
