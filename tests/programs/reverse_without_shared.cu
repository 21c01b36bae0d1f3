// expect: uninitialized_read
// Each thread has its own array, so all that the kernel hands back is garbage.
__global__ void reverse(int *values)
{
    int copy[64];
    copy[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = copy[63 - threadIdx.x]; // <- fault
}

int main()
{
    int values[64] = {1, 2, 3}, *d_values;
    cudaMalloc(&d_values, sizeof values);
    cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);
    reverse<<<1, 64>>>(d_values);
    cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
    cudaFree(d_values);
}
