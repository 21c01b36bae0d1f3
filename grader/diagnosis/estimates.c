// Asks the model about a profile's kernels, and has the words for its answers.
#include <math.h>

#include "grader/diagnosis/profile.h"

static const double SLIVER = 0.01;

static const struct {
    const char *name, *words;
} BOUNDS[BOUND_COUNT] = {
    [BOUND_DRAM] = {"dram", "DRAM"},
    [BOUND_L2] = {"l2", "L2"},
    [BOUND_L1] = {"l1", "L1"},
    [BOUND_SHARED] = {"shared_memory", "shared memory"},
    [BOUND_INSTRUCTIONS] = {"instructions", "instructions"},
    [BOUND_FP32] = {"fp32", "fp32 arithmetic"},
    [BOUND_FP64] = {"fp64", "fp64 arithmetic"},
    [BOUND_SPECIAL] = {"special_functions", "special functions"},
    [BOUND_TENSOR] = {"tensor", "tensor cores"},
    [BOUND_ATOMICS] = {"atomics", "atomics"},
    [BOUND_LATENCY] = {"latency", "latency"},
    [BOUND_BLOCKS] = {"blocks", "starting blocks"},
    [BOUND_COPIES] = {"copies", "copies"},
    [BOUND_LAUNCHES] = {"launches", "launches"},
    [BOUND_ALLOCATIONS] = {"allocations", "allocations"},
};

const char *bound_name(enum bound bound)
{
    return BOUNDS[bound].name;
}

const char *bound_words(enum bound bound)
{
    return BOUNDS[bound].words;
}

char *microseconds_text(double microseconds)
{
    const char *unit = microseconds < 999.5 ? "µs" : microseconds < 999500 ? "ms" : "s";
    double amount = microseconds / (microseconds < 999.5 ? 1 : microseconds < 999500 ? 1e3 : 1e6);
    return g_strdup_printf("%.*f %s", amount < 9.995 ? 2 : amount < 99.95 ? 1 : 0, amount, unit);
}

// The longest launch stands for all.
static double time_of_longest(const struct card_model *card, const struct kernel_estimate *estimate,
                              const struct demand *demand, const struct division *division)
{
    struct demand share = {0};
    demand_add(&share, demand, estimate->longest / estimate->on_card);
    return model_estimate(card, &share, division).microseconds;
}

double kernel_time_with(const struct card_model *card, const struct kernel_profile *kernel,
                        const struct demand *demand, const struct division *division)
{
    const struct kernel_estimate *estimate = &kernel->estimate;
    double time =
        estimate->on_card * time_of_longest(card, estimate, demand, division) /
        time_of_longest(card, estimate, &estimate->model.demand, &estimate->model.division);
    return isfinite(time) ? time : estimate->on_card;
}

// A line's part is by how fast the time falls with its demands. So one whose work is hidden behind
// something else costs next to nothing.
void kernel_share_out_time(const struct card_model *card, struct kernel_profile *kernel)
{
    const struct launch_model *model = &kernel->estimate.model;
    struct profile_line *lines = (struct profile_line *)kernel->lines->data;
    double sum = 0, issue = 0;
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        struct demand less = model->demand;
        demand_add(&less, &lines[i].demand, -SLIVER);
        double saved =
            kernel->estimate.on_card - kernel_time_with(card, kernel, &less, &model->division);
        sum += lines[i].microseconds = saved > 1e-9 * kernel->estimate.on_card ? saved : 0;
        issue += lines[i].demand.busy[RESOURCE_ISSUE];
    }
    for (unsigned i = 0; i < kernel->lines->len; i++) {
        double share = sum > 0     ? lines[i].microseconds / sum
                       : issue > 0 ? lines[i].demand.busy[RESOURCE_ISSUE] / issue
                                   : 0;
        lines[i].microseconds = share * kernel->estimate.on_card;
    }
}

enum bound kernel_bound_on_card(const struct kernel_profile *kernel)
{
    const struct kernel_estimate *estimate = &kernel->estimate;
    enum bound longest = BOUND_DRAM;
    for (unsigned bound = 0; bound < BOUND_LAUNCHES; bound++)
        longest = estimate->bounds[bound] > estimate->bounds[longest] ? bound : longest;
    return longest;
}

enum bound kernel_bound(const struct kernel_profile *kernel)
{
    return kernel->estimate.bounds[BOUND_LAUNCHES] > kernel->estimate.on_card
               ? BOUND_LAUNCHES
               : kernel_bound_on_card(kernel);
}

enum bound profile_bound(const struct profile *profile)
{
    const struct kernel_profile *longest = NULL;
    double kernels = 0, copies = profile->run.copies_in + profile->run.copies_out;
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        const struct kernel_profile *kernel =
            &g_array_index(profile->kernels, struct kernel_profile, i);
        kernels += kernel->estimate.in_run;
        longest = !longest || kernel->estimate.in_run > longest->estimate.in_run ? kernel : longest;
    }
    double allocations = 0;
    for (unsigned i = 0; i < profile->host_lines->len; i++) {
        const struct profile_line *line =
            &g_array_index(profile->host_lines, struct profile_line, i);
        allocations += line->activity == ACTIVITY_ALLOCATION ? line->microseconds : 0;
    }
    double launches = profile->run.microseconds - kernels - copies - allocations;
    double most = MAX(MAX(kernels, copies), MAX(allocations, launches));
    return longest && most == kernels ? kernel_bound_on_card(longest)
           : most == copies           ? BOUND_COPIES
           : most == allocations      ? BOUND_ALLOCATIONS
                                      : BOUND_LAUNCHES;
}

double kernel_work(const struct kernel_profile *kernel)
{
    double work = 0;
    for (unsigned i = 0; i < kernel->lines->len; i++)
        work += (double)g_array_index(kernel->lines, struct profile_line, i).counts.threads;
    return work;
}

struct profile_summary profile_summarise(const struct profile *profile)
{
    struct profile_summary summary = {.microseconds = profile->run.microseconds};
    for (unsigned i = 0; i < profile->kernels->len; i++) {
        const struct kernel_profile *kernel =
            &g_array_index(profile->kernels, struct kernel_profile, i);
        summary.on_full_card += kernel->estimate.on_full_card;
        summary.work += kernel_work(kernel);
    }
    return summary;
}
