#include <cub/device/device_histogram.cuh>

PEER(histogram_u8) {
    return cub::DeviceHistogram::HistogramEven(c.scratch, c.scratch_bytes, (const unsigned char*)c.in, (unsigned*)c.out,
                                               257, 0, 256, c.sizes[0], c.stream);
}
