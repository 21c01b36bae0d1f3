// When each operation would start and end on a real card, for a program's event timers and for
// `cs344 profile`. Kernels share the multiprocessors, and copies overlap with them and with those
// that go the other way. The time travels in the vector clocks, and no check depends on it.
#include <math.h>
#include <unistd.h>

#include "simulator/meter/meter.h"
#include "simulator/runtime/runtime.h"

// The driver cuts smaller buffers from one piece, and only getting that piece takes long.
enum { SMALL_BUFFER_BYTES = 1 << 20 };

static bool is_on_host(const struct region *region)
{
    return !region || region->label->kind == REGION_PINNED;
}

static void on_transfer(void *state, const void *event)
{
    struct timing *timing = state;
    const struct card_model *card = timing->card;
    const struct transfer *transfer = event;
    bool is_copy = transfer->from || transfer->host_source;
    if (is_on_host(transfer->to))
        timing->engine = ENGINE_TO_HOST;
    else if (is_copy && is_on_host(transfer->from))
        timing->engine = ENGINE_TO_DEVICE;
    double rate = timing->engine == ENGINE_COMPUTE ? card->dram_gigabytes_per_second / (1 + is_copy)
                  : transfer->to && !transfer->host_source ? card->pinned_gigabytes_per_second
                                                           : card->pageable_gigabytes_per_second;
    timing->work += (double)transfer->bytes / rate / 1000;
    timing->busy += (double)transfer->bytes / rate / 1000;
}

// A grid that leaves room on the card lets others run beside it.
static void on_launch_measured(void *state, const void *event)
{
    struct timing *timing = state;
    const struct measured_launch *measured = event;
    double time = measured->warm_microseconds;
    timing->work +=
        time + (measured->launch->is_child ? timing->card->graph_start_microseconds : 0);
    timing->busy +=
        time * fmin(1, measured->full_card_microseconds / measured->estimate.microseconds);
}

static bool is_from_driver(const struct region *region)
{
    return region->label->allocated_at && region->label->kind != REGION_HEAP && !region->pool;
}

static void on_allocation(void *state, const void *event)
{
    const struct region *region = event;
    ((struct timing *)state)->small_buffers +=
        is_from_driver(region) && region->size < SMALL_BUFFER_BYTES;
}

void timing_begin(struct simulator *simulator)
{
    struct timing *timing = &simulator->streams.timing;
    timing->engine = ENGINE_COMPUTE;
    timing->work = timing->busy = 0;
    timing->has_ended = false;
    timing->waited_before = simulator->machine.waited;
    if (!this_thread()->graph_launch)
        simulator->streams.awaited.microseconds += timing->card->call_microseconds;
}

void timing_end(struct simulator *simulator, struct CUstream_st *stream)
{
    struct streams *streams = &simulator->streams;
    const struct timing *timing = &streams->timing;
    const struct card_model *card = timing->card;
    double delay =
        (double)(simulator->machine.waited - timing->waited_before) * 1000 / CLOCK_KILOHERTZ;
    double gap = timing->engine != ENGINE_COMPUTE ? 0
                 : this_thread()->graph_launch    ? card->graph_start_microseconds
                                                  : card->start_microseconds;
    double *free_at = &streams->devices[stream->device].engines_free_at[timing->engine];
    double ready = fmax(stream->clock.microseconds,
                        this_thread()->graph_launch ? 0 : streams->awaited.microseconds);
    double start = fmax(ready, *free_at);
    // An engine is not held while a small grid waits for its turn in a stream.
    *free_at = (timing->busy < timing->work / 2 ? *free_at : start) + timing->busy;
    streams->operation.start = start;
    streams->operation.end = stream->clock.microseconds = start + gap + timing->work + delay;
}

void timing_wait(struct simulator *simulator, const struct vector_clock *clock)
{
    struct streams *streams = &simulator->streams;
    if (!clock_covers(&streams->awaited, clock))
        streams->awaited.microseconds =
            fmax(streams->awaited.microseconds,
                 clock->microseconds + streams->timing.card->wait_microseconds);
}

// A buffer's whole cost falls here, so that one which is kept for later calls is free, as in
// `bench`.
void timing_free(struct simulator *simulator, const struct region *region)
{
    double *now = &simulator->streams.awaited.microseconds;
    struct timing *timing = &simulator->streams.timing;
    if (!is_from_driver(region))
        return;
    bool leaves_others = region->size < SMALL_BUFFER_BYTES && --timing->small_buffers > 0;
    if (timing->has_ended)
        return;
    double start = *now;
    *now += leaves_others ? timing->card->call_microseconds : timing->card->allocation_microseconds;
    events_report(&simulator->events, EVENT_HOST_DELAY, &(struct host_delay){region, start, *now});
}

void timing_label(struct simulator *simulator)
{
    struct timing *timing = &simulator->streams.timing;
    const struct job *job = simulator->reporter.job;
    if (timing->is_labelled || !job || !job->labels_timers || !simulator->machine.launch_count)
        return;
    timing->is_labelled = true;
    dprintf(STDERR_FILENO, "cs344: event timers give estimates (%s%s)%s\n", timing->card->title,
            timing->card->validated ? "" : ", not validated",
            job->plays_card
                ? ""
                : ", and of unoptimised code. To compare kernels, build and run with " CARD_VARIABLE
                  "=" USUAL_CARD_MODEL ".");
}

void timing_measure_kernels(struct simulator *simulator)
{
    struct timing *timing = &simulator->streams.timing;
    if (!timing->meter)
        timing->meter = meter_start(&simulator->events, &simulator->program, timing->card);
}

void timing_start(struct simulator *simulator)
{
    struct timing *timing = &simulator->streams.timing;
    timing->card = card_model_named(USUAL_CARD_MODEL);
    events_listen(&simulator->events, EVENT_ALLOCATION, on_allocation, timing);
    events_listen(&simulator->events, EVENT_TRANSFER, on_transfer, timing);
    events_listen(&simulator->events, EVENT_LAUNCH_MEASURED, on_launch_measured, timing);
}
