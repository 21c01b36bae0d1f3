#include "grader/grading/measures.h"

#include "grader/grading/result.h"
#include "grader/support/text.h"

// Sums a count over the lines of some activities, and finds the line that has most of it.
struct total {
    double sum, most;
    const struct profile_line *line;
    const struct kernel_profile *kernel;
};

typedef uint64_t count_of(const struct profile_counts *counts);

#define COUNT(name, expression)                               \
    static uint64_t name(const struct profile_counts *counts) \
    {                                                         \
        return expression;                                    \
    }
COUNT(times, counts->times)
COUNT(threads, counts->threads)
COUNT(bytes, counts->bytes)
COUNT(thread_bytes, counts->thread_bytes)
COUNT(scratch_bytes, counts->scratch_bytes)
COUNT(serial_bytes, counts->bytes - MIN(counts->bytes, counts->overlapped_bytes))
COUNT(instructions, counts->instructions)
COUNT(tensor_multiply_adds, counts->tensor_multiply_adds)
COUNT(span, counts->span)
COUNT(shared_span, counts->shared_span)
COUNT(passes, counts->passes)
COUNT(needed_passes, counts->needed_passes)
COUNT(needed_sectors, counts->needed_sectors)
COUNT(conflicts, counts->passes - MIN(counts->passes, counts->needed_passes))
COUNT(wasted_sectors,
      counts->aligned_sectors - MIN(counts->aligned_sectors, counts->needed_sectors))

#define OF(activity) (1U << ACTIVITY_##activity)
#define SHARED (OF(SHARED_LOAD) | OF(SHARED_STORE))
#define GLOBAL_WRITES (OF(GLOBAL_STORE) | OF(GLOBAL_ATOMIC))
#define MEMORY (OF(BRANCH) - 1)
#define HOST_COPIES (OF(COPY_TO_DEVICE) | OF(COPY_TO_HOST))

static void add(struct total *total, const struct kernel_profile *kernel,
                const struct profile_line *line, unsigned activities, count_of *count)
{
    double amount = activities & 1U << line->activity ? (double)count(&line->counts) : 0;
    total->sum += amount;
    if (amount > total->most)
        *total = (struct total){total->sum, amount, line, kernel};
}

// Of one kernel, or with NULL of everything.
static struct total total_in(const struct profile *profile, const struct kernel_profile *only,
                             unsigned activities, count_of *count)
{
    struct total total = {0};
    for (unsigned k = 0; k < profile->kernels->len; k++) {
        const struct kernel_profile *kernel =
            &g_array_index(profile->kernels, struct kernel_profile, k);
        if (only && kernel != only)
            continue;
        add(&total, kernel, &kernel->launches, activities, count);
        for (unsigned i = 0; i < kernel->lines->len; i++)
            add(&total, kernel, &g_array_index(kernel->lines, struct profile_line, i), activities,
                count);
    }
    for (unsigned i = 0; i < profile->host_lines->len && !only; i++)
        add(&total, NULL, &g_array_index(profile->host_lines, struct profile_line, i), activities,
            count);
    return total;
}

static struct total total_of(const struct profile *profile, unsigned activities, count_of *count)
{
    return total_in(profile, NULL, activities, count);
}

// `words` has a %s for the value, and `note` one for the culprit's part.
static struct measurement describe(enum measure measure, double value, const char *words,
                                   struct total culprit, const char *note)
{
    g_autofree char *figure = measure_format(measure, value);
    g_autofree char *part = text_count((uint64_t)culprit.most);
    GString *said = g_string_new(words), *noted = g_string_new(note);
    g_string_replace(said, "%s", figure, 1);
    g_string_replace(noted, "%s", part, 1);
    return (struct measurement){value, g_string_free(said, FALSE), culprit.line,
                                g_string_free(noted, FALSE), culprit.kernel};
}

// The work over the span, both counted in accesses to memory.
static struct measurement measure_parallel(const struct profile *profile)
{
    struct total longest = total_of(profile, OF(LAUNCH), span);
    struct total busiest = total_in(profile, longest.kernel, MEMORY, times);
    busiest.most = longest.most;
    return describe(MEASURE_PARALLEL, total_of(profile, MEMORY, threads).sum / MAX(longest.sum, 1),
                    "the threads that work at a time number %s on average", busiest,
                    "the busiest warp of this kernel goes to memory %s times in a row, most often "
                    "here");
}

