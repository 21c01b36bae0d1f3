// expect: race
// why: the free is queued in a stream that does not wait for the kernel
#include <cstdio>

__global__ void fill(int *values) { values[threadIdx.x] = 1; } // <- fault

int main() {
    int *d_values;
    cudaStream_t work, tidy;
    cudaStreamCreate(&work);
    cudaStreamCreate(&tidy);
    cudaMallocAsync(&d_values, 64 * sizeof(int), work);
    fill<<<1, 64, 0, work>>>(d_values);
    cudaFreeAsync(d_values, tidy); // <- fault
    puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
