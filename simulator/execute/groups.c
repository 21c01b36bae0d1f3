// Divergence: which of a warp's groups of lanes runs next.
//
// The innermost call goes first, and within it the earliest instruction. With the code laid out by
// decode/layout.c, lanes that are behind catch up with those ahead, and join them there.
#include "simulator/execute/warp.h"

void warp_add_group(struct warp *warp, struct group group)
{
    if (group.state <= GROUP_ASLEEP)
        warp->block->ready_warps |= 1U << warp->id.index;
    for (uint32_t i = 0; i < warp->group_count; i++) {
        struct group *other = &warp->groups[i];
        if (other->next == group.next && other->frame == group.frame &&
            other->state == group.state && other->barrier == group.barrier) {
            other->lanes |= group.lanes;
            return;
        }
    }
    warp->groups[warp->group_count++] = group;
}

static bool goes_before(const struct group *a, const struct group *b)
{
    if (a->frame->depth != b->frame->depth)
        return a->frame->depth > b->frame->depth;
    return a->frame == b->frame && a->next < b->next;
}

static struct group *earliest_ready(struct warp *warp)
{
    struct group *earliest = NULL;
    for (uint32_t i = 0; i < warp->group_count; i++) {
        struct group *group = &warp->groups[i];
        if (group->state == GROUP_READY && (!earliest || goes_before(group, earliest)))
            earliest = group;
    }
    return earliest;
}

bool warp_choose_group(struct warp *warp, const struct instruction **meeting)
{
    struct group *chosen = earliest_ready(warp);
    if (!chosen) {
        for (uint32_t i = 0; i < warp->group_count; i++)
            if (warp->groups[i].state == GROUP_ASLEEP)
                warp->groups[i].state = GROUP_READY;
        chosen = earliest_ready(warp);
    }
    if (!chosen) {
        warp->block->ready_warps &= ~(1U << warp->id.index);
        return false;
    }

    // Field by field: a wider copy would have to wait for the stores that just made the group.
    struct group *running = &warp->running;
    running->frame = chosen->frame;
    running->next = chosen->next;
    running->lanes = chosen->lanes;
    if (chosen != &warp->groups[--warp->group_count])
        *chosen = warp->groups[warp->group_count];
    *meeting = NULL;
    for (uint32_t i = warp->group_count; i-- > 0;) {
        struct group *other = &warp->groups[i];
        if (other->state != GROUP_READY || other->frame != running->frame)
            continue;
        if (other->next == running->next) {
            running->lanes |= other->lanes;
            *other = warp->groups[--warp->group_count];
        } else if (other->next > running->next && (!*meeting || other->next < *meeting)) {
            *meeting = other->next;
        }
    }
    warp->storage[STORAGE_POOL] = running->frame->pool;
    warp->storage[STORAGE_FRAME] = running->frame->registers;
    return true;
}

const struct group *warp_group_of(const struct warp *warp, uint32_t lane)
{
    const struct group *group = &warp->running;
    for (uint32_t i = 0; i < warp->group_count; i++)
        if (warp->groups[i].lanes & lane)
            group = &warp->groups[i];
    return group->lanes & lane & warp->id.live ? group : NULL;
}

uint32_t warp_ready_lanes(const struct warp *warp)
{
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < warp->group_count; i++)
        lanes |= warp->groups[i].state <= GROUP_ASLEEP ? warp->groups[i].lanes : 0;
    return lanes;
}

// Nobody waits for a thread that has exited.
void warp_exit_lanes(struct warp *warp)
{
    uint32_t lanes = warp->running.lanes;
    for (struct frame *frame = warp->running.frame, *caller; frame; frame = caller) {
        caller = frame->caller;
        frame_release_lanes(warp->machine, frame, lanes);
    }
    warp->id.live &= ~lanes;
    warp->machine->watch.has_changed = true;
    warp->block->live_threads -= lane_count(lanes);
    if (warp->group_count) {
        warp_abandon_matrix(warp);
        warp_complete_collectives(warp);
    }
    block_release_barriers(warp->block);
}
