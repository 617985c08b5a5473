//# PRODUCERS
// The launcher adds this many threads to the block, since it takes the size from the launch bounds.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
constexpr u32 PRODUCERS = 128;
#else
constexpr u32 PRODUCERS = 0;
#endif
//# warpgroup
// The shuffle shows the compiler that it is the same in the whole warp.
__device__ __forceinline__ u32 warpgroup() { return __shfl_sync(~0u, threadIdx.x / 128, 0); }
//# is_elected
// Unlike a test of the lane, this lets the assembler keep the operands of a copy in uniform registers.
__device__ __forceinline__ bool is_elected() {
    u32 is;
    asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one; }" : "=r"(is));
    return is;
}
//# Filler
// Who runs a fill: one thread for the first or the second tile, the whole producer, or the block.
enum Filler { FIRST, SECOND, PRODUCER, BLOCK };
template <Filler WHO> struct As {};
//# produce
// Runs `fills` in the producer, and says whether this thread is part of that.
template <u32 THREADS, class Fills> __device__ __forceinline__ bool produce(bool is_all_mapped, Fills fills) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    wp::await_earlier_work();
    // The next launch may set up its rings now. Short kernels without a ring are slower with this.
    asm volatile("griddepcontrol.launch_dependents;");
    // Three warpgroups start with 168 registers a thread, and the producer gives the others most of its own.
    if (wp::warpgroup() != THREADS / 128) {
        if constexpr (THREADS == 256) asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
        return false;
    }
    if constexpr (THREADS == 256) asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
    // A step of the general loop takes longer than the product of small tiles.
    u32 warp = __shfl_sync(~0u, threadIdx.x / 32 % 4, 0);
    if (!is_all_mapped) fills(As<wp::Filler::PRODUCER>{});
    else if (warp == 0) { if (wp::is_elected()) fills(As<FIRST>{}); }
    else if (warp == 1) { if (wp::is_elected()) fills(As<SECOND>{}); }
    return true;
#else
    return false;
