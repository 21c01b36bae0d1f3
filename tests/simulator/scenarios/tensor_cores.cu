// wmma, mma.sync and ldmatrix: tiles past an edge, misaligned, of garbage, or with lanes missing.
#include "tests/simulator/scenario.h"

#include <mma.h>

using namespace nvcuda::wmma;
typedef fragment<matrix_a, 16, 16, 16, half, row_major> TileOfA;
typedef fragment<matrix_b, 16, 16, 16, half, row_major> TileOfB;
typedef fragment<accumulator, 16, 16, 16, float> TileOfSums;

extern "C" void cudaSimulatorChooseCard(unsigned capability, int is_certain);

static __device__ __forceinline__ void square(const half *in, int stride, float *out, int outStride)
{
    TileOfA a;
    TileOfB b;
    TileOfSums sums;
    fill_fragment(sums, 0);
    load_matrix_sync(a, in, stride); // <- fault
    load_matrix_sync(b, in, stride); // <- fault
    mma_sync(sums, a, b, sums);
    store_matrix_sync(out, sums, outStride, mem_row_major); // <- fault
}

__global__ void squareTile(const half *in, int stride, float *out, int outStride)
{
    square(in, stride, out, outStride);
}

HARMLESS(tile_ends_with_its_buffer)
{
    float *out = garbage<float>(15 * 20 + 16);
    squareTile<<<1, 32>>>(counting<half>(15 * 24 + 16), 24, out, 20);
    REQUIRE(fetch(out) == 24 * 1240); // the sum of k * 24 k
}

MISTAKE(fragment_past_the_last_row, OUT_OF_BOUNDS, "past the end of its 240 elements")
{
    squareTile<<<1, 32>>>(zeros<half>(15 * 16), 16, zeros<float>(256), 16);
}

MISTAKE(stored_fragment_past_the_edge, OUT_OF_BOUNDS, "stored whole")
{
    squareTile<<<1, 32>>>(zeros<half>(256), 16, zeros<float>(255), 16);
}

MISTAKE(pointer_off_by_two_halves, MISALIGNED, "multiple of 32 bytes")
{
    squareTile<<<1, 32>>>(zeros<half>(300) + 2, 16, zeros<float>(256), 16);
}

MISTAKE(rows_padded_by_one, MISALIGNED, "stride")
{
    squareTile<<<1, 32>>>(zeros<half>(256), 16, zeros<float>(300), 17);
}

EXPECT(pointer_with_half_the_alignment, FINDING_MISALIGNED, SEVERITY_WARNING, "asks for 32")
{
    squareTile<<<1, 32>>>(zeros<half>(300) + 8, 16, zeros<float>(256), 16);
}

MISTAKE(block_of_half_a_warp, BARRIER_DIVERGENCE, "multiple of 32 threads")
{
    squareTile<<<1, 16>>>(zeros<half>(256), 16, zeros<float>(256), 16);
}

__global__ void squareIfBelow(const half *in, float *out, int limit, bool thenWaits)
{
    if (threadIdx.x < limit)
        square(in, 16, out + threadIdx.x / 32 * 256, 16);
    if (thenWaits)
        __syncthreads();
}

HARMLESS(whole_warps_skip_the_tile)
{
    squareIfBelow<<<1, 96>>>(zeros<half>(256), zeros<float>(512), 64, true);
}

MISTAKE(some_lanes_leave, BARRIER_DIVERGENCE, "only 8 of the 32 lanes")
{
    squareIfBelow<<<1, 64>>>(zeros<half>(256), zeros<float>(512), 40, false);
}

MISTAKE(some_lanes_wait_at_a_barrier, BARRIER_DIVERGENCE, "reach this load_matrix_sync")
{
    squareIfBelow<<<1, 32>>>(zeros<half>(256), zeros<float>(256), 1, true);
}

__global__ void loadByIndex(const float *in, float *out, int threadsPerTile)
{
    TileOfSums sums;
    load_matrix_sync(sums, in + threadIdx.x / threadsPerTile * 256, 16, mem_row_major); // <- fault
    out[threadIdx.x] = sums.x[2];
}

HARMLESS(tile_chosen_by_the_warp)
{
    float *out = garbage<float>(64);
    loadByIndex<<<1, 64>>>(counting<float>(512), out, 32);
    REQUIRE(fetch(out + 37) == 256 + 9 * 16 + 2);
}

MISTAKE(tile_chosen_by_the_thread, BARRIER_DIVERGENCE, "different pointers")
{
    loadByIndex<<<1, 32>>>(zeros<float>(512), zeros<float>(32), 16);
}

// Lane 0 falls so far behind that the others go on without it.
__global__ void squareAfterWaiting(const half *in, float *out, int *turns)
{
    while (threadIdx.x == 0 && atomicAdd(turns, 0) == 0 && clock() < 20000)
        continue;
    square(in, 16, out, 16);
}

HARMLESS(lanes_meet_again_at_the_call)
{
    float *out = garbage<float>(256);
    squareAfterWaiting<<<1, 32>>>(counting<half>(256), out, zeros(1));
    REQUIRE(fetch(out) == 16 * 1240);
}

__global__ void squareStaged(float *out, int rows, int rowsKept, bool waits)
{
    __shared__ __align__(32) half left[256], right[256];
    __shared__ __align__(32) float result[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x) {
        if (i < rows * 16)
            left[i] = 1 + i / 16; // <- fault
        right[i] = 2;             // <- fault
    }
    if (waits)
        __syncthreads();
    if (threadIdx.x >= 32)
        return;
    TileOfA a;
    TileOfB b;
    TileOfSums sums;
    fill_fragment(sums, 0);
    load_matrix_sync(a, left, 16);  // <- fault
    load_matrix_sync(b, right, 16); // <- fault
    mma_sync(sums, a, b, sums);
    store_matrix_sync(result, sums, 16, mem_row_major);
    __syncwarp();
    if (threadIdx.x < rowsKept && result[threadIdx.x * 16 + 5] != 32 * (1 + threadIdx.x))
        atomicAdd(out, 1);
}

