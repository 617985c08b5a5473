// What each of the library's peers gets. It comes before each of the files beside it.
struct Call {
    cudaStream_t stream;
    // Made beforehand and large enough, so that no peer pays for a query or an allocation.
    void* scratch;
    size_t scratch_bytes;
    void *in, *other, *out, *other_out;
    int sizes[3];
};

#define PEER(name) extern "C" int name(Call c)
