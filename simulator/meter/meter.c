#include "simulator/meter/tallies.h"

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

static void on_launch_end(void *state, const void *event)
{
    struct meter *meter = state;
    struct recorder *sum = add_up(meter);
    if (!sum)
        return;
    struct demand demands[CACHE_STATES] = {0};
    caches_replay(meter, sum);
    division_end(meter, sum);
    find_demands(meter, sum, demands);
    meter->model.demand = demands[COLD];
    const struct division *division = &meter->model.division;
    struct measured_launch measured = {
        event,
        meter->model,
        model_estimate(meter->card, &demands[COLD], division),
        model_estimate(meter->card, &demands[WARM], division).microseconds,
        sum->span,
        sum->shared_span,
    };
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
