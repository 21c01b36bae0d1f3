// Flags, locks and counters: each with its fences and scopes right, and with one thing wrong.
#include <cuda/atomic>
#include <cuda/semaphore>

#include "tests/simulator/scenario.h"

enum Fence { NO_FENCE, BLOCK_FENCE, DEVICE_FENCE };
enum Signal { VOLATILE, ATOMIC, BLOCK_ATOMIC };

__device__ void fence(Fence kind)
{
    if (kind == DEVICE_FENCE)
        __threadfence();
    else if (kind == BLOCK_FENCE)
        __threadfence_block();
}

// The first thread of each warp takes part, whether the warps are in one block or in several.
__device__ int party()
{
    return threadIdx.x % 32 ? -1 : (blockIdx.x * blockDim.x + threadIdx.x) / 32;
}

template <Signal SIGNAL> __device__ void set(int *flag, int value)
{
    if (SIGNAL == VOLATILE)
        *(volatile int *)flag = value; // <- fault
    else if (SIGNAL == ATOMIC)
        atomicExch(flag, value); // <- fault
    else
        atomicExch_block(flag, value); // <- fault
}

template <Signal SIGNAL> __device__ void await(int *flag, int value)
{
    if (SIGNAL == VOLATILE)
        while (*(volatile int *)flag != value) {} // <- fault
    else if (SIGNAL == ATOMIC)
        while (atomicAdd(flag, 0) != value) {} // <- fault
    else
        while (atomicAdd_block(flag, 0) != value) {} // <- fault
}

template <typename T, Signal SIGNAL, Signal WAIT = SIGNAL>
__global__ void handOver(T *data, int *flag, int *out, Fence release, Fence acquire)
{
    if (party() == 0) {
        *data = 42; // <- fault
        fence(release);
        set<SIGNAL>(flag, 1);
    } else if (party() == 1) {
        await<WAIT>(flag, 1);
        fence(acquire);
        *out = *data; // <- fault
    }
}

template <typename T, Signal SIGNAL, Signal WAIT = SIGNAL>
static void handOverIn(int blocks, Fence release, Fence acquire)
{
    int *out = zeros(1);
    handOver<T, SIGNAL, WAIT><<<blocks, 64 / blocks>>>(zeros(1), zeros(1), out, release, acquire);
    REQUIRE(fetch(out) == 42);
}

HARMLESS(flag_with_both_fences)
{
    handOverIn<int, VOLATILE>(2, DEVICE_FENCE, DEVICE_FENCE);
    handOverIn<int, ATOMIC>(2, DEVICE_FENCE, DEVICE_FENCE);
    handOverIn<volatile int, VOLATILE, ATOMIC>(2, DEVICE_FENCE, DEVICE_FENCE);
    handOverIn<volatile int, ATOMIC, VOLATILE>(2, DEVICE_FENCE, DEVICE_FENCE);
}

HARMLESS(block_scope_is_enough_within_a_block)
{
    handOverIn<int, BLOCK_ATOMIC>(1, BLOCK_FENCE, BLOCK_FENCE);
    handOverIn<int, VOLATILE>(1, DEVICE_FENCE, BLOCK_FENCE);
    handOverIn<int, ATOMIC, BLOCK_ATOMIC>(1, BLOCK_FENCE, DEVICE_FENCE);
}

MISTAKE(flag_without_release, RACE, "the signal can arrive before the data")
{
    handOverIn<int, ATOMIC>(2, NO_FENCE, DEVICE_FENCE);
}

MISTAKE(volatile_data_without_fences, RACE, "even if both are volatile")
{
    handOverIn<volatile int, VOLATILE>(2, NO_FENCE, NO_FENCE);
}

MISTAKE(volatile_data_without_fences_in_a_block, RACE, "even if both are volatile")
{
    handOverIn<volatile int, ATOMIC>(1, NO_FENCE, NO_FENCE);
}

MISTAKE(flag_without_acquire, RACE, "a flag needs a fence on both sides")
{
    handOverIn<int, VOLATILE>(2, DEVICE_FENCE, NO_FENCE);
}

EXPECT(volatile_data_without_acquire, FINDING_RACE, SEVERITY_WARNING, "works on today's GPUs")
{
    handOverIn<volatile int, ATOMIC>(2, DEVICE_FENCE, NO_FENCE);
}

MISTAKE(release_by_a_block_fence, RACE, "__threadfence_block() orders nothing between blocks")
{
    handOverIn<volatile int, ATOMIC>(2, BLOCK_FENCE, DEVICE_FENCE);
}

