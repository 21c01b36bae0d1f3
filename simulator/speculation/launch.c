// Which launches are tried, and how one ends. Nothing that decides a result depends on the number
// of cores: a single core takes the same steps.
#include <signal.h>
#include <stdlib.h>

#include "simulator/speculation/core.h"

enum {
    FEWEST_WARPS = 64,
    BATCH_WARPS = 1024,
    FEWEST_BATCHES = 256, // so that many cores end at about the same time
    WIDEST_SHIFT = 4,
    WORD_SHIFT = 2,
};

struct speculation *speculation_start(struct machine *machine, struct speculation_settings settings)
{
    struct speculation *speculation = allocate_aligned(sizeof *speculation);
    speculation->settings = settings;
    speculation->machine = machine;
    speculation->cores = allocate(settings.cores, sizeof(struct core *));
    speculation->next_number = 1;
    pthread_mutex_init(&speculation->lock, NULL);
    return speculation;
}

static bool needs_every(const struct events *events, enum event event)
{
    for (uint32_t i = 0; i < events->listeners[event].count; i++)
        if (!events->listeners[event].items[i].is_optional)
            return true;
    return false;
}

static uint64_t block_warps(const struct launch *launch)
{
    return round_up(launch_block_threads(launch), WARP_SIZE) / WARP_SIZE;
}

static bool is_worth_trying(const struct speculation *speculation, const struct launch *launch)
{
    const struct speculation_settings *settings = &speculation->settings;
    return !launch->kernel->needs_serial_run && !launch->workspace && !launch->is_child &&
           launch_block_count(launch) >= larger(2, FEWEST_WARPS / block_warps(launch)) &&
           !(settings->start_checker && *settings->has_concurrency) &&
           !needs_every(speculation->machine->events, EVENT_ACCESS);
}

// A tag for more bytes than one thread writes would give conflicts where there are none.
static void choose_shifts(struct speculation *speculation, const struct function *kernel)
{
    speculation->device_shift = speculation->host_shift =
        kernel->callees.count ? WORD_SHIFT : WIDEST_SHIFT;
    for (const struct instruction *at = kernel->code; at < kernel->code + kernel->instruction_count;
         at++) {
        if (at->operation < OP_LOAD || at->operation > OP_ATOMIC ||
            (at->memory.space != SPACE_GLOBAL && at->memory.space != SPACE_GENERIC))
            continue;
        unsigned shift =
            (unsigned)__builtin_ctz(at->memory.element_bytes * at->memory.element_count);
        speculation->host_shift = (unsigned)smaller(speculation->host_shift, shift);
        if (at->operation != OP_LOAD)
            speculation->device_shift = (unsigned)smaller(speculation->device_shift, shift);
    }
}

static struct core *next_core(struct speculation *speculation)
{
    struct core **core = &speculation->cores[speculation->started];
    if (!*core)
        *core = core_create(speculation);
    const struct speculation_settings *settings = &speculation->settings;
    if (settings->prepare_core)
        settings->prepare_core(settings->context, speculation->started, &(*core)->events);
    (*core)->batch = UINT64_MAX;
    (*core)->instructions = 0;
    (*core)->overhead = 0;
    (*core)->blocks_ended = 0;
    speculation->started++;
    return *core;
}

// They last for one launch, so a program that forks or counts its threads meets none.
void speculation_start_other_cores(struct speculation *speculation)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    uint64_t batches =
        round_up(launch_block_count(speculation->launch), speculation->batch_blocks) /
        speculation->batch_blocks;
    while (speculation->started < speculation->settings.cores &&
           speculation->next_batch < batches) {
        struct core *core = next_core(speculation);
        if (pthread_create(&core->thread, NULL, core_run, core) != 0) {
            speculation->started--;
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct totals {
    uint64_t instructions, overhead, blocks_ended;
};

static struct totals add_up(const struct speculation *speculation)
{
    struct totals totals = {speculation->machine->instructions, speculation->machine->overhead, 0};
    for (unsigned i = 0; i < speculation->started; i++) {
        totals.instructions += speculation->cores[i]->instructions;
        totals.overhead += speculation->cores[i]->overhead;
        totals.blocks_ended += speculation->cores[i]->blocks_ended;
    }
    return totals;
}

bool speculation_is_over_budget(const struct speculation *speculation)
{
    struct totals totals = add_up(speculation);
    return totals.instructions + totals.overhead > speculation->machine->budget;
}

void speculation_report_progress(const struct speculation *speculation)
{
    struct totals totals = add_up(speculation);
    speculation->launch->blocks_ended = totals.blocks_ended;
    events_report(speculation->machine->events, EVENT_TICK,
                  &(struct tick){speculation->launch, totals.instructions});
}

static void report_interrupt(const struct speculation *speculation)
{
    struct positions all = {.launch = speculation->launch};
    for (unsigned i = 0; i < speculation->started; i++) {
        struct positions some = machine_positions(&speculation->cores[i]->machine, all.launch);
        for (uint32_t p = 0; p < some.all.count; p++)
            ARRAY_PUSH(all.all, some.all.items[p]);
        free(some.all.items);
    }
    events_report(speculation->machine->events, EVENT_INTERRUPT, &all);
    free(all.all.items);
}

static void begin(struct speculation *speculation, struct launch *launch)
{
    if (speculation->next_number > LAST_NUMBER / 2) {
        speculation->next_number = 1;
        speculation->generation++;
    }
    struct random random = speculation->machine->random;
    speculation->seed = random_u64(&random) + launch->serial;
    speculation->launch = launch;
    speculation->batch_blocks = larger(
        1, smaller(BATCH_WARPS / block_warps(launch), launch_block_count(launch) / FEWEST_BATCHES));
    speculation->floor = speculation->next_number << STATE_BITS;
    speculation->next_batch = 0;
    speculation->started = 0;
    speculation->has_failed = false;
    choose_shifts(speculation, launch->kernel);
}

bool speculation_run(struct speculation *speculation, struct launch *launch)
{
    struct machine *machine = speculation->machine;
    if (!is_worth_trying(speculation, launch))
        return false;
    begin(speculation, launch);
    core_run(next_core(speculation));
    for (unsigned i = 1; i < speculation->started; i++)
        pthread_join(speculation->cores[i]->thread, NULL);

    struct totals totals = add_up(speculation);
    bool is_interrupted = machine->is_interrupted;
    bool is_kept =
        is_interrupted || !(speculation->has_failed || speculation_is_over_budget(speculation));
    launch->blocks_ended = is_kept ? totals.blocks_ended : 0;
    launch->kernel->needs_serial_run = !is_kept;
    if (is_interrupted)
        report_interrupt(speculation);
    for (unsigned i = 0; i < speculation->started; i++) {
        journal_close(speculation->cores[i], !is_kept);
        if (is_kept)
            machine_take_skips(machine, &speculation->cores[i]->machine);
        machine_leave_launch(&speculation->cores[i]->machine);
    }
    if (!is_kept)
        return false;
    machine->instructions = totals.instructions;
    machine->blocks_ended += totals.blocks_ended;
    machine_charge(machine, totals.overhead - machine->overhead);
    if (is_interrupted)
        machine_stop(machine);
    // Launches that are each too short for a tick of their own still show progress.
    if (machine->instructions > machine->deadline)
        machine_pass_deadline(machine);
    return true;
}
