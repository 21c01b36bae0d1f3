// What makes it fast, beyond the steps in steps/:
//   - A thread has 8 x 16 results, so six reads of shared memory feed 128 multiply-adds.
//   - Registers are double-buffered too: a thread reads the next values of A and B while it
//     multiplies these, also across the barrier.
//   - Two small blocks share a multiprocessor, so one computes while the other is at its barrier.
//   - Matrices that consist of whole tiles get a kernel with no tests of the edges.
#include "steps/matrix.h"

constexpr int HEIGHT = 128, WIDTH = 128, DEPTH = 8; // of a block's tiles
constexpr int ROWS = 8, COLS = 16;                  // of a thread's results
constexpr int THREADS = HEIGHT / ROWS * WIDTH / COLS, BLOCKS_AT_ONCE = 2;
constexpr int A_LOADS = HEIGHT * DEPTH / 4 / THREADS, B_LOADS = WIDTH * DEPTH / 4 / THREADS;

struct alignas(16) Tiles {
    float a[DEPTH][HEIGHT + 4], b[DEPTH][WIDTH]; // A's is transposed
};

// A thread's share of the next tiles of one matrix, which are SPAN floats wide.
template <int LOADS, int SPAN, bool IS_WHOLE> struct Share {
    static constexpr int ROW_STEP = THREADS / (SPAN / 4);
    unsigned row = threadIdx.x / (SPAN / 4), col = threadIdx.x % (SPAN / 4) * 4;
    float4 vectors[LOADS];

    __device__ __forceinline__ void load(Matrix matrix, unsigned top, unsigned left)
    {
        const float *first = matrix.values + ((top + row) * matrix.cols + left + col);
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            vectors[i] = IS_WHOLE ? __ldg((const float4 *)(first + i * ROW_STEP * matrix.cols))
                                  : matrix.loadFour(top + row + i * ROW_STEP, left + col);
    }

    __device__ __forceinline__ void store(float (*tile)[WIDTH]) const
    {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            *(float4 *)&tile[row + i * ROW_STEP][col] = vectors[i];
    }

    __device__ __forceinline__ void storeTransposed(float (*tile)[HEIGHT + 4]) const
    {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            tile[col + 0][row + i * ROW_STEP] = vectors[i].x;
            tile[col + 1][row + i * ROW_STEP] = vectors[i].y;
            tile[col + 2][row + i * ROW_STEP] = vectors[i].z;
            tile[col + 3][row + i * ROW_STEP] = vectors[i].w;
        }
    }
};

// A warp's lanes lie 4 x 8, so a thread's vectors are 16 rows or 32 columns apart.
struct alignas(16) Factors {
    float a[ROWS], b[COLS];

    __device__ __forceinline__ void read(const Tiles &tiles, int i, unsigned y, unsigned x)
    {
#pragma unroll
        for (int v = 0; v < ROWS / 4; v++)
            ((float4 *)a)[v] = *(const float4 *)&tiles.a[i][y + 16 * v];
#pragma unroll
        for (int v = 0; v < COLS / 4; v++)
            ((float4 *)b)[v] = *(const float4 *)&tiles.b[i][x + 32 * v];
    }

    __device__ __forceinline__ void addTo(float (*sums)[COLS]) const
    {
#pragma unroll
        for (int row = 0; row < ROWS; row++)
#pragma unroll
            for (int col = 0; col < COLS; col++)
                sums[row][col] += a[row] * b[col];
    }
};

template <bool IS_WHOLE>
__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE) multiply(Matrix a, Matrix b, Matrix c)
{
    __shared__ Tiles tiles[2];
    constexpr int WARPS_ACROSS = WIDTH / (8 * COLS);
    unsigned top = blockIdx.y * HEIGHT, left = blockIdx.x * WIDTH;
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    unsigned y = warp / WARPS_ACROSS * 4 * ROWS + (lane / 16 * 2 + lane % 2) * 4;
    unsigned x = warp % WARPS_ACROSS * 8 * COLS + lane / 2 % 8 * 4;

    Share<A_LOADS, DEPTH, IS_WHOLE> ofA;
    Share<B_LOADS, WIDTH, IS_WHOLE> ofB;
    ofA.load(a, top, 0);
    ofB.load(b, 0, left);
    ofA.storeTransposed(tiles[0].a);
    ofB.store(tiles[0].b);
    __syncthreads();

    float sums[ROWS][COLS] = {};
    Factors factors[2];
    factors[0].read(tiles[0], 0, y, x);
    for (unsigned start = 0, turn = 0; start < a.cols; start += DEPTH) {
        // The last step loads its own tiles again, which spares the loop a branch.
        unsigned next = start + DEPTH < a.cols ? start + DEPTH : start;
        ofA.load(a, top, next);
        ofB.load(b, next, left);
#pragma unroll
        for (int i = 0; i < DEPTH; i++) {
            if (i == DEPTH - 1) {
                turn ^= 1;
                ofA.storeTransposed(tiles[turn].a);
                ofB.store(tiles[turn].b);
                __syncthreads();
            }
            factors[(i + 1) % 2].read(tiles[turn], (i + 1) % DEPTH, y, x);
            factors[i % 2].addTo(sums);
        }
    }

#pragma unroll
    for (int row = 0; row < ROWS; row++)
#pragma unroll
        for (int v = 0; v < COLS / 4; v++)
            c.storeFour(top + y + row / 4 * 16 + row % 4, left + x + 32 * v, &sums[row][4 * v]);
}

void your_matmul(const float *d_a, const float *d_b, float *d_c, size_t m, size_t n, size_t k)
{
    bool isWhole = m % HEIGHT == 0 && n % WIDTH == 0 && k % DEPTH == 0;
    launch(isWhole ? multiply<true> : multiply<false>, dim3(WIDTH, HEIGHT), THREADS, d_a, d_b, d_c,
           m, n, k);
}
