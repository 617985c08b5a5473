extern "C" __global__ void __launch_bounds__(128) add(unsigned amount, unsigned* x, unsigned long long len) {
    unsigned long long i = blockIdx.x * 128ull + threadIdx.x;
    if (i < len) x[i] += amount;
}
