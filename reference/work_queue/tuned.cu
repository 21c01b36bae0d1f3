// Breadth-first search in one cooperative launch, with one barrier for each level.
//
//  - A warp takes 32 nodes and deals their edges out to its lanes. So neighbouring lanes read
//    neighbouring edges, and a node with many does not hold one thread up.
//  - Most edges lead to a node that has been seen. A plain look at a bitmap, which stays in the L2
//    cache, settles those without an atomic. A lane has several such looks under way at once.
//  - A warp gathers new nodes in shared memory, and asks for room in the queue once for many.
//  - Three counters take turns: one is read, one counts the next level, and one is set to zero.
#include <cooperative_groups.h>

#include "cs344.h"
#include "tuning.h"

constexpr int THREADS = 512;
constexpr int EDGES = 4; // for each lane at a time
constexpr int GATHERED = 2 * EDGES * WARP_LANES;
constexpr unsigned NO_NODE = UINT_MAX;

struct Search {
    const unsigned *rowStart, *neighbours;
    int *level;
    unsigned *queue, *seen, *counts;
};

// A warp's new nodes, on their way to the next level's part of the queue.
struct Gatherer {
    unsigned *nodes, *queue, *queueCount, count;

    __device__ void add(bool isNew, unsigned node)
    {
        unsigned adders = __ballot_sync(WHOLE_WARP, isNew), lane = threadIdx.x % WARP_LANES;
        if (isNew)
            nodes[count + __popc(adders & ((1u << lane) - 1))] = node;
        count += __popc(adders);
    }

    __device__ void flush()
    {
        unsigned lane = threadIdx.x % WARP_LANES;
        unsigned start = lane == 0 && count > 0 ? atomicAdd(queueCount, count) : 0;
        start = __shfl_sync(WHOLE_WARP, start, 0);
        __syncwarp();
        for (unsigned i = lane; i < count; i += WARP_LANES)
            queue[start + i] = nodes[i];
        __syncwarp();
        count = 0;
    }
};

// The first lane whose `end` is above `edge`.
__device__ unsigned ownerOf(unsigned edge, unsigned end)
{
    unsigned owner = 0;
#pragma unroll
    for (int step = WARP_LANES / 2; step > 0; step /= 2)
        if (__shfl_sync(WHOLE_WARP, end, owner + step - 1) <= edge)
            owner += step;
    return owner;
}

// Follows the edges of each lane's node.
__device__ void expand(const Search &search, unsigned node, int depth, Gatherer &gatherer)
{
    unsigned first = node == NO_NODE ? 0 : search.rowStart[node];
    unsigned degree = node == NO_NODE ? 0 : search.rowStart[node + 1] - first;
    unsigned end = warpInclusiveScan(degree), shift = first - (end - degree);
    unsigned total = __shfl_sync(WHOLE_WARP, end, WARP_LANES - 1);

    for (unsigned done = 0; done < total; done += EDGES * WARP_LANES) {
        unsigned next[EDGES], words[EDGES];
#pragma unroll
        for (int k = 0; k < EDGES; k++) {
            unsigned edge = done + k * WARP_LANES + threadIdx.x % WARP_LANES;
            unsigned place = edge + __shfl_sync(WHOLE_WARP, shift, ownerOf(edge, end));
            next[k] = edge < total ? __ldg(&search.neighbours[place]) : NO_NODE;
        }
#pragma unroll
        for (int k = 0; k < EDGES; k++)
            words[k] = next[k] == NO_NODE ? UINT_MAX : peek(&search.seen[next[k] / 32]);
#pragma unroll
        for (int k = 0; k < EDGES; k++)
            if (!(words[k] >> next[k] % 32 & 1))
                words[k] = atomicOr(&search.seen[next[k] / 32], 1u << next[k] % 32);
#pragma unroll
        for (int k = 0; k < EDGES; k++) {
            bool isNew = !(words[k] >> next[k] % 32 & 1);
            if (isNew)
                search.level[next[k]] = depth + 1;
            gatherer.add(isNew, next[k]);
        }
        if (gatherer.count > GATHERED - EDGES * WARP_LANES)
            gatherer.flush();
    }
}

__global__ void __launch_bounds__(THREADS) explore(Search search, size_t numNodes, unsigned source)
{
    __shared__ unsigned gathered[THREADS / WARP_LANES][GATHERED];
    Team all = wholeGrid();
    for (size_t node = all.member; node < numNodes; node += all.size) {
        search.level[node] = node == source ? 0 : -1;
        if (node % 32 == 0)
            search.seen[node / 32] = node / 32 == source / 32 ? 1u << source % 32 : 0;
    }
    if (all.member == 0) {
        search.queue[0] = source;
        search.counts[0] = 1;
        search.counts[1] = 0;
    }

    // Warps are numbered across the blocks first, which spreads a small level over the card.
    unsigned warp = threadIdx.x / WARP_LANES, lane = threadIdx.x % WARP_LANES;
    unsigned *nodes = search.queue;
    for (int depth = 0;; depth++) {
        cooperative_groups::this_grid().sync();
        unsigned count = search.counts[depth % 3];
        if (count == 0)
            return;
        if (all.member == 0)
            search.counts[(depth + 2) % 3] = 0;

        Gatherer gatherer = {gathered[warp], nodes + count, &search.counts[(depth + 1) % 3], 0};
        for (size_t item = (warp * gridDim.x + blockIdx.x) * WARP_LANES; item < count;
             item += all.size)
            expand(search, item + lane < count ? nodes[item + lane] : NO_NODE, depth, gatherer);
        gatherer.flush();
        nodes += count;
    }
}

void your_bfs(const unsigned *d_rowStart, const unsigned *d_neighbours, size_t numNodes,
              unsigned source, int *d_level)
{
    static const unsigned resident = residentBlocks(explore, THREADS);
    static Scratch scratch;
    size_t words = piecesOf(numNodes, 32);
    unsigned *d_queue = (unsigned *)scratch.reserve((numNodes + words + 3) * sizeof(unsigned));
    unsigned *d_seen = d_queue + numNodes;
    Search search = {d_rowStart, d_neighbours, d_level, d_queue, d_seen, d_seen + words};

    void *arguments[] = {&search, &numNodes, &source};
    checkCudaErrors(cudaLaunchCooperativeKernel(
        (void *)explore, blocksFor(numNodes, THREADS, resident), THREADS, arguments));
}
