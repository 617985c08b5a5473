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

extern "C" __global__ void __launch_bounds__(256) matmul_fast(
    const f32* a,
    usize a_len,
    const f32* b,
    usize b_len,
    f32* c,
    usize c_len,
    usize m,
    usize n,
    usize k,
    wp::Context wp_context
) {
    wp::await_earlier_work();
    __shared__ __align__(16) f32 tile_a[256];
    __shared__ __align__(16) f32 tile_b[256];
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
#line 20
            t11 = a[row * i32(k) + a_col];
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
#line 25
            t16 = b[b_row * i32(n) + col];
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
        c[row * i32(n) + col] = sum;
    }
}

extern "C" __global__ void __launch_bounds__(256) matmul_general(
    const f32* a,
    usize a_len,
    const f32* b,
    usize b_len,
    f32* c,
    usize c_len,
    usize m,
    usize n,
    usize k,
    wp::Context wp_context
) {
    wp::await_earlier_work();
    __shared__ __align__(16) f32 tile_a[256];
    __shared__ __align__(16) f32 tile_b[256];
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
#line 20
            t11 = a[usize(row) * k + a_col];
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
#line 25
            t16 = b[b_row * n + col];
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
        c[usize(row) * n + col] = sum;
    }
}
