#include "simulator/meter/tallies.h"

enum { MOST_REPEATS = 4096 };

// A timing loop launches the same again and again. Unless its costs are wanted, it is measured only
// until two launches have run equally many instructions, and again if one does not.
struct repeat {
    uint64_t instructions;
    bool is_steady;
    struct measured_launch measured;
};

static struct repeat *find_repeat(struct meter *meter, const struct launch *launch)
{
    uint64_t key = hash_bytes((uintptr_t)launch->kernel + launch->dynamic_shared_bytes,
                              meter->program->parameters->bytes, launch->kernel->parameter_bytes);
    key = hash_bytes(hash_bytes(key, launch->grid, sizeof launch->grid), launch->block,
                     sizeof launch->block);
    struct repeat *repeat = table_get(&meter->repeats, key, NULL, 0);
    if (!repeat && meter->repeats.count < MOST_REPEATS)
        table_set(&meter->repeats, key, NULL, 0, repeat = allocate(1, sizeof *repeat));
    return repeat;
}

static void report_repeat(struct meter *meter, const struct launch *launch)
{
    struct measured_launch measured = meter->repeat->measured;
    measured.launch = launch;
    measured.warm_microseconds *=
        (double)launch->instructions / (double)meter->repeat->instructions;
    meter->repeat->is_steady = launch->instructions == meter->repeat->instructions;
    events_report(meter->events, EVENT_LAUNCH_MEASURED, &measured);
}

static struct recorder *recorder_at(struct meter *meter, unsigned index)
{
    while (meter->recorders.count <= index)
        ARRAY_PUSH(meter->recorders, NULL);
    return meter->recorders.items[index];
}

static void start_recorder(struct meter *meter, unsigned index, struct events *events)
{
    if (recorder_at(meter, index))
        return;
    struct recorder *recorder = meter->recorders.items[index] = allocate_aligned(sizeof *recorder);
    recorder->meter = meter;
    recorder_listen(recorder, events);
}

void meter_join_core(struct meter *meter, unsigned core, struct events *events)
{
    start_recorder(meter, core + 1, events);
}

static void on_launch_begin(void *state, const void *event)
{
    struct meter *meter = state;
    meter->launch = event;
    meter->repeat = meter->events->listeners[EVENT_COST].count ? NULL : find_repeat(meter, event);
    meter->is_resting = meter->repeat && meter->repeat->is_steady;
    caches_fit_memory(meter);
    division_begin(meter);
}

// If the launch has run serially, what the cores have counted was taken back.
static struct recorder *add_up(struct meter *meter)
{
    struct recorder *sum = NULL;
    for (uint32_t i = 0; i < meter->recorders.count && sum != *meter->recorders.items; i++) {
        struct recorder *part = meter->recorders.items[i];
        if (part && part->launch == meter->launch->serial)
            recorder_add(sum = sum ? sum : part, part);
    }
    return sum;
}

// Fitted: a kernel takes a few trips to memory to begin, and another for each so much of its code.
static double fetching_microseconds(const struct meter *meter, const struct recorder *sum,
                                    double cycles)
{
    const double first_trips = 3, instructions_per_trip = 90;
    double instructions = 0;
    for (uint32_t f = 0; f < sum->used.count; f++) {
        const struct function_tally *tally = sum->used.items[f];
        for (uint32_t i = 0; i < tally->plan->function->instruction_count; i++)
            instructions += tally->steps[i].runs > 0 ? tally->plan->steps[i].price.instructions : 0;
    }
    return (first_trips + instructions / instructions_per_trip) * cycles / meter->card->gigahertz /
           1000;
}

static void on_launch_end(void *state, const void *event)
{
    struct meter *meter = state;
    if (meter->is_resting)
        report_repeat(meter, event);
    struct recorder *sum = add_up(meter);
    if (!sum || !sum->used.count)
        return;
    caches_replay(meter, sum);
    division_end(meter, sum);
    struct demands demands = find_demands(meter, sum);
    meter->model.demand = demands.cold;
    const struct division *division = &meter->model.division;
    struct division warm = *division;
    meter->model.division.fetching = fetching_microseconds(meter, sum, meter->card->dram_cycles);
    struct plan *plan = meter->plans.items[meter->launch->kernel->number];
    warm.fetching = plan->has_run ? fetching_microseconds(meter, sum, meter->card->l2_cycles)
                                  : division->fetching;
    plan->has_run = true;
    struct measured_launch measured = {
        event,
        meter->model,
        model_estimate(meter->card, &demands.cold, division),
        model_estimate(meter->card, &demands.warm, &warm).microseconds,
        model_on_full_card(meter->card, &demands.crowded, division),
        sum->span,
        sum->shared_span,
    };
    uint64_t instructions = measured.launch->instructions;
    if (meter->repeat)
        *meter->repeat = (struct repeat){
            instructions, instructions && instructions == meter->repeat->instructions, measured};
    events_report(meter->events, EVENT_LAUNCH_MEASURED, &measured);
}

static void on_transfer(void *meter, const void *transfer)
{
    caches_note_transfer(meter, transfer);
}

struct meter *meter_start(struct events *events, const struct program *program,
                          const struct card_model *card)
{
    struct meter *meter = allocate(1, sizeof *meter);
    *meter = (struct meter){.events = events, .program = program, .card = card};
    pthread_mutex_init(&meter->lock, NULL);
    start_recorder(meter, 0, events);
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch_begin, meter);
    events_listen(events, EVENT_LAUNCH_END, on_launch_end, meter);
    events_listen(events, EVENT_TRANSFER, on_transfer, meter);
    return meter;
}
