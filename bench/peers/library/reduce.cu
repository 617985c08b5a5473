#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <cuda_fp16.h>

template <class T> static int sum(Call c) {
    return cub::DeviceReduce::Sum(c.scratch, c.scratch_bytes, (const T*)c.in, (T*)c.out, c.sizes[0], c.stream);
}

PEER(sum_f32) { return sum<float>(c); }
PEER(sum_f64) { return sum<double>(c); }

struct Widen {
    __device__ float operator()(__half x) const { return __half2float(x); }
};

PEER(sum_f16) {
    return cub::DeviceReduce::TransformReduce(c.scratch, c.scratch_bytes, (const __half*)c.in, (float*)c.out, c.sizes[0],
                                              cuda::std::plus<>{}, Widen{}, 0.0f, c.stream);
}

PEER(argmax_f32) {
    return cub::DeviceReduce::ArgMax(c.scratch, c.scratch_bytes, (const float*)c.in, (float*)c.other_out,
                                     (int64_t*)c.out, c.sizes[0], c.stream);
}

PEER(dot_f32) {
    static cublasHandle_t handle;
    if (!handle) {
        if (int status = cublasCreate(&handle)) return status;
        if (int status = cublasSetStream(handle, c.stream)) return status;
        if (int status = cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE)) return status;
    }
    return cublasSdot(handle, c.sizes[0], (const float*)c.in, 1, (const float*)c.other, 1, (float*)c.out);
}