MISTAKE(acquire_by_a_block_fence, RACE, "__threadfence_block() orders nothing between blocks")
{
    handOverIn<volatile int, ATOMIC>(2, DEVICE_FENCE, BLOCK_FENCE);
}

MISTAKE(flag_set_for_a_block, RACE, "Leave out the _block")
{
    handOverIn<int, BLOCK_ATOMIC, ATOMIC>(2, DEVICE_FENCE, DEVICE_FENCE);
}

MISTAKE(flag_read_for_a_block, RACE, "Leave out the _block")
{
    handOverIn<int, VOLATILE, BLOCK_ATOMIC>(2, DEVICE_FENCE, DEVICE_FENCE);
}

__global__ void testWhatWasHandedOver(volatile int *data, int *flag, int *wrong, Fence kind)
{
    if (party() == 0) {
        *data = 42; // <- fault
        fence(kind);
        set<VOLATILE>(flag, 1);
    } else if (party() == 1) {
        await<VOLATILE>(flag, 1);
        fence(kind);
        if (*data != 42) // <- fault
            *wrong = 1;
    }
}

MISTAKE(handed_over_and_only_tested, RACE, "before the data")
{
    testWhatWasHandedOver<<<2, 32>>>(zeros(1), zeros(1), zeros(1), NO_FENCE);
}

HARMLESS(handed_over_properly_and_tested)
{
    testWhatWasHandedOver<<<2, 32>>>(zeros(1), zeros(1), zeros(1), DEVICE_FENCE);
}

// Within one block, and from there to the next.
__global__ void relay(int *data, int *flags, int *out, Fence second)
{
    if (party() == 0) {
        *data = 42; // <- fault
        __threadfence_block();
        set<BLOCK_ATOMIC>(flags, 1);
    } else if (party() == 1) {
        await<BLOCK_ATOMIC>(flags, 1);
        fence(second);
        set<ATOMIC>(flags + 1, 1);
    } else if (party() == 2) {
        await<ATOMIC>(flags + 1, 1);
        __threadfence();
        *out = *data; // <- fault
    }
}

HARMLESS(order_passes_through_scopes)
{
    relay<<<2, 64>>>(zeros(1), zeros(2), zeros(1), DEVICE_FENCE);
}

MISTAKE(order_stops_at_the_block, RACE, "race on")
{
    relay<<<2, 64>>>(zeros(1), zeros(2), zeros(1), BLOCK_FENCE);
}

enum Meeting { NOT_AT_ALL, BEFORE_FENCE, AFTER_FENCE, AFTER_ONE_FENCE };

__global__ void handOverRow(int *data, int *flag, int *out, Meeting writers, bool readersMeet)
{
    int t = threadIdx.x;
    if (blockIdx.x == 0) {
        data[t] = t + 1; // <- fault
        if (writers == BEFORE_FENCE)
            __syncthreads();
        if (t == 0 || writers == AFTER_FENCE)
            __threadfence();
        if (writers >= AFTER_FENCE)
            __syncthreads();
        if (t == 0)
            set<ATOMIC>(flag, 1);
    } else {
        if (t == 0) {
            await<ATOMIC>(flag, 1);
            __threadfence();
        }
        if (readersMeet)
            __syncthreads();
        out[t] = data[t]; // <- fault
    }
}

static void handOverRowOf(int threads, Meeting writers, bool readersMeet)
{
    handOverRow<<<2, threads>>>(zeros(threads), zeros(1), zeros(threads), writers, readersMeet);
}

HARMLESS(one_thread_signals_for_its_block)
{
    handOverRowOf(96, BEFORE_FENCE, true);
    handOverRowOf(96, AFTER_FENCE, true);
}

MISTAKE(signal_before_the_other_lanes_are_done, RACE, "does not wait for the others")
{
    handOverRowOf(32, NOT_AT_ALL, true);
}

MISTAKE(only_one_writer_fences_before_the_barrier, RACE, "before the data")
{
    handOverRowOf(96, AFTER_ONE_FENCE, true);
}

MISTAKE(only_one_lane_waits, RACE, "race on")
{
    handOverRowOf(32, BEFORE_FENCE, false);
}

