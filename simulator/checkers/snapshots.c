// Answers a job's probes: see grader/protocol/snapshot.h.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/checkers/checkers.h"

struct snapshot_checker {
    const struct job *job;
    void (*stop)(void);
    uint32_t answered; // a bit for each probe
    ARRAY(const struct module *) sent;
};

struct access_probe fault_probe(const struct fault *fault)
{
    const struct site *site = &fault->site;
    int64_t offset = fault->label ? fault->offset : (int64_t)fault->address;
    // Where one wide access reaches past the end, another build has several narrow ones.
    if (fault->kind == FAULT_BOUNDS && offset >= 0)
        offset = (int64_t)larger((uint64_t)offset, fault->size);
    return (struct access_probe){site->warp->block->launch->serial, site->warp->block->index,
                                 site->warp->index * WARP_SIZE + first_lane(site->lanes),
                                 line_number(site->line), offset};
}

static unsigned number_module(void *state, const struct module *module)
{
    struct snapshot_checker *checker = state;
    for (uint32_t i = 0; i < checker->sent.count; i++)
        if (checker->sent.items[i] == module)
            return i;
    channel_send(RECORD_PTX, module->text, module->text_bytes);
    ARRAY_PUSH(checker->sent, module);
    return checker->sent.count - 1;
}

static void send_snapshot(struct snapshot_checker *checker, const struct fault *fault,
                          uint32_t index)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return;
    const struct access_probe *probe = &checker->job->probes[index];
    const struct launch *launch = fault->site.warp->block->launch;
    fprintf(out, "probe %x\n", index);
    if (fault->label)
        fprintf(out, "buffer %" PRIx64 " %" PRIx64 "\n", fault->address - (uint64_t)fault->offset,
                fault->size);
    for (unsigned axis = 0; axis < 3; axis++) {
        char letter = "xyz"[axis];
        fprintf(out, "special threadIdx.%c %x\nspecial blockIdx.%c %x\n", letter,
                coordinate(probe->thread, launch->block, axis), letter,
                coordinate(probe->block, launch->grid, axis));
        fprintf(out, "special blockDim.%c %x\nspecial gridDim.%c %x\n", letter, launch->block[axis],
                letter, launch->grid[axis]);
    }
    site_print_frames(&fault->site, out, number_module, checker);
    fclose(out);
    channel_send(RECORD_SNAPSHOT, text, length);
    free(text);
}

static void on_fault(void *state, const void *event)
{
    struct snapshot_checker *checker = state;
    struct access_probe probe = fault_probe(event);
    for (uint32_t i = 0; i < checker->job->probe_count; i++) {
        if (checker->answered >> i & 1 ||
            memcmp(&probe, &checker->job->probes[i], sizeof probe) != 0)
            continue;
        send_snapshot(checker, event, i);
        checker->answered |= 1U << i;
    }
    if (lane_count(checker->answered) == checker->job->probe_count)
        checker->stop();
}

static void on_launch_begin(void *state, const void *event)
{
    const struct snapshot_checker *checker = state;
    for (uint32_t i = 0; i < checker->job->probe_count; i++)
        if (checker->job->probes[i].launch >= ((const struct launch *)event)->serial)
            return;
    checker->stop();
}

void snapshot_checker_start(struct reporter *reporter, void (*stop)(void))
{
    struct snapshot_checker *checker = allocate(1, sizeof *checker);
    *checker = (struct snapshot_checker){reporter->job, .stop = stop};
    events_listen(reporter->events, EVENT_FAULT, on_fault, checker);
    events_listen(reporter->events, EVENT_LAUNCH_BEGIN, on_launch_begin, checker);
}
