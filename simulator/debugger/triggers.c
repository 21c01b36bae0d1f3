// Whether a moment is one that the debugger has asked for, and for which lane.
#include "simulator/debugger/stub.h"

static bool is_in_block(const struct site *site, struct thread_id thread)
{
    const struct block_id *block = site->warp->block;
    return !thread.launch ||
           (thread.launch == block->launch->serial && thread.block == block->index);
}

static uint32_t wanted_lanes(const struct site *site, struct thread_id thread)
{
    if (!thread.launch)
        return site->lanes;
    return is_in_block(site, thread) && site->warp->index == thread.index / WARP_SIZE
               ? site->lanes & 1U << thread.index % WARP_SIZE
               : 0;
}

static void copy_state(const struct region *region, uint32_t offset, uint32_t bytes, uint8_t *data,
                       uint8_t *defined)
{
    for (uint32_t i = 0; i < bytes; i++) {
        data[i] = offset + i < region->size ? region->bytes[offset + i] : 0;
        defined[i] = offset + i < region->size ? ~region_undefined_bits(region, offset + i, 1) : 0;
    }
}

static bool touches(const struct trigger *trigger, const struct access *access, uint32_t offset)
{
    const struct region *region = access->region;
    uint64_t start = trigger->start - region->address, bytes = trigger->bytes;
    if (trigger->only_undefined) {
        bytes = element_size(region->label, access->site.instruction);
        start = trigger->start * bytes;
    }
    return offset < start + bytes && offset + access->bytes > start &&
           (!trigger->only_undefined ||
            (start + bytes <= region->size &&
             region_first_undefined(region, start, bytes) < start + bytes));
}

void triggers_note_access(struct stub *stub, const struct access *access)
{
    const struct region *region = access->region;
    bool is_atomic =
        access->kind == ACCESS_ATOMIC && access->site.instruction->memory.atomic != ATOMIC_MBARRIER;
    stub->machine->changing_lanes &= ~access->site.lanes;
    for (uint32_t i = 0; i < stub->order->trigger_count; i++) {
        const struct trigger *trigger = &stub->triggers[i];
        bool is_wanted = (trigger->on_read && access->kind != ACCESS_WRITE) ||
                         (trigger->on_write && access->kind != ACCESS_READ);
        if (trigger->kind != TRIGGER_ACCESS || !is_wanted ||
            (!trigger->only_undefined && trigger->start - region->address >= region->size) ||
            !is_in_block(&access->site, trigger->owner) ||
            (trigger->source_line && trigger->source_line != line_number(access->site.line)))
            continue;
        uint32_t lanes = 0;
        FOR_EACH_LANE(lane, wanted_lanes(&access->site, trigger->thread))
        if (touches(trigger, access, access->offsets[lane]))
            lanes |= 1U << lane;
        if (!lanes)
            continue;
        struct noted_access noted = {
            i,         lanes,
            region,    access->kind != ACCESS_READ,
            is_atomic, .bytes = (uint32_t)smaller(access->bytes, MAX_ACCESS_BYTES)};
        memcpy(noted.offsets, access->offsets, sizeof noted.offsets);
        FOR_EACH_LANE(lane, lanes)
        copy_state(region, noted.offsets[lane], noted.bytes, noted.old[lane],
                   noted.old_defined[lane]);
        ARRAY_PUSH(stub->accesses, noted);
    }
}

static bool has_changed(const struct noted_access *noted, unsigned lane,
                        const struct trigger *trigger)
{
    uint8_t data[MAX_ACCESS_BYTES], defined[MAX_ACCESS_BYTES];
    copy_state(noted->region, noted->offsets[lane], noted->bytes, data, defined);
    for (uint32_t i = 0; i < noted->bytes; i++)
        if (noted->region->address + noted->offsets[lane] + i - trigger->start < trigger->bytes &&
            (defined[i] != noted->old_defined[lane][i] ||
             (data[i] ^ noted->old[lane][i]) & defined[i]))
            return true;
    return false;
}

