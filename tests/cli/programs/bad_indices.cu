// Mistakes whose findings must show the right values, callers, shapes and launches. The argument
// picks a group. The comments at the ends of lines mark them for tests/findings/details.sh.
#include <cstdio>
#include <string>

#define TILE 4
constexpr int HALO = 1;

struct Size { int width, height; };
struct Particle { float mass; int cell[2]; };

struct Image {
    float *pixels;
    int pitch;
    __device__ float at(int row, int column) const
    {
        return pixels[row * pitch + column]; // member
    }
};

__global__ void guarded(float *out, const float *in, int n, int unrelated)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (unrelated > 0 && blockIdx.x > 9)
        return;
    if (i <= n)
        out[i] = in[unrelated]; // guarded
}

__global__ void rows(float *out, Size size)
{
    int column = threadIdx.x, row = threadIdx.y;
    if (row >= size.height || column >= size.width)
        return;
    int at = column * size.width + row;
    out[at] = 1; // rows
}

// In the order of the text, the last assignment before the access is one that did not run.
__global__ void branches(float *out, int n)
{
    int place = n;
    if (threadIdx.x > 100) {
        place = n / 2;
        out[place] = 2;
        return;
    }
    for (int step = 0; step < n; step += 100)
        place += step;
    out[place] = 1; // branches
}

__global__ void counting(float *out, int n)
{
    size_t next = threadIdx.x;
    for (int round = 0; round < n; round++)
        out[next++] = round; // counting
}

__global__ void wrapping(float *out)
{
    int i = threadIdx.x;
    {
        short i = threadIdx.x - 1;
        out[i] = 1; // wrapping
    }
    out[i] = 2;
}

__global__ void sample(float *out, Image image, int last)
{
    *out = image.at(last, 3); // member's caller
}

__device__ __forceinline__ float load(const float *from, int k)
{
    return from[k]; // helper
}

__device__ __noinline__ float next_to(const float *from, int k)
{
    return load(from, k + 1); // middle
}

__global__ void neighbours(float *out, const float *in, int n)
{
    int i = threadIdx.x;
    float own = load(in, i);
    if (i < n)
        out[i] = own + next_to(in, i); // outer
}

__global__ void shift(float *out, int by)
{
    out[threadIdx.x + by] = 1; // shift
}

__global__ void far(float *out, long long by)
{
    out[by] = 1; // far
}

__global__ void weigh(Particle *particles, int count)
{
    for (int p = 0; p <= count; p++) particles[p].mass = 1; // structures
}

__constant__ float weights[3][5];
__device__ short cube[2][3][4];

__device__ void put(double *cell, double value)
{
    *cell = value; // put
}

template <int ROWS> __global__ void tiles(float *out, int last)
{
    __shared__ double tile[ROWS][TILE + HALO];
    __shared__ Particle particles[8];
    __shared__ int corner[2][2]; // which the optimiser splits
    __shared__ char unset[2][TILE];
    put(&tile[2][2], threadIdx.x); // put's caller
    particles[3].cell[1] = threadIdx.x;
    corner[1][0] = threadIdx.x;
    if (threadIdx.x == 0)
        unset[0][last] = 1;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    *out = tile[last - 1][last - 1] + particles[last].cell[1] + weights[last][1];
    cube[0][0][2 - last] = corner[1][0];
    if (unset[last - 2][last])
        out[1] = 1;
}

static void launch_rounds(float *d_out)
{
    for (int by = 1; by < 4; by *= 2)
        shift<<<1, 32>>>(d_out, by); // repeated
}

static void fill(float *d_out, int count)
{
    cudaMemset(d_out, 0, count * sizeof(float)); // fill
}

int main(int, char **arguments)
{
    std::string group = arguments[1];
    float *d_in, *d_out;
    cudaMalloc(&d_in, 256 * sizeof(float)); cudaMalloc((void **)&d_out, 256 * sizeof(float));
    fill(d_in, 256);
    if (group == "values") {
        guarded<<<3, 128>>>(d_out, d_in, 256, 7);
        rows<<<1, dim3(32, 8)>>>(d_out, Size{32, 8});
        branches<<<1, 1>>>(d_out, 250);
        counting<<<1, 1>>>(d_out, 300);
        wrapping<<<1, 1>>>(d_out);
        sample<<<1, 1>>>(d_out, Image{d_in, 16}, 16);
    } else if (group == "callers") {
        neighbours<<<1, 256>>>(d_out, d_in, 256);
        for (int launch = 0; launch < 10; launch++)
            shift<<<1, 32>>>(d_out, launch == 2 ? 225 : 0);
        Particle *d_particles;
        cudaMalloc(&d_particles, 10 * sizeof(Particle));
        weigh<<<1, 1>>>(d_particles, 10);
        cudaFree(d_particles);
        fill(d_out, 257); // fill's caller
    } else if (group == "fatal") {
        for (int launch = 0; launch < 10; launch++)
            far<<<1, 1>>>(d_out, launch == 2 ? 1 << 28 : 0);
    } else if (group == "shapes") {
        tiles<3><<<1, 2>>>(d_out, 3);
    } else {
        for (int test = 0; test < 3; test++) {
            float error = 1;
            while (error > 0) { // endless
                launch_rounds(d_out);
                fill(d_in, 1);
            }
        }
    }
    cudaFree(d_in);
    cudaFree(d_out);
}
