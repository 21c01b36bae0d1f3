// Counts what the kernels did, from which cs344 judges no_gpu_work and library_use.
//
// The input counts as read wherever it has been copied. What comes back from the host after the
// input went there may be the input in another form, and counts too, unless it turns out to be the
// answer.
#include <stdlib.h>
#include <string.h>

#include "simulator/checkers/indices.h"

enum { SECTOR_BYTES = 32 };

// A region that holds input. It outlives the region, which may be freed before the sums are done.
struct carrier {
    uint8_t *sector_is_read;
    uint64_t size, bytes_read;
    bool is_upload, is_answer;
    uint64_t upload_hash;
};

struct work_checker {
    const struct job *job;
    ARRAY(struct kernel_record *) kernels;
    struct table kernel_of_function;
    struct kernel_record *running;
    struct totals_record totals;

    ARRAY(struct carrier *) carriers;
    uint64_t input_bytes; // of the largest input
    uint64_t downloaded_bytes;
    bool host_has_input;
};

static struct carrier *make_carrier(struct work_checker *checker, struct region *region)
{
    struct carrier *carrier = allocate(1, sizeof *carrier), *old = region->notes[NOTE_WORK];
    if (old) {
        free(old->sector_is_read);
        old->sector_is_read = NULL;
    }
    carrier->size = region->size;
    carrier->sector_is_read = allocate(region->size / SECTOR_BYTES + 1, 1);
    region->notes[NOTE_WORK] = carrier;
    ARRAY_PUSH(checker->carriers, carrier);
    return carrier;
}

static void on_allocation(void *state, const void *event)
{
    struct work_checker *checker = state;
    struct region *region = (struct region *)event;
    if (region->is_input) {
        checker->input_bytes = larger(checker->input_bytes, region->size);
        make_carrier(checker, region);
    }
}

static void on_host_input(void *state, const void *event)
{
    struct work_checker *checker = state;
    checker->input_bytes =
        larger(checker->input_bytes, ((const struct job_argument *)event)->bytes);
    checker->host_has_input = true;
}

static void on_transfer(void *state, const void *event)
{
    struct work_checker *checker = state;
    const struct transfer *transfer = event;
    const struct carrier *from = transfer->from ? transfer->from->notes[NOTE_WORK] : NULL;
    if (from && (!transfer->to || region_is_host_visible(transfer->to))) {
        checker->downloaded_bytes += transfer->bytes;
        checker->host_has_input |= 2 * checker->downloaded_bytes >= checker->input_bytes;
    }
    if (!transfer->to)
        return;

    const void *uploaded = transfer->host_source;
    if (transfer->from && region_is_host_visible(transfer->from))
        uploaded = transfer->from->bytes + transfer->from_offset;
    bool is_most_of_region = 2 * transfer->bytes >= transfer->to->size;
    if (transfer->to->notes[NOTE_WORK] && !is_most_of_region)
        return;
    if (uploaded && checker->host_has_input) {
        struct carrier *carrier = make_carrier(checker, transfer->to);
        carrier->is_upload = true;
        carrier->upload_hash = hash_bytes(0, uploaded, transfer->bytes);
    } else if (from) {
        struct carrier source = *from, *carrier = make_carrier(checker, transfer->to);
        carrier->is_upload = source.is_upload;
        carrier->upload_hash = source.upload_hash;
    }
}

static void on_collection(void *state, const void *event)
{
    struct work_checker *checker = state;
    const struct region *output = event;
    uint64_t hash = checker->host_has_input ? hash_bytes(0, output->bytes, output->size) : 0;
    for (uint32_t i = 0; i < checker->carriers.count; i++) {
        struct carrier *carrier = checker->carriers.items[i];
        carrier->is_answer |= carrier->is_upload && carrier->upload_hash == hash;
    }
}

static void on_input_access(void *state, const void *event)
{
    struct work_checker *checker = state;
    const struct access *access = event;
    struct carrier *carrier = access->region->notes[NOTE_WORK];
    if (access->kind == ACCESS_WRITE)
        return;
    // The host fills memory that both can reach without any copy.
    if (!carrier && checker->host_has_input && region_is_host_visible(access->region))
        carrier = make_carrier(checker, access->region);
    if (!carrier || carrier->bytes_read >= carrier->size)
        return;
    unsigned step = access->pattern == PATTERN_CONTIGUOUS
                        ? (unsigned)larger(SECTOR_BYTES / access->bytes, 1)
                        : 1;
    for (unsigned lane = 0; lane < WARP_SIZE; lane += step) {
        uint8_t *is_read = &carrier->sector_is_read[access->offsets[lane] / SECTOR_BYTES];
        carrier->bytes_read += *is_read ? 0 : SECTOR_BYTES;
        *is_read = 1;
    }
}