// Of the lanes that store in one place, the last has its way. An atomic that changes nothing, such
// as an atomicCAS that fails, only reads.
static uint32_t test_access(const struct stub *stub, const struct noted_access *noted,
                            struct stop *stop)
{
    const struct trigger *trigger = &stub->triggers[noted->trigger];
    uint32_t writers = !noted->writes     ? 0
                       : noted->is_atomic ? noted->lanes & stub->machine->changing_lanes
                                          : noted->lanes;
    uint32_t lanes = trigger->on_read && !(trigger->on_write && writers) ? noted->lanes : writers;
    FOR_EACH_LANE(lane, lanes)
    {
        if (trigger->only_changes && !has_changed(noted, lane, trigger))
            continue;
        stop->address = noted->region->address + noted->offsets[lane];
        stop->bytes = noted->bytes;
        stop->has_written = writers >> lane & 1;
        memcpy(stop->old, noted->old[lane], sizeof stop->old);
        memcpy(stop->old_defined, noted->old_defined[lane], sizeof stop->old_defined);
        uint32_t same = lanes & lanes_that_hold(noted->offsets, noted->offsets[lane]);
        return 1U << (WARP_SIZE - 1 - __builtin_clz(same));
    }
    return 0;
}

static uint32_t test_breakpoint(const struct stub *stub, const struct trigger *trigger,
                                const struct site *site, struct hit *hit)
{
    const struct warp *warp = (const struct warp *)site->warp;
    if (trigger->address != address_of(warp->running.frame->function, site->instruction))
        return 0;
    uint32_t lanes = wanted_lanes(site, trigger->thread);
    if (!lanes || !trigger->condition.count)
        return lanes;
    const struct lane_values *values =
        evaluate(stub, &trigger->condition, (struct viewpoint){warp, &warp->running, lanes});
    uint32_t failed = lanes & (values->unreadable | values->divided_by_zero) & ~values->undefined;
    uint32_t holding = true_lanes(values) & lanes & ~failed & ~values->undefined;
    hit->has_failed = failed && !holding;
    return holding ? holding : failed;
}

static uint32_t test_step(const struct stub *stub, const struct trigger *trigger,
                          const struct site *site, const struct hit *hit)
{
    uint32_t lanes = wanted_lanes(site, trigger->thread);
    if (!lanes)
        return trigger->outlives_thread && thread_has_ended(stub, trigger->thread) ? site->lanes
                                                                                   : 0;
    if (hit->depth == trigger->depth)
        return trigger->line && hit->line != trigger->line ? lanes : 0;
    return hit->depth < trigger->depth || trigger->enters_calls ? lanes : 0;
}

// Returns whether to stop.
static bool take_hit(struct stub *stub, struct site site, uint32_t trigger, uint32_t lanes,
                     struct hit *hit)
{
    if (!lanes)
        return false;
    site.lanes = lanes;
    hit->time = stub->time;
    hit->trigger = trigger;
    hit->lanes = lanes;
    hit->thread = site_thread_id(&site);
    if (stub->order->collects)
        ARRAY_PUSH(stub->hits, *hit);
    return !stub->order->collects;
}

bool triggers_test(struct stub *stub, const struct site *site, struct stop *stop)
{
    const struct mark *mark = site->instruction->mark.planned;
    const struct frame *frame = ((const struct warp *)site->warp)->running.frame;
    struct hit *hit = &stop->hit;
    *hit = (struct hit){.depth = frame->depth * DEPTH_OF_CALL + mark->depth, .line = mark->line};
    for (uint32_t i = 0; i < stub->accesses.count; i++) {
        const struct noted_access *noted = &stub->accesses.items[i];
        if (take_hit(stub, *site, noted->trigger, test_access(stub, noted, stop), hit))
            return true;
    }
    for (uint32_t i = 0; mark->kind == MARK_STATEMENT && i < stub->order->trigger_count; i++) {
        const struct trigger *trigger = &stub->triggers[i];
        hit->has_failed = false;
        uint32_t lanes = trigger->kind == TRIGGER_STEP ? test_step(stub, trigger, site, hit)
                         : trigger->kind == TRIGGER_BREAKPOINT
                             ? test_breakpoint(stub, trigger, site, hit)
                             : 0;
        if (take_hit(stub, *site, i, lanes, hit))
            return true;
    }
    return false;
}
