using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using usize = u64; using isize = i64; using f32 = float; using f64 = double;

namespace wp {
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
}

extern "C" __global__ void __launch_bounds__(256) saxpy_fast(
    f32 a,
    const f32* __restrict__ x,
    usize x_len,
    f32* __restrict__ y,
    usize y_len,
    wp::Context wp_context
) {
#line 4 "kernel.rs"
    i32 i = i32(blockIdx.x) * 256 + i32(threadIdx.x);
    if (i < i32(y_len)) {
        if (i >= i32(x_len)) return wp::fail(wp_context, 1, i, i32(x_len));
#line 6
        f32 t2 = x[i];
#line 6
        if (i >= i32(y_len)) return wp::fail(wp_context, 3, i, i32(y_len));
#line 6
        y[i] = y[i] + a * t2;
    }
}

extern "C" __global__ void __launch_bounds__(256) saxpy_general(
    f32 a,
    const f32* __restrict__ x,
    usize x_len,
    f32* __restrict__ y,
    usize y_len,
    wp::Context wp_context
) {
#line 4 "kernel.rs"
    usize i = usize(blockIdx.x) * 256ull + usize(threadIdx.x);
    if (i < y_len) {
        if (i >= x_len) return wp::fail(wp_context, 1, i, x_len);
#line 6
        f32 t2 = x[i];
#line 6
        if (i >= y_len) return wp::fail(wp_context, 3, i, y_len);
#line 6
        y[i] = y[i] + a * t2;
    }
}
