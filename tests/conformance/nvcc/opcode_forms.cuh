// Every form of instruction that has one right result. It is included once for each use of FORM.
//
// FORM(result, a, b, c, text): %0 is the result, %1 to %3 are operands, %4 is the address of eight
// bytes of global memory and %5 that of eight shared ones. opcodes.cu explains the types' letters.
// clang-format off

#define OP1(d, a, name) FORM(d, a, r, r, name " %0, %1;")
#define OP2(d, a, b, name) FORM(d, a, b, r, name " %0, %1, %2;")
#define OP3(d, a, b, c, name) FORM(d, a, b, c, name " %0, %1, %2, %3;")
#define SAME1(t, name) OP1(t, t, name)
#define SAME2(t, name) OP2(t, t, t, name)
#define SAME3(t, name) OP3(t, t, t, t, name)
#define TEST(t, text) FORM(r, t, t, r, "{ .reg .pred p; " text " selp.u32 %0, 1, 0, p; }")
#define COMPARE(t, name) TEST(t, name " p, %1, %2;")

#define SIGNED(F, name) F(h, name ".s16") F(r, name ".s32") F(l, name ".s64")
#define INTEGERS(F, name) SIGNED(F, name) F(h, name ".u16") F(r, name ".u32") F(l, name ".u64")
#define BITS(F, name) F(h, name ".b16") F(r, name ".b32") F(l, name ".b64")
#define WORDS(F, name) F(r, name ".s32") F(r, name ".u32")
#define REALS(F, name) F(f, name ".f32") F(f, name ".ftz.f32") F(d, name ".f64")
#define ROUNDED(F, name) REALS(F, name ".rn") REALS(F, name ".rz") REALS(F, name ".rm") REALS(F, name ".rp")
#define HALVES(F, name) F(H, name ".f16") F(X, name ".f16x2") F(H, name ".ftz.f16")
#define BFLOATS(F, name) F(B, name ".bf16") F(Y, name ".bf16x2")

// ---- Integers ----

INTEGERS(SAME2, "add") INTEGERS(SAME2, "sub") INTEGERS(SAME2, "min") INTEGERS(SAME2, "max")
INTEGERS(SAME2, "mul.lo") INTEGERS(SAME2, "mul.hi") INTEGERS(SAME3, "mad.lo") INTEGERS(SAME3, "mad.hi")
INTEGERS(SAME3, "sad") SIGNED(SAME1, "abs") SIGNED(SAME1, "neg")
SAME2(r, "add.sat.s32") SAME2(r, "sub.sat.s32") SAME3(r, "mad.hi.sat.s32")
OP2(r, h, h, "mul.wide.s16") OP2(r, h, h, "mul.wide.u16") OP2(l, r, r, "mul.wide.s32") OP2(l, r, r, "mul.wide.u32")
OP3(r, h, h, r, "mad.wide.s16") OP3(l, r, r, l, "mad.wide.s32") OP3(l, r, r, l, "mad.wide.u32")
WORDS(SAME2, "mul24.lo") WORDS(SAME2, "mul24.hi") WORDS(SAME3, "mad24.lo") WORDS(SAME3, "mad24.hi")

// A division by zero has no defined result.
#define DIVIDE(t, bits, name, type) \
  FORM(t, t, t, r, "{ .reg .pred p; setp.ne.b" bits " p, %2, 0; mov.b" bits " %0, 0; @p " name "." type bits " %0, %1, %2; }")
#define DIVISIONS(t, bits) DIVIDE(t, bits, "div", "s") DIVIDE(t, bits, "div", "u") DIVIDE(t, bits, "rem", "s") DIVIDE(t, bits, "rem", "u")
DIVISIONS(h, "16") DIVISIONS(r, "32") DIVISIONS(l, "64")

#define CARRIES(t, type)                                                                                       \
  FORM(t, t, t, t, "{ .reg " type " x; add.cc" type " x, %1, %2; addc.cc" type " x, %3, %2; addc" type " %0, x, 0; }") \
  FORM(t, t, t, t, "{ .reg " type " x; sub.cc" type " x, %1, %2; subc.cc" type " x, %3, %2; subc" type " %0, x, 0; }") \
  FORM(t, t, t, t, "{ .reg " type " x; mad.lo.cc" type " x, %1, %2, %3; madc.hi" type " %0, %1, %2, x; }")
CARRIES(r, ".u32") CARRIES(l, ".u64")

