//# take_tile
// It follows the State. `ticket` counts launches in its high half, and the blocks of this launch in its low half.
struct Tiles { u64 ticket; u64* words; };
// Numbers the blocks in the order in which they start, so that none waits for one that has no room to run.
__device__ void take_tile(wp::Context context) {
    if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
        Tiles* tiles = (Tiles*)(context.state + 1);
        u64 *words = tiles->words, ticket = atomicAdd(&tiles->ticket, 1);
        if (u32(ticket) == gridDim.x - 1) atomicAdd(&tiles->ticket, (1ull << 32) - gridDim.x);
        tile = wp::Tile{u32(ticket), u32(ticket >> 32), words};
    }
    __syncthreads();
}
//# post
__device__ void post(usize index, u32 word) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(tile.words + index), "l"(u64(tile.launch) << 32 | word));
}
//# peek
// A predicate instead of a branch lets several of these be in flight.
__device__ u64 peek(usize index, bool wanted) {
    u64 word = u64(tile.launch) << 32;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.relaxed.gpu.global.u64 %0, [%1]; }"
                 : "+l"(word) : "l"(tile.words + index), "r"(u32(wanted)));
    return word ^ u64(tile.launch) << 32;
}
