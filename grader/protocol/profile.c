#include "grader/protocol/profile.h"

void profile_counts_add(struct profile_counts *sum, const struct profile_counts *part)
{
    sum->times += part->times;
    sum->threads += part->threads;
    sum->bytes += part->bytes;
    sum->thread_bytes += part->thread_bytes;
    sum->overlapped_bytes += part->overlapped_bytes;
    sum->sectors += part->sectors;
    sum->needed_sectors += part->needed_sectors;
    sum->aligned_sectors += part->aligned_sectors;
    sum->passes += part->passes;
    sum->needed_passes += part->needed_passes;
    sum->cycles += part->cycles;
    sum->needed_cycles += part->needed_cycles;
    sum->divergent += part->divergent;
    sum->flops += part->flops;
    sum->double_flops += part->double_flops;
    sum->tensor_multiply_adds += part->tensor_multiply_adds;
    sum->dram_bytes += part->dram_bytes;
    if (part->scratch_bytes > sum->scratch_bytes)
        sum->scratch_bytes = part->scratch_bytes;
    if (part->widest > sum->widest)
        sum->widest = part->widest;
}
