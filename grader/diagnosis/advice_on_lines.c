// Advice about single lines. Each piece says what the line would no longer ask of the card.
#include "grader/diagnosis/adviser.h"

#include "grader/support/text.h"

static const double SLIVER = 0.01, MINOR_LINE_SHARE = 0.1;
static const double USUAL_FP64_LANES = 2; // of the cards for games and laptops

struct change {
    struct advice advice;
    struct demand spared;
};

struct line_adviser {
    const struct card_model *card;
    const struct kernel_profile *kernel;
    GArray *changes;
};

// Takes over `problem`. A line gets one piece of advice of a kind.
static void propose(struct line_adviser *adviser, enum advice_kind kind, struct location location,
                    const struct demand *spared, char *problem, const char *remedy)
{
    for (unsigned i = 0; i < adviser->changes->len; i++) {
        struct change *known = &g_array_index(adviser->changes, struct change, i);
        if (known->advice.kind == kind && known->advice.location.file == location.file &&
            known->advice.location.line == location.line) {
            demand_add(&known->spared, spared, 1);
            g_free(problem);
            return;
        }
    }
    struct change change = {{kind, location, .problem = problem, remedy}, *spared};
    g_array_append_val(adviser->changes, change);
}

static struct demand without_conflicts(const struct profile_line *line)
{
    double waste = MAX(1 - ratio(line->counts.needed_cycles, line->counts.cycles), 0);
    struct demand spared = {.latency =
                                waste * (line->demand.latency - line->demand.memory_latency)};
    spared.busy[RESOURCE_SHARED] = waste * line->demand.busy[RESOURCE_SHARED];
    spared.busy[RESOURCE_L1] = waste * line->demand.busy[RESOURCE_L1];
    return spared;
}

static void look_at_coalescing(struct line_adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    if (counts->sectors < 2 * counts->needed_sectors || ratio(counts->sectors, counts->times) < 2.5)
        return;
    bool is_load = line->activity == ACTIVITY_GLOBAL_LOAD;
    const struct card_model *card = adviser->card;
    const double *busy = line->demand.busy;
    double kilobytes = (double)counts->needed_sectors * SECTOR_BYTES / 1000;
    struct demand spared = without_conflicts(line);
    spared.busy[RESOURCE_L2] =
        MAX(busy[RESOURCE_L2] - kilobytes / (is_load ? card->l2_read_gigabytes_per_second
                                                     : card->l2_write_gigabytes_per_second),
            0);
    spared.busy[RESOURCE_DRAM] =
        MAX(busy[RESOURCE_DRAM] - kilobytes / card->dram_gigabytes_per_second, 0);

    bool is_field = counts->stride > 0 && counts->stride < SECTOR_BYTES;
    g_autofree char *stride = text_count(counts->stride);
    g_autofree char *where = counts->stride ? g_strdup_printf("addresses %s bytes apart", stride)
                                            : g_strdup("at scattered places");
    propose(adviser, ADVICE_UNCOALESCED, line->location, &spared,
            g_strdup_printf("uncoalesced %s: neighbouring threads %s %s, so a warp moves %.3g "
                            "sectors where %.3g would do",
                            is_load ? "load" : "store", is_load ? "read" : "write", where,
                            ratio(counts->sectors, counts->times),
                            ratio(counts->needed_sectors, counts->times)),
            is_field ? "Move all of an element at once, as a vector such as uchar4 or float2, or "
                       "keep each field in an array of its own."
            : counts->stride
                ? "Let threadIdx.x run along the row, so that neighbouring threads use "
                  "neighbouring elements. A row is work for a warp or a block, not for a thread."
                : "Put a block's elements in order in shared memory first, so that neighbouring "
                  "threads use neighbouring addresses.");
}

// A tile is taken to spare three loads in four. A line that only fills one is left alone.
static void look_at_rereading(struct line_adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    double readings = ratio(counts->bytes, counts->buffer_bytes);
    uint64_t from_shared = kernel_total(adviser->kernel, ACTIVITY_SHARED_LOAD).counts.times;
    if (readings < 4 || counts->sectors <= counts->times || from_shared >= 2 * counts->times)
        return;
    double waits = 0.75 * line->demand.memory_latency;
    struct demand spared = {.latency = waits, .memory_latency = waits};
    spared.busy[RESOURCE_L2] = 0.75 * line->demand.busy[RESOURCE_L2];
    propose(adviser, ADVICE_REREAD, line->location, &spared,
            g_strdup_printf("this line reads its buffer %.0f times over in each launch", readings),
            "Let each block load what it needs into shared memory once, and read it from there.");
}

