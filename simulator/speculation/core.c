// One core's share of the blocks.
#include <string.h>

#include "simulator/speculation/core.h"

// A launch that is over by then would be slower with more threads.
enum { INSTRUCTIONS_BEFORE_HELP = 30000 };

void core_give_up(struct core *core)
{
    machine_abandon(&core->machine, LAUNCH_FAILED);
}

static void publish(struct core *core)
{
    atomic_store_explicit(&core->instructions, core->machine.instructions, memory_order_relaxed);
    atomic_store_explicit(&core->overhead, core->machine.overhead, memory_order_relaxed);
    atomic_store_explicit(&core->blocks_ended, core->machine.blocks_ended, memory_order_relaxed);
}

void core_attend(struct core *core)
{
    const struct speculation *speculation = core->speculation;
    if (speculation->has_failed || speculation->machine->is_interrupted)
        core_give_up(core);
}

static void on_tick(void *state, const void *event)
{
    (void)event;
    struct core *core = state;
    struct speculation *speculation = core->speculation;
    publish(core);
    if (speculation_is_over_budget(speculation))
        core_give_up(core);
    core_attend(core);
    if (core != speculation->cores[0])
        return;
    if (speculation->started == 1)
        speculation_start_other_cores(speculation);
    if (core->machine.instructions > 2 * INSTRUCTIONS_BEFORE_HELP)
        speculation_report_progress(speculation);
}

static void on_doubt(void *core, const void *event)
{
    (void)event;
    core_give_up(core);
}

static void on_barrier(void *state, const void *event)
{
    struct core *core = state;
    if (((const struct barrier_passed *)event)->is_whole_block)
        core->phase = 0;
}

struct core *core_create(struct speculation *speculation)
{
    static const enum event doubts[] = {
        EVENT_CONFLICT, EVENT_FAULT,    EVENT_TEXTURE_FAULT, EVENT_UNDEFINED_USE, EVENT_SYNC_ERROR,
        EVENT_HALT,     EVENT_DEADLOCK, EVENT_FENCE,         EVENT_ODD_FRAGMENT,
    };
    struct core *core = allocate_aligned(sizeof *core);
    core->speculation = speculation;
    machine_start(&core->machine, speculation->machine->program, &core->events);
    core->machine.core = core;
    core->machine.takes_all_as_defined = speculation->machine->takes_all_as_defined;
    for (size_t i = 0; i < COUNT_OF(doubts); i++)
        events_listen(&core->events, doubts[i], on_doubt, core);
    events_listen(&core->events, EVENT_TICK, on_tick, core);
    events_listen(&core->events, EVENT_BARRIER, on_barrier, core);
    if (speculation->settings.start_checker)
        speculation->settings.start_checker(speculation->settings.context, &core->events);
    core->events.listeners[EVENT_ACCESS].count = 0; // claims stand in for it there
    return core;
}

static void run_batch(struct core *core, uint64_t first, uint64_t end)
{
    const struct speculation *speculation = core->speculation;
    // To the race checker each batch is a launch, so that what it remembers stays in the cache.
    events_report(&core->events, EVENT_OPERATION_BEGIN, &(struct stream_operation){0});
    events_report(&core->events, EVENT_LAUNCH_BEGIN, speculation->launch);
    for (uint64_t index = first; index < end; index++) {
        core->machine.random = (struct random){hash_bytes(speculation->seed, &index, sizeof index)};
        claims_begin_block(core);
        machine_run_alone(&core->machine, index);
    }
    apply_deferred(core);
}

static void run_batches(struct core *core)
{
    struct speculation *speculation = core->speculation;
    uint64_t total = launch_block_count(speculation->launch), each = speculation->batch_blocks;
    // Between two batches, the earlier one's number stands for the later.
    core->batch = 0;
    for (uint64_t batch; (batch = speculation->next_batch++) * each < total;) {
        core->batch = batch;
        run_batch(core, batch * each, smaller(batch * each + each, total));
        core_attend(core);
    }
}

void *core_run(void *context)
{
    struct core *core = context;
    struct machine *machine = &core->machine;
    machine->instructions = machine->overhead = machine->blocks_ended = 0;
    machine->watch.blocks_ended = UINT64_MAX;
    machine->next_tick = core->speculation->settings.is_eager ? 0 : INSTRUCTIONS_BEFORE_HELP;
    machine->stack_limit = core->speculation->machine->stack_limit;
    machine_enter_launch(machine, core->speculation->launch);
    memset(core->known, 0, sizeof core->known);
    core->spare = (struct number_range){0};
    core->deferred.count = 0;

    if (!setjmp(machine->abandon))
        run_batches(core);
    else
        core->speculation->has_failed = true;
    core_unlock(core);
    publish(core);
    core->batch = UINT64_MAX;
    return NULL;
}
