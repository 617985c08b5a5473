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
// NVRTC draws no conclusions about aliasing from types.
template <class T> __device__ T& at(const void* start, int offset = 0) { return *(T*)((u8*)start + offset); }
template <int N> struct alignas(4 * N) Words { u32 at[N]; };
template <class T, int N> __device__ T part(wp::Words<N> words, int offset) {
    u64 all = words.at[offset / 4] >> offset % 4 * 8;
    if constexpr (sizeof(T) == 8) all |= u64(words.at[offset / 4 + 1]) << 32;
    return wp::from_bits<T>(all);
}
template <class T, int N> __device__ void put(wp::Words<N>& words, int offset, T value) {
    words.at[offset / 4] |= u32(wp::bits(value)) << offset % 4 * 8;
    if constexpr (sizeof(T) == 8) words.at[offset / 4 + 1] = u32(wp::bits(value) >> 32);
}
template <class... T> __device__ auto pack(T... values) {
    wp::Words<(sizeof(T) + ...) / 4> words = {};
    int offset = 0;
    ((wp::put(words, offset, values), offset += sizeof(T)), ...);
    return words;
}
// One access if the address allows it, else one for each `Piece`.
template <int N, class Piece> __device__ wp::Words<N> load_or_gather(const void* start) {
    if (u64(start) % (4 * N) == 0) return wp::at<wp::Words<N>>(start);
    wp::Words<N> words = {};
    if constexpr (N == 4 && sizeof(Piece) < 4) {
        // Three aligned words lie inside. The pieces before and after them make up a fourth.
        u32 head = 4 - u64(start) % 4;
        wp::Words<1> ends = {};
#pragma unroll
        for (int offset = 0; offset < 4; offset += sizeof(Piece))
            wp::put(ends, offset, wp::at<Piece>(start, offset < head ? offset : 12 + offset));
        const u32* inner = &wp::at<u32>(start, head);
        u32 all[] = {ends.at[0] << (32 - 8 * head), inner[0], inner[1], inner[2], u32(u64(ends.at[0]) >> 8 * head)};
#pragma unroll
        for (int word = 0; word < 4; word++) words.at[word] = __funnelshift_lc(all[word], all[word + 1], 8 * head);
    } else {
#pragma unroll
        for (int offset = 0; offset < 4 * N; offset += sizeof(Piece)) wp::put(words, offset, wp::at<Piece>(start, offset));
    }
    return words;
}
// One access if the address allows it, else one for each `Piece`.
template <class Piece, int N> __device__ void store_or_scatter(void* start, wp::Words<N> words) {
    if (u64(start) % (4 * N) == 0) {
        wp::at<wp::Words<N>>(start) = words;
        return;
    }
#pragma unroll
    for (int offset = 0; offset < 4 * N; offset += sizeof(Piece)) wp::at<Piece>(start, offset) = wp::part<Piece>(words, offset);
}
struct Record { u32 ready, check; u64 key; u32 block[3], thread[3]; u64 values[3]; };
struct State { u32 failed, grid_arrived, grid_generation; u64 ticket, log_cursor; Record* record; u64* log; u64 log_capacity; };
struct Context { State* state; u64 key; };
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
}

extern "C" __global__ void __launch_bounds__(128) double_rows_fast(
    const f32* __restrict__ input,
    usize input_len,
    f32* __restrict__ out,
    usize out_len,
    usize width,
    wp::Context wp_context
) {
#line 3 "kernel.rs"
    usize start = usize(blockIdx.x) * width;
    for (i32 quad = i32(threadIdx.x); quad < i32(u32(width) / 4u); quad += 128) {
        auto words = wp::at<wp::Words<4>>(&input[i32(start) + quad * 4]);
#line 5
        f32 t3 = wp::part<f32>(words, 0);
#line 5
        f32 t4 = wp::part<f32>(words, 4);
#line 5
        f32 t5 = wp::part<f32>(words, 8);
#line 5
        f32 t6 = wp::part<f32>(words, 12);
        wp::at<wp::Words<4>>(&out[i32(start) + quad * 4]) = wp::pack(t3 * 2.0f, t4 * 2.0f, t5 * 2.0f, t6 * 2.0f);
    }
}

extern "C" __global__ void __launch_bounds__(128) double_rows_general(
    const f32* __restrict__ input,
    usize input_len,
    f32* __restrict__ out,
    usize out_len,
    usize width,
    wp::Context wp_context
) {
#line 3 "kernel.rs"
    usize start = usize(blockIdx.x) * width;
    for (usize quad = usize(threadIdx.x); quad < usize(u64(width) / 4ull); quad += 128ull) {
        if (!(start + quad * 4ull <= start + quad * 4ull + 4ull && start + quad * 4ull + 4ull <= input_len)) return wp::fail(wp_context, 2, start + quad * 4ull, start + quad * 4ull + 4ull, input_len);
#line 5
        auto words = wp::load_or_gather<4, u32>(&input[start + quad * 4ull]);
#line 5
        f32 t3 = wp::part<f32>(words, 0);
#line 5
        f32 t4 = wp::part<f32>(words, 4);
#line 5
        f32 t5 = wp::part<f32>(words, 8);
#line 5
        f32 t6 = wp::part<f32>(words, 12);
        if (!(start + quad * 4ull <= start + quad * 4ull + 4ull && start + quad * 4ull + 4ull <= out_len)) return wp::fail(wp_context, 7, start + quad * 4ull, start + quad * 4ull + 4ull, out_len);
#line 6
        wp::store_or_scatter<u32>(&out[start + quad * 4ull], wp::pack(t3 * 2.0f, t4 * 2.0f, t5 * 2.0f, t6 * 2.0f));
    }
}
