// Brightens a picture of 6 rows and 4 columns, with a wrong index: cs344 check brighten.cu
#include <stdio.h>

__global__ void brighten(int *picture, int rows, int columns)
{
    int row = threadIdx.y, column = threadIdx.x;
    int at = row * rows + column;
    picture[at] += 100;
}

int main()
{
    const int rows = 6, columns = 4;
    int *picture;
    cudaMallocManaged(&picture, rows * columns * sizeof(int));
    for (int i = 0; i < rows * columns; i++)
        picture[i] = i;
    brighten<<<1, dim3(columns, rows)>>>(picture, rows, columns);
    cudaDeviceSynchronize();
    printf("the last pixel is %d\n", picture[rows * columns - 1]);
    cudaFree(picture);
}
