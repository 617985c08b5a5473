using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using usize = u64; using isize = i64; using f32 = float; using f64 = double;

namespace wp {
struct Record { u32 ready, check; u64 key; u32 block[3], thread[3]; u64 values[3]; };
struct State { u32 failed, grid_arrived, grid_generation; u64 ticket, log_cursor; Record* record; u64* log; u64 log_capacity; };
struct Context { State* state; u64 key; };
// The launch may have begun before the work in front of it has ended, so no global memory is touched until here.
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}
}

extern "C" __global__ void __launch_bounds__(256) dot_fast(
    const f32* a,
    usize a_len,
    const f32* b,
    usize b_len,
    f32* partial,
    usize partial_len,
    wp::Context wp_context
) {
    wp::await_earlier_work();
    __shared__ __align__(16) f32 cache[256];
#line 8 "kernel.rs"
    i32 t = i32(threadIdx.x);
    f32 sum = 0.0f;
    for (i32 i = i32(blockIdx.x) * 256 + i32(threadIdx.x); i < i32(a_len); i += i32(gridDim.x) * 256) {
        sum += a[i] * b[i];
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
        partial[i32(blockIdx.x)] = cache[0];
    }
}

extern "C" __global__ void __launch_bounds__(256) dot_general(
    const f32* a,
    usize a_len,
    const f32* b,
    usize b_len,
    f32* partial,
    usize partial_len,
    wp::Context wp_context
) {
    wp::await_earlier_work();
    __shared__ __align__(16) f32 cache[256];
#line 8 "kernel.rs"
    i32 t = i32(threadIdx.x);
    f32 sum = 0.0f;
    for (usize i = usize(blockIdx.x) * 256ull + usize(threadIdx.x); i < a_len; i += usize(gridDim.x) * 256ull) {
        sum += a[i] * b[i];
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
        partial[usize(blockIdx.x)] = cache[0];
    }
}
