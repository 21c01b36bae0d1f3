// softmax(Q K' / sqrt(D)) V for one head, in single precision.
#include "measure.h"

constexpr int D = 32, TILE = 32;
constexpr float SCALE = 0.17677670f;

// A thread has a query, and keeps its scores in global memory.
__global__ void storedScores(const float *q, const float *k, const float *v, float *scores,
                             float *out, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float top = -INFINITY, total = 0;
    for (int j = 0; j < n; j++) {
        float s = 0;
        for (int d = 0; d < D; d++)
            s += q[row * D + d] * k[j * D + d];
        scores[row * n + j] = s * SCALE;
        top = fmaxf(top, s * SCALE);
    }
    for (int j = 0; j < n; j++)
        total += scores[row * n + j] = expf(scores[row * n + j] - top);
    for (int d = 0; d < D; d++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += scores[row * n + j] * v[j * D + d];
        out[row * D + d] = sum / total;
    }
}

// A warp has a query, a lane a dimension, and the softmax is rescaled as it goes.
__global__ void warpOnline(const float *q, const float *k, const float *v, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % D;
    float mine = q[i] * SCALE, top = -INFINITY, total = 0, sum = 0;
    for (int j = 0; j < n; j++) {
        float s = warpSum(mine * k[j * D + lane]), next = fmaxf(top, s);
        float keep = __expf(top - next), weight = __expf(s - next);
        total = total * keep + weight;
        sum = sum * keep + weight * v[j * D + lane];
        top = next;
    }
    out[i] = sum / total;
}

// A thread has a query in registers, and keys and values pass through shared memory.
__global__ void tiled(const float *q, const float *k, const float *v, float *out, int n)
{
    __shared__ float keys[TILE * D], values[TILE * D];
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float mine[D], sum[D] = {}, top = -INFINITY, total = 0;
    for (int d = 0; d < D; d++)
        mine[d] = q[row * D + d] * SCALE;
    for (int start = 0; start < n; start += TILE) {
        for (int i = threadIdx.x; i < TILE * D; i += blockDim.x) {
            keys[i] = k[start * D + i];
            values[i] = v[start * D + i];
        }
        __syncthreads();
        for (int j = 0; j < TILE; j++) {
            float s = 0;
            for (int d = 0; d < D; d++)
                s += mine[d] * keys[j * D + d];
            float next = fmaxf(top, s), keep = __expf(top - next), weight = __expf(s - next);
            total = total * keep + weight;
            for (int d = 0; d < D; d++)
                sum[d] = sum[d] * keep + weight * values[j * D + d];
            top = next;
        }
        __syncthreads();
    }
    for (int d = 0; d < D; d++)
        out[row * D + d] = sum[d] / total;
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 1152 : 384;
    float *q = deviceArray<float>(3 * n * D, randomUnit), *k = q + n * D, *v = k + n * D;
    float *scores = deviceZeros<float>(n * n), *out = deviceZeros<float>(n * D);
    measure("stored_scores", [&] { storedScores<<<n / 128, 128>>>(q, k, v, scores, out, n); });
    measure("warp_online", [&] { warpOnline<<<n / 4, 128>>>(q, k, v, out, n); });
    measure("tiled", [&] { tiled<<<n / 64, 64>>>(q, k, v, out, n); });
}
