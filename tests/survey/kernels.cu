// Each part is named after what survey_ptx must find in it.
#include <stdio.h>

#line 1 "/foreign/unset_variable/sum"
__global__ void sum(float *values, int count)
{
    float total;
    for (int i = 0; i < count; i++)
        total += values[i];
    values[0] = total;
}

#line 1 "/foreign/unset_variable/one_branch"
__global__ void oneBranch(int *values, int count)
{
    int value;
    if (threadIdx.x < count)
        value = values[threadIdx.x];
    values[threadIdx.x] = __shfl_down_sync(~0U, value, 1);
}

#line 1 "/foreign/unset_variable+local_array/array"
__global__ void array(float *values, int count)
{
    float weights[4] = {1, 2, 3, 4}, sums[4];
    for (int i = 0; i < count; i++)
        sums[i % 4] += weights[i % 4] * values[i];
    values[0] = sums[1];
}

#line 1 "/foreign/unset_variable/field"
__global__ void field(uchar4 *pixels)
{
    uchar4 pixel;
    pixel.x = pixel.y = pixel.z = 7;
    pixels[threadIdx.x] = pixel;
}

#line 1 "/foreign/shared_scalar/flag"
__global__ void flag(int *values)
{
    __shared__ bool found;
    found = values[0];
    values[1] = found;
}

#line 1 "/foreign/nothing/both_branches"
__global__ void bothBranches(float4 *values, int count)
{
    int i, sign;
    float4 value;
    if (count > 3)
        sign = 1, value.x = 2;
    else
        sign = -1, value.x = 3;
    value.y = value.z = value.w = sign;
    for (i = 0; i < count; i++)
        values[i] = value;
}

#line 1 "/foreign/local_array/filled_arrays"
__global__ void filledArrays(float *values, int count)
{
    __shared__ float tile[32];
    float sums[4][4], weights[3] = {1, 2, 1};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            sums[i][j] = 0;
    for (int i = 0; i < count; i++)
        sums[i % 4][1] += weights[i % 3] * values[i];
    tile[threadIdx.x] = sums[2][1];
    values[0] = tile[0];
}

#line 1 "/foreign/nothing/set_by_calls"
struct Padded {
    char tag;
    double value;
};

__device__ void halve(Padded whole, float *half, int &rest)
{
    *half = whole.value / 2;
    rest = whole.tag;
}

__global__ void setByCalls(float *values)
{
    float half, sine, cosine;
    int rest;
    Padded whole = {1, values[0]};
    halve(whole, &half, rest);
    sincosf(half, &sine, &cosine);
    auto square = [](float x) { return x * x; };
    printf("%f %d\n", square(sine) + cosine, rest);
}
