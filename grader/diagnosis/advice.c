// Turns counts into advice. Every count has a price in nanoseconds, roughly that of a mid-range
// card. The prices only rank the changes: no time is ever shown.
#include "grader/diagnosis/profile.h"

#include "grader/support/text.h"

static const double MULTIPROCESSORS = 40;
static const double INSTRUCTION_PRICE = 1 / 160.0; // when the card is full
static const double LONE_INSTRUCTION_PRICE = 5;    // when a warp has to wait for its own results
static const double SECTOR_PRICE = 1 / 20.0;
static const double PASS_PRICE = 1 / 60.0;
static const double ATOMIC_SECTOR_PRICE = 1 / 5.0;
static const double SAME_WORD_PRICE = 1;
static const double INSTRUCTIONS_PER_DIVERGENCE = 8;
static const double LAUNCH_PRICE = 4e3;
static const double HOST_COPY_PRICE = 10e3, HOST_BYTE_PRICE = 1 / 12.0;
static const double ALLOCATION_PRICE = 10e3;

static const double SMALLEST_SHARE = 0.02; // that is worth a student's time
static const double SLOW_SHARE = 0.8;      // a change that would make the run five times as fast

enum { SMALL_COPY_BYTES = 64 << 10 };

// Until the end, an advice's `share` holds its saving, and `total` the price of everything so far.
struct adviser {
    GArray *advice;
    double total;
    uint64_t unavoidable_bytes;
};

const char *advice_kind_name(enum advice_kind kind)
{
    static const char *const names[] = {
        "uncoalesced", "reread",      "bank_conflicts", "atomic_contention",
        "divergence",  "few_threads", "partial_warps",  "many_launches",
        "copies",      "allocations",
    };
    return names[kind];
}

static double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static double excess(uint64_t used, uint64_t needed)
{
    return used > needed ? (double)(used - needed) : 0;
}

// Takes over `problem`. A line gets one piece of advice of a kind, which saves what they all would.
static void advise(struct adviser *adviser, enum advice_kind kind, struct location location,
                   double saving, char *problem, const char *remedy)
{
    for (unsigned i = 0; i < adviser->advice->len; i++) {
        struct advice *known = &g_array_index(adviser->advice, struct advice, i);
        if (known->kind == kind && known->location.file == location.file &&
            known->location.line == location.line) {
            known->share += saving;
            g_free(problem);
            return;
        }
    }
    struct advice advice = {kind, location, saving, problem, remedy};
    g_array_append_val(adviser->advice, advice);
}

static double price_global(struct adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    const char *verb = line->activity == ACTIVITY_GLOBAL_LOAD ? "read" : "write";
    // The loads of a structure's fields waste sectors one by one, but share them in the cache.
    bool is_field = counts->stride > 0 && counts->stride < SECTOR_BYTES;
    double waste =
        excess(counts->sectors, counts->needed_sectors) * SECTOR_PRICE / (is_field ? 4 : 1);
    double useful = (double)counts->needed_sectors * SECTOR_PRICE;

    if (counts->sectors >= 2 * counts->needed_sectors &&
        ratio(counts->sectors, counts->times) >= 2.5) {
        g_autofree char *stride = text_count(counts->stride);
        g_autofree char *where = counts->stride
                                     ? g_strdup_printf("addresses %s bytes apart", stride)
                                     : g_strdup("at scattered places");
        advise(adviser, ADVICE_UNCOALESCED, line->location, waste,
               g_strdup_printf("uncoalesced %s: neighbouring threads %s %s, so a warp moves %.3g "
                               "sectors where %.3g would do",
                               line->activity == ACTIVITY_GLOBAL_LOAD ? "load" : "store", verb,
                               where, ratio(counts->sectors, counts->times),
                               ratio(counts->needed_sectors, counts->times)),
               is_field
                   ? "Move all of an element at once, as a vector such as uchar4 or float2, or "
                     "keep each field in an array of its own."
               : counts->stride
                   ? "Let threadIdx.x run along the row, so that neighbouring threads use "
                     "neighbouring elements. A row is work for a warp or a block, not for a thread."
                   : "Put a block's elements in order in shared memory first, so that neighbouring "
                     "threads use neighbouring addresses.");
    }
    double readings = ratio(counts->bytes, counts->buffer_bytes);
    if (line->activity == ACTIVITY_GLOBAL_LOAD && readings >= 4 && counts->sectors > counts->times)
        advise(
            adviser, ADVICE_REREAD, line->location, (useful + waste) / 2,
            g_strdup_printf("this line reads its buffer %.0f times over in each launch", readings),
            "Let each block load what it needs into shared memory once, and read it from there.");
    return useful + waste;
}

