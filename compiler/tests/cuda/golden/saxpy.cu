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

extern "C" __global__ void __launch_bounds__(256) saxpy_fast(
    f32 a,
    const f32* x,
    usize x_len,
    f32* y,
    usize y_len,
    wp::Context wp_context
) {
    wp::await_earlier_work();
#line 4 "kernel.rs"
    i32 i = i32(blockIdx.x) * 256 + i32(threadIdx.x);
    if (i < i32(y_len)) {
        y[i] = y[i] + a * x[i];
    }
}

extern "C" __global__ void __launch_bounds__(256) saxpy_general(
    f32 a,
    const f32* x,
    usize x_len,
    f32* y,
    usize y_len,
    wp::Context wp_context
) {
    wp::await_earlier_work();
#line 4 "kernel.rs"
    usize i = usize(blockIdx.x) * 256ull + usize(threadIdx.x);
    if (i < y_len) {
        y[i] = y[i] + a * x[i];
    }
}