#endif
}
//# sync_consumers
template <u32 THREADS> __device__ void sync_consumers() { asm volatile("barrier.sync 1, %0;" : : "n"(THREADS) : "memory"); }
//# Source
// What a tile is copied from. `edge` copies the lines that the last row of tiles has, if those are fewer than the others'.
struct Source {
    wp::Matrices<const u16> view;
    const wp::TensorMap &map, &edge;
    u32 mapped_lines, edge_lines;
};
//# Ring
// A step is `wait`, any products, `advance`, and a `fill` of the stage that the step before has used.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// The first two warps of the producer, or else of the block, each start the copies of one tile.
// Each stage has a barrier for "full", at which each tile arrives, and one for
// "empty", at which each warp does. Products run on after their step, so a stage is freed one step late.
// With `PAIRS`, the two blocks of a cluster take turns to copy a common tile for both, and a stage is empty
// once the warps of both are done with it.
template <class First, class Second, u32 STAGES, u32 THREADS, bool HAS_PRODUCER, bool PAIRS> struct Ring {
    static constexpr u32 STAGE = First::BYTES + Second::BYTES;
    struct Cursor {
        u32 stage = 0, parity = 0;
        __device__ void step() { if (++stage == STAGES) stage = 0, parity ^= 1; }
    };
    u32 start, group = wp::warpgroup(), warp = __shfl_sync(~0u, threadIdx.x / 32, 0);
    u32 blocks = PAIRS ? __clusterSizeInBlocks() : 1;
    // The next stage to fill, and the next to wait for.
    Cursor filling, awaited;
    u32 current = 0, previous = 0;
    bool holds_previous = false, has_product = false, has_filled = false;
    // For each tile: how much of it lay inside its view at the last fill, and for how many fills in a row that was so.
    u32 inside[2] = {}, streak[2] = {};

    __device__ u32 full(u32 stage) const { return start + STAGES * STAGE + 16 * stage; }
    __device__ u32 empty(u32 stage) const { return full(stage) + 8; }
    __device__ u32 tile(u32 side) const { return start + current * STAGE + side * First::BYTES; }
    __device__ static void arrive(u32 barrier) {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(barrier) : "memory");
    }
    __device__ static void await(u32 barrier, u32 parity) {
        asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }"
            : : "r"(barrier), "r"(parity) : "memory");
    }

    // Without the shuffle the assembler works the address out again in each step, from a slow special register.
    __device__ Ring(void* memory) : start(__shfl_sync(~0u, u32(__cvta_generic_to_shared(memory)), 0)) {
        if (threadIdx.x < STAGES) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 2;" : : "r"(full(threadIdx.x)) : "memory");
            asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" : : "r"(empty(threadIdx.x)), "r"(blocks * THREADS / 32) : "memory");
            asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
        }
        __syncthreads();
        if (blocks > 1) {
            asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;" : : : "memory");
        }
    }

    __device__ ~Ring() {
        if constexpr (HAS_PRODUCER) {
            // The block must last until the other one has made its last arrival here.
            if (blocks == 1 || !has_filled) return;
            for (u32 i = 0; i < STAGES; i++, filling.step()) await(empty(filling.stage), filling.parity ^ 1);
        } else if (threadIdx.x == 0) {
            // No copy may outlive a block that leaves early, after a failed check.
            for (; awaited.stage != filling.stage; awaited.step()) await(full(awaited.stage), awaited.parity);
        }
    }

    // The copy engine is slow to fill in zeros. So a map has no more lines than its view, and the rest of each tile is
    // cleared once.
    template <class Shape> __device__ __forceinline__ void clear_margin(u32 offset, u32 mapped_lines) {
        if (mapped_lines == 0 || mapped_lines == Shape::LINES) return;
#pragma unroll 1
        for (u32 byte = mapped_lines * 128 + threadIdx.x * 16; byte < Shape::SLAB; byte += THREADS * 16) {
#pragma unroll
            for (u32 slab = 0; slab < STAGES * Shape::SLABS; slab++) {
                u32 place = start + slab / Shape::SLABS * STAGE + offset + slab % Shape::SLABS * Shape::SLAB + byte;
                asm volatile("st.shared.v4.b32 [%0], {0, 0, 0, 0};" : : "r"(place) : "memory");
            }
        }
        asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
        wp::sync_consumers<THREADS>();
    }

    template <class Shape, u32 SIDE, bool IS_COMMON, wp::Filler WHO>
    __device__ __forceinline__ void copy(As<WHO>, const wp::Source& from, wp::TileAt at) {
        constexpr u32 COPIERS = HAS_PRODUCER ? wp::PRODUCERS : THREADS;
        u32 to = start + filling.stage * STAGE + SIDE * First::BYTES;
        if constexpr (WHO == SIDE) {
            copy_mapped<Shape, SIDE, IS_COMMON, true>(to, from, at);
        } else if constexpr (WHO == (HAS_PRODUCER ? PRODUCER : BLOCK)) {
            if (from.mapped_lines == 0) {
                await(empty(filling.stage), filling.parity ^ 1);
                wp::copy_chunks<Shape, COPIERS, false>(to, from.view, at);
                asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
                asm volatile("barrier.sync 2, %0;" : : "n"(COPIERS) : "memory");
                if (threadIdx.x % COPIERS == 0) arrive(full(filling.stage));
            } else if (warp == HAS_PRODUCER * THREADS / 32 + SIDE) {
                copy_mapped<Shape, SIDE, IS_COMMON, false>(to, from, at);
            }
        }
    }
    template <class Shape, u32 SIDE, bool IS_COMMON, bool IS_ALONE>
    __device__ __forceinline__ void copy_mapped(u32 to, const wp::Source& from, wp::TileAt at) {
        // A mapped view has no extent above 2^30, and all that lies past one is zero.
        u32 matrix = min(at.matrix, 1ull << 30);
        u32 line = u32(min(at.line, (1ull << 30) / Shape::LINES + 1)) * Shape::LINES;
        u32 element = u32(min(at.element, (1ull << 30) / Shape::LENGTH + 1)) * Shape::LENGTH;
        const wp::TensorMap* map = &from.map;
        u32 lines = from.mapped_lines, slabs = Shape::SLABS, barrier = full(filling.stage), before = streak[SIDE];
        i32 room = i32(from.view.length) - i32(element);
        streak[SIDE] = 0;
        // Once every stage has had a tile that juts out like this one, all that lies outside is zero already.
        if (line + lines > u32(from.view.lines) || (Shape::SLABS > 1 && room <= i32(Shape::LENGTH) - 64)) {
            bool is_edge = from.edge_lines > 0 && line + lines > u32(from.view.lines);
            u32 reached = min(max(room + 63, 64) / 64, i32(Shape::SLABS)), now = 2 * reached + is_edge;
            streak[SIDE] = now == inside[SIDE] ? min(before, STAGES) + 1 : 1;
            inside[SIDE] = now;
            if (streak[SIDE] > STAGES) {
                slabs = reached;
                if (is_edge) map = &from.edge, lines = from.edge_lines;
            }
        }
        await(empty(filling.stage), filling.parity ^ 1);
        if (!IS_ALONE && !wp::is_elected()) return;
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" : : "r"(barrier), "r"(lines * 128 * slabs) : "memory");
#define WP_COPY(MULTICAST, MASK) _Pragma("unroll") for (u32 slab = 0; slab < Shape::SLABS; slab++) if (slab == 0 || slab < slabs) \
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" MULTICAST \
        " [%0], [%1, {%2, %3, %4}], [%5]" MASK ";" \
        : : "r"(to + slab * Shape::SLAB), "l"(map), "r"(element + slab * 64), "r"(line), "r"(matrix), "r"(barrier), "h"(u16(0b11)) : "memory")
        if (!IS_COMMON || blocks == 1) { WP_COPY("", ""); }
        else if (filling.stage % 2 == blockIdx.x % 2) { WP_COPY(".multicast::cluster", ", %6"); }
    }
    template <wp::Filler WHO> __device__ void filled(As<WHO>) {
        if constexpr (WHO != BLOCK || !HAS_PRODUCER) filling.step(), has_filled = true;
    }

    __device__ void wait() {
        current = awaited.stage;
        await(full(current), awaited.parity);
        awaited.step();
        has_product = false;
        __syncwarp();
    }
    // A product returns once all earlier ones are done. Without one, this waits for them.
    __device__ void advance() {
        __syncwarp();
        if (!has_product) asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory");
        u32 lane = threadIdx.x % 32;
        if (holds_previous && lane < blocks) {
            if constexpr (PAIRS) {
                asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there]; }"
                    : : "r"(empty(previous)), "r"(lane) : "memory");
            } else {
                arrive(empty(previous));
            }
        }
        previous = current, holds_previous = true;
    }
    __device__ void finish() {
        has_product = false;
        advance();
        holds_previous = false;
    }
};
#else
// All threads copy. The barrier in `wait` also says that every thread is done with the stage before.
template <class First, class Second, u32 STAGES, u32 THREADS, bool, bool> struct Ring {
    static constexpr u32 STAGE = First::BYTES + Second::BYTES;
    u32 start, filling = 0, current = STAGES - 1, pending = 0;

    __device__ u32 tile(u32 side) const { return start + current * STAGE + side * First::BYTES; }
    __device__ Ring(void* memory) : start(__cvta_generic_to_shared(memory)) {}
    // No copy may outlive a block that leaves early, after a failed check.
    __device__ ~Ring() { asm volatile("cp.async.wait_all;" : : : "memory"); }

    template <class Shape> __device__ void clear_margin(u32, u32) {}
    template <class Shape, u32 SIDE, bool, class Who>
    __device__ __forceinline__ void copy(Who, const wp::Source& from, wp::TileAt at) {
        u32 to = start + filling * STAGE + SIDE * First::BYTES;
        if (from.view.is_aligned(16)) wp::copy_chunks<Shape, THREADS, true>(to, from.view, at);
        else wp::copy_chunks<Shape, THREADS, false>(to, from.view, at);
    }
    template <class Who> __device__ void filled(Who) {
        asm volatile("cp.async.commit_group;" : : : "memory");
        filling = filling + 1 == STAGES ? 0 : filling + 1;
        pending++;
    }

    __device__ void wait() {
        if (pending-- == STAGES - 1) asm volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
        else asm volatile("cp.async.wait_group 0;" : : : "memory");
        __syncthreads();
        current = current + 1 == STAGES ? 0 : current + 1;
    }
    __device__ void advance() {}
    __device__ void finish() {}
};
#endif
//# Sums
// A thread's part of an accumulator. The assembler runs `wgmma` in the background only if nothing else writes its
// registers, so they start without a value, and clearing just tells the next product to overwrite them.
template <u32 COUNT> struct Sums {
    f32 at[COUNT];
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    bool is_clear = true;
    __device__ void clear() { is_clear = true; }
    __device__ f32 get(u32 i) const { return is_clear ? 0.0f : at[i]; }
    // Tying each sum to an `asm` after the wait keeps the compiler from using it before.
    __device__ __forceinline__ void settle() {
        __syncwarp();
        asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory");
#pragma unroll
        for (u32 i = 0; i < COUNT; i++) asm volatile("" : "+f"(at[i]) : : "memory");
    }
#else
    __device__ __forceinline__ void clear() {
#pragma unroll
        for (u32 i = 0; i < COUNT; i++) at[i] = 0;
    }
    __device__ f32 get(u32 i) const { return at[i]; }
    __device__ void settle() {}
#endif
};
//# Operand
// A tile as a factor: `outer` is a row of the left one or a column of the right one. `ALONG_K` if its lines are.
template <class Shape, bool ALONG_K> struct Operand {
    static constexpr u32 K = ALONG_K ? Shape::LENGTH : Shape::LINES, TRANSPOSED = !ALONG_K;
    u32 start;
    __device__ u32 address(u32 outer, u32 k) const { return start + (ALONG_K ? Shape::offset(outer, k) : Shape::offset(k, outer)); }
    // The low word of `wgmma`'s, from `outer = 64 * group`: the address and the distance between slabs, in 16 bytes.
    __device__ u32 descriptor(u32 group) const {
        return (start + group * (ALONG_K ? 64 * 128 : Shape::SLAB)) % (1 << 18) / 16 | (ALONG_K ? 1 : Shape::SLAB / 16) << 16;
    }
    // Each group of 8 lanes names an 8 by 8 matrix, and every lane gets two elements of each.
    __device__ void load(u32 (&words)[4], u32 outer, u32 k) const {
        u32 line = threadIdx.x % 8;
        if constexpr (ALONG_K) {
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "r"(address(outer + line, k)) : "memory");
        } else {
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) : "r"(address(outer, k + line)) : "memory");
        }
    }
};
//# add_product
// `Mma` has the instructions for one element type and width.
template <class Mma, class Stages, class Left, class Right, u32 COUNT>
__device__ __forceinline__ void add_product(wp::Sums<COUNT>& sums, Stages& ring, Left left, Right right) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    u32 a = left.descriptor(ring.group), b = right.descriptor(0);
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
#pragma unroll
    for (u32 k = 0; k < Left::K; k += 16) {
        Mma::template warpgroup<Left::TRANSPOSED, Right::TRANSPOSED>(
            sums.at, a + Left{0}.address(0, k) / 16, b + Right{0}.address(0, k) / 16, k > 0 || !sums.is_clear);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" : : : "memory");
    ring.has_product = true, sums.is_clear = false;
#else
    u32 low = threadIdx.x / 8 % 2 * 8, high = threadIdx.x / 16 % 2 * 8, a[4], b[4];
    __syncwarp();
#pragma unroll
    for (u32 k = 0; k < Left::K; k += 16) {
        left.load(a, threadIdx.x / 32 * 16 + low, k + high);
#pragma unroll
        for (u32 i = 0; i < COUNT; i += 8) {
            right.load(b, 2 * i + high, k + low);
            Mma::warp(sums.at + i, a, b);
            Mma::warp(sums.at + i + 4, a, b + 2);
        }
    }
#endif
}
