// Proves that a kernel can never end, without a budget.
//
// When no block has ended for a whole tick, the warps are watched. If memory stays as it is, and
// each warp either cannot run or comes back to a state that it was in before, nothing new can ever
// happen. A long loop never repeats a state, and to read the clock counts as a change.
#include <stdlib.h>

#include "simulator/execute/warp.h"

// Enough turns for lanes that spin to give way to the other lanes of their warp several times.
// Then the watch is given up until the next tick.
enum { MAX_WATCHED_TURNS = 512 };

static bool store_changes_memory(const struct access *access)
{
    const struct instruction *store = access->site.instruction;
    size_t bytes = store->memory.element_bytes;
    for (unsigned i = 0; i < store->memory.element_count; i++) {
        FOR_EACH_LANE(lane, access->site.lanes)
        {
            uint64_t bits = value_lane(access->stored[i], store->sources[i + 1].width, lane);
            if (memcmp(access->region->bytes + access->offsets[lane] + i * bytes, &bits, bytes) !=
                0)
                return true;
        }
    }
    return false;
}

static bool takes_lock(const struct access *access)
{
    enum atomic_operation atomic = access->site.instruction->memory.atomic;
    return access->kind == ACCESS_ATOMIC &&
           (atomic == ATOMIC_COMPARE_AND_SWAP || atomic == ATOMIC_EXCHANGE);
}

// The memory that others are likeliest to change says most about what a loop waits for.
static int reach_of(const struct label *label)
{
    if (!label || label->kind == REGION_PARAMETERS || label->kind == REGION_CONSTANT)
        return 0;
    if (label->kind == REGION_SHARED || label->kind == REGION_DYNAMIC_SHARED)
        return 1;
    return 2 + (label->kind == REGION_MANAGED) + 2 * (label->kind == REGION_PINNED);
}

static void on_access(void *state, const void *event)
{
    struct watch *watch = state;
    const struct access *access = event;
    if (access->kind == ACCESS_WRITE) {
        watch->has_changed = watch->has_changed || store_changes_memory(access);
        return;
    }
    const struct label *label = access->region->label;
    bool is_poll = access->site.instruction->memory.order != ORDER_PLAIN;
    if (is_poll && reach_of(label) > reach_of(watch->poll.label))
        watch->poll = (struct poll){access->site, label,
                                    access->offsets[first_lane(access->site.lanes)] /
                                        element_size(label, access->site.instruction),
                                    takes_lock(access)};
}

void deadlock_stop_watching(struct machine *machine)
{
    if (machine->watch.is_on) {
        machine->events->listeners[EVENT_ACCESS].count--;
        machine->events->listeners[EVENT_SHARED_ACCESS].count--;
    }
    machine->watch.is_on = false;
}

void deadlock_tick(struct machine *machine)
{
    struct watch *watch = &machine->watch;
    bool is_stalled = watch->blocks_ended == machine->blocks_ended;
    watch->blocks_ended = machine->blocks_ended;
    if (!machine->is_program || !is_stalled || watch->is_on)
        return;
    *watch = (struct watch){
        .is_on = true, .serial = watch->serial + 1, .blocks_ended = machine->blocks_ended};
    events_listen(machine->events, EVENT_ACCESS, on_access, watch);
    events_listen(machine->events, EVENT_SHARED_ACCESS, on_access, watch);
}

// A sum, since the groups lie in no particular order.
static uint64_t hash_state(const struct warp *warp)
{
    uint64_t sum = hash_bytes(0, warp->stack.bytes, warp->stack.size);
    for (uint32_t i = 0; i < warp->group_count; i++) {
        const struct group *group = &warp->groups[i];
        uint64_t hash = hash_bytes((uintptr_t)group->next, &group->lanes, sizeof group->lanes);
        for (const struct frame *frame = group->frame; frame; frame = frame->caller)
            hash = hash_bytes(hash + (uintptr_t)frame->call, frame->registers,
                              frame->function->register_bytes);
        sum += hash;
    }
    return sum;
}

void deadlock_watch_warp(struct warp *warp, bool ends_turn)
{
    struct watch *watch = &warp->machine->watch;
    struct watched_warp *watched = &warp->watched;
    if (watched->serial != watch->serial)
        *watched = (struct watched_warp){.serial = watch->serial};
    watched->lanes_run |= warp->running.lanes;
    watched->turns += ends_turn;
    watch->has_changed |= watched->turns > MAX_WATCHED_TURNS;
    if (ends_turn && !watched->repeats && !watch->has_changed) {
        uint64_t state = hash_state(warp);
        watched->repeats =
            state == watched->state && !(warp_ready_lanes(warp) & ~watched->lanes_run);
        // Brent's method: a cycle may have a stretch that leads into it.
        if ((watched->turns & (watched->turns - 1)) == 0) {
            watched->state = state;
            watched->lanes_run = 0;
        }
    }
    if (watch->has_changed)
        deadlock_stop_watching(warp->machine);
}

static bool is_stuck(const struct machine *machine, const struct block *block)
{
    for (uint32_t w = 0; block->live_threads && w < block->warp_count; w++) {
        const struct watched_warp *watched = &block->warps[w].watched;
        bool has_run = watched->serial == machine->watch.serial;
        if (has_run ? !watched->repeats : block->ready_warps >> w & 1)
            return false;
    }
    return true;
}

void deadlock_check(struct machine *machine, uint64_t blocks_outside)
{
    const struct watch *watch = &machine->watch;
    if (!watch->loop.warp) // nothing has gone round, as when the last block has just ended
        return;
    for (uint32_t slot = 0; slot < machine->window; slot++)
        if (!is_stuck(machine, machine->blocks[slot]))
            return;

    struct deadlock deadlock = {machine_positions(machine, machine->launch), watch->poll,
                                watch->loop, blocks_outside};
    events_report(machine->events, EVENT_DEADLOCK, &deadlock);
    free(deadlock.positions.all.items);
    machine_stop(machine);
}
