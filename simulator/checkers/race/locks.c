// Either of two threads may get a lock first. So each needs both its fences, although the one order
// that is run shows only the release of the first and the acquire of the second.
#include "simulator/checkers/race/cells.h"

void locks_note_swap(struct race_checker *checker, const struct access *access, unsigned lane,
                     epoch own)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    struct critical_section *section = &checker->warp->section;
    *section = (struct critical_section){.lock = access->region->address + access->offsets[lane],
                                         .taken = own + (epoch)lane};
    checker->warp->under_lock.later = 0;
    if (is_acquire(memory))
        locks_note_acquire(checker, scope_of(memory), access->site.line);
}

void locks_note_acquire(struct race_checker *checker, enum scope scope, source_line line)
{
    struct critical_section *section = &checker->warp->section;
    for (; scope < SCOPE_COUNT; scope++)
        if (!section->fences[scope].time)
            section->fences[scope] = (struct fence){checker->now, .line = line};
}

static enum scope scope_between(const struct race_checker *checker, epoch old)
{
    return history_record(checker, old)->block == checker->block->index ? SCOPE_BLOCK
                                                                        : SCOPE_DEVICE;
}

// Whether the thread of epoch `old` made that access with the lock in hand, and no fence yet.
static bool was_unfenced(const struct race_checker *checker, const struct critical_section *section,
                         epoch old)
{
    const struct access_record *taker = history_record(checker, section->taken),
                               *record = history_record(checker, old);
    epoch fenced = section->fences[scope_between(checker, old)].time;
    return taker->block == record->block && taker->warp == record->warp &&
           (section->taken & LANE_MASK) == (old & LANE_MASK) && section->taken < old &&
           old < (fenced ? fenced : section->given_back);
}

void locks_check_pair(struct race_checker *checker, struct conflict conflict)
{
    const struct critical_section *own = &checker->warp->section;
    if ((own->taken & LANE_MASK) != (conflict.later & LANE_MASK) || !checker->graph.is_in_use ||
        conflict.earlier < checker->operation_start ||
        conflict.region->address + conflict.offset == own->lock)
        return;
    const struct sync_graph *graph = &checker->graph;
    for (uint32_t i = 0; i < smaller(graph->section_count, REMEMBERED_SECTIONS); i++) {
        const struct critical_section *section = &graph->sections[i];
        if (section->lock != own->lock || !was_unfenced(checker, section, conflict.earlier))
            continue;
        const struct fence *narrow = &section->fences[SCOPE_BLOCK];
        bool has_narrow_fence = narrow->time && narrow->time <= conflict.earlier;
        conflict.flaw = has_narrow_fence ? FLAW_BLOCK_FENCE : FLAW_LOCK_NOT_ACQUIRED;
        conflict.flaw_line =
            has_narrow_fence ? narrow->line : history_record(checker, section->taken)->line;
        report_race(checker, &conflict);
        return;
    }
    // One with another block asks more of the release than one within this block.
    struct conflict *kept = &checker->warp->under_lock;
    if (!kept->later ||
        scope_between(checker, conflict.earlier) <= scope_between(checker, kept->earlier))
        *kept = conflict;
}

static void check_release(struct race_checker *checker, const struct access *access)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    const struct warp_order *warp = checker->warp;
    struct conflict conflict = warp->under_lock;
    if (!conflict.later ||
        !find_signal(checker, conflict.earlier, warp->section.lock, conflict.later))
        return;
    enum scope scope = scope_between(checker, conflict.earlier);
    conflict.flaw_line = access->site.line;
    if (scope < scope_of(memory)) {
        conflict.flaw = FLAW_BLOCK_ATOMIC;
    } else if (memory->order >= ORDER_RELEASE || warp->fences[scope].time > conflict.later) {
        return;
    } else if (warp->fences[SCOPE_BLOCK].time > conflict.later) {
        conflict.flaw = FLAW_BLOCK_FENCE;
        conflict.flaw_line = warp->fences[SCOPE_BLOCK].line;
    } else {
        conflict.flaw = FLAW_LOCK_NOT_RELEASED;
    }
    report_race(checker, &conflict);
}

void locks_note_write(struct race_checker *checker, const struct access *access, uint32_t lanes,
                      epoch own)
{
    struct critical_section *section = &checker->warp->section;
    unsigned lane = section->taken & LANE_MASK;
    if (!section->taken || !(lanes >> lane & 1) ||
        access->region->address + access->offsets[lane] != section->lock)
        return;
    if (gives_lock_back(checker, access, lane)) {
        check_release(checker, access);
        section->given_back = own;
        struct sync_graph *graph = &checker->graph;
        epoch fenced = section->fences[SCOPE_DEVICE].time;
        if (!fenced || fenced > section->taken + EPOCH_STEP)
            graph->sections[graph->section_count++ % REMEMBERED_SECTIONS] = *section;
    }
    section->taken = 0;
}
