// One launch and no texture, so the pixels need not be widened first.
//
//  - A thread walks down a few columns of the output. It keeps the two source rows around it in
//    registers, already blended across, so a pixel that needs no new row costs three multiply-adds.
//  - No conversion instructions, which are slow. A level is held as the float 32768.5 + level,
//    whose second byte is the level, rounded. Blending such floats keeps the offset.
#include "cs344.h"
#include "tuning.h"

constexpr int THREADS = 128;
constexpr int COLUMNS = 4; // for each thread
constexpr int MOST_ROWS = 16;

// The source pixel at or before an output pixel's centre, from -1 on, and the next one's share.
struct Place {
    int index;
    float share;
};

__device__ Place placeOf(unsigned outIndex, float scale)
{
    float position = (outIndex + 0.5f) * scale - 0.5f, whole = floorf(position);
    return {(int)whole, position - whole};
}

__device__ float withOffset(unsigned char level)
{
    return __uint_as_float(0x47000080u + (level << 8));
}

__device__ float blend(float from, float to, float share)
{
    return fmaf(share, to - from, from);
}

__global__ void __launch_bounds__(THREADS)
    resample(const unsigned char *__restrict__ rgb, int numRows, int numCols,
             unsigned *__restrict__ out, unsigned outRows, unsigned outCols, float2 scale,
             unsigned rowsEach)
{
    unsigned firstCol = blockIdx.x * THREADS * COLUMNS + threadIdx.x;
    unsigned left[COLUMNS], right[COLUMNS];
    float across[COLUMNS];
#pragma unroll
    for (int k = 0; k < COLUMNS; k++) {
        Place place = placeOf(firstCol + k * THREADS, scale.x);
        left[k] = 3 * min(max(place.index, 0), numCols - 1);
        right[k] = 3 * min(place.index + 1, numCols - 1);
        across[k] = place.share;
    }

    float upper[COLUMNS][3], lower[COLUMNS][3] = {};
    auto moveDownTo = [&](int row) {
        const unsigned char *pixels = rgb + (size_t)min(max(row, 0), numRows - 1) * 3 * numCols;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++)
#pragma unroll
            for (int channel = 0; channel < 3; channel++) {
                upper[k][channel] = lower[k][channel];
                lower[k][channel] = blend(withOffset((pixels + left[k])[channel]),
                                          withOffset((pixels + right[k])[channel]), across[k]);
            }
    };

    int lowerRow = -2;
    unsigned endRow = min((blockIdx.y + 1) * rowsEach, outRows);
    for (unsigned row = blockIdx.y * rowsEach; row < endRow; row++) {
        Place place = placeOf(row, scale.y);
        if (lowerRow < place.index)
            moveDownTo(lowerRow = place.index);
        if (lowerRow == place.index)
            moveDownTo(++lowerRow);

        unsigned *pixels = out + (size_t)row * outCols + firstCol;
#pragma unroll
        for (int k = 0; k < COLUMNS; k++) {
            unsigned levels[3];
#pragma unroll
            for (int channel = 0; channel < 3; channel++)
                levels[channel] =
                    __float_as_uint(blend(upper[k][channel], lower[k][channel], place.share));
            unsigned redGreen = __byte_perm(levels[0], levels[1], 0x0051);
            if (firstCol + k * THREADS < outCols)
                pixels[k * THREADS] = __byte_perm(redGreen, levels[2], 0x0510) | 0xff000000u;
        }
    }
}

void your_resample(const unsigned char *d_rgb, size_t numRows, size_t numCols, uchar4 *d_out,
                   size_t outRows, size_t outCols)
{
    static const unsigned resident = residentBlocks(resample, THREADS);
    // A small picture is cut finer, to give the whole card some of it.
    unsigned across = piecesOf(outCols, THREADS * COLUMNS);
    size_t rowsEach = min(piecesOf(outRows * across, resident), (size_t)MOST_ROWS);
    rowsEach = max(rowsEach, piecesOf(outRows, 65535));
    float2 scale = make_float2((float)numCols / outCols, (float)numRows / outRows);
    resample<<<dim3(across, piecesOf(outRows, rowsEach)), THREADS>>>(
        d_rgb, numRows, numCols, (unsigned *)d_out, outRows, outCols, scale, rowsEach);
    checkCudaErrors(cudaGetLastError());
}
