// Takes the depth of a recursion, and the bytes of each thread's stack.
#include <cstdlib>

__device__ unsigned hash(unsigned depth)
{
    return depth ? hash(depth - 1) * 31 ^ depth : 1;
}

__global__ void recurse(unsigned depth, unsigned *result)
{
    *result = hash(depth);
}

int main(int, char **arguments)
{
    unsigned *d_result;
    cudaDeviceSetLimit(cudaLimitStackSize, atoi(arguments[2]));
    cudaMalloc(&d_result, sizeof *d_result);
    recurse<<<1, 1>>>(atoi(arguments[1]), d_result);
    return cudaFree(d_result);
}