// The worse of loads and stores, so that good reads do not make up for bad writes.
static struct measurement measure_coalesced(const struct profile *profile)
{
    double shares[2];
    struct total waste[2];
    for (int is_store = 0; is_store < 2; is_store++) {
        unsigned activity = is_store ? OF(GLOBAL_STORE) : OF(GLOBAL_LOAD);
        double needed = total_of(profile, activity, needed_sectors).sum;
        waste[is_store] = total_of(profile, activity, wasted_sectors);
        shares[is_store] = needed > 0 ? 100 * needed / (needed + waste[is_store].sum) : 100;
    }
    bool is_store = shares[1] < shares[0];
    const struct profile_counts *worst =
        waste[is_store].line ? &waste[is_store].line->counts : NULL;
    g_autofree char *stride = text_count(worst ? worst->stride : 0);
    g_autofree char *note =
        worst ? g_strdup_printf("a warp moves %.3g sectors here, where %.3g would do%s%s%s",
                                (double)worst->sectors / (double)worst->times,
                                (double)worst->needed_sectors / (double)worst->times,
                                worst->stride ? ": neighbouring threads are " : "",
                                worst->stride ? stride : "", worst->stride ? " bytes apart" : "")
              : NULL;
    return describe(MEASURE_COALESCED, shares[is_store],
                    is_store ? "stores to global memory are %s coalesced"
                             : "loads from global memory are %s coalesced",
                    waste[is_store], note);
}

static struct measurement measure_conflicts(const struct profile *profile)
{
    struct total extra = total_of(profile, SHARED, conflicts);
    const struct profile_counts *worst = extra.line ? &extra.line->counts : NULL;
    g_autofree char *note =
        worst ? g_strdup_printf("an access takes %.3g passes here, where %.3g would do",
                                (double)worst->passes / (double)worst->times,
                                (double)worst->needed_passes / (double)worst->times)
              : NULL;
    return describe(MEASURE_BANK_CONFLICTS,
                    100 * extra.sum / MAX(total_of(profile, SHARED, needed_passes).sum, 1),
                    "bank conflicts add %s to the passes through shared memory", extra, note);
}

static struct measurement measure_shared_steps(const struct profile *profile)
{
    struct total longest = total_of(profile, OF(LAUNCH), shared_span);
    return describe(MEASURE_SHARED_STEPS, longest.most,
                    "one warp's passes through shared memory number %s",
                    total_in(profile, longest.kernel, SHARED | OF(SHARED_ATOMIC), passes),
                    "this line makes %s in all");
}

static struct measurement measure_work(const struct profile *profile, double elements)
{
    struct total all = total_of(profile, OF(LAUNCH), instructions);
    struct total busiest = total_in(profile, all.kernel, MEMORY, times);
    busiest.most = all.most;
    return describe(MEASURE_WORK, 32 * all.sum / elements,
                    "the kernels run %s instructions for each element", busiest,
                    "this kernel runs %s warp instructions, and goes to memory most often here");
}

static struct measurement measure_scratch(const struct profile *profile)
{
    struct total largest = total_of(profile, GLOBAL_WRITES, scratch_bytes);
    return describe(MEASURE_SCRATCH_BYTES, largest.most,
                    "the largest buffer of your own that a kernel writes to has %s bytes", largest,
                    "it is written here");
}

static struct measurement measure_overlap(const struct profile *profile)
{
    double all = total_of(profile, HOST_COPIES, bytes).sum;
    struct total serial = total_of(profile, HOST_COPIES, serial_bytes);
    return describe(
        MEASURE_OVERLAP, 100 * (all - serial.sum) / MAX(all, 1),
        all > 0 ? "%s of the bytes copied can travel beside a kernel and a copy the other way"
                : "nothing is copied between host and device, so the overlap is %s",
        serial, "this line copies %s bytes that cannot");
}

