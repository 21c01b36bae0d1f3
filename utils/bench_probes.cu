// The kernels with which `cs344 bench` measures the card and empties its cache. All take the same
// parameters, and are launched with just enough threads for the buffer.

extern "C" __global__ void probeNothing(const uint4 *, uint4 *)
{
}

// A thread reads 64 bytes.
extern "C" __global__ void probeRead(const uint4 *from, uint4 *to)
{
    constexpr int LOADS = 4;
    unsigned mixed = 0;
    for (int k = 0; k < LOADS; k++) {
        uint4 four = __ldg(&from[((size_t)blockIdx.x * LOADS + k) * blockDim.x + threadIdx.x]);
        mixed ^= four.x ^ four.y ^ four.z ^ four.w;
    }
    // This next to never happens, but it keeps the compiler from dropping the loads.
    if (mixed == 0x12345678)
        to->x = mixed;
}

// A thread copies 16 bytes.
extern "C" __global__ void probeCopy(const uint4 *from, uint4 *to)
{
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i];
}

// The probes of arithmetic say how many operations a block has done. The second word of `to` only
// keeps the compiler from dropping their sums.
static __device__ void report(uint4 *to, unsigned long long flops, float sum)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *(unsigned long long *)to = flops;
    if (sum == 0.12345f)
        to[1].x = 1;
}

// A thread has many sums going, so that none waits for its last multiply-add.
extern "C" __global__ void probeMultiply(const uint4 *from, uint4 *to)
{
    constexpr int SUMS = 16, ROUNDS = 8192;
    float sums[SUMS], factor = __uint_as_float(from[2].x), total = 0;
    for (int k = 0; k < SUMS; k++)
        sums[k] = threadIdx.x + k;
#pragma unroll 32
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < SUMS; k++)
            sums[k] = fmaf(sums[k], factor, 1);
    for (int k = 0; k < SUMS; k++)
        total += sums[k];
    report(to, 2ULL * SUMS * ROUNDS * blockDim.x, total);
}

// Products of zeros in bfloat16, by the fastest instruction that we know for the card. Zeros draw
// the least power, so the card holds its highest clock.
extern "C" __global__ void probeTensor(const uint4 *from, uint4 *to)
{
    constexpr int SUMS = 32, ROUNDS = 2048;
    float sums[SUMS], total = 0;
    for (int k = 0; k < SUMS; k++)
        sums[k] = __uint_as_float(from[2 + k].x);
    unsigned long long flopsPerWarp = 0;
#if defined __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ alignas(1024) unsigned zeros[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        zeros[i] = 0;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    unsigned long long tile = __cvta_generic_to_shared(zeros) / 16 | 64ULL << 32 | 1ULL << 62;
    uint4 a = ((uint4 *)zeros)[threadIdx.x];
#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define ALL FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
    for (int round = 0; round < ROUNDS; round += 16) {
        asm volatile("wgmma.fence.sync.aligned;" : ALL);
#pragma unroll
        for (int k = 0; k < 16; k++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {%0,%1,%2,%3,%4,%5,"
                         "%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,"
                         "%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, 1, 1, 1, 0;"
                         : ALL
                         : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(tile));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : ALL);
    }
    flopsPerWarp = 2ULL * 16 * 64 * 16 * ROUNDS;
#elif __CUDA_ARCH__ >= 800
    for (int round = 0; round < ROUNDS; round++)
#pragma unroll
        for (int k = 0; k < SUMS; k += 4)
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, "
                         "{%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                         : "+f"(sums[k]), "+f"(sums[k + 1]), "+f"(sums[k + 2]), "+f"(sums[k + 3])
                         : "r"(0));
    flopsPerWarp = 2ULL * 16 * 8 * 16 * (SUMS / 4) * ROUNDS;
#endif
    for (int k = 0; k < SUMS; k++)
        total += sums[k];
    report(to, flopsPerWarp * (blockDim.x / 32), total);
}
