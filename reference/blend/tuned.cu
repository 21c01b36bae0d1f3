// Poisson blending with all 800 steps in one launch. A Jacobi step is so little work that a launch
// for each spends nearly all its time on launching.
//
//  - Several steps between grid-wide barriers. A block loads its tile with a border of STEPS pixels
//    and iterates on that alone. Wrong values creep in from the rim by a pixel a step, and never
//    reach the tile.
//  - A thread keeps a strip of pixels, one below the other, in registers through those steps.
//  Shared
//    memory only passes values to the neighbours, in two copies, so a step needs one barrier.
//  - No branch in a step. Each pixel becomes weight × (sum of neighbours) + constant. Outside the
//    interior the weight is 0 and the constant is the destination's colour.
//  - Only tiles with an interior pixel are worked on, and device memory is kept between calls.
#include <cooperative_groups.h>

#include "cs344.h"
#include "tuning.h"

constexpr int ITERATIONS = 800;
constexpr int STEPS = 8; // between grid-wide barriers
constexpr int REGION = 32;
constexpr int TILE = REGION - 2 * STEPS;
constexpr int STRIP = 4;
constexpr int BLOCKS_PER_MULTIPROCESSOR = 2; // more would only make the barrier slower
constexpr int THREADS = REGION * REGION / STRIP;
constexpr int ROUNDS = ITERATIONS / STEPS;
static_assert(ROUNDS * STEPS == ITERATIONS && ROUNDS % 2 == 0, "the result must end in `guess`");

// The guidance of an interior pixel is 4 × the source minus its four neighbours. Others have this.
constexpr short FIXED = SHRT_MIN;

struct Problem {
    int rows, cols;
    unsigned tilesAcross;
    short *guidance; // these three have a plane for each channel
    float *guess, *nextGuess;
    unsigned *tileCount, *tiles; // those with an interior pixel

    __device__ size_t pixels() const
    {
        return (size_t)rows * cols;
    }
};

__device__ bool inMask(uchar4 pixel)
{
    return pixel.x != 255 || pixel.y != 255 || pixel.z != 255;
}

__device__ int channelOf(uchar4 pixel, int channel)
{
    return channel == 0 ? pixel.x : channel == 1 ? pixel.y : pixel.z;
}

// Sets a pixel's guidance and first guess, and returns whether it is interior.
__device__ bool preparePixel(Problem problem, const uchar4 *source, const uchar4 *destination,
                             int row, int col)
{
    size_t i = (size_t)row * problem.cols + col;
    uchar4 own = source[i], around[4] = {};
    bool interior =
        inMask(own) && row > 0 && row < problem.rows - 1 && col > 0 && col < problem.cols - 1;
    if (interior) {
        around[0] = source[i - 1];
        around[1] = source[i + 1];
        around[2] = source[i - problem.cols];
        around[3] = source[i + problem.cols];
        interior = inMask(around[0]) && inMask(around[1]) && inMask(around[2]) && inMask(around[3]);
    }

    uchar4 start = interior ? own : destination[i];
    for (int channel = 0; channel < 3; channel++) {
        int guidance = 4 * channelOf(own, channel);
        for (int k = 0; k < 4; k++)
            guidance -= channelOf(around[k], channel);
        size_t at = channel * problem.pixels() + i;
        problem.guidance[at] = interior ? guidance : FIXED;
        problem.guess[at] = problem.nextGuess[at] = channelOf(start, channel);
    }
    return interior;
}

// A block for each tile, and a thread for each pixel.
__global__ void prepare(Problem problem, const uchar4 *source, const uchar4 *destination)
{
    int row = blockIdx.x / problem.tilesAcross * TILE + threadIdx.y;
    int col = blockIdx.x % problem.tilesAcross * TILE + threadIdx.x;
    bool interior = row < problem.rows && col < problem.cols &&
                    preparePixel(problem, source, destination, row, col);
    if (__syncthreads_or(interior) && threadIdx.x == 0 && threadIdx.y == 0)
        problem.tiles[atomicAdd(problem.tileCount, 1)] = blockIdx.x;
}

// Makes STEPS steps on a region, of which this thread has the strip from (x, y) down.
__device__ void stepRegion(int x, int y, float (&values)[STRIP], const float (&weights)[STRIP],
                           const float (&constants)[STRIP])
{
    __shared__ float copies[2][REGION][REGION];
    static_assert(STEPS % 2 == 0, "the next region must not begin with the copy last read");

    // At the rim any neighbour will do, since the rim is wrong anyway.
    int left = max(x - 1, 0), right = min(x + 1, REGION - 1);
    int above = max(y - 1, 0), below = min(y + STRIP, REGION - 1);
#pragma unroll 2
    for (int step = 0; step < STEPS; step++) {
        float(*region)[REGION] = copies[step % 2];
#pragma unroll
        for (int k = 0; k < STRIP; k++)
            region[y + k][x] = values[k];
        __syncthreads();

        float up = region[above][x];
#pragma unroll
        for (int k = 0; k < STRIP; k++) {
            float down = k + 1 < STRIP ? values[k + 1] : region[below][x];
            float sum = (region[y + k][left] + region[y + k][right]) + (up + down);
            up = values[k];
            values[k] = fminf(fmaxf(weights[k] * sum + constants[k], 0), 255);
        }
    }
}