static void look_at_global_atomic(struct line_adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    // Where every word takes only a few, combining them first has nothing to gain.
    if (ratio(counts->threads * sizeof(uint32_t), counts->buffer_bytes) < 16 &&
        ratio(counts->busiest_word, counts->threads) < 0.01)
        return;
    struct demand spared = {0};
    demand_add(&spared, &line->demand, 0.95);
    g_autofree char *all = text_count(counts->threads);
    g_autofree char *busiest = text_count(counts->busiest_word);
    propose(adviser, ADVICE_ATOMIC_CONTENTION, line->location, &spared,
            g_strdup_printf("%s atomics queue up in global memory, %s of them at a single word",
                            all, busiest),
            "Combine them first, in a register or in shared memory, with many elements for each "
            "block. Then make one global atomic for each block and word.");
}

static void look_at_shared(struct line_adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts;
    struct demand spared = without_conflicts(line);
    double ways = ratio(counts->passes, counts->needed_passes);
    // Random addresses alone make 3.5 passes, which no layout avoids.
    if (line->activity == ACTIVITY_SHARED_ATOMIC && ways >= 5)
        propose(
            adviser, ADVICE_ATOMIC_CONTENTION, line->location, &spared,
            g_strdup_printf("a warp's atomics collide in shared memory, and take %.3g turns", ways),
            "Let each thread combine its own updates in a register first, or reduce across the "
            "warp with __shfl_down_sync, or keep several copies of the counters.");
    else if (line->activity != ACTIVITY_SHARED_ATOMIC &&
             ways >= (counts->stride || counts->widest >= 16 ? 1.5 : 5))
        propose(
            adviser, ADVICE_BANK_CONFLICTS, line->location, &spared,
            g_strdup_printf("bank conflicts: each access to shared memory takes %.3g passes", ways),
            counts->widest >= 16
                ? "Each 8 threads take 16 bytes each, as do the rows of ldmatrix and wmma. Pad a "
                  "row by 16 bytes, or swizzle: XOR the number of a piece with that of its row."
                : "Let neighbouring threads use neighbouring words, or pad the array with one word "
                  "after every 32, as in tile[32][33].");
}

// The arithmetic of idle lanes is laid to the branches, by how often each divides a warp.
static void look_at_branch(struct line_adviser *adviser, const struct profile_line *line)
{
    const struct profile_counts *counts = &line->counts,
                                *launches = &adviser->kernel->launches.counts;
    // Once in each warp is the usual `if (lane == 0)`.
    if (ratio(counts->divergent, counts->times) < 0.25 || counts->divergent <= launches->warps)
        return;
    struct profile_line arithmetic = kernel_total(adviser->kernel, ACTIVITY_ARITHMETIC);
    double idle = 1 - ratio(arithmetic.counts.threads, arithmetic.counts.times) /
                          ratio(launches->threads, launches->warps);
    struct demand spared = {0};
    demand_add(&spared, &arithmetic.demand,
               MAX(idle, 0) *
                   ratio(counts->divergent,
                         kernel_total(adviser->kernel, ACTIVITY_BRANCH).counts.divergent));
    propose(adviser, ADVICE_DIVERGENCE, line->location, &spared,
            g_strdup_printf("divergence: in %.0f%% of its visits here, a warp goes both ways and "
                            "runs them one after the other",
                            100 * ratio(counts->divergent, counts->times)),
            "Give the same kind of work to neighbouring threads, so that whole warps go one way: "
            "test `t < n`, not `t % n == 0`.");
}

static void look_at_local(struct line_adviser *adviser, const struct profile_line *line)
{
    const struct launch_model *model = &adviser->kernel->estimate.model;
    if (line->activity == ACTIVITY_SPILLS)
        propose(
            adviser, ADVICE_SPILLS, adviser->kernel->launches.location, &line->demand,
            g_strdup_printf("%s needs more than its %u registers, and spills %u bytes to memory",
                            adviser->kernel->name, model->registers, model->spilled_bytes),
            "Allow it more, with a lower __launch_bounds__ or without -maxrregcount, or let a "
            "thread keep fewer values at once.");
    else
        propose(adviser, ADVICE_SPILLS, line->location, &line->demand,
                g_strdup("a thread's own array lies in local memory here, not in registers"),
                "Registers cannot be indexed. Make every index a constant, with #pragma unroll on "
                "a loop of fixed length, or put the array in shared memory.");
}

// Where the data are doubles, the arithmetic has to be.
static bool keeps_doubles(const struct kernel_profile *kernel)
{
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        const struct profile_line *line = &g_array_index(kernel->lines, struct profile_line, i);
        if (line->activity <= ACTIVITY_GLOBAL_ATOMIC && line->counts.widest == sizeof(double))
            return true;
    }
    return false;
}

