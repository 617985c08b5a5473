//# Context
struct Record { u32 ready, check; u64 key; u32 block[3], thread[3]; u64 values[3]; };
struct State { u32 failed, grid_arrived, grid_generation; u64 ticket, log_cursor; Record* record; u64* log; u64 log_capacity; };
struct Context { State* state; u64 key; };
//# await_earlier_work
// The launch may have begun before the work in front of it has ended, so no global memory is touched until here.
__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}
//# Tile
// A word of the table is posted if its high half is this launch's number, so no launch needs to clear it.
struct Tile { u32 number, launch; u64* words; };
__shared__ Tile tile;
#define blockIdx (uint3{wp::tile.number, 0, 0})
//# has_failed
__device__ bool has_failed(wp::Context context) { return *(volatile u32*)&context.state->failed; }
//# fail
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
//# fails_too_often
// A thread that others wait for goes on after a failed check. Barriers do not wait for one that has exited.
template <class... T> __device__ bool fails_too_often(wp::Context context, u32& failures, u32 check, T... values) {
    if (failures == 0) wp::fail(context, check, values...);
    return ++failures == 1000;
}
//# gives_up
// After a failed check, a loop over wrong data need not end by itself.
__device__ bool gives_up(wp::Context context, u32& trips) { return ++trips % 1024 == 0 && wp::has_failed(context); }
//# print
template <class... T> __device__ void print(wp::Context context, u32 index, T... values) {
    constexpr u64 count = sizeof...(T);
    u64 start = atomicAdd(&context.state->log_cursor, 2 + count);
    if (start + 2 + count > context.state->log_capacity) return;
    u64* word = context.state->log + start;
    *word++ = context.key;
    *word++ = index | count << 32;
    ((*word++ = wp::bits(values)), ...);
}
