// __syncthreads() and its kin, and the numbered barriers of inline PTX.
#include "simulator/execute/warp.h"

static void give_result(const struct barrier *barrier, const struct group *group)
{
    enum barrier_action action = group->next->barrier.action;
    struct operand target = group->next->results[0];
    struct value *result = frame_value(group->frame, target);
    uint32_t bits = barrier->true_count;
    bool is_decided = !barrier->has_undefined;
    if (action == BARRIER_AND) {
        bits = barrier->false_count == 0;
        is_decided |= !bits;
    } else if (action == BARRIER_OR) {
        bits = barrier->true_count != 0;
        is_decided |= bits;
    }
    value_fill(result, bits, target.width, group->lanes);
    FOR_EACH_LANE(lane, is_decided ? 0 : group->lanes)
    value_set_undefined(result, lane, UINT64_MAX, barrier->origin);
}

static void release(struct block *block, uint32_t number)
{
    const struct barrier *barrier = &block->barriers[number];
    struct barrier_passed passed = {&block->id, barrier->first.line, .arrived = barrier->warps};
    uint32_t released_threads = 0;
    FOR_EACH_LANE(index, barrier->warps)
    {
        struct warp *warp = &block->warps[index];
        for (uint32_t i = 0; i < warp->group_count; i++) {
            struct group *group = &warp->groups[i];
            if (group->state != GROUP_AT_BARRIER || group->barrier != number)
                continue;
            if (group->next->result_count)
                give_result(barrier, group);
            group->next++;
            group->state = GROUP_READY;
            passed.released |= 1U << index;
            released_threads += lane_count(group->lanes);
        }
    }
    passed.is_whole_block = released_threads == block->live_threads;
    if (block->leavers.count && !barrier->expected)
        block_note_skips(block, passed.line);
    block->ready_warps |= passed.released;
    block->busy_barriers &= ~(1U << number);
    events_report(block->warps[0].machine->events, EVENT_BARRIER, &passed);
}

static bool is_complete(const struct block *block, const struct barrier *barrier)
{
    return barrier->waiting >= block->live_threads ||
           (barrier->expected && barrier->arrived >= barrier->expected);
}

void block_release_barriers(struct block *block)
{
    FOR_EACH_LANE(number, block->busy_barriers)
    if (is_complete(block, &block->barriers[number]))
        release(block, number);
}

static void count_predicates(struct barrier *barrier, const struct value *predicate, uint32_t lanes)
{
    uint32_t undefined = predicate->undefined & lanes;
    barrier->true_count += lane_count(predicate->predicate & lanes & ~undefined);
    barrier->false_count += lane_count(~predicate->predicate & lanes & ~undefined);
    if (undefined) {
        barrier->has_undefined = true;
        barrier->origin = predicate->detail->origins[first_lane(undefined)];
    }
}

void execute_barrier(struct warp *warp, const struct instruction *instruction)
{
    struct block *block = warp->block;
    struct site site = running_site(warp, instruction);
    uint32_t number = warp_value(warp, instruction->sources[0])->narrow[first_lane(site.lanes)] %
                      BARRIERS_PER_BLOCK;
    struct barrier *barrier = &block->barriers[number];
    if (!(block->busy_barriers >> number & 1)) {
        block->busy_barriers |= 1U << number;
        *barrier = (struct barrier){.first = site};
        barrier->expected =
            warp_value(warp, instruction->sources[1])->narrow[first_lane(site.lanes)];
    } else if (barrier->first.instruction != instruction && !barrier->expected &&
               instruction->barrier.aligned && barrier->first.instruction->barrier.aligned) {
        struct sync_error error = {SYNC_TWO_BARRIERS, barrier->first, .other = site};
        events_report(warp->machine->events, EVENT_SYNC_ERROR, &error);
    }

    // A barrier with a count takes a warp as 32 threads, however many it has left.
    barrier->arrived += site.lanes == warp->id.live ? WARP_SIZE : lane_count(site.lanes);
    barrier->warps |= 1U << warp->id.index;
    if (instruction->result_count)
        count_predicates(barrier, warp_value(warp, instruction->sources[2]), site.lanes);

    struct group group = {warp->running.frame, instruction + 1, site.lanes, GROUP_READY, number};
    if (instruction->barrier.action != BARRIER_ARRIVE) {
        group.next = instruction;
        group.state = GROUP_AT_BARRIER;
        barrier->waiting += lane_count(site.lanes);
    }
    if (!warp->group_count && group.state == GROUP_AT_BARRIER) {
        warp->groups[warp->group_count++] = group;
        block->ready_warps &= ~(1U << warp->id.index);
    } else {
        warp_add_group(warp, group);
    }
    if (is_complete(block, barrier))
        release(block, number);
}

static uint32_t collective_mask(const struct group *group)
{
    if (group->state != GROUP_AT_COLLECTIVE)
        return 0;
    return frame_value(group->frame, group->next->sources[0])->narrow[first_lane(group->lanes)];
}

// Blames a _sync call if there is one, and shows where the lanes that it waits for have gone.
_Noreturn void block_report_deadlock(struct block *block)
{
    for (uint32_t w = 0; w < block->warp_count; w++)
        warp_abandon_matrix(&block->warps[w]);
    struct sync_error error = {.kind = SYNC_DEADLOCK};
    for (uint32_t w = 0; w < block->warp_count; w++) {
        const struct warp *warp = &block->warps[w];
        for (uint32_t i = 0; i < warp->group_count; i++) {
            const struct group *group = &warp->groups[i];
            if (!error.site.warp || (!error.mask && collective_mask(group))) {
                error.site = group_site(warp, group, group->next);
                error.mask = collective_mask(group);
            }
        }
    }
    for (uint32_t w = 0; w < block->warp_count && !error.other.warp; w++) {
        const struct warp *warp = &block->warps[w];
        for (uint32_t i = 0; i < warp->group_count; i++) {
            const struct group *group = &warp->groups[i];
            bool is_missed = &warp->id == error.site.warp && group->lanes & error.mask;
            if (group->next != error.site.instruction && (is_missed || !error.mask)) {
                error.other = group_site(warp, group, group->next);
                error.other_mask = collective_mask(group);
            }
        }
    }
    struct machine *machine = block->warps[0].machine;
    events_report(machine->events, EVENT_SYNC_ERROR, &error);
    machine_stop(machine);
}
