// Runs a grid. Blocks enter a small window in ascending order, as CUB's scan assumes, and the seed
// decides in which order the blocks in the window, and the warps in a block, take their turns.
#include <stdlib.h>
#include <string.h>

#include "simulator/execute/warp.h"
#include "simulator/speculation/speculation.h"

enum {
    FIRST_WINDOW = 4,
    // For blocks that wait for others without a cooperative launch: so many multiprocessors' worth.
    WIDEST_WINDOW = 40,
    // When no block ends for this many rounds, one more is let in: it may be the one they wait for.
    IDLE_ROUNDS_TO_WIDEN = 4,
    BUSY_ROUNDS_TO_WIDEN = 64,
    // In warp instructions: about what each takes to simulate.
    LAUNCH_COST = 1500,
    WARP_COST = 4,
};

static void on_host_wait(void *machine, const void *event)
{
    (void)event;
    machine_flush_output(machine);
}

void machine_start(struct machine *machine, struct program *program, struct events *events)
{
    machine->program = program;
    machine->events = events;
    machine->budget = UINT64_MAX / 2;
    machine->is_program = true;
    events_listen(events, EVENT_HOST_WAIT, on_host_wait, machine);
}

_Noreturn void machine_abandon(struct machine *machine, enum launch_outcome outcome)
{
    machine->outcome = outcome;
    longjmp(machine->abandon, 1);
}

void machine_need_serial_run(struct machine *machine)
{
    if (machine->core)
        machine_abandon(machine, LAUNCH_FAILED);
}

_Noreturn void machine_stop(struct machine *machine)
{
    machine->must_stop = true;
    machine_abandon(machine, LAUNCH_FAILED);
}

_Noreturn void warp_halt(struct warp *warp, const struct instruction *instruction, uint32_t lanes,
                         enum halt_kind kind, const char *text)
{
    struct machine *machine = warp->machine;
    struct halt halt = {kind, machine->launch, running_site(warp, instruction), .text = text};
    halt.site.lanes = lanes;
    events_report(machine->events, EVENT_HALT, &halt);
    if (kind == HALT_UNSUPPORTED || kind == HALT_LATER_CARD)
        machine_stop(machine);
    if (kind == HALT_PARENTS_MEMORY)
        machine_abandon(machine, LAUNCH_BAD_ADDRESS);
    machine_abandon(machine, kind == HALT_ASSERTION ? LAUNCH_ASSERTION : LAUNCH_FAILED);
}

uint64_t machine_root_address(const struct machine *machine, const struct function *function,
                              unsigned root)
{
    uint64_t address = function->roots.items[root].value;
    if (function->roots.items[root].is_parameter)
        memcpy(&address, machine->program->parameters->bytes + address, sizeof address);
    return address;
}

static void find_written_regions(const struct machine *machine, struct launch *launch)
{
    const struct function *kernel = launch->kernel;
    launch->may_write_anywhere = kernel->calls_through_pointer;
    // The runtime, too, may launch a child that does.
    for (uint32_t i = 0; i < kernel->callees.count; i++)
        launch->may_write_anywhere |= !function_is_builtin(kernel->callees.items[i]) ||
                                      strstr(kernel->callees.items[i]->syntax->name, "cuda");

    for (uint32_t i = 0; i < kernel->written_roots.count; i++) {
        uint64_t roots = kernel->written_roots.items[i];
        uint32_t known_before = launch->written.count;
        for (uint64_t rest = roots & ~UNKNOWN_ROOT; rest; rest &= rest - 1) {
            uint64_t address =
                machine_root_address(machine, kernel, (unsigned)__builtin_ctzll(rest));
            const struct region *region = address_space_find(machine->program->memory, address);
            if (region)
                ARRAY_PUSH(launch->written, region);
        }
        launch->may_write_anywhere |= roots & UNKNOWN_ROOT || launch->written.count == known_before;
    }
}

static void number_threads(struct machine *machine, const struct launch *launch)
{
    uint32_t index[3] = {0};
    for (uint32_t thread = 0; thread < launch_block_threads(launch); thread++) {
        for (int axis = 0; axis < 3; axis++)
            machine->thread_indices[thread / WARP_SIZE][axis][thread % WARP_SIZE] = index[axis];
        for (int axis = 0; axis < 3 && ++index[axis] == launch->block[axis]; axis++)
            index[axis] = 0;
    }
}

