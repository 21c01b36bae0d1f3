// Adds up the counts of the cores that have shared a launch.
#include "simulator/meter/tallies.h"

static void add_accesses(struct access_sums *sum, const struct access_sums *part)
{
    profile_counts_add(&sum->counts, &part->counts);
    sum->counts.buffer_bytes = larger(sum->counts.buffer_bytes, part->counts.buffer_bytes);
    vote(&sum->counts.stride, &sum->stride_votes, part->counts.stride, part->stride_votes);
    sum->cycles += part->cycles;
    sum->needed_cycles += part->needed_cycles;
    sum->lines += part->lines;
    sum->l2_lines += part->l2_lines;
    sum->written_quarters += part->written_quarters;
    sum->atomic_turns += part->atomic_turns;
    sum->host_sectors += part->host_sectors;
    sum->is_unlisted |= part->is_unlisted;
    sum->is_local |= part->is_local;
    if (sample_rank(part->sample.cost, part->sample.block, part->sample.warp) >
        sample_rank(sum->sample.cost, sum->sample.block, sum->sample.warp))
        sum->sample = part->sample;
}

static void add_function(struct recorder *recorder, const struct function_tally *part)
{
    const struct function *function = part->plan->function;
    struct function_tally *sum = tally_of(recorder, function);
    sum->caller_line = (source_line)smaller(sum->caller_line, part->caller_line);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        if (sum != part) {
            sum->steps[i].runs += part->steps[i].runs;
            sum->steps[i].lanes += part->steps[i].lanes;
            sum->steps[i].jumps += part->steps[i].jumps;
            sum->steps[i].splits += part->steps[i].splits;
        }
        for (int is_shared = 0; is_shared < 2; is_shared++) {
            struct access_tally *access = part->accesses[i][is_shared];
            if (!access)
                continue;
            settle_repeats(access, is_shared);
            access->sum = access_tally(sum, i, is_shared);
            if (sum != part)
                add_accesses(&access->sum->sums, &access->sums);
            if (access->words && !access->sum->words)
                access->sum->words = words_of_line(recorder, function->code[i].line);
        }
    }
}

void recorder_add(struct recorder *sum, struct recorder *part)
{
    recorder_close_blocks(part);
    for (uint32_t i = 0; i < part->used.count; i++)
        add_function(sum, part->used.items[i]);
    if (sum == part)
        return;
    for (uint32_t i = 0; i < part->l1.count; i++)
        ARRAY_PUSH(sum->l1, part->l1.items[i]);
    for (uint32_t i = 0; i < part->l2.count; i++)
        ARRAY_PUSH(sum->l2, part->l2.items[i]);
    for (unsigned i = 0; part->has_atomics && i < ATOMIC_SECTORS; i++) {
        sum->atomic_turns[i] += part->atomic_turns[i];
        sum->float_turns[i] += part->float_turns[i];
    }
    words_add(sum, part);
    sum->warp_paths += part->warp_paths;
    sum->span = larger(sum->span, part->span);
    sum->shared_span = larger(sum->shared_span, part->shared_span);
    sum->has_barriers |= part->has_barriers;
    sum->has_atomics |= part->has_atomics;
}
