// Barriers that opened without some threads, which had branched past them and exited.
//
// Many correct kernels do that, so it must not end a speculative run. Each machine collects what it
// has seen, and the launch reports the lowest thread of each branch when it ends.
#include "simulator/execute/warp.h"

static bool comes_before(const struct skipped_barrier *a, const struct skipped_barrier *b)
{
    return a->block != b->block ? a->block < b->block : a->thread < b->thread;
}

static void add(struct skipped_barriers *list, struct skipped_barrier skip)
{
    uint32_t at = 0;
    while (at < list->count && list->items[at].branch != skip.branch)
        at++;
    if (at < list->count && comes_before(&skip, &list->items[at]))
        list->items[at] = skip;
    else if (at == list->count && at < COUNT_OF(list->items))
        list->items[list->count++] = skip;
}

void warp_note_leavers(struct warp *warp, const struct instruction *branch, uint32_t lanes)
{
    if (lanes)
        add(&warp->block->leavers,
            (struct skipped_barrier){.branch = branch->line,
                                     .block = warp->block->id.index,
                                     .thread = warp->id.index * WARP_SIZE + first_lane(lanes)});
}

void block_note_skips(struct block *block, source_line barrier)
{
    for (uint32_t i = 0; i < block->leavers.count; i++) {
        block->leavers.items[i].barrier = barrier;
        add(&block->warps[0].machine->skipped, block->leavers.items[i]);
    }
    block->leavers.count = 0;
}

void machine_take_skips(struct machine *machine, const struct machine *other)
{
    for (uint32_t i = 0; i < other->skipped.count; i++)
        add(&machine->skipped, other->skipped.items[i]);
}

void machine_report_skips(struct machine *machine)
{
    for (uint32_t i = 0; i < machine->skipped.count; i++) {
        machine->skipped.items[i].launch = machine->launch;
        events_report(machine->events, EVENT_BARRIER_SKIPPED, &machine->skipped.items[i]);
    }
}