WORDS(SAME3, "dp4a.s32") WORDS(SAME3, "dp4a.u32") WORDS(SAME3, "dp2a.lo.s32") WORDS(SAME3, "dp2a.hi.u32")
#define VIDEO_OF(name) SAME3(r, name ".u32.u32.u32") SAME3(r, name ".s32.s32.s32.sat") SAME3(r, name ".u32.u32.u32.add")
#define VIDEO(name) VIDEO_OF(name "2") VIDEO_OF(name "4")
VIDEO("vadd") VIDEO("vsub") VIDEO("vavrg") VIDEO("vabsdiff") VIDEO("vmin") VIDEO("vmax")
SAME3(r, "vset2.s32.s32.lt") SAME3(r, "vset4.u32.u32.ge") SAME3(r, "vset4.u32.u32.eq.add")

// ---- Bits ----

BITS(SAME2, "and") BITS(SAME2, "or") BITS(SAME2, "xor") BITS(SAME1, "not") BITS(SAME1, "cnot")
#define SHIFT(t, name) OP2(t, t, n, name) FORM(t, t, r, r, name " %0, %1, 5;")
BITS(SHIFT, "shl") INTEGERS(SHIFT, "shr")
OP3(r, r, r, n, "shf.l.clamp.b32") OP3(r, r, r, n, "shf.l.wrap.b32") OP3(r, r, r, n, "shf.r.clamp.b32") OP3(r, r, r, n, "shf.r.wrap.b32")
OP1(r, r, "popc.b32") OP1(r, l, "popc.b64") OP1(r, r, "clz.b32") OP1(r, l, "clz.b64") SAME1(r, "brev.b32") SAME1(l, "brev.b64")
WORDS(SAME1, "bfind") WORDS(SAME1, "bfind.shiftamt") OP1(r, l, "bfind.s64") OP1(r, l, "bfind.shiftamt.u64")
OP3(r, r, n, n, "bfe.u32") OP3(r, r, n, n, "bfe.s32") OP3(l, l, n, n, "bfe.u64") OP3(l, l, n, n, "bfe.s64")
FORM(r, r, r, n, "bfi.b32 %0, %1, %2, %3, 9;") FORM(l, l, l, n, "bfi.b64 %0, %1, %2, 7, %3;")
OP2(r, n, n, "bmsk.clamp.b32") OP2(r, n, n, "bmsk.wrap.b32") OP2(r, r, n, "szext.clamp.s32") OP2(r, r, n, "szext.wrap.u32")
FORM(r, r, r, r, "{ .reg .b32 x, y; and.b32 x, %2, 31; rem.s32 y, %3, 20; fns.b32 %0, %1, x, y; }")
SAME3(r, "prmt.b32") FORM(r, r, r, r, "lop3.b32 %0, %1, %2, %3, 0x96;") FORM(r, r, r, r, "lop3.b32 %0, %1, %2, %3, 0x1B;")
FORM(l, r, r, r, "mov.b64 %0, {%1, %2};") FORM(h, l, r, r, "{ .reg .b16 x, y, z; mov.b64 {x, y, %0, z}, %1; }")

// ---- Floating point ----

ROUNDED(SAME2, "add") ROUNDED(SAME2, "sub") ROUNDED(SAME2, "mul") ROUNDED(SAME3, "fma") ROUNDED(SAME2, "div")
#define NOT_FLUSHED(name) SAME1(f, name ".f32") SAME1(d, name ".f64")
#define EXACT(name) NOT_FLUSHED(name ".rn") NOT_FLUSHED(name ".rz") NOT_FLUSHED(name ".rm") NOT_FLUSHED(name ".rp") SAME1(f, name ".rn.ftz.f32")
EXACT("rcp") EXACT("sqrt")
REALS(SAME1, "abs") REALS(SAME1, "neg") REALS(SAME2, "min") REALS(SAME2, "max")
SAME2(f, "min.NaN.f32") SAME2(f, "max.NaN.f32") SAME2(f, "copysign.f32") SAME2(d, "copysign.f64")
SAME2(f, "add.rn.sat.f32") SAME2(f, "mul.rn.sat.f32") SAME3(f, "fma.rn.sat.f32") SAME3(f, "mad.rn.f32")
HALVES(SAME2, "add.rn") HALVES(SAME2, "sub.rn") HALVES(SAME2, "mul.rn") HALVES(SAME3, "fma.rn")
HALVES(SAME1, "neg") HALVES(SAME1, "abs") HALVES(SAME2, "min") HALVES(SAME2, "max")
SAME2(H, "add.rn.sat.f16") SAME3(X, "fma.rn.relu.f16x2") SAME2(H, "max.NaN.f16")
BFLOATS(SAME3, "fma.rn") BFLOATS(SAME3, "fma.rn.relu") BFLOATS(SAME1, "neg") BFLOATS(SAME1, "abs") BFLOATS(SAME2, "min") BFLOATS(SAME2, "max")

