// The values that come from the launch: special registers, and the kernel's parameters.
#include <string.h>

#include "simulator/execute/warp.h"

// A cycle passes with each instruction. For a warp that keeps reading the clock, as a delay loop
// does, its own time also runs ahead by a share of what it has waited: a second takes a thousand
// turns of the loop, and ends at most 2% late.
static uint64_t read_clock(struct warp *warp, const struct instruction *instruction)
{
    const uint64_t patience = 64, share = 64, longest_step = 1 << 22;
    struct machine *machine = warp->machine;
    struct warp_clock *clock = &warp->clock;
    machine_need_serial_run(machine);
    uintptr_t reader = (uintptr_t)instruction ^ (uintptr_t)warp->running.frame->call;
    // A loop may read it in two places. But after a long run in one, the other begins a new delay.
    if (reader != clock->readers[0]) {
        if (reader != clock->readers[1] || clock->streak > patience)
            *clock = (struct warp_clock){
                clock->waited, {clock->readers[0]}, .waited_before = clock->waited};
        clock->readers[1] = clock->readers[0];
        clock->readers[0] = reader;
        clock->streak = 0;
    }
    clock->streak++;
    if (++clock->reads > patience)
        clock->waited +=
            smaller((clock->waited - clock->waited_before) / share + patience, longest_step);
    machine->longest_wait = larger(machine->longest_wait, clock->waited);
    machine->watch.has_changed = true;
    return machine->instructions + machine->overhead + clock->waited;
}

void execute_sleep(struct warp *warp, const struct instruction *instruction)
{
    const uint64_t longest = 1000000; // as PTX says
    machine_need_serial_run(warp->machine);
    uint64_t nanoseconds =
        warp_value(warp, instruction->sources[0])->narrow[first_lane(warp->running.lanes)];
    warp->clock.waited += smaller(nanoseconds, longest) * (CLOCK_KILOHERTZ / 1000) / 1000;
    warp->machine->longest_wait = larger(warp->machine->longest_wait, warp->clock.waited);
}

static uint64_t uniform_special(struct warp *warp, const struct instruction *instruction)
{
    const struct machine *machine = warp->machine;
    const struct launch *launch = machine->launch;
    uint32_t detail = instruction->special.detail;
    switch (instruction->special.which) {
    case SPECIAL_BLOCK_SIZE:
        return launch->block[detail];
    case SPECIAL_BLOCK_INDEX:
        return warp->block->coordinates[detail];
    case SPECIAL_GRID_SIZE:
        return launch->grid[detail];
    case SPECIAL_WARP:
        return warp->id.index;
    case SPECIAL_WARP_LIMIT:
        return MAX_BLOCK_WARPS;
    case SPECIAL_MULTIPROCESSOR:
        machine_need_serial_run(warp->machine);
        return warp->block->id.slot % warp->machine->program->multiprocessors;
    case SPECIAL_MULTIPROCESSOR_COUNT:
        return warp->machine->program->multiprocessors;
    case SPECIAL_GRID_ID:
        return launch->serial;
    case SPECIAL_ACTIVE_LANES:
        return warp->running.lanes;
    case SPECIAL_CLOCK:
        return read_clock(warp, instruction) >> detail;
    case SPECIAL_NANOSECONDS:
        return read_clock(warp, instruction) * 1000 / (CLOCK_KILOHERTZ / 1000) >> detail;
    case SPECIAL_STEP:
        return ++warp->machine->step_count;
    case SPECIAL_WORKSPACE_HIGH:
        return launch->workspace >> 32;
    case SPECIAL_WORKSPACE_LOW:
        return launch->workspace & UINT32_MAX;
    case SPECIAL_DYNAMIC_SHARED_BYTES:
        return launch->dynamic_shared_bytes;
    case SPECIAL_TOTAL_SHARED_BYTES:
        return launch->dynamic_shared_bytes + launch->kernel->static_shared_bytes;
    case SPECIAL_VARIABLE_ADDRESS:
        return LOCAL_BASE + frame_variable_address(warp->running.frame, detail);
    default:
        return LOCAL_BASE + STACK_START + warp->running.frame->stack_offset + detail;
    }
}

static uint32_t lane_special(enum special_register which, uint32_t lane)
{
    uint32_t own = 1U << lane, below = own - 1;
    switch (which) {
    case SPECIAL_LANES_EQUAL:
        return own;
    case SPECIAL_LANES_BELOW:
        return below;
    case SPECIAL_LANES_UP_TO:
        return below | own;
    case SPECIAL_LANES_ABOVE:
        return ~(below | own);
    case SPECIAL_LANES_FROM:
        return ~below;
    default:
        return lane;
    }
}

void execute_special(struct warp *warp, const struct instruction *instruction)
{
    struct operand target = instruction->results[0];
    struct value *result = warp_value(warp, target);
    uint32_t lanes = writable_lanes(warp, target);
    enum special_register which = instruction->special.which;
    if (which > SPECIAL_LANES_FROM) {
        value_fill(result, uniform_special(warp, instruction), target.width, lanes);
        return;
    }

    const uint32_t *indices =
        warp->machine->thread_indices[warp->id.index][instruction->special.detail];
    result->undefined &= ~lanes;
    if (which == SPECIAL_THREAD_INDEX && lanes == ALL_LANES && target.width == WIDTH_32) {
        copy_octets(result->narrow, indices, OCTETS_PER_WARP);
        return;
    }
    FOR_EACH_LANE(lane, warp->running.lanes)
    value_set_lane(result, target.width, lane,
                   which == SPECIAL_THREAD_INDEX ? indices[lane] : lane_special(which, lane));
}

void execute_parameter(struct warp *warp, const struct instruction *instruction)
{
    const struct memory_operation *memory = &instruction->memory;
    uint64_t bits;
    memcpy(&bits, warp->machine->program->parameters->bytes + memory->offset, sizeof bits);
    bits = memory->is_signed ? sign_extend(bits, memory->element_bytes)
                             : bits & low_bits(8U * memory->element_bytes);
    struct operand target = instruction->results[0];
    value_fill(warp_value(warp, target), bits, target.width, writable_lanes(warp, target));
}
