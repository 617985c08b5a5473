#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

template <class T> static int scan(Call c) {
    return cub::DeviceScan::ExclusiveSum(c.scratch, c.scratch_bytes, (const T*)c.in, (T*)c.out, c.sizes[0], c.stream);
}

PEER(scan_u32) { return scan<uint32_t>(c); }
PEER(scan_u64) { return scan<uint64_t>(c); }

struct AtMost {
    uint32_t limit;
    __device__ bool operator()(uint32_t x) const { return x <= limit; }
};

PEER(compact_u32) {
    return cub::DeviceSelect::If(c.scratch, c.scratch_bytes, (const uint32_t*)c.in, (uint32_t*)c.out, (int*)c.other_out,
                                 c.sizes[0], AtMost{uint32_t(c.sizes[1])}, c.stream);
}