static double price_global_atomic(struct adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    double price = (double)counts->sectors * ATOMIC_SECTOR_PRICE +
                   (double)counts->busiest_word * SAME_WORD_PRICE;
    // Where every word takes only a few, combining them first has nothing to gain.
    if (ratio(counts->threads * sizeof(uint32_t), counts->buffer_bytes) < 16 &&
        ratio(counts->busiest_word, counts->threads) < 0.01)
        return price;
    g_autofree char *all = text_count(counts->threads);
    g_autofree char *busiest = text_count(counts->busiest_word);
    advise(adviser, ADVICE_ATOMIC_CONTENTION, line->location, 0.95 * price,
           g_strdup_printf("%s atomics queue up in global memory, %s of them at a single word", all,
                           busiest),
           "Combine them first, in a register or in shared memory, with many elements for each "
           "block. Then make one global atomic for each block and word.");
    return price;
}

static double price_shared(struct adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    double waste = excess(counts->passes, counts->needed_passes) * PASS_PRICE;
    double ways = ratio(counts->passes, counts->needed_passes);
    // Random addresses alone make 3.5 passes, which no layout avoids.
    if (line->activity == ACTIVITY_SHARED_ATOMIC && ways >= 5)
        advise(
            adviser, ADVICE_ATOMIC_CONTENTION, line->location, waste,
            g_strdup_printf("a warp's atomics collide in shared memory, and take %.3g turns", ways),
            "Let each thread combine its own updates in a register first, or reduce across the "
            "warp with __shfl_down_sync, or keep several copies of the counters.");
    else if (line->activity != ACTIVITY_SHARED_ATOMIC &&
             ways >= (counts->stride || counts->widest >= 16 ? 1.5 : 5))
        advise(
            adviser, ADVICE_BANK_CONFLICTS, line->location, waste,
            g_strdup_printf("bank conflicts: each access to shared memory takes %.3g passes", ways),
            counts->widest >= 16
                ? "Each 8 threads take 16 bytes each, as do the rows of ldmatrix and wmma. Pad a "
                  "row by 16 bytes, or swizzle: XOR the number of a piece with that of its row."
                : "Let neighbouring threads use neighbouring words, or pad the array with one word "
                  "after every 32, as in tile[32][33].");
    return (double)counts->passes * PASS_PRICE;
}

// The instructions that divergence repeats are in the kernel's count already.
static void advise_on_branch(struct adviser *adviser, const struct profile_line *line,
                             const struct profile_counts *launches)
{
    const struct profile_counts *counts = &line->counts;
    double repeated = MIN((double)counts->divergent * INSTRUCTIONS_PER_DIVERGENCE,
                          (double)launches->instructions / 2);
    // Once in each warp is the usual `if (lane == 0)`.
    if (ratio(counts->divergent, counts->times) >= 0.25 && counts->divergent > launches->warps)
        advise(
            adviser, ADVICE_DIVERGENCE, line->location, repeated * INSTRUCTION_PRICE,
            g_strdup_printf("divergence: in %.0f%% of its visits here, a warp goes both ways and "
                            "runs them one after the other",
                            100 * ratio(counts->divergent, counts->times)),
            "Give the same kind of work to neighbouring threads, so that whole warps go one way: "
            "test `t < n`, not `t % n == 0`.");
}

// `work` is the kernel's price on a full card. Returns what an empty part of the card adds to it.
static double price_idleness(struct adviser *adviser, const struct kernel_profile *kernel,
                             double work)
{
    const struct profile_counts *counts = &kernel->launches.counts;
    double blocks = MAX(ratio(counts->blocks, counts->times), 1);
    double warps = MAX(ratio(counts->warps, counts->times), 1);
    double idle = MAX(work * MULTIPROCESSORS / MIN(blocks, MULTIPROCESSORS),
                      (double)counts->instructions / warps * LONE_INSTRUCTION_PRICE) -
                  work;
    // A launch that is over in a moment cannot be made faster by spreading it out.
    if (idle > work && idle > 2 * LAUNCH_PRICE * (double)counts->times) {
        g_autofree char *threads = text_count(counts->threads / counts->times);
        advise(adviser, ADVICE_FEW_THREADS, kernel->launches.location, idle,
               g_strdup_printf("%s leaves most of a GPU idle: threads %s, blocks %.0f",
                               kernel->name, threads, blocks),
               "Split the work among more blocks. A GPU needs some hundred of them, and tens of "
               "thousands of threads, to hide the time that memory takes.");
    }

    double filled = ratio(counts->threads, 32 * counts->warps);
    if (filled <= 0.75)
        advise(adviser, ADVICE_PARTIAL_WARPS, kernel->launches.location, work * (1 - filled),
               g_strdup_printf("the blocks of %s fill only %.0f%% of their warps' 32 lanes",
                               kernel->name, 100 * filled),
               "Make the block size a multiple of 32, such as 256.");
    return idle;
}

