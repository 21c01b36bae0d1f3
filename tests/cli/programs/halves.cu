// Fetches two halves of a buffer, which share a page. With "pinned" or "registered" as its argument,
// it ends by reading both halves of that buffer, having waited for only the first.
#include <cstdio>
#include <vector>

__global__ void fill(int *values)
{
    values[threadIdx.x] = threadIdx.x;
}

static void fetch_halves(int *values, const int *d_values, cudaStream_t first, cudaStream_t second)
{
    cudaMemcpyAsync(values, d_values, 32 * sizeof(int), cudaMemcpyDeviceToHost, first);
    cudaMemcpyAsync(values + 32, d_values + 32, 32 * sizeof(int), cudaMemcpyDeviceToHost, second);
    cudaStreamSynchronize(first);
}

int main(int count, char **arguments)
{
    std::vector<int> registered(64);
    int *pinned, *d_values, sum = 0;
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaHostRegister(registered.data(), 64 * sizeof(int), cudaHostRegisterDefault);
    cudaMallocHost(&pinned, 64 * sizeof(int));
    cudaMalloc(&d_values, 64 * sizeof(int));
    fill<<<1, 64>>>(d_values);

    for (int *values : {registered.data(), pinned}) {
        for (int round = 0; round < 3; round++) {
            fetch_halves(values, d_values, first, second);
            for (int i = 0; i < 32; i++)
                sum += values[i];
        }
        cudaStreamSynchronize(second);
        sum += values[63];
    }
    int *values = count > 1 && *arguments[1] == 'p' ? pinned : registered.data();
    fetch_halves(values, d_values, first, second);
    for (int i = 0; i < (count > 1 ? 64 : 32); i++)
        sum += values[i]; // reads
    cudaHostUnregister(registered.data());
    printf("%d\n", sum);
}
