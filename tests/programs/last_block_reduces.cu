// expect: pass
// why: the last block to finish adds up the others and resets their counter, with no fence of its own
// warns: race
// prints: 8192
#include <helper_cuda.h>
#include <helper_functions.h>
__device__ unsigned int retired = 0;

template <class T> struct Shared {
    __device__ inline operator T *()
    {
        extern __shared__ int raw[];
        return (T *)raw;
    }
};

__device__ float blockSum(float v)
{
    float *s = Shared<float>();
    s[threadIdx.x] = v;
    __syncthreads();
    for (int k = blockDim.x / 2; k; k /= 2) {
        if (threadIdx.x < k)
            s[threadIdx.x] += s[threadIdx.x + k];
        __syncthreads();
    }
    return s[0];
}

__global__ void single(const float *in, float *out)
{
    __shared__ bool last;
    float v = blockSum(in[blockIdx.x * blockDim.x + threadIdx.x]);
    if (threadIdx.x == 0) {
        out[blockIdx.x] = v;
        __threadfence();
        last = atomicInc(&retired, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (last) {
        v = blockSum(threadIdx.x < gridDim.x ? out[threadIdx.x] : 0);
        if (threadIdx.x == 0) {
            out[0] = v;
            retired = 0;
        }
    }
}

int main(int argc, char **argv)
{
    int blocks = checkCmdLineFlag(argc, (const char **)argv, "blocks")
                     ? getCmdLineArgumentInt(argc, (const char **)argv, "blocks")
                     : 64;
    float *in, *out;
    cudaMallocManaged(&in, blocks * 512);
    cudaMallocManaged(&out, blocks * 4);
    for (int i = 0; i < blocks * 128; i++)
        in[i] = 1;
    StopWatchInterface *t = NULL;
    sdkCreateTimer(&t);
    sdkStartTimer(&t);
    for (int i = 0; i < 5; i++) {
        single<<<blocks, 128, 512>>>(in, out);
        getLastCudaError("failed");
    }
    cudaDeviceSynchronize();
    sdkStopTimer(&t);
    printf("time %f\n%g\n", sdkGetTimerValue(&t), out[0]);
    sdkDeleteTimer(&t);
    cudaFree(in);
    cudaFree(out);
}
