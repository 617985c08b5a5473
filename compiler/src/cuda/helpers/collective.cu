//# first_lane
template <int WIDTH> __device__ u32 first_lane() {
    u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return WIDTH == 32 ? 0 : lane / WIDTH * WIDTH;
}
//# lanes
template <int WIDTH> __device__ u32 lanes() { return ~0u >> (32 - WIDTH) << wp::first_lane<WIDTH>(); }
//# ballot
template <int WIDTH> __device__ u32 ballot(bool vote) {
    return __ballot_sync(wp::lanes<WIDTH>(), vote) >> wp::first_lane<WIDTH>() & ~0u >> (32 - WIDTH);
}
//# match
// `match.any` takes longer the more values differ. In this form the assembler tests four bits in one instruction.
// Given all eight at once, it can run out of predicates and fail.
template <int BITS> __device__ u32 match(u32 value) {
    u32 same = ~0u, lanes;
    _Pragma("unroll") for (int bit = 0; bit < BITS; bit++) {
        asm volatile("{ .reg .pred p; .reg .u32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
                     " vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                     : "=r"(lanes) : "r"(value >> bit / 4 * 4), "r"(1u << bit % 4));
        same &= lanes;
    }
    return same;
}
//# by_words
template <class T, class Move> __device__ T by_words(T value, Move move) {
    u64 all = move(u32(wp::bits(value)));
    if constexpr (sizeof(T) == 8) all |= u64(move(u32(wp::bits(value) >> 32))) << 32;
    return wp::from_bits<T>(all);
}
//# shuffle
// The hardware would take the lane modulo the width.
template <int WIDTH, class T> __device__ T shuffle(T value, usize lane) {
    T other = wp::by_words(value, [=](u32 word) { return __shfl_sync(wp::lanes<WIDTH>(), word, lane, WIDTH); });
    return lane < WIDTH ? other : value;
}
//# shuffle_up
template <int WIDTH, class T> __device__ T shuffle_up(T value, usize by) {
    return wp::by_words(value, [=](u32 word) { return __shfl_up_sync(wp::lanes<WIDTH>(), word, by < WIDTH ? by : 0, WIDTH); });
}
//# shuffle_down
template <int WIDTH, class T> __device__ T shuffle_down(T value, usize by) {
    return wp::by_words(value, [=](u32 word) { return __shfl_down_sync(wp::lanes<WIDTH>(), word, by < WIDTH ? by : 0, WIDTH); });
}
//# shuffle_xor
template <int WIDTH, class T> __device__ T shuffle_xor(T value, usize by) {
    return wp::by_words(value, [=](u32 word) { return __shfl_xor_sync(wp::lanes<WIDTH>(), word, by < WIDTH ? by : 0, WIDTH); });
}
//# last_block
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
//# sync_grid
// False if a check has failed, here or in an earlier launch. Then the count may be wrong, some block may never come,
// and the thread that speaks for this one may have left. The count wraps to zero at the last block.
__device__ bool sync_grid(wp::Context context) {
    __syncthreads();
    bool met = false;
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
        u32 *generation = &context.state->grid_generation, *arrived = &context.state->grid_arrived;
        u32 others = gridDim.x * gridDim.y * gridDim.z - 1, before, earlier, now, trips = 0;
        asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(before) : "l"(generation) : "memory");
        met = !wp::has_failed(context);
        asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(arrived), "r"(others) : "memory");
        if (earlier == others) {
            asm volatile("st.release.gpu.global.u32 [%0], %1;" : : "l"(generation), "r"(before + 1) : "memory");
        } else do {
            asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(generation) : "memory");
        } while (now == before && (met = met && !wp::gives_up(context, trips)));
    }
    return __syncthreads_or(met);
}