// ---- Comparisons ----

#define ORDERS(KINDS) \
  KINDS(COMPARE, "setp.eq") KINDS(COMPARE, "setp.ne") KINDS(COMPARE, "setp.lt") KINDS(COMPARE, "setp.le") KINDS(COMPARE, "setp.gt") KINDS(COMPARE, "setp.ge")
ORDERS(INTEGERS) ORDERS(REALS)
REALS(COMPARE, "setp.equ") REALS(COMPARE, "setp.neu") REALS(COMPARE, "setp.ltu") REALS(COMPARE, "setp.leu")
REALS(COMPARE, "setp.gtu") REALS(COMPARE, "setp.geu") REALS(COMPARE, "setp.num") REALS(COMPARE, "setp.nan")
COMPARE(r, "setp.lo.u32") COMPARE(r, "setp.hs.u32") COMPARE(H, "setp.lt.f16") COMPARE(H, "setp.geu.f16")
TEST(r, ".reg .pred q; setp.gt.s32 q, %3, 0; setp.lt.xor.s32 q|p, %1, %2, !q;")
OP2(r, f, f, "set.lt.u32.f32") FORM(f, r, r, r, "{ .reg .f32 x; set.ge.f32.s32 x, %1, %2; add.f32 %0, x, x; }") SAME2(X, "set.le.f16x2.f16x2") OP2(r, X, X, "set.ne.u32.f16x2")
SAME3(r, "slct.b32.s32") OP3(l, l, l, f, "slct.b64.f32")
#define CLASS(name) TEST(f, "testp." name ".f32 p, %1;") TEST(d, "testp." name ".f64 p, %1;")
CLASS("finite") CLASS("infinite") CLASS("number") CLASS("notanumber") CLASS("normal") CLASS("subnormal")

// ---- Conversions ----

#define FROM_INTEGERS(t, name) OP1(t, h, name ".s16") OP1(t, r, name ".s32") OP1(t, r, name ".u32") OP1(t, l, name ".s64") OP1(t, l, name ".u64")
FROM_INTEGERS(h, "cvt.s8") FROM_INTEGERS(h, "cvt.u16") FROM_INTEGERS(r, "cvt.s32") FROM_INTEGERS(l, "cvt.u64")
FROM_INTEGERS(h, "cvt.sat.s8") FROM_INTEGERS(h, "cvt.sat.u16") OP1(r, l, "cvt.sat.s32.s64") OP1(l, l, "cvt.sat.u64.s64")
#define FROM_REALS(t, name) OP1(t, f, name ".f32") OP1(t, d, name ".f64") OP1(t, H, name ".f16")
#define CONVERSIONS(mode)                                                                                      \
  FROM_INTEGERS(f, "cvt" mode ".f32") FROM_INTEGERS(d, "cvt" mode ".f64") FROM_INTEGERS(H, "cvt" mode ".f16")  \
  FROM_REALS(r, "cvt" mode "i.s32") FROM_REALS(r, "cvt" mode "i.u32") FROM_REALS(l, "cvt" mode "i.s64")        \
  FROM_REALS(l, "cvt" mode "i.u64") FROM_REALS(h, "cvt" mode "i.s16") OP1(r, f, "cvt" mode "i.ftz.s32.f32")    \
  SAME1(f, "cvt" mode "i.f32.f32") SAME1(d, "cvt" mode "i.f64.f64") SAME1(H, "cvt" mode "i.f16.f16")           \
  OP1(f, d, "cvt" mode ".f32.f64") OP1(f, d, "cvt" mode ".ftz.f32.f64") OP1(H, f, "cvt" mode ".f16.f32") OP1(H, d, "cvt" mode ".f16.f64")
