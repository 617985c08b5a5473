//# Matrices
// A view as a batch of matrices, each of `lines` lines of `length` elements.
template <class T> struct Matrices {
    T* start;
    u64 count, lines, length, matrix_stride, line_stride, element_stride;
    __device__ T* at(u64 matrix, u64 line, u64 element) const {
        return start + matrix * matrix_stride + line * line_stride + element * element_stride;
    }
    // Whether each line is contiguous and starts at a multiple of `bytes`.
    __device__ bool is_aligned(u32 bytes) const {
        return element_stride == 1 && (u64(start) | (matrix_stride | line_stride) * sizeof(T)) % bytes == 0;
    }
};
//# TensorMap
struct alignas(128) TensorMap {
    u8 encoded[128];
    __device__ void prefetch(u32 mapped_lines) const {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
        if (threadIdx.x == 32 && mapped_lines > 0) asm volatile("prefetch.tensormap [%0];" : : "l"(this));
#endif
    }
};
//# TileShape
// A tile is cut into slabs of 64 elements a line. The 16-byte chunks of a line are permuted by its number,
// which is the 128-byte swizzle of TMA and `wgmma`, and spares `ldmatrix` its bank conflicts.
template <u32 LINE_COUNT, u32 LINE_LENGTH> struct TileShape {
    static constexpr u32 LINES = LINE_COUNT, LENGTH = LINE_LENGTH, SLAB = LINES * 128, SLABS = LENGTH / 64, BYTES = LINES * LENGTH * 2;
    __device__ static u32 offset(u32 line, u32 element) {
        return element / 64 * SLAB + line * 128 + (element / 8 ^ line) % 8 * 16;
    }
};
//# TileAt
// `line` and `element` count tiles.
struct TileAt { u64 matrix, line, element; };
//# copy_chunks
// `THREADS` neighbouring threads copy a tile, with zeros for what lies outside. `ASYNC` needs aligned lines.
template <class Shape, u32 THREADS, bool ASYNC>
__device__ __forceinline__ void copy_chunks(u32 to, const wp::Matrices<const u16>& from, wp::TileAt at) {
    bool is_near = at.matrix < from.count && at.line < from.lines && at.element < from.length;
    constexpr u32 CHUNKS = Shape::LENGTH / 8;
#pragma unroll(ASYNC ? 4 : 1)
    for (u32 chunk = threadIdx.x % THREADS; chunk < Shape::LINES * CHUNKS; chunk += THREADS) {
        u32 down = chunk / CHUNKS, across = chunk % CHUNKS * 8, place = to + Shape::offset(down, across);
        u64 line = at.line * Shape::LINES + down, element = at.element * Shape::LENGTH + across;
        u32 inside = is_near && line < from.lines && element < from.length ? min(from.length - element, 8ull) : 0;
        const u16* source = inside ? from.at(at.matrix, line, element) : from.start;
        if constexpr (ASYNC) {
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" : : "r"(place), "l"(source), "r"(2 * inside) : "memory");
        } else {
            u32 words[4] = {};
#pragma unroll
            for (u32 i = 0; i < 8; i++) words[i / 2] |= (i < inside ? u32(source[i * from.element_stride]) : 0) << i % 2 * 16;
            asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};"
                : : "r"(place), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]) : "memory");
        }
    }
}
//# Outbox
// Each warp gathers 16 rows by 128 bytes of a tile in shared memory, and writes them out as whole lines.
// It has room for two such pieces, so that the copy engine can send one while it gathers the next.
struct Outbox {
    using Piece = wp::TileShape<16, 64>;
    u8* start;
    // Hashes of the place of the last piece that was sent, and of the one that earlier tiles may have left under way.
    u32 turn = 0, last = 0, unsettled = 0;
    __device__ Outbox(u8* memory) : start(memory + threadIdx.x / 32 * 2 * Piece::BYTES) {}
    template <class T> __device__ u8* place(u32 row, u32 column) const {
        u32 byte = column * sizeof(T);
        return start + turn + Piece::offset(row, byte / 2) + byte % 16;
    }
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __device__ ~Outbox() { asm volatile("cp.async.bulk.wait_group.read 0;" : : : "memory"); }
    __device__ void settle() {
        asm volatile("cp.async.bulk.wait_group 1;" : : : "memory");
        unsettled = last;
    }
#else
    __device__ void settle() {}
#endif

    template <class T> __device__ __forceinline__ void put(u32 group, T a, T b, T c, T d) {
        if (group == 0) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
            asm volatile("cp.async.bulk.wait_group.read 1;" : : : "memory");
#endif
            __syncwarp();
        }
        u32 row = threadIdx.x % 32 / 4, column = 8 * group + threadIdx.x % 4 * 2;
        wp::at<wp::Words<sizeof(T) / 2>>(place<T>(row, column)) = wp::pack(a, b);
        wp::at<wp::Words<sizeof(T) / 2>>(place<T>(row + 8, column)) = wp::pack(c, d);
    }

    template <class T>
    __device__ __forceinline__ void send(const wp::Matrices<T>& to, const wp::TensorMap& map, bool is_mapped, u64 matrix, u64 top, u64 left) {
        top += threadIdx.x / 32 * 16;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
        asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
        __syncwarp();
        // Two copies to one place could overtake each other.
        last = (u32(matrix) * 65599 + u32(top)) * 65599 + u32(left);
        if (last == unsettled) asm volatile("cp.async.bulk.wait_group 0;" : : : "memory");
        if (is_mapped && threadIdx.x % 32 == 0 && top < to.lines && left < to.length) {
            asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
                : : "l"(&map), "r"(u32(left)), "r"(u32(top)), "r"(u32(matrix)), "r"(u32(__cvta_generic_to_shared(start + turn))) : "memory");
        }
        // Also an empty group, so that `put` can count pieces.
        asm volatile("cp.async.bulk.commit_group;" : : : "memory");
#else
        __syncwarp();
        is_mapped = false;
#endif
        if (!is_mapped) write(to, matrix, top, left);
        turn ^= Piece::BYTES;
    }

    template <class T> __device__ __forceinline__ void write(const wp::Matrices<T>& to, u64 matrix, u64 top, u64 left) const {
        constexpr u32 WIDTH = 128 / sizeof(T);
        u32 lane = threadIdx.x % 32;
        if (to.is_aligned(16) && left + WIDTH <= to.length) {
#pragma unroll 1
            for (u32 row = lane / 8, column = lane % 8 * (WIDTH / 8); row < 16 && top + row < to.lines; row += 4) {
                wp::at<wp::Words<4>>(to.at(matrix, top + row, 0) + left + column) = wp::at<wp::Words<4>>(place<T>(row, column));
            }
        } else if (top < to.lines) {
            // A lane goes down a column, with several reads in flight and no multiplication for each.
            u32 rows = min(to.lines - top, 16ull);
#pragma unroll 1
            for (u32 column = lane; column < WIDTH && left + column < to.length; column += 32) {
                T* cell = to.at(matrix, top, left + column);
#pragma unroll 1
                for (u32 first = 0; first < rows; first += 8) {
                    T values[8];
#pragma unroll
                    for (u32 i = 0; i < 8; i++) values[i] = wp::at<T>(place<T>(first + i, column));
#pragma unroll
                    for (u32 i = 0; i < 8; i++, cell += to.line_stride) if (first + i < rows) *cell = values[i];
                }
            }
        }
    }
};