template <typename T, Signal GIVES_BACK, bool SWAPS_FOR_BLOCK = false>
__global__ void addUnderLock(int *lock, T *sum, Fence acquire, Fence release)
{
    if (party() < 0)
        return;
    while ((SWAPS_FOR_BLOCK ? atomicCAS_block(lock, 0, 1) : atomicCAS(lock, 0, 1)) != 0) {} // <- fault
    fence(acquire);
    *sum = *sum + 1; // <- fault
    fence(release);
    set<GIVES_BACK>(lock, 0);
}

HARMLESS(lock_with_both_fences)
{
    addUnderLock<int, ATOMIC><<<5, 64>>>(zeros(1), zeros(1), DEVICE_FENCE, DEVICE_FENCE);
    addUnderLock<int, VOLATILE><<<5, 64>>>(zeros(1), zeros(1), DEVICE_FENCE, DEVICE_FENCE);
    addUnderLock<int, BLOCK_ATOMIC, true><<<1, 128>>>(zeros(1), zeros(1), BLOCK_FENCE, BLOCK_FENCE);
}

MISTAKE(lock_without_acquire, RACE, "a lock needs a fence on both sides")
{
    addUnderLock<volatile int, ATOMIC><<<2, 32>>>(zeros(1), zeros(1), NO_FENCE, DEVICE_FENCE);
}

MISTAKE(lock_without_acquire_in_a_block, RACE, "a lock needs a fence on both sides")
{
    addUnderLock<volatile int, VOLATILE><<<1, 64>>>(zeros(1), zeros(1), NO_FENCE, BLOCK_FENCE);
}

MISTAKE(lock_without_release, RACE, "just before giving it back")
{
    addUnderLock<volatile int, ATOMIC><<<2, 32>>>(zeros(1), zeros(1), DEVICE_FENCE, NO_FENCE);
}

MISTAKE(lock_with_block_fences, RACE, "__threadfence_block() orders nothing between blocks")
{
    addUnderLock<volatile int, ATOMIC><<<2, 32>>>(zeros(1), zeros(1), BLOCK_FENCE, BLOCK_FENCE);
}

MISTAKE(lock_taken_for_a_block, RACE, "Leave out the _block")
{
    addUnderLock<int, ATOMIC, true><<<2, 32>>>(zeros(1), zeros(1), DEVICE_FENCE, DEVICE_FENCE);
}

MISTAKE(lock_given_back_for_a_block, RACE, "Leave out the _block")
{
    addUnderLock<int, BLOCK_ATOMIC><<<2, 32>>>(zeros(1), zeros(1), DEVICE_FENCE, DEVICE_FENCE);
}

// Only one of two blocks has the flaw, and it gets the lock first or last.
template <Signal GIVES_BACK>
__global__ void lockInTurn(int *lock, volatile int *sum, int *turn, int flawed, Fence acquire,
                           Fence release)
{
    await<ATOMIC>(turn, blockIdx.x);
    while (atomicCAS(lock, 0, 1) != 0) {}
    fence(blockIdx.x == flawed ? acquire : DEVICE_FENCE);
    *sum = *sum + 1; // <- fault
    fence(blockIdx.x == flawed ? release : DEVICE_FENCE);
    if (blockIdx.x == flawed)
        set<GIVES_BACK>(lock, 0);
    else
        set<ATOMIC>(lock, 0);
    atomicAdd(turn, 1);
}

template <Signal GIVES_BACK = ATOMIC> static void lockWithFlaw(int block, Fence acquire, Fence release)
{
    lockInTurn<GIVES_BACK><<<2, 1>>>(zeros(1), zeros(1), zeros(1), block, acquire, release);
}

HARMLESS(neither_holder_has_a_flaw)
{
    lockWithFlaw(0, DEVICE_FENCE, DEVICE_FENCE);
}

MISTAKE(first_holder_does_not_acquire, RACE, "just after taking it, or")
{
    lockWithFlaw(0, NO_FENCE, DEVICE_FENCE);
}

MISTAKE(first_holder_acquires_for_its_block, RACE, "use __threadfence()")
{
    lockWithFlaw(0, BLOCK_FENCE, DEVICE_FENCE);
}

MISTAKE(last_holder_does_not_release, RACE, "just before giving it back")
{
    lockWithFlaw(1, DEVICE_FENCE, NO_FENCE);
}

MISTAKE(last_holder_releases_for_its_block, RACE, "use __threadfence()")
{
    lockWithFlaw(1, DEVICE_FENCE, BLOCK_FENCE);
}

