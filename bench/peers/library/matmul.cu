#include <cublas_v2.h>

// The default math mode uses no TF32. cuBLAS stores by columns, so it is given the transposed product.
PEER(matmul_f32) {
    static cublasHandle_t handle;
    if (!handle) {
        if (int status = cublasCreate(&handle)) return status;
        if (int status = cublasSetStream(handle, c.stream)) return status;
    }
    const float one = 1, zero = 0;
    const int m = c.sizes[0], k = c.sizes[1], n = c.sizes[2];
    return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, (const float*)c.other, n, (const float*)c.in, k,
                       &zero, (float*)c.out, n);
}