CONVERSIONS(".rn") CONVERSIONS(".rz") CONVERSIONS(".rm") CONVERSIONS(".rp")
OP1(d, f, "cvt.f64.f32") OP1(d, f, "cvt.ftz.f64.f32") OP1(f, H, "cvt.f32.f16") OP1(d, H, "cvt.f64.f16") SAME1(f, "cvt.sat.f32.f32")
OP1(B, f, "cvt.rn.bf16.f32") OP1(B, f, "cvt.rz.bf16.f32") OP1(H, f, "cvt.rn.relu.f16.f32") OP1(f, B, "cvt.f32.bf16")
OP2(X, f, f, "cvt.rn.f16x2.f32") OP2(Y, f, f, "cvt.rn.bf16x2.f32") OP1(F, f, "cvt.rna.tf32.f32")

// ---- Memory ----

#define NARROW_LOAD(t, type) FORM(t, l, r, r, "st.global.b64 [%4], %1; ld.global" type " %0, [%4+2];")
NARROW_LOAD(r, ".s8") NARROW_LOAD(r, ".u8") NARROW_LOAD(l, ".s16") NARROW_LOAD(l, ".u16")
FORM(l, r, r, r, "st.shared.v2.b32 [%5], {%1, %2}; ld.volatile.shared.b64 %0, [%5];")
#define ATOMIC_IN(space, at, t, bits, name, operands)                                          \
  FORM(t, t, t, t, "st" space bits " " at ", %1; { .reg " bits " x; atom" space name " x, " at \
       ", " operands "; } ld.volatile" space bits " %0, " at ";")
#define ATOMIC(t, bits, name) ATOMIC_IN(".global", "[%4]", t, bits, name, "%2") ATOMIC_IN(".shared", "[%5]", t, bits, name, "%2")
#define ATOMICS(t, bits)                                                                                          \
  ATOMIC(t, ".b" bits, ".add.u" bits) ATOMIC(t, ".b" bits, ".min.s" bits) ATOMIC(t, ".b" bits, ".max.u" bits)     \
  ATOMIC(t, ".b" bits, ".and.b" bits) ATOMIC(t, ".b" bits, ".or.b" bits) ATOMIC(t, ".b" bits, ".xor.b" bits)      \
  ATOMIC(t, ".b" bits, ".exch.b" bits) ATOMIC_IN(".global", "[%4]", t, ".b" bits, ".cas.b" bits, "%2, %3")
ATOMICS(r, "32") ATOMICS(l, "64") ATOMIC(r, ".b32", ".inc.u32") ATOMIC(r, ".b32", ".dec.u32")
ATOMIC(f, ".b32", ".add.f32") ATOMIC(d, ".b64", ".add.f64") ATOMIC(H, ".b16", ".add.noftz.f16") ATOMIC(X, ".b32", ".add.noftz.f16x2")
FORM(r, r, r, r, "st.global.b32 [%4], %1; red.global.max.s32 [%4], %2; ld.acquire.gpu.global.b32 %0, [%4];")

// ---- Warps ----

#define SHUFFLE(mode, shape)                                               \
  FORM(r, r, r, r, "shfl.sync." mode ".b32 %0, %1, %2, " shape ", -1;") \
  TEST(r, ".reg .b32 x; shfl.sync." mode ".b32 x|p, %1, %2, " shape ", -1;")
SHUFFLE("up", "0") SHUFFLE("up", "0x1800") SHUFFLE("down", "31") SHUFFLE("down", "0x101F")
SHUFFLE("bfly", "31") SHUFFLE("bfly", "0x181F") SHUFFLE("idx", "31") SHUFFLE("idx", "0x1C1F")
#define VOTE(mode) TEST(r, "setp.lt.s32 p, %1, %2; vote.sync." mode ".pred p, p, -1;")
VOTE("all") VOTE("any") VOTE("uni")
FORM(r, r, r, r, "{ .reg .pred p; setp.lt.s32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }")
FORM(r, n, r, r, "match.any.sync.b32 %0, %1, -1;") FORM(r, l, l, r, "match.all.sync.b64 %0, %2, -1;")
#define REDUCE(t, name) FORM(t, t, r, r, "redux.sync" name " %0, %1, -1;")
WORDS(REDUCE, ".add") WORDS(REDUCE, ".min") WORDS(REDUCE, ".max") REDUCE(r, ".and.b32") REDUCE(r, ".or.b32") REDUCE(r, ".xor.b32")
FORM(r, r, r, r, "{ .reg .pred p; setp.lt.s32 p, %1, %2; bar.red.popc.u32 %0, 0, p; }")
TEST(r, "setp.ne.s32 p, %1, %2; bar.red.and.pred p, 0, p;") TEST(r, "setp.eq.s32 p, %1, %2; bar.red.or.pred p, 0, p;")
