// expect: pass
// why: three stages of cp.async in opted-in shared memory, swizzled ldmatrix, and mma.sync on bf16
// prints: compute capability 8.6, __CUDA_ARCH__ 860: 0 wrong
// flags: -arch=sm_86
#include <cstdio>
#include <cstdlib>
#include <cuda_bf16.h>

constexpr int TILE = 128, DEPTH = 64, STAGES = 3, THREADS = 256;
constexpr int TILE_BYTES = TILE * DEPTH * 2;

__device__ int architecture;

// Of piece `piece` of 16 bytes, in a row of `pieces`.
__device__ unsigned swizzled(int row, int piece, int pieces) { return (row * pieces + (piece ^ row % 8)) * 16; }

__device__ void copy(unsigned to, const void *from, bool inside) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(inside ? 16 : 0));
}

__global__ void __launch_bounds__(THREADS) multiply(const __nv_bfloat16 *a, const __nv_bfloat16 *b, float *c, int n) {
    extern __shared__ __align__(128) char stages[];
    unsigned base = __cvta_generic_to_shared(stages);
    int lane = threadIdx.x % 32, warpRow = threadIdx.x / 128 * 64, warpColumn = threadIdx.x / 32 % 4 * 32;
    int firstRow = blockIdx.y * TILE, firstColumn = blockIdx.x * TILE, steps = (n + DEPTH - 1) / DEPTH;
    float sums[4][4][4] = {};
    for (int step = 1 - STAGES; step < steps; step++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2));
        __syncthreads();
        int next = step + STAGES - 1;
        for (int i = threadIdx.x; next < steps && i < TILE_BYTES / 16; i += THREADS) {
            unsigned to = base + next % STAGES * 2 * TILE_BYTES;
            int row = firstRow + i / 8, k = next * DEPTH + i % 8 * 8;
            copy(to + swizzled(i / 8, i % 8, 8), a + row * n + k, row < n && k < n);
            int column = firstColumn + i % 16 * 8;
            k = next * DEPTH + i / 16;
            copy(to + TILE_BYTES + swizzled(i / 16, i % 16, 16), b + k * n + column, k < n && column < n);
        }
        asm volatile("cp.async.commit_group;");
        for (int k = 0; step >= 0 && k < DEPTH; k += 16) {
            unsigned from = base + step % STAGES * 2 * TILE_BYTES, x[4], y[4][2];
            for (int j = 0; j < 4; j++)
                asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                             : "=r"(y[j][0]), "=r"(y[j][1])
                             : "r"(from + TILE_BYTES + swizzled(k + lane % 16, warpColumn / 8 + j, 16)));
            for (int i = 0; i < 4; i++) {
                asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                             : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                             : "r"(from + swizzled(warpRow + 16 * i + lane % 16, k / 8 + lane / 16, 8)));
                for (int j = 0; j < 4; j++) {
                    float *d = sums[i][j];
                    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                        : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[j][0]), "r"(y[j][1]));
                }
            }
        }
    }
#pragma unroll
    for (int e = 0; e < 64; e++) {
        int row = firstRow + warpRow + e / 16 * 16 + e % 4 / 2 * 8 + lane / 4;
        int column = firstColumn + warpColumn + e / 4 % 4 * 8 + lane % 4 * 2 + e % 2;
        if (row < n && column < n) c[row * n + column] = sums[e / 16][e / 4 % 4][e % 4];
    }
#ifdef __CUDA_ARCH__
    architecture = __CUDA_ARCH__;
#endif
}

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 200, wrong = 0, built;
    __nv_bfloat16 *a, *b;
    float *c;
    cudaMallocManaged(&a, n * n * sizeof *a);
    cudaMallocManaged(&b, n * n * sizeof *b);
    cudaMallocManaged(&c, n * n * sizeof *c);
    for (int i = 0; i < n * n; i++) a[i] = i % 7 - 3, b[i] = i % 11 - 5;
    int bytes = STAGES * 2 * TILE_BYTES, tiles = (n + TILE - 1) / TILE;
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    multiply<<<dim3(tiles, tiles), THREADS, bytes>>>(a, b, c, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n * n; i += 13) {
        int sum = 0;
        for (int k = 0; k < n; k++) sum += ((i / n * n + k) % 7 - 3) * ((k * n + i % n) % 11 - 5);
        wrong += c[i] != sum;
    }
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    cudaMemcpyFromSymbol(&built, architecture, sizeof built);
    printf("compute capability %d.%d, __CUDA_ARCH__ %d: %d wrong\n", card.major, card.minor, built, wrong);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
}