HARMLESS(rows_of_garbage_are_dropped)
{
    float *wrong = zeros<float>(1);
    squareStaged<<<1, 64>>>(wrong, 11, 11, true);
    REQUIRE(fetch(wrong) == 0);
}

MISTAKE(row_of_garbage_is_used, UNINITIALIZED_READ, "before anything was stored")
{
    squareStaged<<<1, 64>>>(zeros<float>(1), 11, 12, true);
}

MISTAKE(tile_is_loaded_before_the_barrier, RACE, "put a __syncthreads()")
{
    squareStaged<<<1, 64>>>(zeros<float>(1), 16, 0, false);
}

__global__ void squareEach(const half *in, float *out, int step)
{
    square(in + blockIdx.x * 256, 16, out + blockIdx.x * step, 16);
}

HARMLESS_PROGRAM(many_blocks_store_their_own_tiles)
{
    float *out = garbage<float>(80 * 256);
    squareEach<<<80, 32>>>(zeros<half>(80 * 256), out, 256);
    REQUIRE(fetch(out + 80 * 256 - 1) == 0);
}

MISTAKEN_PROGRAM(many_blocks_store_one_tile, RACE, "another thread's write")
{
    squareEach<<<80, 32>>>(counting<half>(80 * 256), zeros<float>(256), 0);
}

// Only the first eight lanes give a row to ldmatrix.x1.
__global__ void loadRows(unsigned *out, int pitch, int rows)
{
    __shared__ __align__(16) unsigned short tile[8 * 24];
    for (int i = threadIdx.x; i < 8 * 24; i += 32)
        tile[i] = i;
    __syncwarp();
    unsigned row = __cvta_generic_to_shared(tile) + 2 * pitch * (threadIdx.x + 8 - rows), held;
#define LOAD "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];"
    asm volatile(LOAD : "=r"(held) : "r"(row)); // <- fault
    out[threadIdx.x] = held;
}

HARMLESS(unused_lanes_point_past_the_tile)
{
    unsigned *out = garbage<unsigned>(32);
    loadRows<<<1, 32>>>(out, 24, 8);
    REQUIRE(fetch(out + 5) == (2 * 24 + 1 | (3 * 24 + 1) << 16));
}

MISTAKE(last_row_past_the_tile, OUT_OF_BOUNDS, "past the end")
{
    loadRows<<<1, 32>>>(zeros<unsigned>(32), 24, 7);
}

MISTAKE(rows_padded_by_four_halves, MISALIGNED, "ldmatrix")
{
    loadRows<<<1, 32>>>(zeros<unsigned>(32), 20, 8);
}

#define MMA(sum, factor)                                                                           \
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%4}, "     \
                 "{%4}, {%0,%1,%2,%3};"                                                            \
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])                          \
                 : "r"(factor))

__global__ void multiplyInBranches(float *out, int split)
{
    float sum[4] = {0};
    if (threadIdx.x < split) {
        MMA(sum, 0x3f803f80); // <- fault
    } else {
        MMA(sum, 0x40004000); // <- fault
        MMA(sum, 0x40004000);
    }
    out[threadIdx.x] = sum[3];
}

HARMLESS(each_warp_takes_one_branch)
{
    float *out = garbage<float>(64);
    multiplyInBranches<<<1, 64>>>(out, 32);
    REQUIRE(fetch(out + 31) == 8 && fetch(out + 32) == 64);
}

MISTAKE(lanes_make_different_products, BARRIER_DIVERGENCE, "reach this mma.sync")
{
    multiplyInBranches<<<1, 32>>>(zeros<float>(32), 16);
}

__global__ void storeRows(void)
{
    __shared__ uint4 rows[8];
    unsigned row = __cvta_generic_to_shared(rows + threadIdx.x % 8);
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%0};" ::"r"(row)); // <- fault
}

MISTAKEN_PROGRAM(instruction_of_a_later_card, COMPILE_ERROR, "add -arch=sm_90")
{
    cudaSimulatorChooseCard(89, true);
    storeRows<<<1, 32>>>();
}

HARMLESS(instruction_of_this_card)
{
    cudaSimulatorChooseCard(90, true);
    storeRows<<<1, 32>>>();
}

__global__ void useLastByte(int bytes, char *out)
{
    extern __shared__ char block[];
    *out = block[bytes - 1] = 7;
}

static cudaError_t askFor(int bytes)
{
    cudaError_t error =
        cudaFuncSetAttribute(useLastByte, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    if (!error)
        useLastByte<<<1, 1, bytes>>>(bytes, zeros<char>(1));
    return error;
}

HARMLESS(all_the_shared_memory_of_a_card)
{
    cudaSimulatorChooseCard(80, true);
    REQUIRE(askFor(163 << 10) == cudaSuccess);
}

SUSPECT_PROGRAM(more_shared_memory_than_the_card_has, API_ERROR, "8.6 allows 101376")
{
    cudaSimulatorChooseCard(86, true);
    REQUIRE(askFor(100 << 10) == cudaErrorInvalidValue && askFor(99 << 10) == cudaSuccess);
}

DOUBTFUL_PROGRAM(card_between_those_that_are_known, API_ERROR, "only some GPUs")
{
    cudaSimulatorChooseCard(87, true);
    REQUIRE(askFor(160 << 10) == cudaSuccess);
}
