// Finds a thread among the resident blocks, and the memory that its addresses mean.
#include "simulator/debugger/stub.h"

enum { MAX_LOOK_AHEAD = 64 };

struct viewpoint viewpoint_of(const struct stub *stub, struct thread_id thread)
{
    const struct machine *machine = stub->machine;
    struct viewpoint viewpoint = {.lanes = 1U << thread.index % WARP_SIZE};
    if (!machine->launch || machine->launch->serial != thread.launch)
        return viewpoint;
    for (uint32_t slot = 0; slot < machine->window; slot++) {
        const struct block *block = machine->blocks[slot];
        if (!block || block->id.index != thread.block || !block->live_threads ||
            thread.index / WARP_SIZE >= block->warp_count)
            continue;
        viewpoint.warp = &block->warps[thread.index / WARP_SIZE];
        viewpoint.group = warp_group_of(viewpoint.warp, viewpoint.lanes);
    }
    return viewpoint;
}

static bool is_to_come(const struct stub *stub, struct thread_id thread)
{
    const struct machine *machine = stub->machine;
    return thread.launch > machine->launch_count ||
           (machine->launch && thread.launch == machine->launch->serial &&
            thread.block >= stub->blocks_begun);
}

bool thread_has_ended(const struct stub *stub, struct thread_id thread)
{
    return !is_to_come(stub, thread) && !viewpoint_of(stub, thread).group;
}

code_address address_of(const struct function *function, const struct instruction *instruction)
{
    return function->module->plan.address + function->marked->offsets[instruction - function->code];
}

// Lanes that wait after a jump are on their way to a statement, through code of no certain line.
static const struct instruction *coming_statement(const struct instruction *next)
{
    const struct instruction *at = next;
    for (int steps = 0; steps < MAX_LOOK_AHEAD; steps++) {
        if (at->operation == OP_MARK && at->mark.planned->kind == MARK_STATEMENT)
            return at;
        if (at->operation == OP_BRANCH && !at->source_count)
            at = at->branch.target;
        else if (at->operation == OP_MARK || at->operation == OP_COMPUTE)
            at++;
        else
            break;
    }
    return next;
}

static enum thread_status status_of(struct viewpoint viewpoint)
{
    if (viewpoint.group == &viewpoint.warp->running)
        return THREAD_ACTIVE;
    if (viewpoint.group->state == GROUP_AT_BARRIER)
        return THREAD_AT_BARRIER;
    return viewpoint.group->state >= GROUP_AT_COLLECTIVE ? THREAD_AT_COLLECTIVE : THREAD_READY;
}

void thread_describe(const struct stub *stub, struct thread_id thread, struct thread_state *state)
{
    struct viewpoint viewpoint = viewpoint_of(stub, thread);
    *state =
        (struct thread_state){.status = is_to_come(stub, thread) ? THREAD_TO_COME : THREAD_ENDED};
    if (!viewpoint.group)
        return;
    const struct frame *frame = viewpoint.group->frame;
    const struct instruction *at = viewpoint.group->next;
    state->status = status_of(viewpoint);
    state->depth = frame->depth;
    if (at > frame->function->code && at[-1].operation == OP_CALL && at[-1].call.result_count)
        state->result_address =
            LOCAL_BASE + STACK_START + frame->stack_offset + at[-1].call.results->offset;
    if (state->status == THREAD_READY)
        at = coming_statement(at);
    for (; frame && state->frame_count < MAX_FRAMES; at = frame->call, frame = frame->caller)
        state->frames[state->frame_count++] = address_of(frame->function, at);
}

static struct memory_place find_local(const struct warp *warp, unsigned lane, uint64_t address)
{
    const struct group *group = warp_group_of(warp, 1U << lane);
    uint64_t own = (uint64_t)lane * warp->stack_stride, base = LOCAL_BASE + STACK_START;
    if (!group || !warp->stack_stride)
        return (struct memory_place){0};
    if (address - base < warp->stack_stride)
        return (struct memory_place){&warp->stack, warp->stack.label, base, warp->stack_stride,
                                     own};
    struct stack_place place = find_in_frames(group->frame, (uint32_t)address);
    return (struct memory_place){place.label ? &warp->stack : NULL, place.label,
                                 address - (uint64_t)place.offset, place.bytes, own + place.start};
}

struct memory_place memory_find(const struct stub *stub, const struct warp *warp, unsigned lane,
                                uint64_t address)
{
    if (warp && address >> 32 == LOCAL_BASE >> 32)
        return find_local(warp, lane, address);
    const struct region *region = warp
                                      ? warp_find_region(warp, address)
                                      : address_space_find(stub->machine->program->memory, address);
    return region ? (struct memory_place){region, region->label, region->address,
                                          .bytes = region->size}
                  : (struct memory_place){0};
}

static uint64_t read_indices(const struct warp *warp, unsigned lane, uint64_t offset,
                             uint64_t bytes, uint8_t *data)
{
    const struct launch *launch = warp->machine->launch;
    uint32_t indices[4][3];
    for (int axis = 0; axis < 3; axis++) {
        indices[0][axis] = warp->machine->thread_indices[warp->id.index][axis][lane];
        indices[1][axis] = warp->block->coordinates[axis];
        indices[2][axis] = launch->block[axis];
        indices[3][axis] = launch->grid[axis];
    }
    bytes = offset < sizeof indices ? smaller(bytes, sizeof indices - offset) : 0;
    memcpy(data, (const uint8_t *)indices + (bytes ? offset : 0), bytes);
    return bytes;
}

uint64_t memory_read(const struct stub *stub, const struct warp *warp, unsigned lane,
                     uint64_t address, uint64_t bytes, uint8_t *data, uint8_t *defined)
{
    memset(defined, UINT8_MAX, bytes);
    if (warp && address >= INDICES_ADDRESS)
        return read_indices(warp, lane, address - INDICES_ADDRESS, bytes, data);
    struct memory_place place = memory_find(stub, warp, lane, address);
    const struct region *region = place.region;
    uint64_t offset = address - place.start;
    // While host code runs, a checker may have locked the pages that it shares with the device.
    if (!region || region->freed || offset >= place.bytes ||
        (!stub->machine->launch && region_is_host_visible(region)))
        return 0;
    bytes = smaller(bytes, place.bytes - offset);
    memcpy(data, region->bytes + place.offset + offset, bytes);
    if (region->undefined_count)
        memcpy(defined, region->defined + place.offset + offset, bytes);
    return bytes;
}
