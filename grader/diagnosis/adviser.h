// What the files of the advice share.
#pragma once

#include "grader/diagnosis/advice.h"

struct adviser {
    const struct profile *profile;
    GArray *advice;
    double kernels; // the time of all on the card
};

// Takes over `problem`. Returns false if it would save too little to be given.
bool advise(struct adviser *adviser, struct advice advice, const struct kernel_profile *kernel);

void advise_on_lines(struct adviser *adviser, const struct kernel_profile *kernel);
void advise_on_launches(struct adviser *adviser, const struct kernel_profile *kernel);

static inline double ratio(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

// A kernel's time on the card, less what any kernel takes to begin.
static inline double running_time(const struct kernel_profile *kernel)
{
    const struct kernel_estimate *estimate = &kernel->estimate;
    return estimate->on_card -
           estimate->model.division.fetching * (double)kernel->launches.counts.times;
}

// The sums over a kernel's lines of one activity.
struct profile_line kernel_total(const struct kernel_profile *kernel, enum activity activity);
