// expect: pass
// why: threads that return before a barrier have not skipped it, however the return is written
// prints: 5
#include <cstdio>

#define LEAVE_UNLESS(condition) \
    if (!(condition))           \
    return

__device__ void addOne(int *values, int i)
{
    values[i] += 1;
    __syncthreads();
}

__global__ void plainly(int *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    values[i] += 1;
    __syncthreads();
}

__global__ void afterSomeWork(int *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        values[i] = -1;
        return;
    }
    addOne(values, i);
}

__global__ void byMacro(int *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    LEAVE_UNLESS(i < n);
    addOne(values, i);
}

__global__ void inALoop(int *values, int n)
{
    for (int i = threadIdx.x;; i += blockDim.x) {
        __syncthreads();
        bool isOutside = i >= n;
        if (isOutside)
            return;
        values[i] += 1;
    }
}

// Whole blocks skip this one, and leave nobody waiting.
__global__ void byBlocks(int *values)
{
    if (blockIdx.x == 0) {
        addOne(values, threadIdx.x);
    }
}

int main()
{
    int *values;
    cudaMallocManaged(&values, 128 * sizeof(int));
    cudaMemset(values, 0, 128 * sizeof(int));
    plainly<<<2, 64>>>(values, 100);
    afterSomeWork<<<2, 64>>>(values, 100);
    byMacro<<<2, 64>>>(values, 100);
    inALoop<<<1, 64>>>(values, 100);
    byBlocks<<<2, 64>>>(values);
    cudaDeviceSynchronize();
    printf("%d\n", values[0]);
    cudaFree(values);
}
