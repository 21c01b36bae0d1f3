// For debugger.py: a million threads with little to do, so that a condition's cost shows.
#include <cstdlib>

const int N = 1 << 20;

__global__ void add(float *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] += 1; // once a thread
}

__global__ void repeat(float *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int round = 0; round < 32; round++)
        sum += values[(i + round) % N]; // in a loop
    values[N + i] = sum;
}

// The argument is how many small launches to make, or 0 for `add` and -1 for `repeat`.
int main(int, char **words)
{
    int launches = atoi(words[1]);
    float *values;
    cudaMalloc(&values, 2 * N * sizeof(float));
    cudaMemset(values, 0, 2 * N * sizeof(float));
    if (launches <= 0)
        (launches ? repeat : add)<<<N / 256, 256>>>(values);
    for (int launch = 0; launch < launches; launch++)
        add<<<1, 32>>>(values);
    cudaFree(values);
}
