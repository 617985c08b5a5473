using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using usize = u64; using isize = i64; using f32 = float; using f64 = double;

namespace wp {
// NVRTC draws no conclusions about aliasing from types.
template <class T> __device__ T& at(const void* start, int offset = 0) { return *(T*)((u8*)start + offset); }
template <int N> struct alignas(4 * N) Words { u32 at[N]; };
__device__ void zero(void* start, u32 bytes, u32 threads) {
    u32 rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (u32 offset = rank * 16; offset < bytes; offset += threads * 16) wp::at<wp::Words<4>>(start, offset) = {};
}
struct Record { u32 ready, check; u64 key; u32 block[3], thread[3]; u64 values[3]; };
struct State { u32 failed, ticket, grid_arrived, grid_generation; u64 log_cursor; Record* record; u64* log; u64 log_capacity; };
struct Context { State* state; u64 key; };
__device__ bool has_failed(wp::Context context) { return *(volatile u32*)&context.state->failed; }
// Records the first failed check. It is out of line so that a check costs one compare and one branch.
__device__ __noinline__ void fail(wp::Context context, u32 check, u64 first = 0, u64 second = 0, u64 third = 0) {
    if (wp::has_failed(context) || atomicExch(&context.state->failed, 1)) return;
    volatile Record* record = context.state->record;
    record->check = check;
    record->key = context.key;
    record->block[0] = blockIdx.x, record->block[1] = blockIdx.y, record->block[2] = blockIdx.z;
    record->thread[0] = threadIdx.x, record->thread[1] = threadIdx.y, record->thread[2] = threadIdx.z;
    record->values[0] = first, record->values[1] = second, record->values[2] = third;
    __threadfence_system();
    record->ready = 1;
}
// A thread that others wait for goes on after a failed check. Barriers do not wait for one that has exited.
template <class... T> __device__ bool fails_too_often(wp::Context context, u32& failures, u32 check, T... values) {
    if (failures == 0) wp::fail(context, check, values...);
    return ++failures == 1000;
}
}

extern "C" __global__ void __launch_bounds__(256) dot_fast(
    const f32* __restrict__ a,
    usize a_len,
    const f32* __restrict__ b,
    usize b_len,
    f32* partial,
    usize partial_len,
    wp::Context wp_context
) {
    __shared__ __align__(16) f32 cache[256];
    wp::zero(cache, 1024, 256);
    __syncthreads();
    u32 wp_failures = 0;
#line 8 "kernel.rs"
    i32 t = i32(threadIdx.x);
    f32 sum = 0.0f;
    for (i32 i = i32(blockIdx.x) * 256 + i32(threadIdx.x); i < i32(a_len); i += i32(gridDim.x) * 256) {
        bool t3 = i < i32(a_len);
#line 11
        if (!t3 && wp::fails_too_often(wp_context, wp_failures, 3, i, i32(a_len))) return;
#line 11
        f32 t4 = t3 ? a[i] : 0.0f;
#line 11
        bool t5 = i < i32(b_len);
#line 11
        if (!t5 && wp::fails_too_often(wp_context, wp_failures, 5, i, i32(b_len))) return;
#line 11
        f32 t6 = t5 ? b[i] : 0.0f;
#line 11
        sum += t4 * t6;
    }
    cache[t] = sum;
    __syncthreads();
    i32 half = 128;
    while (half > 0) {
        if (t < half) {
            cache[t] = cache[t] + cache[t + half];
        }
        __syncthreads();
        half = i32(u32(half) / 2u);
    }
    if (t == 0) {
        f32 t13 = cache[0];
#line 24
        bool t14 = i32(blockIdx.x) < i32(partial_len);
#line 24
        if (!t14 && wp::fails_too_often(wp_context, wp_failures, 14, i32(blockIdx.x), i32(partial_len))) return;
#line 24
        if (t14) {
#line 24
            partial[i32(blockIdx.x)] = t13;
        }
    }
}

extern "C" __global__ void __launch_bounds__(256) dot_general(
    const f32* __restrict__ a,
    usize a_len,
    const f32* __restrict__ b,
    usize b_len,
    f32* partial,
    usize partial_len,
    wp::Context wp_context
) {
    __shared__ __align__(16) f32 cache[256];
    wp::zero(cache, 1024, 256);
    __syncthreads();
    u32 wp_failures = 0;
#line 8 "kernel.rs"
    i32 t = i32(threadIdx.x);
    f32 sum = 0.0f;
    for (usize i = usize(blockIdx.x) * 256ull + usize(threadIdx.x); i < a_len; i += usize(gridDim.x) * 256ull) {
        bool t3 = i < a_len;
#line 11
        if (!t3 && wp::fails_too_often(wp_context, wp_failures, 3, i, a_len)) return;
#line 11
        f32 t4 = t3 ? a[i] : 0.0f;
#line 11
        bool t5 = i < b_len;
#line 11
        if (!t5 && wp::fails_too_often(wp_context, wp_failures, 5, i, b_len)) return;
#line 11
        f32 t6 = t5 ? b[i] : 0.0f;
#line 11
        sum += t4 * t6;
    }
    cache[t] = sum;
    __syncthreads();
    i32 half = 128;
    while (half > 0) {
        if (t < half) {
            cache[t] = cache[t] + cache[t + half];
        }
        __syncthreads();
        half = i32(u32(half) / 2u);
    }
    if (t == 0) {
        f32 t13 = cache[0];
#line 24
        bool t14 = usize(blockIdx.x) < partial_len;
#line 24
        if (!t14 && wp::fails_too_often(wp_context, wp_failures, 14, usize(blockIdx.x), partial_len)) return;
#line 24
        if (t14) {
#line 24
            partial[usize(blockIdx.x)] = t13;
        }
    }
}
