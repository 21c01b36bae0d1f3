#include "grader/model/model.h"

#include <math.h>

// A multiprocessor can use this many times its share of L2, while others are idle.
static const double L2_SHARES = 2;

static const double MANY_COPIES = 1e4;

void demand_add(struct demand *sum, const struct demand *part, double factor)
{
    for (int resource = 0; resource < RESOURCE_COUNT; resource++)
        sum->busy[resource] += factor * part->busy[resource];
    sum->latency += factor * part->latency;
    sum->memory_latency += factor * part->memory_latency;
}

// `crowding` is the busiest multiprocessor's work, in equal shares.
static void find_bounds(double *bounds, const double *busy, double crowding)
{
    double memory = crowding * (busy[RESOURCE_SHARED] + busy[RESOURCE_L1]);
    bool is_mostly_shared = busy[RESOURCE_SHARED] > busy[RESOURCE_L1];
    bounds[BOUND_SHARED] = is_mostly_shared ? memory : crowding * busy[RESOURCE_SHARED];
    bounds[BOUND_L1] = is_mostly_shared ? crowding * busy[RESOURCE_L1] : memory;
    bounds[BOUND_INSTRUCTIONS] =
        crowding *
        fmax(busy[RESOURCE_ISSUE], fmax(busy[RESOURCE_INTEGER], busy[RESOURCE_MULTIPLIER]));
    bounds[BOUND_FP32] = crowding * busy[RESOURCE_FP32];
    bounds[BOUND_FP64] = crowding * busy[RESOURCE_FP64];
    bounds[BOUND_SPECIAL] = crowding * busy[RESOURCE_SPECIAL];
    bounds[BOUND_TENSOR] = crowding * busy[RESOURCE_TENSOR];
    bounds[BOUND_L2] = fmax(1, crowding / L2_SHARES) * busy[RESOURCE_L2];
    bounds[BOUND_DRAM] = busy[RESOURCE_DRAM];
    bounds[BOUND_ATOMICS] = busy[RESOURCE_ATOMICS];
    bounds[BOUND_COPIES] = busy[RESOURCE_BUS];
}

static double longest(const double *bounds, enum bound first, enum bound last)
{
    double most = 0;
    for (unsigned bound = first; bound <= last; bound++)
        most = fmax(most, bounds[bound]);
    return most;
}

// Four things go on at once, and get in each other's way less than if they took turns. The root of
// the sum of their squares lies between the longest and their sum, and fits measured times best.
// Unlike pow(), sqrt() gives the same bits on every machine.
static double overlap(const double *bounds)
{
    double arithmetic = longest(bounds, BOUND_INSTRUCTIONS, BOUND_TENSOR);
    double near = longest(bounds, BOUND_L1, BOUND_SHARED);
    double far = fmax(longest(bounds, BOUND_DRAM, BOUND_L2),
                      fmax(bounds[BOUND_ATOMICS], bounds[BOUND_COPIES]));
    double latency = bounds[BOUND_LATENCY];
    return sqrt(arithmetic * arithmetic + near * near + far * far + latency * latency);
}

struct estimate model_estimate(const struct card_model *card, const struct demand *demand,
                               const struct division *division)
{
    struct estimate estimate = {0};
    double *bounds = estimate.bounds;
    double each = ceil(division->blocks / card->multiprocessors);
    double waves = ceil(each / division->resident_blocks);
    find_bounds(bounds, demand->busy,
                each * card->multiprocessors / division->blocks * division->uneven_work);

    double warp = demand->latency / (division->blocks * division->block_warps);
    double between_blocks = card->block_cycles / card->gigahertz / 1000;
    bounds[BOUND_LATENCY] = waves * warp * division->slowest_warp * division->uneven_latency +
                            (waves - 1) * between_blocks;
    bounds[BOUND_BLOCKS] = division->blocks * card->block_nanoseconds / 1000;
    estimate.microseconds = division->fetching + fmax(overlap(bounds), bounds[BOUND_BLOCKS]);
    bounds[BOUND_LATENCY] += division->fetching;
    return estimate;
}

double model_on_full_card(const struct card_model *card, const struct demand *demand,
                          const struct division *division)
{
    struct demand all = {0};
    demand_add(&all, demand, MANY_COPIES);
    struct division many = *division;
    many.blocks *= MANY_COPIES;
    many.uneven_work = many.uneven_latency = 1;
    return model_estimate(card, &all, &many).microseconds / MANY_COPIES;
}
