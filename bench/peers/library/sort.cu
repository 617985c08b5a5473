#include <cub/device/device_radix_sort.cuh>

template <class K> static int sort(Call c) {
    return cub::DeviceRadixSort::SortKeys(c.scratch, c.scratch_bytes, (const K*)c.in, (K*)c.out, c.sizes[0], 0,
                                          8 * sizeof(K), c.stream);
}

PEER(sort_u32) { return sort<uint32_t>(c); }
PEER(sort_u64) { return sort<uint64_t>(c); }
PEER(sort_f32) { return sort<float>(c); }

PEER(sort_pairs_u32) {
    return cub::DeviceRadixSort::SortPairs(c.scratch, c.scratch_bytes, (const uint32_t*)c.in, (uint32_t*)c.out,
                                           (const uint32_t*)c.other, (uint32_t*)c.other_out, c.sizes[0], 0, 32, c.stream);
}
