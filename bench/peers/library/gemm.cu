#include <cublas_v2.h>

// In bf16, with f32 sums. cuBLAS stores by columns, so it is given the transposed product.
static int product(const Call& c, bool a_transposed, bool b_transposed, int count) {
    static cublasHandle_t handle;
    if (!handle) {
        if (int status = cublasCreate(&handle)) return status;
        if (int status = cublasSetStream(handle, c.stream)) return status;
        // Else it may round partial sums to bf16.
        if (int status = cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)) return status;
    }
    const float one = 1, zero = 0;
    const long long m = c.sizes[0], k = c.sizes[1], n = c.sizes[2];
    const cudaDataType type = CUDA_R_16BF;
    const cublasOperation_t of_a = a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, of_b = b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int a_line = a_transposed ? m : k, b_line = b_transposed ? k : n;
    if (count == 1) {
        return cublasGemmEx(handle, of_b, of_a, n, m, k, &one, c.other, type, b_line, c.in, type, a_line, &zero, c.out, type,
                            n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    }
    return cublasGemmStridedBatchedEx(handle, of_b, of_a, n, m, k, &one, c.other, type, b_line, k * n, c.in, type, a_line,
                                      m * k, &zero, c.out, type, n, m * n, count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

PEER(gemm) { return product(c, false, false, 1); }
PEER(gemm_a_transposed) { return product(c, true, false, 1); }
PEER(gemm_b_transposed) { return product(c, false, true, 1); }
PEER(gemm_batch_of_16) { return product(c, false, false, 16); }
PEER(gemm_batch_of_32) { return product(c, false, false, 32); }
PEER(gemm_batch_of_64) { return product(c, false, false, 64); }
PEER(gemm_batch_of_4096) { return product(c, false, false, 4096); }
