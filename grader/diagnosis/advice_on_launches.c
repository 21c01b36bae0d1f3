// Advice about how a kernel is launched. Each piece asks the model about another grid.
#include <math.h>

#include "grader/diagnosis/adviser.h"
#include "grader/support/text.h"
#include "simulator/card.h"

enum {
    GOOD_BLOCK_WARPS = 8,
    LEAST_INSTRUCTIONS = 40, // for which a warp is worth starting
    MANY_LAUNCHES = 8,
    MANY_DOUBLINGS = 5,
};

struct launch_adviser {
    struct adviser *all;
    const struct card_model *card;
    const struct card *limits;
    const struct kernel_profile *kernel;
    const struct launch_model *model;
};

static double saving_of(const struct launch_adviser *adviser, const struct demand *demand,
                        const struct division *division)
{
    return adviser->kernel->estimate.on_card -
           kernel_time_with(adviser->card, adviser->kernel, demand, division);
}

static bool propose(const struct launch_adviser *adviser, enum advice_kind kind, double saving,
                    char *problem, const char *remedy)
{
    return advise(adviser->all,
                  (struct advice){kind, adviser->kernel->launches.location, saving,
                                  .problem = problem, remedy},
                  adviser->kernel);
}

// A launch that is over in a moment cannot be made faster by spreading it out.
static bool is_worth_spreading(const struct launch_adviser *adviser, double saving)
{
    const struct kernel_estimate *estimate = &adviser->kernel->estimate;
    return saving > estimate->on_card / 3 && saving > estimate->bounds[BOUND_LAUNCHES] / 2;
}

static bool look_at_grid(const struct launch_adviser *adviser)
{
    const struct profile_counts *counts = &adviser->kernel->launches.counts;
    struct division more = adviser->model->division;
    double room = adviser->card->multiprocessors * more.resident_blocks / more.blocks;
    more.blocks *=
        CLAMP(ratio(counts->instructions, counts->warps) / LEAST_INSTRUCTIONS, 1, MAX(room, 1));
    more.blocks = floor(more.blocks);
    double saving = saving_of(adviser, &adviser->model->demand, &more);
    g_autofree char *threads = text_count(counts->threads / counts->times);
    return room >= 2 && is_worth_spreading(adviser, saving) &&
           propose(
               adviser, ADVICE_FEW_THREADS, saving,
               g_strdup_printf("%s leaves most of a GPU idle: threads %s, blocks %.0f, "
                               "multiprocessors %.0f",
                               adviser->kernel->name, threads, ratio(counts->blocks, counts->times),
                               adviser->card->multiprocessors),
               "Split the work among more blocks. A GPU needs some hundred of them, and tens of "
               "thousands of threads, to hide the time that memory takes.");
}

static void look_at_balance(const struct launch_adviser *adviser)
{
    struct division even = adviser->model->division;
    double times = even.uneven_latency * (even.has_barriers ? 1 : even.slowest_warp);
    even.uneven_latency = even.uneven_work = 1;
    even.slowest_warp = even.has_barriers ? even.slowest_warp : 1;
    double saving = saving_of(adviser, &adviser->model->demand, &even);
    if (times >= 2 && is_worth_spreading(adviser, saving))
        propose(adviser, ADVICE_FEW_THREADS, saving,
                g_strdup_printf("in %s a few warps are still at work long after the others have "
                                "ended",
                                adviser->kernel->name),
                "Cut the work into pieces of about the same size, so that a long row or list is "
                "shared by many threads.");
}

static bool look_at_lanes(const struct launch_adviser *adviser)
{
    const struct profile_counts *counts = &adviser->kernel->launches.counts;
    const struct launch_model *model = adviser->model;
    double filled = ratio(counts->threads, WARP_SIZE * counts->warps);
    if (filled > 0.75)
        return false;
    struct demand demand = {0};
    demand_add(&demand, &model->demand, filled);
    demand.busy[RESOURCE_DRAM] = model->demand.busy[RESOURCE_DRAM];
    demand.busy[RESOURCE_ATOMICS] = model->demand.busy[RESOURCE_ATOMICS];
    struct division full = model->division;
    full.blocks = ceil(full.blocks * full.block_warps * filled / GOOD_BLOCK_WARPS);
    full.block_warps = GOOD_BLOCK_WARPS;
    full.resident_blocks =
        resident_blocks(adviser->limits, GOOD_BLOCK_WARPS * WARP_SIZE, model->registers, 0);
    return propose(adviser, ADVICE_PARTIAL_WARPS, saving_of(adviser, &demand, &full),
                   g_strdup_printf("the blocks of %s fill only %.0f%% of their warps' 32 lanes",
                                   adviser->kernel->name, 100 * filled),
                   "Make the block size a multiple of 32, such as 256.");
}

