// Names that only the preprocessor or C++'s rules can resolve, and atomics of which few take effect.
#define WIDTH 4 + 4
#define AT(row, column) ((row) * (WIDTH) / 2 + \
                         (column))
#ifdef NEVER
#define UNSET 100
#define CHOSEN 1
#elif __CUDA_ARCH__ >= 700 || !defined(__CUDA_ARCH__)
#define CHOSEN 7
#endif
#define LATE 1

constexpr int A = 1, B = 2; constexpr int C = 3;
enum class Mode { SLOW, FAST };

__device__ int v = 3;
namespace {
__device__ int hidden = 4;
}
namespace other {
__device__ int twin;
}
namespace outer {
__device__ int v = 1, twin;
namespace deep {
__device__ int v = 2;
__device__ int &inner()
{
    return v;
}
}
}

#undef LATE
#define LATE 2

template <int N, class T> __global__ void work(int *out, Mode mode)
{
    int sum = outer::deep::inner() + hidden + (int)mode;
    atomicAdd(out, sum + v + outer::v + outer::twin + other::twin);
    atomicCAS(out + 1, 0, threadIdx.x + 1);
    atomicMax(out + 2, threadIdx.x % 7);
    atomicCAS(out + 3, 1, 2);
    __syncthreads(); // end
}

int main()
{
    int *out;
    cudaMalloc(&out, 4 * sizeof *out);
    cudaMemset(out, 0, 4 * sizeof *out);
    work<4, float><<<1, 32>>>(out, Mode::FAST);
    cudaFree(out);
}