// Each block in the window keeps its shared memory for the blocks that follow it there.
static void make_shared_memory(struct machine *machine, struct block *block)
{
    const struct launch *launch = machine->launch;
    const struct function *kernel = launch->kernel;
    for (uint32_t i = 1; i < block->shared_count; i++)
        region_destroy(&block->shared[i]);
    free(block->shared);

    block->shared_launch = launch->serial;
    block->shared_count = kernel->shared_windows.count + 1;
    block->shared = allocate(block->shared_count, sizeof *block->shared);
    for (uint32_t i = 1; i < block->shared_count; i++) {
        uint32_t window = kernel->shared_windows.items[i - 1];
        const struct shared_variable *variable = machine->program->shared_variables.items[window];
        if (window == DYNAMIC_SHARED_WINDOW)
            region_create(&block->shared[i], kernel->dynamic_shared, launch->dynamic_shared_bytes);
        else
            region_create(&block->shared[i], &variable->label, variable->bytes);
        block->shared[i].address = SHARED_BASE + shared_window_address(window);
    }
}

static void start_warp(struct machine *machine, struct block *block, uint32_t index)
{
    struct warp *warp = &block->warps[index];
    struct function *kernel = machine->launch->kernel;
    uint32_t lanes =
        (uint32_t)low_bits((unsigned)smaller(block->live_threads - index * WARP_SIZE, WARP_SIZE));
    warp->id = (struct warp_id){&block->id, index, lanes};
    warp->machine = machine;
    warp->block = block;
    warp->loop_turns = warp->idle_turns = warp->choosing = warp->failing_lanes = 0;
    warp->clock = (struct warp_clock){.waited = machine->waited};
    warp->group_count = 1;
    warp->groups[0] = (struct group){warp_push_frame(warp, kernel, NULL, lanes), kernel->code,
                                     lanes, .state = GROUP_READY};
}

static void admit_block(struct machine *machine, uint32_t slot, uint64_t index)
{
    const struct launch *launch = machine->launch;
    if (!machine->blocks[slot])
        machine->blocks[slot] = allocate(1, sizeof(struct block));
    struct block *block = machine->blocks[slot];
    block->id = (struct block_id){launch, index, slot};
    for (unsigned axis = 0; axis < 3; axis++)
        block->coordinates[axis] = coordinate(index, launch->grid, axis);
    block->live_threads = launch_block_threads(launch);
    block->warp_count = (block->live_threads + WARP_SIZE - 1) / WARP_SIZE;
    block->ready_warps = (uint32_t)low_bits(block->warp_count);
    block->busy_barriers = block->leavers.count = block->failed_tests = 0;

    if (block->shared_launch != launch->serial)
        make_shared_memory(machine, block);
    else
        for (uint32_t i = 1; i < block->shared_count; i++)
            region_poison(&block->shared[i], 0, block->shared[i].size);
    for (uint32_t i = 1; machine->takes_all_as_defined && i < block->shared_count; i++)
        region_define(&block->shared[i], 0, block->shared[i].size);
    for (uint32_t i = 0; i < block->warp_count; i++)
        start_warp(machine, block, i);
    machine->watch.has_changed = true;
    machine_charge(machine, (uint64_t)block->warp_count * WARP_COST);
    events_report(machine->events, EVENT_BLOCK_BEGIN, &block->id);
}

// Position `step` of an order over `count` things that `choice` picks: from anywhere, either way
// round.
static uint32_t shuffled(uint32_t choice, uint32_t step, uint32_t count)
{
    uint32_t position = (uint32_t)(((uint64_t)(choice >> 1) * count) >> 31) + step;
    position -= position >= count ? count : 0;
    return choice & 1 ? count - 1 - position : position;
}

// Returns TURN_BLOCKED when the block has ended.
static enum turn_end run_block(struct machine *machine, struct block *block)
{
    enum turn_end end = TURN_BLOCKED;
    while (block->live_threads && end == TURN_BLOCKED) {
        if (!block->ready_warps)
            block_report_deadlock(block);
        uint32_t choice = random_u32(&machine->random);
        for (uint32_t step = 0; step < block->warp_count; step++) {
            uint32_t index = shuffled(choice, step, block->warp_count);
            if (block->ready_warps >> index & 1)
                end = (enum turn_end)larger(end, warp_run(&block->warps[index]));
        }
    }
    return block->live_threads ? end : TURN_BLOCKED;
}

