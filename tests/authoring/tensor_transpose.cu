// Multiplies each tile by the identity, and stores it the other way round. Its sides are multiples
// of 16.
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void turnTile(const float *in, float *out, size_t rows, size_t cols)
{
    extern __shared__ __align__(32) float identity[];
    for (int i = threadIdx.x; i < 256; i += 32)
        identity[i] = i / 16 == i % 16;
    __syncwarp();
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
    fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> b;
    fragment<accumulator, 16, 16, 8, float> sums;
    fill_fragment(sums, 0);
    for (int k = 0; k < 16; k += 8) {
        load_matrix_sync(a, in + blockIdx.y * 16 * cols + blockIdx.x * 16 + k, cols);
        load_matrix_sync(b, identity + k * 16, 16);
        for (float &element : a.x)
            element = __float_to_tf32(element);
        mma_sync(sums, a, b, sums);
    }
    store_matrix_sync(out + blockIdx.x * 16 * rows + blockIdx.y * 16, sums, rows, mem_col_major);
}

void your_transpose(const float *d_in, float *d_out, size_t rows, size_t cols)
{
    int bytes;
    cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaFuncSetAttribute(turnTile, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    turnTile<<<dim3(cols / 16, rows / 16), 32, 99 << 10>>>(d_in, d_out, rows, cols);
}
