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

extern "C" __global__ void __launch_bounds__(256) matmul_fast(
    const f32* __restrict__ a,
    usize a_len,
    const f32* __restrict__ b,
    usize b_len,
    f32* c,
    usize c_len,
    usize m,
    usize n,
    usize k,
    wp::Context wp_context
) {
    __shared__ __align__(16) f32 tile_a[256];
    wp::zero(tile_a, 1024, 256);
    __shared__ __align__(16) f32 tile_b[256];
    wp::zero(tile_b, 1024, 256);
    __syncthreads();
    u32 wp_failures = 0;
#line 12 "kernel.rs"
    i32 tx = i32(threadIdx.x);
    i32 ty = i32(threadIdx.y);
    i32 row = i32(blockIdx.y) * 16 + ty;
    i32 col = i32(blockIdx.x) * 16 + tx;
    f32 sum = 0.0f;
    i32 t5 = i32(u32(k) % 16u) > 0 ? i32(u32(k) / 16u) + 1 : i32(u32(k) / 16u);
#line 17
    for (i32 tile = 0; tile < t5; tile += 1) {
        i32 a_col = tile * 16 + tx;
        i32 b_row = tile * 16 + ty;
#line 19
        f32 t11;
        if (row < i32(m) && a_col < i32(k)) {
            bool t9 = usize(row) * k + usize(a_col) < a_len;
#line 21
            if (!t9 && wp::fails_too_often(wp_context, wp_failures, 9, usize(row) * k + usize(a_col), a_len)) return;
#line 21
            f32 t10 = t9 ? a[row * i32(k) + a_col] : 0.0f;
#line 20
            t11 = t10;
        } else {
#line 20
            t11 = 0.0f;
        }
#line 20
        tile_a[ty * 16 + tx] = t11;
#line 20
        f32 t16;
#line 25
        if (b_row < i32(k) && col < i32(n)) {
            bool t14 = usize(b_row) * n + usize(col) < b_len;
#line 26
            if (!t14 && wp::fails_too_often(wp_context, wp_failures, 14, usize(b_row) * n + usize(col), b_len)) return;
#line 26
            f32 t15 = t14 ? b[b_row * i32(n) + col] : 0.0f;
#line 25
            t16 = t15;
        } else {
#line 25
            t16 = 0.0f;
        }
#line 25
        tile_b[ty * 16 + tx] = t16;
#line 30
        __syncthreads();
        for (i32 i = 0; i < 16; i += 1) {
            sum += tile_a[ty * 16 + i] * tile_b[i * 16 + tx];
        }
        __syncthreads();
    }
    if (row < i32(m) && col < i32(n)) {
        bool t26 = usize(row) * n + usize(col) < c_len;
#line 37
        if (!t26 && wp::fails_too_often(wp_context, wp_failures, 26, usize(row) * n + usize(col), c_len)) return;
#line 37
        if (t26) {
#line 37
            c[row * i32(n) + col] = sum;
        }
    }
}

extern "C" __global__ void __launch_bounds__(256) matmul_general(
    const f32* __restrict__ a,
    usize a_len,
    const f32* __restrict__ b,
    usize b_len,
    f32* c,
    usize c_len,
    usize m,
    usize n,
    usize k,
    wp::Context wp_context
) {
    __shared__ __align__(16) f32 tile_a[256];
    wp::zero(tile_a, 1024, 256);
    __shared__ __align__(16) f32 tile_b[256];
    wp::zero(tile_b, 1024, 256);
    __syncthreads();
    u32 wp_failures = 0;
#line 12 "kernel.rs"
    i32 tx = i32(threadIdx.x);
    i32 ty = i32(threadIdx.y);
    i32 row = i32(blockIdx.y) * 16 + ty;
    usize col = usize(blockIdx.x) * 16ull + usize(tx);
    f32 sum = 0.0f;
    usize t5 = i32(u64(k) % 16ull) > 0 ? usize(u64(k) / 16ull) + 1ull : usize(u64(k) / 16ull);
#line 17
    for (usize tile = 0ull; tile < t5; tile += 1ull) {
        usize a_col = tile * 16ull + usize(tx);
        usize b_row = tile * 16ull + usize(ty);
#line 19
        f32 t11;
        if (usize(row) < m && a_col < k) {
            bool t9 = usize(row) * k + a_col < a_len;
#line 21
            if (!t9 && wp::fails_too_often(wp_context, wp_failures, 9, usize(row) * k + a_col, a_len)) return;
#line 21
            f32 t10 = t9 ? a[usize(row) * k + a_col] : 0.0f;
#line 20
            t11 = t10;
        } else {
#line 20
            t11 = 0.0f;
        }
#line 20
        tile_a[ty * 16 + tx] = t11;
#line 20
        f32 t16;
#line 25
        if (b_row < k && col < n) {
            bool t14 = b_row * n + col < b_len;
#line 26
            if (!t14 && wp::fails_too_often(wp_context, wp_failures, 14, b_row * n + col, b_len)) return;
#line 26
            f32 t15 = t14 ? b[b_row * n + col] : 0.0f;
#line 25
            t16 = t15;
        } else {
#line 25
            t16 = 0.0f;
        }
#line 25
        tile_b[ty * 16 + tx] = t16;
#line 30
        __syncthreads();
        for (i32 i = 0; i < 16; i += 1) {
            sum += tile_a[ty * 16 + i] * tile_b[i * 16 + tx];
        }
        __syncthreads();
    }
    if (usize(row) < m && col < n) {
        bool t26 = usize(row) * n + col < c_len;
#line 37
        if (!t26 && wp::fails_too_often(wp_context, wp_failures, 26, usize(row) * n + col, c_len)) return;
#line 37
        if (t26) {
#line 37
            c[usize(row) * n + col] = sum;
        }
    }
}
