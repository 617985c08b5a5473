//# to_i16
// ptxas 12.9 takes the result of `neg.s16` for 32768 where it is -32768. The asm keeps the work in 32 bits.
// It must not be empty: NVRTC 12.9 and 13.0 can lose the operand of an empty one where branches join.
__device__ i16 to_i16(u32 x) {
    u32 same;
    asm("mov.b32 %0, %1;" : "=r"(same) : "r"(x));
    return same;
}
//# min
template <class T> __device__ T min(T a, T b) { return a < b ? a : b; }
//# max
template <class T> __device__ T max(T a, T b) { return a > b ? a : b; }
//# count_ones
template <class T> __device__ u32 count_ones(T x) { return sizeof(T) == 8 ? __popcll(x) : __popc(wp::bits(x)); }
//# leading_zeros
template <class T> __device__ u32 leading_zeros(T x) {
    return sizeof(T) == 8 ? __clzll(x) : __clz(wp::bits(x)) + 8 * int(sizeof(T)) - 32;
}
//# reverse_bits
template <class T> __device__ T reverse_bits(T x) {
    if constexpr (sizeof(T) == 8) return __brevll(x);
    else return __brev(x) >> (32 - 8 * sizeof(T));
}
//# trailing_zeros
template <class T> __device__ u32 trailing_zeros(T x) { return wp::leading_zeros(wp::reverse_bits(x)); }
//# is_power_of_two
template <class T> __device__ bool is_power_of_two(T x) { return wp::count_ones(x) == 1; }
//# mul_high
template <class T> __device__ T mul_high(T a, T b) {
    if constexpr (sizeof(T) == 8) return T(-1) < T(1) ? T(__mul64hi(a, b)) : T(__umul64hi(a, b));
    else if constexpr (sizeof(T) == 4) return T(-1) < T(1) ? T(__mulhi(a, b)) : T(__umulhi(a, b));
    else return u32(a) * u32(b) >> 8 * sizeof(T);
}
//# dp4a
__device__ i32 dp4a(i32 a, i32 b, i32 c) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}
__device__ u32 dp4a(u32 a, u32 b, u32 c) {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}
//# divide
// The reciprocal is (2^64 - 1) / b. For 32 bits the quotient is the high half of (a + 1) * reciprocal.
__device__ u32 divide(u32 a, u32, u64 reciprocal) {
    u64 low = u32(reciprocal), high = reciprocal >> 32;
    return (a * high + high + (a * low + low >> 32)) >> 32;
}
__device__ u64 divide(u64 a, u64 b, u64 reciprocal) {
    u64 estimate = __umul64hi(a, reciprocal);
    return estimate + (a - estimate * b >= b);
}
//# remainder
template <class T> __device__ T remainder(T a, T b, u64 reciprocal) { return a - wp::divide(a, b, reciprocal) * b; }
//# advance
// Steps a counter whose type may be too small for the value after `last`. False once it is past that.
template <class Unsigned, class T> __device__ bool advance(T& counter, T step, T last) {
    Unsigned left = Unsigned(last) - Unsigned(counter);
    counter = Unsigned(counter) + Unsigned(step);
    return left >= Unsigned(step);
}