// Few warps are no harm to a kernel that keeps some unit busy with them.
static void look_at_occupancy(const struct launch_adviser *adviser)
{
    const struct launch_model *model = adviser->model;
    const struct card *limits = adviser->limits;
    struct division more = model->division;
    uint64_t threads = (uint64_t)more.block_warps * WARP_SIZE;
    double occupancy = more.resident_blocks * (double)threads / limits->threads;
    enum bound bound = kernel_bound_on_card(adviser->kernel);
    bool are_small =
        more.block_warps < 4 && (more.resident_blocks == limits->blocks || bound == BOUND_BLOCKS);
    if ((bound != BOUND_LATENCY && bound != BOUND_BLOCKS) || (occupancy > 0.5 && !are_small) ||
        more.blocks <= adviser->card->multiprocessors * more.resident_blocks)
        return;

    g_autofree char *cause = NULL;
    const char *remedy;
    if (are_small) {
        cause = g_strdup_printf("its blocks have only %u threads", (unsigned)threads);
        remedy =
            "Use blocks of 128 or 256 threads. A multiprocessor holds only so many blocks, and "
            "starting each takes time.";
        more.blocks = ceil(more.blocks * more.block_warps / GOOD_BLOCK_WARPS);
        more.block_warps = GOOD_BLOCK_WARPS;
        more.resident_blocks =
            resident_blocks(limits, GOOD_BLOCK_WARPS * WARP_SIZE, model->registers, 0);
    } else if (resident_blocks(limits, threads, model->registers, 0) > more.resident_blocks) {
        cause = g_strdup_printf("each block takes %u bytes of shared memory", model->shared_bytes);
        remedy =
            "Use smaller tiles, or let more threads share each. More warps on a multiprocessor "
            "hide each other's waits.";
        more.resident_blocks *= 2;
    } else {
        cause = g_strdup_printf("each thread takes %u registers", model->registers);
        remedy = "Let a thread keep fewer values at once, or cap its registers with "
                 "__launch_bounds__. More warps on a multiprocessor hide each other's waits.";
        more.resident_blocks *= 2;
    }
    propose(adviser, ADVICE_OCCUPANCY, saving_of(adviser, &model->demand, &more),
            g_strdup_printf("%s has an occupancy of %.0f%%: %s", adviser->kernel->name,
                            100 * occupancy, cause),
            remedy);
}

// The host's call sets the pace of launches that are shorter than it.
static double launch_overhead(const struct launch_adviser *adviser)
{
    double times = (double)adviser->kernel->launches.counts.times;
    return MAX(times * adviser->card->call_microseconds - adviser->kernel->estimate.in_run,
               times * adviser->card->start_microseconds);
}

// A scan by doubling: each launch adds two elements to make one, for nearly all elements, at twice
// the distance of the launch before.
static bool look_at_doubling(const struct launch_adviser *adviser)
{
    const struct kernel_profile *kernel = adviser->kernel;
    double loads = (double)kernel_total(kernel, ACTIVITY_GLOBAL_LOAD).counts.threads;
    double stores = (double)kernel_total(kernel, ACTIVITY_GLOBAL_STORE).counts.threads;
    double threads = (double)kernel->launches.counts.threads;
    unsigned steps = kernel->estimate.doublings + 1;
    if (steps <= MANY_DOUBLINGS || loads < 1.5 * stores || loads > 2 * stores ||
        stores < threads / 2 || kernel->estimate.longest * steps > 2 * kernel->estimate.on_card ||
        kernel->launches.counts.flops > (uint64_t)stores)
        return false;
    const double passes = 2;
    return propose(
        adviser, ADVICE_TOO_MUCH_WORK,
        (kernel->estimate.in_run + launch_overhead(adviser)) * (1 - passes / steps),
        g_strdup_printf("too much work: %s goes over all the data %u times, at twice the distance "
                        "each time, which is n log n steps where 2n would do",
                        kernel->name, steps),
        "Scan each block's part in shared memory, scan the blocks' totals, and add those on. That "
        "goes over the data twice.");
}

static void look_at_launch_count(const struct launch_adviser *adviser)
{
    const struct kernel_profile *kernel = adviser->kernel;
    double overhead = launch_overhead(adviser);
    g_autofree char *times = text_count(kernel->launches.counts.times);
    if (kernel->launches.counts.times >= MANY_LAUNCHES && overhead > kernel->estimate.in_run / 2 &&
        profile_bound(adviser->all->profile) != BOUND_COPIES)
        propose(adviser, ADVICE_MANY_LAUNCHES, 0.75 * overhead,
                g_strdup_printf("%s is launched %s times, with little to do in each", kernel->name,
                                times),
                "Do more in each launch: several steps of the loop, with __syncthreads() between "
                "them, or the work of neighbouring kernels.");
}

void advise_on_launches(struct adviser *all, const struct kernel_profile *kernel)
{
    const struct card_model *card = &all->profile->card;
    struct launch_adviser adviser = {all, card, card_for(card_model_capability(card)), kernel,
                                     &kernel->estimate.model};
    const struct division *division = &adviser.model->division;
    if (division->blocks < 1 || division->block_warps < 1 ||
        division->block_warps > MAX_BLOCK_WARPS)
        return;
    if (!look_at_grid(&adviser))
        look_at_balance(&adviser);
    if (!look_at_lanes(&adviser))
        look_at_occupancy(&adviser);
    if (!look_at_doubling(&adviser))
        look_at_launch_count(&adviser);
}