static void on_access(void *state, const void *event)
{
    struct work_checker *checker = state;
    const struct access *access = event;
    if (access->kind != ACCESS_WRITE && access->region->label->kind < REGION_CONSTANT)
        checker->running->bytes_read += (uint64_t)access->bytes * lane_count(access->site.lanes);
}

static void on_launch_begin(void *state, const void *event)
{
    struct work_checker *checker = state;
    const struct launch *launch = event;
    checker->running = table_get(&checker->kernel_of_function, launch->kernel->address, NULL, 0);
    if (!checker->running) {
        checker->running = allocate(1, sizeof *checker->running);
        char *name = symbol_demangle(launch->kernel->syntax->name);
        SET_TEXT(checker->running->name, "%s", name);
        free(name);
        checker->running->first_launch = *launch->place;
        SET_TEXT(checker->running->first_launch.note, "%s", launch_words(launch).text);
        table_set(&checker->kernel_of_function, launch->kernel->address, NULL, 0, checker->running);
        ARRAY_PUSH(checker->kernels, checker->running);
    }
    // A kernel's code is searched for each new shape only.
    uint64_t shape[] = {launch->grid[0] > 1,  launch->grid[1] > 1,  launch->grid[2] > 1,
                        launch->block[0] > 1, launch->block[1] > 1, launch->block[2] > 1};
    if (!*checker->running->ignored_index &&
        !table_get(&checker->kernel_of_function, launch->kernel->address, shape, sizeof shape)) {
        table_set(&checker->kernel_of_function, launch->kernel->address, shape, sizeof shape,
                  checker->running);
        SET_TEXT(checker->running->ignored_index, "%s", index_ignored_by(launch).text);
    }
    checker->running->widest_grid =
        (uint32_t)larger(checker->running->widest_grid, launch->grid[0]);
    checker->running->widest_block =
        (uint32_t)larger(checker->running->widest_block, launch->block[0]);
    checker->running->launches++;
    checker->totals.launches++;
}

static void on_launch_end(void *state, const void *event)
{
    struct work_checker *checker = state;
    checker->totals.warp_instructions += ((const struct launch *)event)->instructions;
}

static double share_of_input(const struct work_checker *checker, uint64_t bytes)
{
    if (!checker->job->measure_gpu_work || !checker->input_bytes)
        return -1;
    return (double)smaller(bytes, checker->input_bytes) / (double)checker->input_bytes;
}

static void on_finish(void *state, const void *event)
{
    (void)event;
    struct work_checker *checker = state;
    uint64_t read = 0;
    for (uint32_t i = 0; i < checker->carriers.count; i++)
        read += checker->carriers.items[i]->is_answer ? 0 : checker->carriers.items[i]->bytes_read;
    checker->totals.input_read_by_kernels = share_of_input(checker, read);
    checker->totals.input_copied_to_host = share_of_input(checker, checker->downloaded_bytes);

    for (uint32_t i = 0; i < checker->kernels.count; i++)
        channel_send(RECORD_KERNEL, checker->kernels.items[i], sizeof(struct kernel_record));
    channel_send(RECORD_TOTALS, &checker->totals, sizeof checker->totals);
}

void work_checker_start(struct reporter *reporter)
{
    struct events *events = reporter->events;
    struct work_checker *checker = allocate(1, sizeof *checker);
    checker->job = reporter->job;
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch_begin, checker);
    events_listen(events, EVENT_LAUNCH_END, on_launch_end, checker);
    events_listen_if_serial(events, EVENT_ACCESS, on_access, checker);
    events_listen(events, EVENT_FINISH, on_finish, checker);
    if (!reporter->job->measure_gpu_work)
        return;
    events_listen(events, EVENT_ALLOCATION, on_allocation, checker);
    events_listen(events, EVENT_HOST_INPUT, on_host_input, checker);
    events_listen(events, EVENT_TRANSFER, on_transfer, checker);
    events_listen(events, EVENT_COLLECTION, on_collection, checker);
    events_listen(events, EVENT_ACCESS, on_input_access, checker);
}
