extern "C" cudaError_t copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    cudaError_t status = cudaMemcpy(to, from, bytes, kind);
    // From pageable memory, cudaMemcpy may return before the data has reached the device.
    return status == cudaSuccess && kind == cudaMemcpyHostToDevice ? cudaStreamSynchronize(0) : status;
}
