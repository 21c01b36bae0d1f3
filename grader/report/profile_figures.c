#include "grader/report/profile.h"

#include "simulator/capabilities.h"

enum { WARP_THREADS = 32 };

double profile_occupancy(const struct profile *profile, const struct kernel_profile *kernel)
{
    const struct division *division = &kernel->estimate.model.division;
    double threads = division->resident_blocks * division->block_warps * WARP_THREADS;
    return MIN(threads / card_for(card_model_capability(&profile->card))->threads, 1);
}

double profile_card_filled(const struct profile *profile, const struct kernel_profile *kernel)
{
    const struct division *division = &kernel->estimate.model.division;
    double room = profile->card.multiprocessors * division->resident_blocks;
    const struct profile_counts *counts = &kernel->launches.counts;
    double blocks = (double)counts->blocks / (double)counts->times;
    return blocks < room ? blocks / room : 1;
}

struct line_group line_group_at(const GArray *lines, unsigned first)
{
    struct line_group group = {.lines = &g_array_index(lines, struct profile_line, first)};
    struct location location = group.lines->location;
    for (; first + group.count < lines->len; group.count++) {
        const struct profile_line *line = &group.lines[group.count];
        if (line->location.file != location.file ||
            (location.file && line->location.line != location.line))
            break;
        group.microseconds += line->microseconds;
    }
    return group;
}