MISTAKE(last_holder_gives_back_for_its_block, RACE, "Leave out the _block")
{
    lockWithFlaw<BLOCK_ATOMIC>(1, DEVICE_FENCE, DEVICE_FENCE);
}

__global__ void lockByExchange(int *lock, volatile int *sum, Fence acquire)
{
    for (bool isDone = false; !isDone;) {
        if (atomicExch(lock, 1) == 0) {
            fence(acquire);
            *sum = *sum + 1; // <- fault
            __threadfence();
            *(volatile int *)lock = 0;
            isDone = true;
        }
    }
}

HARMLESS(every_lane_tries_the_lock)
{
    int *sum = zeros(1);
    lockByExchange<<<3, 40>>>(zeros(1), sum, DEVICE_FENCE);
    REQUIRE(fetch(sum) == 120);
}

MISTAKE(lanes_lock_without_acquire, RACE, "a lock needs a fence on both sides")
{
    lockByExchange<<<1, 2>>>(zeros(1), zeros(1), NO_FENCE);
}

__global__ void takeTurns(int *next, volatile int *serving, int *sum)
{
    int ticket = atomicAdd(next, 1);
    while (*serving != ticket) {}
    __threadfence();
    *sum += 1;
    __threadfence();
    *serving += 1;
}

HARMLESS(ticket_lock)
{
    int *sum = zeros(1);
    takeTurns<<<6, 3>>>(zeros(1), zeros(1), sum);
    REQUIRE(fetch(sum) == 18);
}

template <bool FOR_BLOCK> __global__ void count(int *totals, int stride)
{
    if (FOR_BLOCK || blockIdx.x == 0)
        atomicAdd_block(totals + stride * blockIdx.x, 1); // <- fault
    atomicAdd(totals + stride * blockIdx.x, 1); // <- fault
}

HARMLESS(each_block_counts_in_its_own_place)
{
    count<true><<<40, 64>>>(zeros(40), 1);
}

MISTAKE(blocks_count_with_block_atomics, RACE, "atomic only among the threads of that block")
{
    count<true><<<2, 32>>>(zeros(1), 0);
}

MISTAKEN_PROGRAM(one_block_of_many_has_block_atomics, RACE, "Leave out the _block")
{
    count<false><<<40, 64>>>(zeros(1), 0);
}

__global__ void addVolatile(volatile int *total)
{
    if (party() >= 0)
        *total += 1; // <- fault
}

MISTAKE(volatile_addition, RACE, "volatile")
{
    addVolatile<<<2, 32>>>(zeros(1));
}

__global__ void storeVolatile(volatile int *place, int scale)
{
    if (party() >= 0)
        *place = 1 + scale * party(); // <- fault
}

MISTAKE(volatile_stores_of_different_values, RACE, "race on")
{
    storeVolatile<<<2, 32>>>(zeros(1), 1);
}

HARMLESS(volatile_stores_of_one_value)
{
    storeVolatile<<<9, 64>>>(zeros(1), 0);
}

__global__ void clearAndCount(int *total)
{
    if (party() == 0)
        *(volatile int *)total = 100; // <- fault
    if (party() == 1)
        atomicAdd(total, 1); // <- fault
}

MISTAKE(volatile_store_beside_an_atomic, RACE, "race on")
{
    clearAndCount<<<2, 32>>>(zeros(1));
}

__global__ void keepLargestVolatile(volatile int *largest)
{
    int mine = 1 + party() * 7 % 16;
    if (party() >= 0 && mine > *largest)
        *largest = mine; // <- fault
}

MISTAKE(volatile_test_and_store, RACE, "race on")
{
    keepLargestVolatile<<<16, 32>>>(zeros(1));
}

__global__ void searchUntilFound(const int *values, int count, volatile int *isFound, int *next)
{
    if (*isFound)
        return;
    for (int i; !*isFound && (i = atomicAdd(next, 1)) < count;)
        if (values[i] % 100 == 77)
            *isFound = 1;
}

HARMLESS(early_exit_flag)
{
    searchUntilFound<<<8, 64>>>(counting(2000), 2000, zeros(1), zeros(1));
}

__global__ void pingPong(volatile int *ball, int rounds)
{
    for (int round = 0; party() >= 0 && round < rounds; round++) {
        while (*ball % 2 != party()) {}
        *ball = 2 * round + party() + 1;
    }
}

HARMLESS(flag_is_passed_back_and_forth)
{
    pingPong<<<2, 32>>>(zeros(1), 5);
}

