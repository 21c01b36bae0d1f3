// A card of compute capability 9.0: its limits, asynchronous copies and mbarrier objects. The file
// is compiled for compute_90.
#include "tests/conformance/steps.cuh"

#include <initializer_list>

extern "C" __attribute__((weak)) void cudaSimulatorChooseCard(unsigned capability, int is_certain);

static __global__ void use_shared(int *out)
{
    extern __shared__ int words[];
    words[threadIdx.x] = 1;
    __syncthreads();
    *out = words[0];
}

static long attribute(cudaDeviceAttr which)
{
    int value;
    MUST(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static long occupancy(int threads, size_t bytes)
{
    int blocks;
    MUST(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, threads, bytes));
    return blocks;
}

static long spare_bytes(int blocks)
{
    size_t bytes;
    MUST(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, use_shared, blocks, 32));
    return (long)bytes;
}

static cudaError_t allow(int bytes)
{
    return cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

static cudaError_t launch_with(int bytes)
{
    cudaGetLastError();
    use_shared<<<1, 1, bytes>>>(device_zeros());
    return cudaGetLastError();
}

static void try_limits(struct attempts *attempts)
{
    STEPS("capability", note(attribute(cudaDevAttrComputeCapabilityMajor));
          note(attribute(cudaDevAttrComputeCapabilityMinor)));
    STEPS("a multiprocessor", note(attribute(cudaDevAttrMaxThreadsPerMultiProcessor));
          note(attribute(cudaDevAttrMaxBlocksPerMultiprocessor));
          note(attribute(cudaDevAttrMaxRegistersPerMultiprocessor));
          note(attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio)));
    STEPS("shared memory", note(attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor));
          note(attribute(cudaDevAttrMaxSharedMemoryPerBlock));
          note(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
          note(attribute(cudaDevAttrReservedSharedMemoryPerBlock)));
    STEPS("opting in", note(launch_with(49153)); note(allow(232449)); note(allow(232448));
          note(launch_with(232448)); note(launch_with(232449)));
    STEPS("occupancy by threads",
          for (int threads : {32, 64, 96, 256, 700, 1024}) note(occupancy(threads, 0)));
    STEPS("occupancy by shared memory", note(allow(232448));
          for (int bytes : {6272, 6273, 20096, 20097, 49152, 115712, 115713, 232448})
              note(occupancy(32, bytes)));
    STEPS("shared memory to spare", note(allow(232448));
          for (int blocks : {1, 2, 5, 11, 32}) note(spare_bytes(blocks)));
}

// Each lane copies to a cell of 16 bytes that held ones. With no bytes to read, it points nowhere.
static __global__ void copy_parts(const uint4 *in, uint4 *out)
{
    __shared__ uint4 cells[32];
    unsigned lane = threadIdx.x, to = (unsigned)__cvta_generic_to_shared(&cells[lane]);
#define COPY(text, bytes)                                                                          \
    cells[lane] = make_uint4(~0U, ~0U, ~0U, ~0U);                                                  \
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %2, 0; cp.async" text "; cp.async.wait_all; }" :: \
                     "r"(to),                                                                      \
                 "l"((bytes) ? in + lane : NULL), "r"(bytes)                                       \
                 : "memory");                                                                      \
    out[lane] = cells[lane];                                                                       \
    out += 32;
    COPY(".ca.shared.global [%0], [%1], 4", 4)
    COPY(".ca.shared::cta.global [%0+8], [%1+8], 8", 8)
    COPY(".cg.shared.global.L2::128B [%0], [%1], 16", 16)
    COPY(".cg.shared.global [%0], [%1], 16, 6", 6)
    COPY(".cg.shared.global [%0], [%1], 16, 0", 0)
    COPY(".ca.shared.global [%0], [%1], 4, %2", lane % 5)
    COPY(".ca.shared.global [%0], [%1], 8, %2", lane % 9)
    COPY(".cg.shared.global [%0], [%1], 16, %2", lane % 17)
    COPY(".cg.shared.global [%0], [%1], 16, p", lane % 3)
}

// One thread works through the phases of a barrier, and notes what it can see after each step.
static __global__ void step_through_phases(int *out)
{
    __shared__ uint64_t barrier;
    unsigned at = (unsigned)__cvta_generic_to_shared(&barrier);
    uint64_t token = 0;
#define STEP(text)                                                                                 \
    asm volatile("{ .reg .pred p, q; .reg .b32 n; mov.b32 n, 0; " text ";"                         \
                 "mbarrier.test_wait.parity.shared.b64 p, [%2], 0;"                                \
                 "mbarrier.test_wait.shared.b64 q, [%2], %1;"                                      \
                 "mul.lo.u32 %0, n, 100; @p add.u32 %0, %0, 10; @q add.u32 %0, %0, 1; }"           \
                 : "=r"(*out++), "+l"(token)                                                       \
                 : "r"(at), "l"(&barrier)                                                          \
                 : "memory");
    STEP("mbarrier.init.shared.b64 [%2], 5; mbarrier.arrive.shared.b64 %1, [%2]")
    STEP("mbarrier.arrive.noComplete.shared.b64 %1, [%2], 2; mbarrier.pending_count.b64 n, %1")
    STEP("mbarrier.arrive_drop.shared.b64 %1, [%2]")
    STEP("mbarrier.arrive.b64 %1, [%3]")
    STEP("mbarrier.arrive_drop.noComplete.shared.b64 %1, [%2], 1; mbarrier.pending_count.b64 n, %1")
    STEP("mbarrier.arrive.release.cta.shared::cta.b64 _, [%2], 2")
    STEP("mbarrier.arrive.shared.b64 %1, [%2]")
    STEP("mbarrier.arrive.expect_tx.shared.b64 %1, [%2], 48")
    STEP("mbarrier.expect_tx.shared.b64 [%2], 16; mbarrier.arrive.shared.b64 %1, [%2], 2")
    STEP("mbarrier.complete_tx.shared.b64 [%2], 48")
    STEP("mbarrier.complete_tx.shared.b64 [%2], 16")
    STEP("mbarrier.inval.shared.b64 [%2]; mbarrier.init.b64 [%3], 2; mbarrier.arrive.b64 %1, [%3]")
    STEP("cp.async.mbarrier.arrive.shared.b64 [%2]; nanosleep.u32 10000")
    STEP("cp.async.mbarrier.arrive.noinc.shared.b64 [%2];"
         "again: mbarrier.try_wait.parity.shared.b64 p, [%2], 0, 100; @!p bra again")
}

static unsigned hash_of_copies(unsigned form)
{
    unsigned *in, *out, hash = 0;
    MUST(cudaMallocHost(&in, 512));
    MUST(cudaMallocHost(&out, 9 * 512));
    for (unsigned i = 0; i < 128; i++)
        in[i] = (i + 1) * 2654435761U;
    copy_parts<<<1, 32>>>((uint4 *)in, (uint4 *)out);
    MUST(cudaDeviceSynchronize());
    for (unsigned i = 0; i < 128; i++)
        hash = hash * 31 + out[form * 128 + i];
    return hash;
}

static void try_all(struct attempts *attempts)
{
    try_limits(attempts);
    STEPS("cp.async", for (unsigned form = 0; form < 9; form++) note((long)hash_of_copies(form)));
    STEPS("mbarrier", int *seen = device_zeros(); step_through_phases<<<1, 1>>>(seen);
          for (int i = 0; i < 14; i++) note(fetch(seen + i)));
}

void run_cards(struct ledger *ledger)
{
    if (cudaSimulatorChooseCard)
        cudaSimulatorChooseCard(90, true);
    run_attempts(ledger, try_all);
}