static void price_kernel(struct adviser *adviser, const struct kernel_profile *kernel)
{
    const struct profile_counts *launches = &kernel->launches.counts;
    double work = (double)launches->instructions * INSTRUCTION_PRICE;
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        const struct profile_line *line = &g_array_index(kernel->lines, struct profile_line, i);
        if (line->activity == ACTIVITY_BRANCH)
            advise_on_branch(adviser, line, launches);
        else if (line->activity >= ACTIVITY_SHARED_LOAD)
            work += price_shared(adviser, line);
        else if (line->activity == ACTIVITY_GLOBAL_ATOMIC)
            work += price_global_atomic(adviser, line);
        else
            work += price_global(adviser, line);
    }

    double overhead = (double)launches->times * LAUNCH_PRICE;
    adviser->total += work + price_idleness(adviser, kernel, work) + overhead;
    if (launches->times >= 8 && overhead > work / 2) {
        g_autofree char *times = text_count(launches->times);
        advise(adviser, ADVICE_MANY_LAUNCHES, kernel->launches.location, 0.75 * overhead,
               g_strdup_printf("%s is launched %s times, with little to do in each", kernel->name,
                               times),
               "Do more in each launch: several steps of the loop, with __syncthreads() between "
               "them, or the work of neighbouring kernels.");
    }
}

static void price_host_line(struct adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    g_autofree char *times = text_count(counts->times);
    g_autofree char *bytes = g_format_size(counts->bytes);
    double calls = (double)counts->times;
    double price = calls * LAUNCH_PRICE + 2 * SECTOR_PRICE * ratio(counts->bytes, SECTOR_BYTES);

    if (line->activity == ACTIVITY_ALLOCATION) {
        price = calls * ALLOCATION_PRICE;
        if (counts->times >= 8)
            advise(adviser, ADVICE_ALLOCATIONS, line->location, price - ALLOCATION_PRICE,
                   g_strdup_printf("this line allocates memory %s times", times),
                   "Allocate once, before the loop, and use the same memory again.");
    } else if (line->activity == ACTIVITY_COPY_ON_DEVICE && counts->times >= 4) {
        advise(adviser, ADVICE_COPIES, line->location, price,
               g_strdup_printf("%s copies move %s within the device", times, bytes),
               "Swap the two pointers instead of copying one buffer into the other.");
    } else if (line->activity <= ACTIVITY_COPY_TO_HOST) {
        price = calls * HOST_COPY_PRICE + (double)counts->bytes * HOST_BYTE_PRICE;
        if (counts->times >= 4 || counts->bytes > adviser->unavoidable_bytes + SMALL_COPY_BYTES)
            advise(adviser, ADVICE_COPIES, line->location, price,
                   g_strdup_printf("this line copies %s between host and device, in %s call%s",
                                   bytes, times, counts->times == 1 ? "" : "s"),
                   "Each such copy waits for the GPU and crosses a slow bus. Leave the data on the "
                   "device, and let the next kernel read it there.");
    }
    adviser->total += price;
}

static int by_share(const void *first, const void *second)
{
    const struct advice *a = first, *b = second;
    return (a->share < b->share) - (a->share > b->share);
}

static void clear_advice(void *advice)
{
    g_free(((struct advice *)advice)->problem);
}

GArray *profile_advise(const struct profile *profile)
{
    struct adviser adviser = {g_array_new(FALSE, FALSE, sizeof(struct advice)), 0,
                              profile->host_bytes};
    g_array_set_clear_func(adviser.advice, clear_advice);
    for (unsigned i = 0; i < profile->kernels->len; i++)
        price_kernel(&adviser, &g_array_index(profile->kernels, struct kernel_profile, i));
    for (unsigned i = 0; i < profile->host_lines->len; i++)
        price_host_line(&adviser, &g_array_index(profile->host_lines, struct profile_line, i));

    g_array_sort(adviser.advice, by_share);
    unsigned worthwhile = 0;
    for (unsigned i = 0; i < adviser.advice->len; i++) {
        struct advice *advice = &g_array_index(adviser.advice, struct advice, i);
        advice->share /= adviser.total;
        worthwhile += advice->share >= SMALLEST_SHARE;
    }
    return g_array_set_size(adviser.advice, worthwhile);
}

char *profile_slowness_note(const struct profile *profile, const char *command)
{
    static const char *const causes[] = {
        [ADVICE_UNCOALESCED] = "uncoalesced accesses",
        [ADVICE_BANK_CONFLICTS] = "bank conflicts",
        [ADVICE_ATOMIC_CONTENTION] = "atomics that wait for each other",
        [ADVICE_FEW_THREADS] = "too few threads",
        [ADVICE_PARTIAL_WARPS] = "blocks smaller than a warp",
        [ADVICE_ALLOCATIONS] = NULL,
    };
    g_autoptr(GArray) all = profile_advise(profile);
    if (all->len == 0)
        return NULL;
    const struct advice *best = &g_array_index(all, struct advice, 0);
    double share = 0;
    for (unsigned i = 0; i < all->len; i++)
        if (g_array_index(all, struct advice, i).kind == best->kind)
            share += g_array_index(all, struct advice, i).share;
    if (!causes[best->kind] || share < SLOW_SHARE)
        return NULL;
    return g_strdup_printf("Correct, but slow: %s. See where with: %s", causes[best->kind],
                           command);
}
