//# float_min
__device__ f32 float_min(f32 a, f32 b) { return fminf(a, b); }
__device__ f64 float_min(f64 a, f64 b) { return fmin(a, b); }
//# float_max
__device__ f32 float_max(f32 a, f32 b) { return fmaxf(a, b); }
__device__ f64 float_max(f64 a, f64 b) { return fmax(a, b); }
//# mul_add
__device__ f32 mul_add(f32 a, f32 b, f32 c) { return fmaf(a, b, c); }
__device__ f64 mul_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }
//# rsqrt
__device__ f32 rsqrt(f32 x) { return rsqrtf(x); }
__device__ f64 rsqrt(f64 x) { return ::rsqrt(x); }
//# fast_exp2
__device__ f32 fast_exp2(f32 x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
//# saturate
// Rust's `as`. `cvt` saturates too, but makes zero of a NaN only from `f32` to at most 32 bits.
template <class T, class F> __device__ T saturate(F x) {
    constexpr bool is_signed = T(-1) < T(1), single = sizeof(F) == 4;
    if ((sizeof(T) == 8 || !single) && x != x) return 0;
    if constexpr (sizeof(T) == 8) {
        if constexpr (is_signed) return single ? __float2ll_rz(x) : __double2ll_rz(x);
        else return single ? __float2ull_rz(x) : __double2ull_rz(x);
    } else if constexpr (is_signed) {
        constexpr i32 most = (1u << (8 * sizeof(T) - 1)) - 1;
        return wp::max(wp::min(single ? __float2int_rz(x) : __double2int_rz(x), most), -most - 1);
    } else {
        return wp::min(single ? __float2uint_rz(x) : __double2uint_rz(x), u32(T(-1)));
    }
}
//# by_mul_add
// Halves do all their arithmetic by `mul_add`, which rounds once and is never contracted.
#define WP_BY_MUL_ADD(T, ONE, SIGN) \
    __device__ T operator-(T a) { a.raw ^= SIGN; return a; } \
    __device__ T operator+(T a, T b) { return mul_add(a, T{ONE}, b); } \
    __device__ T operator-(T a, T b) { return mul_add(b, T{ONE | SIGN}, a); } \
    __device__ T operator*(T a, T b) { return mul_add(a, b, T{SIGN}); }
//# by_f32
#define WP_BY_F32(T) \
    __device__ T float_min(T a, T b) { return T::round(fminf(f32(a), f32(b))); } \
    __device__ T float_max(T a, T b) { return T::round(fmaxf(f32(a), f32(b))); }
//# f16
// Uses wp::by_mul_add and wp::by_f32.
struct f16 {
    u16 raw;
    __device__ explicit operator f32() const {
        f32 x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(raw));
        return x;
    }
    __device__ static f16 round(f32 x) {
        f16 half;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.raw) : "f"(x));
        return half;
    }
};
__device__ f16 mul_add(f16 a, f16 b, f16 c) {
    asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(c.raw) : "h"(a.raw), "h"(b.raw));
    return c;
}
WP_BY_MUL_ADD(f16, 0x3c00, 0x8000)
WP_BY_F32(f16)
//# bf16
// Uses wp::by_mul_add and wp::by_f32.
struct bf16 {
    u16 raw;
    __device__ explicit operator f32() const { return __uint_as_float(u32(raw) << 16); }
    __device__ static bf16 round(f32 x) {
        bf16 half;
#if __CUDA_ARCH__ >= 800
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(half.raw) : "f"(x));
#else
        u32 all = __float_as_uint(x);
        half.raw = x != x ? 0x7fff : (all + 0x7fff + (all >> 16 & 1)) >> 16;
#endif
        return half;
    }
};
__device__ bf16 mul_add(bf16 a, bf16 b, bf16 c) {
#if __CUDA_ARCH__ >= 800
    asm("fma.rn.bf16 %0, %1, %2, %0;" : "+h"(c.raw) : "h"(a.raw), "h"(b.raw));
    return c;
#else
    // Of two inexact neighbours the odd one is never a tie for the second rounding.
    f32 down = __fmaf_rd(f32(a), f32(b), f32(c)), up = __fmaf_ru(f32(a), f32(b), f32(c));
    return bf16::round(__float_as_uint(down) & 1 ? down : up);
#endif
}
WP_BY_MUL_ADD(bf16, 0x3f80, 0x8000)
WP_BY_F32(bf16)
//# by_halves
template <class Half, class Pair> __device__ Half half(Pair pair, int which) { return {u16(pair.raw >> 16 * which)}; }
#define WP_BY_HALVES(CALL) \
    u32 raw = 0; \
    for (int i = 0; i < 2; i++) raw |= u32(CALL.raw) << 16 * i; \
    return {raw};
#if __CUDA_ARCH__ >= 800
#define WP_PAIR_EXTREME(T, HALF, OP) __device__ T float_##OP(T a, T b) { \
    asm(#OP "." #T " %0, %0, %1;" : "+r"(a.raw) : "r"(b.raw)); \
    return a; \
}
#else
#define WP_PAIR_EXTREME(T, HALF, OP) __device__ T float_##OP(T a, T b) { \
    WP_BY_HALVES(float_##OP(half<HALF>(a, i), half<HALF>(b, i))) \
}
#endif
//# f16x2
// Uses wp::by_halves.
struct f16x2 { u32 raw; };
__device__ f16x2 mul_add(f16x2 a, f16x2 b, f16x2 c) {
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(c.raw) : "r"(a.raw), "r"(b.raw));
    return c;
}
WP_BY_MUL_ADD(f16x2, 0x3c003c00u, 0x80008000u)
WP_PAIR_EXTREME(f16x2, wp::f16, min)
WP_PAIR_EXTREME(f16x2, wp::f16, max)
//# bf16x2
// Uses wp::by_halves.
struct bf16x2 { u32 raw; };
__device__ bf16x2 mul_add(bf16x2 a, bf16x2 b, bf16x2 c) {
#if __CUDA_ARCH__ >= 800
    asm("fma.rn.bf16x2 %0, %1, %2, %0;" : "+r"(c.raw) : "r"(a.raw), "r"(b.raw));
    return c;
#else
    WP_BY_HALVES(mul_add(half<bf16>(a, i), half<bf16>(b, i), half<bf16>(c, i)))
#endif
}
WP_BY_MUL_ADD(bf16x2, 0x3f803f80u, 0x80008000u)
WP_PAIR_EXTREME(bf16x2, wp::bf16, min)
WP_PAIR_EXTREME(bf16x2, wp::bf16, max)
