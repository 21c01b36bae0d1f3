// Garbage that goes through the branches, loops, tables and calls of the maths library, or through
// an `if` that only chooses a value.
#include "tests/simulator/scenario.h"

extern "C" void backend_finish(bool completed);

enum { THREADS = 64, FILLED = 50 };

template <typename T> __global__ void fill(T *values)
{
    values[threadIdx.x] = 2;
}

template <typename T> static T *partly_filled(void)
{
    T *values = garbage<T>(THREADS);
    fill<<<1, FILLED>>>(values);
    return values;
}

template <typename T> __global__ void count_positive(const T *values, int *count)
{
    if (values[threadIdx.x] > 0)
        atomicAdd(count, 1);
}

__device__ float single_precision(float x)
{
    float sine, cosine;
    sincosf(x * 1e30f, &sine, &cosine);
    return powf(x, 5.5f) + sinf(x) + fmodf(1e20f, x) + tgammaf(x) + sine * cosine;
}

__device__ double double_precision(double x)
{
    return pow(x, 2.5) + sin(x) + cos(x * 1e200) + exp(x) + log(x) + fmod(7.5, x);
}

__device__ long long quotients(long long x)
{
    return 1000 / x + x % (threadIdx.x + 3);
}

__device__ int halvings(int x)
{
    int count = 0;
    for (unsigned rest = x; rest > 1; rest = rest * 3ULL / 7)
        count++;
    return count;
}

template <typename T, T function(T)> __global__ void apply(T *values)
{
    values[threadIdx.x] = function(values[threadIdx.x]); // <- fault
}

template <typename T, T function(T)> static void use_results(int count)
{
    T *values = partly_filled<T>();
    int *positive = zeros(1);
    apply<T, function><<<1, THREADS>>>(values);
    count_positive<<<1, count>>>(values, positive);
    REQUIRE(fetch(positive) >= FILLED);
}

#define DROPPED_AND_KEPT(type, function)                                           \
    HARMLESS(function##_dropped)                                                   \
    {                                                                              \
        use_results<type, function>(FILLED);                                       \
    }                                                                              \
    HARMLESS_PROGRAM(function##_dropped_by_a_program)                              \
    {                                                                              \
        use_results<type, function>(FILLED);                                       \
    }                                                                              \
    MISTAKE(function##_kept, UNINITIALIZED_READ, "[50]` is read before anything") \
    {                                                                              \
        use_results<type, function>(FILLED + 1);                                   \
    }

DROPPED_AND_KEPT(float, single_precision)
DROPPED_AND_KEPT(double, double_precision)
DROPPED_AND_KEPT(long long, quotients)
DROPPED_AND_KEPT(int, halvings)

DOUBTFUL_PROGRAM(stored_garbage_is_a_warning, UNINITIALIZED_READ, "a result that is stored")
{
    use_results<float, single_precision>(FILLED);
    cudaDeviceReset();
    backend_finish(true);
}

MISTAKEN_PROGRAM(stored_garbage_that_is_used_is_told_once, UNINITIALIZED_READ, "decides a branch")
{
    use_results<float, single_precision>(THREADS);
    cudaDeviceReset();
    backend_finish(true);
}

__global__ void one_way_or_the_other(const float *in, float *out, int *others)
{
    if (threadIdx.x % 2) {
        float sine = sinf(in[threadIdx.x]);
        out[threadIdx.x] = threadIdx.x < FILLED ? sine : 0;
    } else {
        atomicAdd(others, 1);
    }
}

HARMLESS_PROGRAM(garbage_that_is_never_stored_is_no_warning)
{
    one_way_or_the_other<<<1, THREADS>>>(partly_filled<float>(), zeros<float>(THREADS), zeros(1));
    cudaDeviceReset();
    backend_finish(true);
}

__global__ void count_by_sign(const int *in, int *out)
{
    int counts[4] = {};
    if (in[threadIdx.x] < 0) // <- fault
        counts[threadIdx.x % 4]++;
    out[threadIdx.x] = counts[blockIdx.x];
}

MISTAKE(garbage_decides_a_store_to_a_local_array, UNINITIALIZED_READ, "decides a branch")
{
    count_by_sign<<<1, THREADS>>>(partly_filled<int>(), zeros(THREADS));
}

__global__ void add_up_to(const unsigned *limit, float *out)
{
    float sum = 0;
    for (unsigned i = 0; i < *limit; i++) // <- fault
        sum += 1.0f / (i + 1);
    *out = sum;
}

MISTAKE(garbage_keeps_a_loop_alive, UNINITIALIZED_READ, "decides a branch")
{
    unsigned *limit = garbage<unsigned>(1);
    cudaMemset((char *)limit + 2, 3, 1);
    cudaMemset((char *)limit + 3, 0, 1);
    add_up_to<<<1, 1>>>(limit, zeros<float>(1));
}

MISTAKE(the_source_of_a_copy_is_named, UNINITIALIZED_READ, "[50]` is copied before anything")
{
    double *copy = zeros<double>(THREADS);
    cudaMemcpy(copy, partly_filled<double>(), THREADS * sizeof(double), cudaMemcpyDeviceToDevice);
    apply<double, double_precision><<<1, THREADS>>>(copy);
    count_positive<<<1, THREADS>>>(copy, zeros(1));
}