// Status and value are one word, so there is nothing to hand over.
__global__ void lookBack(volatile unsigned *words, unsigned *out)
{
    unsigned before = 1;
    if (blockIdx.x > 0) {
        before = words[blockIdx.x - 1];
        while (!(before & 1))
            before = words[blockIdx.x - 1];
    }
    words[blockIdx.x] = before + 2 * blockIdx.x;
    out[blockIdx.x] = before >> 1;
}

HARMLESS(value_travels_in_the_flag)
{
    unsigned *out = zeros<unsigned>(20);
    lookBack<<<20, 1>>>(zeros<unsigned>(20), out);
    REQUIRE(fetch(out + 19) == 171);
}

__global__ void pollThroughShared(volatile int *flag, int *out)
{
    __shared__ int copy;
    if (blockIdx.x == 1) {
        *flag = 1;
        return;
    }
    do {
        __syncthreads();
        if (threadIdx.x == 0)
            copy = *flag;
        __syncthreads();
    } while (!copy);
    out[threadIdx.x] = 1;
}

HARMLESS(one_thread_polls_for_its_block)
{
    pollThroughShared<<<2, 64>>>(zeros(1), zeros(64));
}

template <bool FENCES> __global__ void feedOtherWarp(int *out, int rounds)
{
    __shared__ int slot;
    __shared__ volatile int isFull;
    if (threadIdx.x == 0)
        isFull = slot = 0;
    __syncthreads();
    for (int round = 0; party() >= 0 && round < rounds; round++) {
        while (isFull != party()) {}
        fence(FENCES ? BLOCK_FENCE : NO_FENCE);
        if (party() == 0)
            *(volatile int *)&slot = round + 1; // <- fault
        else
            out[round] = *(volatile int *)&slot; // <- fault
        fence(FENCES ? BLOCK_FENCE : NO_FENCE);
        isFull = !party();
    }
}

HARMLESS(flag_in_shared_memory)
{
    int *out = zeros(6);
    feedOtherWarp<true><<<1, 64>>>(out, 6);
    REQUIRE(fetch(out + 5) == 6);
}

MISTAKE(flag_in_shared_memory_without_fences, RACE, "before the data")
{
    feedOtherWarp<false><<<1, 64>>>(zeros(6), 6);
}

__global__ void testSharedOnce(int *out)
{
    __shared__ volatile int isLast;
    if (threadIdx.x == 0)
        isLast = 0;
    __syncthreads();
    if (threadIdx.x == 0)
        isLast = 1; // <- fault
    if (isLast) // <- fault
        out[threadIdx.x] = 1;
}

MISTAKE(volatile_in_place_of_a_barrier, RACE, "race on")
{
    testSharedOnce<<<1, 64>>>(zeros(64));
}

// The last block to arrive resets the counter, and lets the others go.
__global__ void meetRepeatedly(int *arrived, volatile int *round, int *data, Fence acquire)
{
    for (int r = 0; r < 4; r++) {
        int *row = data + r % 2 * gridDim.x, *next = data + (r + 1) % 2 * gridDim.x;
        if (threadIdx.x == 33)
            next[blockIdx.x] = row[(blockIdx.x + 1) % gridDim.x] + 1; // <- fault
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            if (atomicAdd(arrived, 1) == gridDim.x - 1) {
                *(volatile int *)arrived = 0;
                __threadfence();
                *round = r + 1;
            }
            while (*round <= r) {}
            fence(acquire);
        }
        __syncthreads();
    }
}

HARMLESS(reusable_grid_barrier)
{
    int *data = zeros(12);
    meetRepeatedly<<<6, 64>>>(zeros(1), zeros(1), data, DEVICE_FENCE);
    REQUIRE(fetch(data) == 4);
}

MISTAKE(grid_barrier_without_acquire, RACE, "a flag needs a fence on both sides")
{
    meetRepeatedly<<<6, 64>>>(zeros(1), zeros(1), zeros(12), NO_FENCE);
}

__global__ void resetWithoutFences(unsigned *done)
{
    __shared__ unsigned ticket;
    if (threadIdx.x == 0)
        ticket = atomicAdd(done, 1);
    __syncthreads();
    if (ticket == gridDim.x - 1 && threadIdx.x == 40)
        *done = 0;
}

HARMLESS(counter_needs_no_fence_for_itself)
{
    resetWithoutFences<<<30, 64>>>(zeros<unsigned>(1));
}