static double saving_of(const struct line_adviser *adviser, const struct demand *spared,
                        double part)
{
    const struct kernel_estimate *estimate = &adviser->kernel->estimate;
    struct demand less = estimate->model.demand;
    demand_add(&less, spared, -part);
    return estimate->on_card -
           kernel_time_with(adviser->card, adviser->kernel, &less, &estimate->model.division);
}

// Few cards are as good at doubles as those for servers, so what they cost on the others counts
// too.
static void advise_on_doubles(struct adviser *all, const struct line_adviser *adviser)
{
    const struct kernel_profile *kernel = adviser->kernel;
    const struct profile_line *worst = NULL;
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        const struct profile_line *line = &g_array_index(kernel->lines, struct profile_line, i);
        if (line->activity == ACTIVITY_DOUBLES &&
            (!worst || line->counts.times > worst->counts.times))
            worst = line;
    }
    if (!worst || keeps_doubles(kernel))
        return;
    struct demand spared = kernel_total(kernel, ACTIVITY_DOUBLES).demand, more = {0};
    spared.latency /= 2;
    spared.busy[RESOURCE_ISSUE] /= 2;
    more.busy[RESOURCE_FP64] =
        spared.busy[RESOURCE_FP64] * MAX(adviser->card->fp64_lanes / USUAL_FP64_LANES - 1, 0);
    double saving = saving_of(adviser, &spared, 1), elsewhere = -saving_of(adviser, &more, -1);
    double time = MAX(running_time(kernel), saving + 1e-3),
           slowdown = (time + elsewhere) / (time - saving);
    g_autofree char *others =
        g_strdup_printf(". On a laptop's card that makes its work take about %.2g times as long",
                        MIN(slowdown, 99));
    struct advice advice = {
        ADVICE_DOUBLES,
        worst->location,
        saving,
        .problem = g_strconcat("this line computes in double precision, though none of the "
                               "kernel's data are doubles",
                               elsewhere > 0 ? others : NULL, NULL),
        "A number such as 0.299 is a double, and makes the whole expression one. If floats are "
        "precise enough, write 0.299f, sqrtf and expf.",
        .kernel_share = 1 - 1 / slowdown};
    advise(all, advice, kernel);
}

// Two lines may each hide what the other costs. So all changes of a kind are made at once, and
// share what that saves.
static void settle_kind(struct adviser *all, const struct line_adviser *adviser,
                        enum advice_kind kind)
{
    struct change *changes = (struct change *)adviser->changes->data;
    struct demand spared = {0};
    double weights = 0;
    for (unsigned i = 0; i < adviser->changes->len; i++) {
        if (changes[i].advice.kind != kind)
            continue;
        demand_add(&spared, &changes[i].spared, 1);
        weights += changes[i].advice.microseconds =
            MAX(saving_of(adviser, &changes[i].spared, SLIVER), 0);
    }
    double factor = weights > 0 ? saving_of(adviser, &spared, 1) / weights : 0;
    for (unsigned i = 0; i < adviser->changes->len; i++) {
        if (changes[i].advice.kind != kind)
            continue;
        if (changes[i].advice.microseconds >= MINOR_LINE_SHARE * weights)
            changes[i].advice.kernel_share = factor * weights / adviser->kernel->estimate.on_card;
        changes[i].advice.microseconds *= factor;
        advise(all, changes[i].advice, adviser->kernel);
    }
}

void advise_on_lines(struct adviser *all, const struct kernel_profile *kernel)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    struct line_adviser adviser = {&all->profile->card, kernel, changes};
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        const struct profile_line *line = &g_array_index(kernel->lines, struct profile_line, i);
        if (line->activity == ACTIVITY_GLOBAL_LOAD)
            look_at_rereading(&adviser, line);
        if (line->activity <= ACTIVITY_GLOBAL_STORE)
            look_at_coalescing(&adviser, line);
        else if (line->activity == ACTIVITY_GLOBAL_ATOMIC)
            look_at_global_atomic(&adviser, line);
        else if (line->activity <= ACTIVITY_SHARED_ATOMIC)
            look_at_shared(&adviser, line);
        else if (line->activity == ACTIVITY_BRANCH)
            look_at_branch(&adviser, line);
        else if (line->activity == ACTIVITY_LOCAL || line->activity == ACTIVITY_SPILLS)
            look_at_local(&adviser, line);
    }
    for (unsigned kind = 0; kind < ADVICE_KIND_COUNT; kind++)
        settle_kind(all, &adviser, kind);
    advise_on_doubles(all, &adviser);
}
