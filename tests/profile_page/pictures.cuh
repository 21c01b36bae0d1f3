// A kernel in a second file.
__global__ void iterate(double *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = values[i];
    for (int step = 0; step < 1000; step++)
        x = x * x + 0.1; // doubles
    values[i] = x;
}
