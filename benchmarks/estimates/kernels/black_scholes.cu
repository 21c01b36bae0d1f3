// Prices European call options by the Black-Scholes formula.
#include "measure.h"

constexpr float RATE = 0.02f, SIGMA = 0.3f;

template <class T> __global__ void accurate(const float *spot, const float *strike,
                                            const float *years, float *call, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    T s = spot[i], k = strike[i], t = years[i], spread = SIGMA * sqrt(t), half = 0.5;
    T d1 = (log(s / k) + (RATE + half * SIGMA * SIGMA) * t) / spread, d2 = d1 - spread;
    T n1 = half + half * erf(d1 * T(M_SQRT1_2)), n2 = half + half * erf(d2 * T(M_SQRT1_2));
    call[i] = s * n1 - k * exp(-RATE * t) * n2;
}

// A logistic curve that is close to the normal distribution.
__device__ float fastNormal(float d)
{
    return __fdividef(1, 1 + __expf(-d * (1.5976f + 0.070566f * d * d)));
}

template <int VERSION>
__global__ void fast(const float *spot, const float *strike, const float *years, float *call, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float s = spot[i], k = strike[i], t = years[i], spread = SIGMA * t * rsqrtf(t);
        float drift = (RATE + 0.5f * SIGMA * SIGMA) * t;
        float d1 = __fdividef(__logf(__fdividef(s, k)) + drift, spread);
        call[i] = s * fastNormal(d1) - k * __expf(-RATE * t) * fastNormal(d1 - spread);
    }
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 6000000 : 500000, blocks = (n + 127) / 128;
    float *s = deviceArray<float>(n, [](size_t i) { return 20 + 30 * randomUnit(3 * i); });
    float *k = deviceArray<float>(n, [](size_t i) { return 10 + 60 * randomUnit(3 * i + 1); });
    float *t = deviceArray<float>(n, [](size_t i) { return 0.25f + 5 * randomUnit(3 * i + 2); });
    float *call = deviceZeros<float>(n);
    measure("double", [&] { accurate<double><<<blocks, 128>>>(s, k, t, call, n); });
    measure("float", [&] { accurate<float><<<blocks, 128>>>(s, k, t, call, n); });
    measure("intrinsics_64_blocks", [&] { fast<0><<<64, 128>>>(s, k, t, call, n); });
    measure("intrinsics", [&] { fast<1><<<2048, 256>>>(s, k, t, call, n); });
}
