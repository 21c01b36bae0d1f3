// Calls and returns. Each call has registers of its own, and a part of every lane's stack.
#include <string.h>

#include "simulator/execute/warp.h"

// A GPU gives a thread 1 KiB of stack unless asked for more, but its frames are smaller than ours.
enum {
    USUAL_CALL_DEPTH = 1024,
    USUAL_STACK_BYTES = 1 << 20,
    SMALLEST_GPU_FRAME = 8,
    FRAME_GROWTH = 16
};

static const struct label STACK_LABEL = {.kind = REGION_LOCAL};
static const struct label REGISTER_LABEL = {.kind = REGION_REGISTER};

// Keeps the first `used` bytes of each lane.
static void grow_stack(struct warp *warp, uint32_t used, uint32_t needed)
{
    struct region old = warp->stack;
    uint32_t old_stride = warp->stack_stride;
    warp->stack_stride = (uint32_t)larger(needed, 2 * (uint64_t)old_stride);
    region_create(&warp->stack, &STACK_LABEL, (uint64_t)warp->stack_stride * WARP_SIZE);
    for (uint64_t lane = 0; used && lane < WARP_SIZE; lane++)
        region_copy(&warp->stack, lane * warp->stack_stride, &old, lane * old_stride, used);
    region_destroy(&old);
}

static struct function_state *state_of(struct machine *machine, const struct function *function)
{
    while (machine->functions.count <= function->number)
        ARRAY_PUSH(machine->functions, (struct function_state){0});
    struct function_state *state = &machine->functions.items[function->number];
    if (!state->pool)
        state->pool = memcpy(allocate_aligned(function->pool_bytes + sizeof(struct value)),
                             function->pool, function->pool_bytes);
    return state;
}

struct frame *warp_push_frame(struct warp *warp, struct function *function, struct frame *caller,
                              uint32_t lanes)
{
    struct function_state *state = state_of(warp->machine, function);
    struct frame *frame = state->spare_frames;
    if (frame) {
        state->spare_frames = frame->caller;
    } else {
        frame = allocate(1, sizeof *frame);
        frame->registers = allocate_aligned(function->register_bytes + sizeof(struct value));
    }
    *frame = (struct frame){function, frame->registers, state->pool, caller, .lanes = lanes};
    if (caller) {
        frame->depth = caller->depth + 1;
        frame->stack_offset = caller->stack_offset + caller->function->stack_bytes;
    }
    frame_place_windows(frame);

    if (frame->stack_offset + function->stack_bytes > warp->stack_stride)
        grow_stack(warp, caller ? warp->stack_stride : 0,
                   frame->stack_offset + function->stack_bytes);
    FOR_EACH_LANE(lane, function->stack_bytes ? lanes : 0)
    region_poison(&warp->stack, stack_position(warp, frame, lane, 0), function->stack_bytes);

    for (uint32_t i = 0; i < function->unset_registers.count; i++) {
        struct operand unset = function->unset_registers.items[i];
        value_unset(frame_value(frame, unset), unset.width,
                    (struct origin){&REGISTER_LABEL, .index = (uint32_t)hash_bytes(
                                                         function->address, &i, sizeof i)});
        if (warp->machine->takes_all_as_defined)
            frame_value(frame, unset)->undefined = 0;
    }
    return frame;
}

void frame_release_lanes(struct machine *machine, struct frame *frame, uint32_t lanes)
{
    frame->lanes &= ~lanes;
    if (!frame->lanes) {
        struct function_state *state = &machine->functions.items[frame->function->number];
        frame->caller = state->spare_frames;
        state->spare_frames = frame;
    }
}

struct frame_part {
    const struct frame *frame;
    const struct frame_slice *slices;
};

static void pass_values(struct warp *warp, struct frame_part to, struct frame_part from,
                        uint32_t count, uint32_t lanes)
{
    for (uint32_t i = 0; i < count; i++)
        FOR_EACH_LANE(lane, lanes)
    region_copy(&warp->stack, stack_position(warp, to.frame, lane, to.slices[i].offset),
                &warp->stack, stack_position(warp, from.frame, lane, from.slices[i].offset),
                smaller(to.slices[i].bytes, from.slices[i].bytes));
}

// The driver makes room for the calls that it can foresee, so only a function's earlier calls of
// itself count.
static bool recursion_overflows(const struct frame *caller, const struct function *callee,
                                uint64_t limit)
{
    uint64_t each = callee->resources.frame_bytes, bytes = 0;
    if (caller->depth * each <= limit)
        return false;
    for (; caller; caller = caller->caller)
        bytes += caller->function == callee ? each : 0;
    return bytes > limit;
}

static void call_function(struct warp *warp, const struct instruction *instruction,
                          struct function *callee, uint32_t lanes)
{
    struct frame *caller = warp->running.frame;
    const struct call *call = &instruction->call;
    if (!callee || callee->syntax->is_kernel ||
        callee->syntax->parameter_count != call->argument_count ||
        callee->syntax->result_count < call->result_count ||
        !(callee->is_decoded || function_is_builtin(callee)))
        warp_halt(warp, instruction, lanes, HALT_BAD_CALL, NULL);
    if (function_is_builtin(callee)) {
        execute_builtin(warp, instruction, callee->syntax->name, lanes);
        warp_add_group(warp, (struct group){caller, instruction + 1, lanes, .state = GROUP_READY});
        return;
    }
    uint64_t limit = warp->machine->stack_limit;
    if (caller->depth >= larger(USUAL_CALL_DEPTH, limit / SMALLEST_GPU_FRAME) ||
        caller->stack_offset > larger(USUAL_STACK_BYTES, limit * FRAME_GROWTH) ||
        recursion_overflows(caller, callee, limit))
        warp_halt(warp, instruction, lanes, HALT_STACK, NULL);

    struct frame *frame = warp_push_frame(warp, callee, caller, lanes);
    if (!frame_has_windows(frame))
        warp_halt(warp, instruction, lanes, HALT_STACK, NULL);
    frame->call = instruction;
    frame->caller_line = running_site(warp, instruction).line;
    pass_values(warp, (struct frame_part){frame, callee->parameters},
                (struct frame_part){caller, call->arguments}, call->argument_count, lanes);
    warp_add_group(warp, (struct group){frame, callee->code, lanes, .state = GROUP_READY});
}

void execute_call(struct warp *warp, const struct instruction *instruction)
{
    if (instruction->call.callee) {
        call_function(warp, instruction, instruction->call.callee, warp->running.lanes);
        return;
    }
    const struct value *pointer = warp_value(warp, instruction->sources[0]);
    if (pointer->undefined & warp->running.lanes)
        report_undefined_use(warp, instruction, USE_ADDRESS, pointer);
    for (uint32_t rest = warp->running.lanes; rest;) {
        uint64_t address = pointer->wide[first_lane(rest)];
        uint32_t lanes = 0;
        FOR_EACH_LANE(lane, rest)
        lanes |= (uint32_t)(pointer->wide[lane] == address) << lane;
        call_function(warp, instruction, program_function_at(warp->machine->program, address),
                      lanes);
        rest &= ~lanes;
    }
}

void execute_return(struct warp *warp)
{
    struct frame *frame = warp->running.frame;
    uint32_t lanes = warp->running.lanes;
    const struct call *call = &frame->call->call;
    pass_values(warp, (struct frame_part){frame->caller, call->results},
                (struct frame_part){frame, frame->function->results}, call->result_count, lanes);
    warp_add_group(warp,
                   (struct group){frame->caller, frame->call + 1, lanes, .state = GROUP_READY});
    frame_release_lanes(warp->machine, frame, lanes);
}