__global__ void readTotalInLastBlock(int *total, unsigned *done, int *out, Fence kind)
{
    atomicAdd(total, 1); // <- fault
    fence(kind);
    if (atomicAdd(done, 1) == gridDim.x - 1) {
        fence(kind);
        *out = *total; // <- fault
    }
}

HARMLESS(atomic_total_is_handed_over)
{
    readTotalInLastBlock<<<9, 1>>>(zeros(1), zeros<unsigned>(1), zeros(1), DEVICE_FENCE);
}

MISTAKE(atomic_total_without_fences, RACE, "before the data")
{
    readTotalInLastBlock<<<9, 1>>>(zeros(1), zeros<unsigned>(1), zeros(1), NO_FENCE);
}

__global__ void queueNeighbour(int *values, int *length, int *queue)
{
    values[blockIdx.x] = 1; // <- fault
    int place = atomicAdd(length, 1);
    if (place < 100)
        queue[place] = values[blockIdx.x ^ 1]; // <- fault
}

MISTAKE(place_in_a_queue_is_no_signal, RACE, "nothing orders two blocks")
{
    queueNeighbour<<<2, 1>>>(zeros(2), zeros(1), zeros(100));
}

// Of two siblings, the second to arrive goes on to their parent.
__global__ void sumUpTree(int *sums, int *arrived, Fence release)
{
    int node = gridDim.x * blockDim.x + blockIdx.x * blockDim.x + threadIdx.x;
    for (int sum = 1;; sum = sums[2 * node] + sums[2 * node + 1]) { // <- fault
        sums[node] = sum; // <- fault
        node /= 2;
        fence(release);
        if (node == 0 || atomicAdd(arrived + node, 1) == 0)
            return;
        __threadfence();
    }
}

HARMLESS(lanes_hand_over_in_one_instruction)
{
    int *sums = zeros(256);
    sumUpTree<<<4, 32>>>(sums, zeros(128), DEVICE_FENCE);
    REQUIRE(fetch(sums + 1) == 128);
}

MISTAKE(tree_without_release, RACE, "race on")
{
    sumUpTree<<<4, 32>>>(zeros(256), zeros(128), NO_FENCE);
}

template <cuda::thread_scope SCOPE, cuda::memory_order STORE, cuda::memory_order LOAD>
__global__ void handOverByAtomicRef(int *data, int *flag, int *out)
{
    cuda::atomic_ref<int, SCOPE> ready(*flag);
    if (party() == 0) {
        *data = 42; // <- fault
        ready.store(1, STORE); // <- fault
    } else if (party() == 1) {
        while (!ready.load(LOAD)) {} // <- fault
        *out = *data; // <- fault
    }
}

#define HAND_OVER(scope, store, load)                                                              \
    handOverByAtomicRef<cuda::thread_scope_##scope, cuda::memory_order_##store,                    \
                        cuda::memory_order_##load><<<2, 32>>>(zeros(1), zeros(1), zeros(1))

HARMLESS(release_and_acquire_of_libcudacxx)
{
    HAND_OVER(device, release, acquire);
    HAND_OVER(system, seq_cst, seq_cst);
}

MISTAKE(relaxed_store, RACE, "before the data")
{
    HAND_OVER(device, relaxed, acquire);
}

MISTAKE(relaxed_load, RACE, "a flag needs a fence on both sides")
{
    HAND_OVER(device, release, relaxed);
}

MISTAKE(atomic_ref_of_a_block, RACE, "scope of a block")
{
    HAND_OVER(block, release, acquire);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);

__global__ void addUnderSemaphore(int *sum)
{
    semaphore.acquire();
    *sum += 1;
    semaphore.release();
}

HARMLESS(semaphore_of_libcudacxx)
{
    int *sum = zeros(1);
    addUnderSemaphore<<<4, 3>>>(sum);
    REQUIRE(fetch(sum) == 12);
}

// The read is far from the swap, and reaches its word by way of a mask.
__global__ void addToByte(unsigned char *bytes)
{
    size_t address = (size_t)(bytes + threadIdx.x % 8);
    unsigned *word = (unsigned *)(address & ~(size_t)3), shift = address % 4 * 8, seen = *word;
    for (unsigned expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomicCAS(word, expected, expected + (1 << shift));
    }
}

HARMLESS(swap_loop_on_a_byte)
{
    unsigned char *bytes = zeros<unsigned char>(8);
    addToByte<<<3, 64>>>(bytes);
    REQUIRE(fetch(bytes + 5) == 24);
}
