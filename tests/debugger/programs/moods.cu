// Does what its first argument says.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>

__device__ unsigned turns;

__global__ void spin()
{
    while (true)
        atomicAdd(&turns, 1); // spin
}

__global__ void keep(int *kept, int value)
{
    *kept = value; // keep
}

__global__ void count(int *counts)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < 8; round++)
        counts[i] += round; // count
}

__global__ void both(int *kept)
{
    kept[threadIdx.x] = threadIdx.x; // race
    kept[threadIdx.x + 1] += 1;
    kept[threadIdx.x + 40] = 2; // overrun
}

int main(int, char **words)
{
    int *kept, value = 0;
    cudaMallocManaged(&kept, 64 * sizeof(int));
    memset(kept, 0, 64 * sizeof(int));
    puts(words[1]);
    if (!strcmp(words[1], "spin"))
        spin<<<1, 32>>>();
    for (volatile bool hangs = !strcmp(words[1], "hang"); hangs;)
        ;
    for (int round = 0; !strcmp(words[1], "chance") && round < 2; round++) {
        value = std::random_device()() % 1000000;
        keep<<<1, 1>>>(kept, value);
        cudaDeviceSynchronize();
        FILE *log = fopen("log", "a");
        fprintf(log, "%d\n", value);
        fclose(log);
    }
    while (!strcmp(words[1], "read") && scanf("%d", &value) == 1)
        keep<<<1, 1>>>(kept, value);
    for (int launch = 1; !strcmp(words[1], "many") && launch <= 300; launch++)
        keep<<<1, 1>>>(kept + (launch > 1), launch);
    if (!strcmp(words[1], "thread"))
        std::thread([&] { keep<<<1, 1>>>(kept, 5); }).join();
    if (!strcmp(words[1], "change")) {
        keep<<<1, 1>>>(kept, 1);
        cudaDeviceSynchronize();
        *kept = 2;
        keep<<<1, 1>>>(kept + 1, 3);
    }
    if (!strcmp(words[1], "million")) {
        int *counts;
        cudaMalloc(&counts, sizeof(int) << 20);
        cudaMemset(counts, 0, sizeof(int) << 20);
        count<<<4096, 256>>>(counts);
        cudaFree(counts);
    }
    if (!strcmp(words[1], "two mistakes"))
        both<<<1, 32>>>(kept);
    cudaDeviceSynchronize();
    cudaFree(kept);
    return !strcmp(words[1], "fail") ? 7 : 0;
}
