using u8 = unsigned char; using u16 = unsigned short; using u32 = unsigned; using u64 = unsigned long long;
using i8 = signed char; using i16 = short; using i32 = int; using i64 = long long;
using usize = u64; using isize = i64; using f32 = float; using f64 = double;

namespace wp {
template <class T> __device__ u64 bits(T value) {
    u64 all = 0;
    memcpy(&all, &value, sizeof(T));
    return all;
}
template <class T> __device__ T from_bits(u64 all) {
    T value;
    memcpy(&value, &all, sizeof(T));
    return value;
}
struct Record { u32 ready, check; u64 key; u32 block[3], thread[3]; u64 values[3]; };
struct State { u32 failed, grid_arrived, grid_generation; u64 ticket, log_cursor; Record* record; u64* log; u64 log_capacity; };
struct Context { State* state; u64 key; };
// The launch may have begun before the work in front of it has ended, so no global memory is touched until here.
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}
__device__ bool has_failed(wp::Context context) { return *(volatile u32*)&context.state->failed; }
// Records the first failed check. It is out of line so that a check costs one compare and one branch.
__device__ __noinline__ void fail(wp::Context context, u32 check, u64 first = 0, u64 second = 0, u64 third = 0) {
    if (wp::has_failed(context) || atomicExch(&context.state->failed, 1)) return;
    // Some block may never draw its ticket, and one of a later launch would then seem to be the last too soon.
    atomicOr(&context.state->ticket, 1ull << 63);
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
// The ticket publishes what the block wrote before its barrier, and the last block turns it back.
__device__ bool last_block(wp::Context context) {
    __syncthreads();
    bool is_last = false;
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
        u64 *ticket = &context.state->ticket, blocks = u64(gridDim.x) * gridDim.y * gridDim.z, earlier;
        asm volatile("atom.acq_rel.gpu.global.add.u64 %0, [%1], 1;" : "=l"(earlier) : "l"(ticket) : "memory");
        is_last = earlier == blocks - 1;
        if (is_last) asm volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" : : "l"(ticket), "l"(0 - blocks));
    }
    return __syncthreads_or(is_last);
}
__device__ void shared_store_relaxed_u32(const void* cell, u32 value) {
    asm volatile("st.relaxed.cta.shared.u32 [%0], %1;" : : "r"(u32(__cvta_generic_to_shared(cell))), "r"(u32(wp::bits(value))));
}
__device__ u32 shared_add_relaxed_u32(const void* cell, u32 value) {
    u32 old;
    asm volatile("atom.relaxed.cta.shared.add.u32 %0, [%1], %2;" : "=r"(old) : "r"(u32(__cvta_generic_to_shared(cell))), "r"(u32(wp::bits(value))));
    return wp::from_bits<u32>(old);
}
__device__ u32 shared_load_relaxed_u32(const void* cell) {
    u32 old;
    asm volatile("ld.relaxed.cta.shared.u32 %0, [%1];" : "=r"(old) : "r"(u32(__cvta_generic_to_shared(cell))));
    return wp::from_bits<u32>(old);
}
}

extern "C" __global__ void __launch_bounds__(64) total_fast(
    const u32* input,
    usize input_len,
    u32* partial,
    usize partial_len,
    u32* out,
    usize out_len,
    wp::Context wp_context
) {
    wp::await_earlier_work();
    __shared__ __align__(16) u32 sum[4];
#line 7 "kernel.rs"
    i32 t = i32(threadIdx.x);
    if (t == 0) {
        wp::shared_store_relaxed_u32(&sum[0], 0u);
    }
    __syncthreads();
    for (i32 i = i32(blockIdx.x) * 64 + i32(threadIdx.x); i < i32(input_len); i += i32(gridDim.x) * 64) {
        wp::shared_add_relaxed_u32(&sum[0], input[i]);
    }
    __syncthreads();
    if (t == 0) {
        u32 t5 = wp::shared_load_relaxed_u32(&sum[0]);
#line 17
        partial[i32(blockIdx.x)] = t5;
    }
    bool t7 = wp::last_block(wp_context);
#line 19
    if (t7 && t == 0) {
        u32 all = 0u;
        for (i32 b = 0; b < i32(gridDim.x); b += 1) {
            all += partial[b];
        }
        out[0] = all;
    }
}

extern "C" __global__ void __launch_bounds__(64) total_general(
    const u32* input,
    usize input_len,
    u32* partial,
    usize partial_len,
    u32* out,
    usize out_len,
    wp::Context wp_context
) {
    wp::await_earlier_work();
    __shared__ __align__(16) u32 sum[4];
    u32 wp_failures = 0;
#line 7 "kernel.rs"
    i32 t = i32(threadIdx.x);
    if (t == 0) {
        wp::shared_store_relaxed_u32(&sum[0], 0u);
    }
    __syncthreads();
    for (usize i = usize(blockIdx.x) * 64ull + usize(threadIdx.x); i < input_len; i += usize(gridDim.x) * 64ull) {
        wp::shared_add_relaxed_u32(&sum[0], input[i]);
    }
    __syncthreads();
    if (t == 0) {
        u32 t5 = wp::shared_load_relaxed_u32(&sum[0]);
#line 17
        partial[usize(blockIdx.x)] = t5;
    }
    bool t7 = wp::last_block(wp_context);
#line 19
    if (t7 && t == 0) {
        u32 all = 0u;
        for (i32 b = 0; b < i32(gridDim.x); b += 1) {
            all += partial[usize(b)];
        }
        bool t12 = 0ull < out_len;
#line 24
        if (!t12 && wp::fails_too_often(wp_context, wp_failures, 12, 0ull, out_len)) return;
#line 24
        if (t12) {
#line 24
            out[0ull] = all;
        }
    }
}