struct measurement measure_profile(enum measure measure, const struct profile *profile,
                                   double elements, unsigned calls)
{
    static const struct {
        unsigned activities;
        count_of *count;
        bool is_per_element;
        const char *words, *note;
    } sums[MEASURE_COUNT] = {
        [MEASURE_GLOBAL_LOADS] = {OF(GLOBAL_LOAD), threads, true,
                                  "threads load from global memory %s times for each element",
                                  "%s loads are made here"},
        [MEASURE_LOADED_BYTES] = {OF(GLOBAL_LOAD), thread_bytes, true,
                                  "threads load %s bytes from global memory for each element",
                                  "%s bytes are loaded here"},
        [MEASURE_STORED_BYTES] = {GLOBAL_WRITES, thread_bytes, true,
                                  "threads write %s bytes to global memory for each element",
                                  "%s bytes are written here"},
        [MEASURE_ATOMICS] = {OF(GLOBAL_ATOMIC), threads, true,
                             "threads make %s atomics in global memory for each element",
                             "%s are made here"},
        [MEASURE_LAUNCHES] = {OF(LAUNCH), times, false, "the launches number %s",
                              "this kernel has %s of them"},
        [MEASURE_HOST_COPIES] = {HOST_COPIES, times, false,
                                 "the copies between host and device number %s",
                                 "this line makes %s"},
        [MEASURE_HOST_BYTES] = {HOST_COPIES, bytes, false,
                                "%s bytes are copied between host and device",
                                "this line copies %s"},
        [MEASURE_TENSOR_CORES] = {OF(LAUNCH), tensor_multiply_adds, true,
                                  "tensor cores make %s multiply-adds for each element",
                                  "this kernel has %s of them"},
    };
    switch (measure) {
    case MEASURE_PARALLEL:
        return measure_parallel(profile);
    case MEASURE_WORK:
        return measure_work(profile, elements * calls);
    case MEASURE_COALESCED:
        return measure_coalesced(profile);
    case MEASURE_BANK_CONFLICTS:
        return measure_conflicts(profile);
    case MEASURE_SHARED_STEPS:
        return measure_shared_steps(profile);
    case MEASURE_SCRATCH_BYTES:
        return measure_scratch(profile);
    case MEASURE_OVERLAP:
        return measure_overlap(profile);
    default: {
        struct total total = total_of(profile, sums[measure].activities, sums[measure].count);
        return describe(measure, total.sum / calls / (sums[measure].is_per_element ? elements : 1),
                        sums[measure].words, total, sums[measure].note);
    }
    }
}

const char *measure_hint(enum measure measure)
{
    static const char *const hints[MEASURE_COUNT] = {
        [MEASURE_PARALLEL] = "give each thread a small part of the input, and launch as many "
                             "blocks as that takes. A loop over all of it belongs on a CPU.",
        [MEASURE_WORK] = "look for work that several threads repeat, and for warps in which few "
                         "threads have anything to do.",
        [MEASURE_COALESCED] = "let neighbouring threads use neighbouring elements: threadIdx.x "
                              "runs along a row. Where the order has to change, change it in "
                              "shared memory.",
        [MEASURE_BANK_CONFLICTS] = "let neighbouring threads use neighbouring words, or pad each "
                                   "row with one more, as in tile[32][33]. Rows that ldmatrix or "
                                   "wmma read are padded by 16 bytes.",
        [MEASURE_GLOBAL_LOADS] = "load each value once, into shared memory or a register, and let "
                                 "all that need it read it from there.",
        [MEASURE_SHARED_STEPS] = "let the threads share the steps out, as in a tree, or keep the "
                                 "values in registers.",
        [MEASURE_ATOMICS] = "combine the updates in a register or in shared memory first, and "
                            "make one atomic for each block.",
        [MEASURE_LAUNCHES] = "do more in each launch, with a loop or __syncthreads() inside the "
                             "kernel.",
        [MEASURE_HOST_COPIES] = "keep the data on the device: a kernel can read what the one "
                                "before it has written.",
        [MEASURE_HOST_BYTES] = "keep the arrays on the device, and copy only the result.",
        [MEASURE_TENSOR_CORES] = "let each warp multiply whole tiles, with wmma's mma_sync or with "
                                 "mma.sync, in place of a loop over single elements.",
        [MEASURE_LOADED_BYTES] = "use a value several times once you have loaded it: from shared "
                                 "memory, or from a register.",
        [MEASURE_STORED_BYTES] =
            "keep what is unfinished in registers or shared memory, and store each result once.",
        [MEASURE_SCRATCH_BYTES] = "use each part of an intermediate result in the kernel that "
                                  "makes it, so that it needs no buffer.",
        [MEASURE_OVERLAP] = "give chunks streams of their own, use cudaMemcpyAsync, name the "
                            "stream in every launch, and wait only at the end.",
    };
    return hints[measure];
}
