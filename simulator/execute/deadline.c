// What the interpreter attends to between instructions. Its inner loop has one test, of the count
// of instructions against a deadline: the end of the budget, or the next tick if that comes first.
#include <stdlib.h>

#include "simulator/execute/warp.h"

enum {
    TICK_INSTRUCTIONS = 1 << 22,
    OVERTIME = 2000000,
};

static uint64_t instructions_left(const struct machine *machine)
{
    return machine->budget - smaller(machine->budget, machine->instructions + machine->overhead);
}

void machine_set_deadline(struct machine *machine)
{
    machine->deadline =
        smaller(machine->instructions + instructions_left(machine), machine->next_tick);
    if (machine->instructions + machine->overhead > machine->budget)
        machine->deadline = 0;
}

void machine_charge(struct machine *machine, uint64_t cost)
{
    machine->overhead += cost;
    if (machine->in_overtime)
        machine->deadline -= smaller(machine->deadline, cost);
    else
        machine_set_deadline(machine);
}

static void report_time(struct machine *machine, enum halt_kind kind)
{
    struct halt halt = {kind, machine->launch, machine->widest_loop, .budget = machine->budget};
    halt.launch_instructions = machine->instructions - machine->launch_start;
    events_report(machine->events, EVENT_HALT, &halt);
}

void machine_report_clock(struct machine *machine)
{
    report_time(machine, HALT_CLOCK);
}

static enum lane_state state_of(const struct group *group)
{
    if (group->state == GROUP_AT_BARRIER)
        return LANES_AT_BARRIER;
    return group->state >= GROUP_AT_COLLECTIVE ? LANES_AT_COLLECTIVE : LANES_RUNNING;
}

struct positions machine_positions(const struct machine *machine, const struct launch *launch)
{
    struct positions positions = {.launch = launch};
    for (uint32_t slot = 0; slot < machine->window; slot++) {
        const struct block *block = machine->blocks[slot];
        for (uint32_t w = 0; block->live_threads && w < block->warp_count; w++) {
            const struct warp *warp = &block->warps[w];
            for (const struct group *group = warp->groups; group < warp->groups + warp->group_count;
                 group++)
                ARRAY_PUSH(positions.all, (struct position){group_site(warp, group, group->next),
                                                            state_of(group)});
        }
    }
    return positions;
}

bool machine_interrupt(struct machine *machine)
{
    machine->is_interrupted = true;
    if (machine->launch)
        return true;
    machine->is_interrupted = false;
    return false;
}

void machine_report_interrupt(struct machine *machine, const struct launch *launch)
{
    struct positions positions = machine_positions(machine, launch);
    events_report(machine->events, EVENT_INTERRUPT, &positions);
    free(positions.all.items);
    machine->must_stop = true;
}

static void tick(struct machine *machine)
{
    machine->next_tick = machine->instructions + TICK_INSTRUCTIONS;
    machine_set_deadline(machine);
    if (machine->is_interrupted) {
        machine_report_interrupt(machine, machine->launch);
        machine_stop(machine);
    }
    events_report(machine->events, EVENT_TICK,
                  &(struct tick){machine->launch, machine->instructions});
    deadlock_tick(machine);
}

// An endless loop may have loops inside it that do end. So the kernel gets some overtime, in which
// the outermost loop that still goes round shows itself.
void machine_pass_deadline(struct machine *machine)
{
    if (machine->in_overtime) {
        report_time(machine, HALT_BUDGET);
        machine_stop(machine);
    }
    if (machine->instructions + machine->overhead <= machine->budget) {
        tick(machine);
        return;
    }
    machine->in_overtime = true;
    machine->deadline = machine->instructions + OVERTIME;
    machine->widest_loop.warp = NULL;
}
