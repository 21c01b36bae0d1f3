// Moves particles by their velocities, stored as structures or as arrays.
#include "measure.h"

struct Particle {
    float x, y, z, mass, vx, vy, vz, charge;
};

__global__ void structures(Particle *p, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    p[i].x += dt * p[i].vx;
    p[i].y += dt * p[i].vy;
    p[i].z += dt * p[i].vz;
}

__global__ void wholeStructures(const Particle *in, Particle *out, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Particle p = in[i];
    p.x += dt * p.vx;
    p.y += dt * p.vy;
    p.z += dt * p.vz;
    out[i] = p;
}

__global__ void vectors(float4 *position, const float4 *velocity, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 p = position[i], v = velocity[i];
    position[i] = {p.x + dt * v.x, p.y + dt * v.y, p.z + dt * v.z, p.w};
}

__global__ void arrays(float *position, const float *velocity, float dt, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        for (int axis = 0; axis < 3; axis++)
            position[axis * n + i] += dt * velocity[axis * n + i];
}

int main(int argc, char **argv)
{
    int n = isLarge(argc, argv) ? 3000000 : 250000, blocks = (n + 255) / 256;
    float *a = deviceArray<float>(8 * n, randomUnit), *b = deviceArray<float>(8 * n, randomUnit);
    Particle *p = (Particle *)a, *q = (Particle *)b;
    measure("structures", [&] { structures<<<blocks, 256>>>(p, 0.01f, n); });
    measure("whole_structures", [&] { wholeStructures<<<blocks, 256>>>(p, q, 0.01f, n); });
    measure("float4", [&] { vectors<<<blocks, 256>>>((float4 *)a, (float4 *)b, 0.01f, n); });
    measure("arrays", [&] { arrays<<<blocks, 256>>>(a, b, 0.01f, n); });
}