static void run_grid(struct machine *machine, struct launch *launch)
{
    uint64_t total = launch_block_count(launch), admitted = 0;
    const struct card *card = machine->program->card;
    uint32_t widest = (uint32_t)smaller(WIDEST_WINDOW * card->blocks,
                                        WIDEST_WINDOW * card->threads /
                                            round_up(launch_block_threads(launch), WARP_SIZE));
    while (admitted < smaller(total, launch->workspace ? MAX_RESIDENT_BLOCKS : FIRST_WINDOW))
        admit_block(machine, machine->window++, admitted++);

    for (uint32_t stalled_rounds = 0; launch->blocks_ended < total;) {
        uint32_t choice = random_u32(&machine->random), window = machine->window;
        bool is_idle = false;
        stalled_rounds++;
        for (uint32_t step = 0; step < window; step++) {
            uint32_t slot = shuffled(choice, step, window);
            if (!machine->blocks[slot]->live_threads)
                continue;
            enum turn_end end = run_block(machine, machine->blocks[slot]);
            is_idle |= end == TURN_IDLE;
            if (end != TURN_BLOCKED)
                continue;
            launch->blocks_ended++;
            machine->blocks_ended++;
            stalled_rounds = 0;
            if (admitted < total)
                admit_block(machine, slot, admitted++);
        }
        bool can_widen = window < widest && admitted < total;
        if (machine->watch.is_on && !can_widen && launch->blocks_ended < total)
            deadlock_check(machine, total - admitted);
        if (can_widen && stalled_rounds >= (is_idle ? IDLE_ROUNDS_TO_WIDEN : BUSY_ROUNDS_TO_WIDEN))
            admit_block(machine, machine->window++, admitted++);
    }
}

void machine_run_alone(struct machine *machine, uint64_t index)
{
    machine->window = 1;
    admit_block(machine, 0, index);
    while (run_block(machine, machine->blocks[0]) != TURN_BLOCKED)
        if (machine->watch.is_on)
            deadlock_check(machine, 0);
    machine->blocks_ended++;
}

static void map_shared_windows(struct machine *machine, const struct function *kernel, bool present)
{
    for (uint32_t i = 0; i < kernel->shared_windows.count; i++)
        machine->shared_slots[kernel->shared_windows.items[i]] = (uint16_t)(present ? i + 1 : 0);
}

void machine_enter_launch(struct machine *machine, struct launch *launch)
{
    machine->in_overtime = false;
    machine->skipped.count = 0;
    machine->widest_loop.warp = NULL;
    number_threads(machine, launch);
    map_shared_windows(machine, launch->kernel, true);
    machine->launch = launch;
}

void machine_leave_launch(struct machine *machine)
{
    deadlock_stop_watching(machine);
    map_shared_windows(machine, machine->launch->kernel, false);
    machine->window = 0;
}

static void run_launch(struct machine *machine, struct launch *launch)
{
    launch->serial = ++machine->launch_count;
    machine->launch_start = machine->instructions;
    machine->longest_wait = machine->waited;
    find_written_regions(machine, launch);
    machine_enter_launch(machine, launch);
    machine_charge(machine, LAUNCH_COST);
    events_report(machine->events, EVENT_LAUNCH_BEGIN, launch);
    if (!setjmp(machine->abandon)) {
        if (launch->kernel->undefined.name) {
            events_report(machine->events, EVENT_HALT,
                          &(struct halt){HALT_UNDEFINED_SYMBOL, .launch = launch});
            machine_stop(machine);
        }
        if (!machine->speculation || !speculation_run(machine->speculation, launch))
            run_grid(machine, launch);
        if (machine->in_overtime)
            machine_pass_deadline(machine);
        machine_report_skips(machine);
    }
    machine_leave_launch(machine);
    machine->waited = machine->longest_wait;
    launch->instructions = machine->instructions - machine->launch_start;
    events_report(machine->events, EVENT_LAUNCH_END, launch);
    free(launch->written.items);
}

enum launch_outcome machine_run(struct machine *machine, struct launch *launch)
{
    machine->outcome = LAUNCH_COMPLETED;
    machine->must_stop = false;
    run_launch(machine, launch);
    return machine->outcome;
}

void machine_end_host_launch(struct machine *machine)
{
    const struct launch *launch = machine->launch;
    machine->launch = NULL;
    if (machine->is_interrupted && !machine->must_stop)
        machine_report_interrupt(machine, launch);
    events_report(machine->events, EVENT_HOST_LAUNCH_END,
                  &(struct tick){launch, machine->instructions});
    machine->must_stop |= ++machine->host_launches == machine->last_launch ||
                          (machine->outcome != LAUNCH_COMPLETED && !machine->is_program);
    if (machine->must_stop || machine->outcome != LAUNCH_COMPLETED)
        machine_flush_output(machine);
}
