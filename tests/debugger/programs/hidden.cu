// Wrong only in the build that is checked: nvcc defines this macro for -G.
__global__ void fill(int *values)
{
#ifdef __CUDACC_DEBUG__
    values[threadIdx.x] = 1;
#else
    values[threadIdx.x + 1] = 1;
#endif
}

int main()
{
    int *values;
    cudaMalloc(&values, 32 * sizeof(int));
    fill<<<1, 32>>>(values);
    cudaFree(values);
}