__device__ void advanceTile(Problem problem, unsigned tile, int channel, const float *from,
                            float *to)
{
    int x = threadIdx.x % REGION, y = threadIdx.x / REGION * STRIP;
    int col = (int)(tile % problem.tilesAcross) * TILE - STEPS + x;
    int row = (int)(tile / problem.tilesAcross) * TILE - STEPS + y;
    ptrdiff_t first = channel * problem.pixels() + (ptrdiff_t)row * problem.cols + col;

    float values[STRIP], weights[STRIP], constants[STRIP];
#pragma unroll
    for (int k = 0; k < STRIP; k++) {
        bool inPicture = row + k >= 0 && row + k < problem.rows && col >= 0 && col < problem.cols;
        short guidance = inPicture ? __ldg(&problem.guidance[first + k * problem.cols]) : FIXED;
        values[k] = inPicture ? from[first + k * problem.cols] : 0;
        weights[k] = guidance == FIXED ? 0 : 0.25f;
        constants[k] = guidance == FIXED ? values[k] : 0.25f * guidance;
    }

    stepRegion(x, y, values, weights, constants);

#pragma unroll
    for (int k = 0; k < STRIP; k++) {
        bool inTile = x >= STEPS && x < STEPS + TILE && y + k >= STEPS && y + k < STEPS + TILE;
        if (inTile && weights[k] != 0)
            to[first + k * problem.cols] = values[k];
    }
}

__global__ void __launch_bounds__(THREADS) iterate(Problem problem)
{
    unsigned jobs = 3 * *problem.tileCount;
    for (int round = 0; round < ROUNDS; round++) {
        const float *from = round % 2 == 0 ? problem.guess : problem.nextGuess;
        float *to = round % 2 == 0 ? problem.nextGuess : problem.guess;
        for (unsigned job = blockIdx.x; job < jobs; job += gridDim.x)
            advanceTile(problem, __ldg(&problem.tiles[job / 3]), job % 3, from, to);
        cooperative_groups::this_grid().sync();
    }
}

__global__ void paste(Problem problem, uchar4 *picture)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x, pixels = problem.pixels();
    const float *guess = problem.guess;
    if (i < pixels && problem.guidance[i] != FIXED)
        picture[i] = make_uchar4(guess[i], guess[pixels + i], guess[2 * pixels + i], picture[i].w);
}

void your_blend(const uchar4 *h_sourceImg, size_t numRows, size_t numCols, const uchar4 *h_destImg,
                uchar4 *h_blendedImg)
{
    static const unsigned resident =
        min(residentBlocks(iterate, THREADS),
            BLOCKS_PER_MULTIPROCESSOR * deviceAttribute(cudaDevAttrMultiProcessorCount));
    static Scratch pictures, guesses, guidance, tileList;

    size_t pixels = numRows * numCols, bytes = pixels * sizeof(uchar4);
    Problem problem = {(int)numRows, (int)numCols, (unsigned)piecesOf(numCols, TILE)};
    unsigned tiles = problem.tilesAcross * piecesOf(numRows, TILE);
    problem.guidance = (short *)guidance.reserve(3 * pixels * sizeof(short));
    problem.guess = (float *)guesses.reserve(2 * 3 * pixels * sizeof(float));
    problem.nextGuess = problem.guess + 3 * pixels;
    problem.tileCount = (unsigned *)tileList.reserve((1 + tiles) * sizeof(unsigned));
    problem.tiles = problem.tileCount + 1;
    uchar4 *d_source = (uchar4 *)pictures.reserve(2 * bytes), *d_picture = d_source + pixels;

    checkCudaErrors(cudaMemsetAsync(problem.tileCount, 0, sizeof(unsigned)));
    checkCudaErrors(cudaMemcpyAsync(d_source, h_sourceImg, bytes, cudaMemcpyHostToDevice));
    checkCudaErrors(cudaMemcpyAsync(d_picture, h_destImg, bytes, cudaMemcpyHostToDevice));

    prepare<<<tiles, dim3(TILE, TILE)>>>(problem, d_source, d_picture);
    void *arguments[] = {&problem};
    checkCudaErrors(
        cudaLaunchCooperativeKernel((void *)iterate, min(3 * tiles, resident), THREADS, arguments));
    paste<<<piecesOf(pixels, 256), 256>>>(problem, d_picture);
    checkCudaErrors(cudaGetLastError());
    checkCudaErrors(cudaMemcpy(h_blendedImg, d_picture, bytes, cudaMemcpyDeviceToHost));
}
