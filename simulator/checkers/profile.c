// Counts what each line costs, for `cs344 profile` and for a set's requirements. It judges nothing.
#include <stdlib.h>
#include <string.h>

#include "grader/protocol/channel.h"
#include "grader/protocol/profile.h"
#include "simulator/checkers/checkers.h"
#include "simulator/checkers/overlap.h"

enum {
    BANKS = 32,
    BANK_BYTES = 4,
    WATCHED_WORDS = 4096,
    MAX_ROWS = 2000,
    RECENT_ROWS = 1024,
};

// The updates that one word has taken in a launch. Words that share a slot cancel each other out,
// so a word that is much busier than its rivals keeps the slot.
struct watched_word {
    uint64_t address, launch, updates;
};

struct row {
    struct profile_record record;
    uint64_t launch;                     // the latest that did this
    uint64_t busiest_word, buffer_bytes; // within that launch
    source_line line;
    uint64_t stride_votes;
    struct watched_word *watched;
};

struct warp_counts {
    uint64_t accesses, passes;
};

struct block_counts {
    struct warp_counts warps[MAX_BLOCK_WARPS];
};

struct profiler {
    const struct reporter *reporter;
    ARRAY(struct block_counts) resident; // by slot
    uint64_t span;                       // of the running launch
    struct row *recent[RECENT_ROWS];     // spares most accesses the table
    struct table rows_by_key;
    ARRAY(struct row *) rows;
    struct row *kernel; // the running one's ACTIVITY_LAUNCH
    struct row surplus; // takes what there is no room for
    struct overlap *overlap;
    uint32_t kernel_count;
    bool is_new_operation; // a copy of several rows is several transfers, but one call
};

// `*is_new` asks the caller to fill in the row's place.
static struct row *find_row(struct profiler *profiler, enum activity activity, const void *key,
                            size_t key_bytes, bool *is_new)
{
    struct row *row = table_get(&profiler->rows_by_key, activity, key, key_bytes);
    *is_new = !row && profiler->rows.count < MAX_ROWS;
    if (*is_new) {
        row = allocate(1, sizeof *row);
        row->record.activity = activity;
        table_set(&profiler->rows_by_key, activity, key, key_bytes, row);
        ARRAY_PUSH(profiler->rows, row);
    }
    return row ? row : &profiler->surplus;
}

static struct row *device_row(struct profiler *profiler, enum activity activity, source_line line)
{
    const uint32_t key[] = {profiler->kernel->record.kernel, line};
    struct row **recent = &profiler->recent[(line * ACTIVITY_LAUNCH + activity) % RECENT_ROWS];
    if (*recent && (*recent)->line == line && (*recent)->record.activity == activity &&
        (*recent)->record.kernel == key[0])
        return *recent;
    bool is_new;
    struct row *row = *recent = find_row(profiler, activity, key, sizeof key, &is_new);
    if (is_new) {
        row->line = line;
        row->record.kernel = key[0];
        row->record.place = place_of_line(profiler->reporter, line, &(struct place){0});
    }
    return row;
}

static void count_call(struct profiler *profiler, enum activity activity, const struct place *place,
                       uint64_t bytes)
{
    bool is_new;
    struct row *row = find_row(profiler, activity, place->frames,
                               place->frame_count * sizeof *place->frames, &is_new);
    if (is_new)
        row->record.place = *place;
    row->record.counts.times += activity == ACTIVITY_ALLOCATION || profiler->is_new_operation;
    row->record.counts.bytes += bytes;
    profiler->is_new_operation = false;
    if (activity == ACTIVITY_COPY_TO_DEVICE || activity == ACTIVITY_COPY_TO_HOST)
        overlap_note(profiler->overlap,
                     activity == ACTIVITY_COPY_TO_HOST ? STAGE_COPY_OUT : STAGE_COPY_IN, bytes,
                     &row->record.counts.overlapped_bytes);
}

// The offsets of some lanes, in ascending order, which they are nearly always in already.
static unsigned sort_offsets(const struct access *access, uint32_t lanes, uint32_t *sorted)
{
    unsigned count = 0;
    FOR_EACH_LANE(lane, lanes)
    {
        unsigned at = count++;
        for (; at > 0 && sorted[at - 1] > access->offsets[lane]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = access->offsets[lane];
    }
    return count;
}

static uint64_t sectors_for(uint64_t bytes)
{
    return (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

// An aligned access never straddles two sectors.
static void count_sectors(struct profile_counts *counts, const struct access *access)
{
    uint64_t base = access->region->address, sectors = 1, aligned = 0;
    uint64_t bytes = access->bytes, run = access->bytes;
    if (access->pattern == PATTERN_CONTIGUOUS) {
        bytes = run = WARP_SIZE * access->bytes;
        sectors = sectors_for((base + access->offsets[0]) % SECTOR_BYTES + bytes);
    } else if (access->pattern == PATTERN_SCATTERED) {
        uint32_t sorted[WARP_SIZE];
        unsigned count = sort_offsets(access, access->site.lanes, sorted);
        for (unsigned i = 1; i < count; i++) {
            uint32_t step = sorted[i] - sorted[i - 1];
            sectors += (base + sorted[i]) / SECTOR_BYTES != (base + sorted[i - 1]) / SECTOR_BYTES;
            bytes += step ? access->bytes : 0;
            aligned += step > access->bytes ? sectors_for(run) : 0;
            run = step > access->bytes ? access->bytes : run + step;
        }
    }
    counts->bytes += bytes;
    counts->sectors += sectors;
    counts->needed_sectors += sectors_for(bytes);
    counts->aligned_sectors += smaller(sectors, aligned + sectors_for(run));
}

// A majority vote on the distance between the first two lanes; 0 if the last two disagree.
static void vote_on_stride(struct row *row, const struct access *access)
{
    uint32_t pairs = access->site.lanes & access->site.lanes >> 1;
    if (!pairs)
        return;
    unsigned first = first_lane(pairs), last = WARP_SIZE - 1 - (unsigned)__builtin_clz(pairs);
    int64_t step = (int64_t)access->offsets[first + 1] - access->offsets[first];
    int64_t last_step = (int64_t)access->offsets[last + 1] - access->offsets[last];
    uint64_t stride = step == last_step ? (uint64_t)llabs(step) : 0;
    if (row->stride_votes == 0)
        row->record.counts.stride = stride;
    if (row->record.counts.stride == stride)
        row->stride_votes++;
    else
        row->stride_votes--;
}

static void watch_words(struct row *row, const struct access *access)
{
    if (!row->watched)
        row->watched = allocate(WATCHED_WORDS, sizeof *row->watched);
    FOR_EACH_LANE(lane, access->site.lanes)
    {
        uint64_t address = access->region->address + access->offsets[lane];
        struct watched_word *word = &row->watched[address / access->bytes % WATCHED_WORDS];
        if (word->launch != row->launch || word->updates == 0)
            *word = (struct watched_word){address, row->launch, 0};
        word->updates = word->address == address ? word->updates + 1 : word->updates - 1;
        if (word->updates > row->busiest_word) {
            row->record.counts.busiest_word += word->updates - row->busiest_word;
            row->busiest_word = word->updates;
        }
    }
}

// Whether the lanes' words all lie within one row of the banks, which is the usual case.
static bool spans_one_row(const struct access *access)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        lowest = access->offsets[lane] < lowest ? access->offsets[lane] : lowest;
        highest = access->offsets[lane] > highest ? access->offsets[lane] : highest;
    }
    return highest / BANK_BYTES - lowest / BANK_BYTES < BANKS;
}

// A pass serves one word from each bank, to however many lanes want it. Atomics on one word must
// take turns as well.
static unsigned passes_for(const struct access *access, uint32_t lanes)
{
    uint32_t sorted[WARP_SIZE];
    unsigned count = sort_offsets(access, lanes, sorted), passes = 0;
    uint8_t demand[BANKS] = {0};
    for (unsigned i = 0; i < count; i++) {
        uint32_t word = sorted[i] / BANK_BYTES;
        if (i == 0 || word != sorted[i - 1] / BANK_BYTES || access->kind == ACCESS_ATOMIC)
            passes = (unsigned)larger(passes, ++demand[word % BANKS]);
    }
    return passes;
}

// Wide accesses are served half a warp or a quarter at a time. Returns the passes.
static unsigned count_passes(struct profile_counts *counts, const struct access *access)
{
    unsigned group_size = WARP_SIZE * BANK_BYTES / (unsigned)larger(access->bytes, BANK_BYTES);
    bool is_plain = access->kind != ACCESS_ATOMIC &&
                    (access->pattern != PATTERN_SCATTERED || spans_one_row(access));
    unsigned passes = 0;
    for (unsigned first = 0; first < WARP_SIZE; first += group_size) {
        uint32_t lanes = access->site.lanes & ALL_LANES >> (WARP_SIZE - group_size) << first;
        passes += is_plain ? lanes != 0 : passes_for(access, lanes);
        counts->needed_passes += lanes != 0;
    }
    counts->passes += passes;
    counts->widest = larger(counts->widest, access->bytes);
    return passes;
}

static void count_for_warp(struct profiler *profiler, const struct warp_id *id, unsigned passes)
{
    struct warp_counts *warp = &profiler->resident.items[id->block->slot].warps[id->index];
    struct profile_counts *launches = &profiler->kernel->record.counts;
    if (++warp->accesses > profiler->span) {
        profiler->span++;
        launches->span++;
    }
    launches->shared_span = larger(launches->shared_span, warp->passes += passes);
}

static void on_block_begin(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct block_id *block = event;
    while (profiler->resident.count <= block->slot)
        ARRAY_PUSH(profiler->resident, (struct block_counts){0});
    profiler->resident.items[block->slot] = (struct block_counts){0};
}

static void on_access(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    // These go through caches of their own, with rules of their own.
    const struct access *access = event;
    enum region_kind kind = access->region->label->kind;
    if (kind == REGION_CONSTANT || kind == REGION_PARAMETERS || access->region->label->is_array ||
        access->site.instruction->operation == OP_TEXTURE ||
        access->site.instruction->memory.call == CALL_MBARRIER)
        return;

    bool is_shared = region_is_shared(access->region);
    enum activity activity =
        (is_shared ? ACTIVITY_SHARED_LOAD : ACTIVITY_GLOBAL_LOAD) + access->kind;
    struct row *row = device_row(profiler, activity, access->site.line);
    struct profile_counts *counts = &row->record.counts;
    counts->times++;
    counts->threads += lane_count(access->site.lanes);
    vote_on_stride(row, access);
    count_for_warp(profiler, access->site.warp, is_shared ? count_passes(counts, access) : 0);
    if (is_shared)
        return;

    if (row->launch != profiler->kernel->launch) {
        row->launch = profiler->kernel->launch;
        row->busiest_word = row->buffer_bytes = 0;
    }
    if (access->region->size > row->buffer_bytes) {
        counts->buffer_bytes += access->region->size - row->buffer_bytes;
        row->buffer_bytes = access->region->size;
    }
    if (!access->region->label->is_argument)
        counts->scratch_bytes = larger(counts->scratch_bytes, access->region->size);
    counts->thread_bytes += (uint64_t)access->bytes * lane_count(access->site.lanes);
    count_sectors(counts, access);
    if (access->kind == ACCESS_ATOMIC)
        watch_words(row, access);
}

static void on_branch(void *checker, const void *event)
{
    const struct branch_taken *branch = event;
    struct row *row = device_row(checker, ACTIVITY_BRANCH, branch->site.line);
    row->record.counts.times++;
    row->record.counts.threads += lane_count(branch->site.lanes);
    row->record.counts.divergent += branch->taken != 0 && branch->taken != branch->site.lanes;
}

static void on_matrix_product(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    profiler->kernel->record.counts.tensor_multiply_adds +=
        ((const struct site *)event)->instruction->matrix.operation->multiply_adds;
}

static void on_launch_begin(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    const struct launch *launch = event;
    const char *symbol = launch->kernel->syntax->name;
    bool is_new;
    struct row *row = find_row(profiler, ACTIVITY_LAUNCH, symbol, strlen(symbol), &is_new);
    if (is_new) {
        row->record.kernel = profiler->kernel_count++;
        row->record.place = *launch->place;
        SET_TEXT(row->record.kernel_name, "%s", launch->name);
    }
    profiler->kernel = row;
    profiler->span = 0;
    row->launch = launch->serial;
    overlap_note(profiler->overlap, STAGE_KERNEL, 0, NULL);

    struct profile_counts *counts = &row->record.counts;
    uint64_t blocks = launch_block_count(launch), threads = launch_block_threads(launch);
    counts->times++;
    counts->blocks += blocks;
    counts->threads += blocks * threads;
    counts->warps += blocks * (round_up(threads, WARP_SIZE) / WARP_SIZE);
}

static void on_launch_end(void *checker, const void *event)
{
    struct profiler *profiler = checker;
    profiler->kernel->record.counts.instructions += ((const struct launch *)event)->instructions;
}

static void on_operation_begin(void *checker, const void *event)
{
    (void)event;
    ((struct profiler *)checker)->is_new_operation = true;
}

static bool is_on_device(const struct region *region)
{
    return region && region->label->kind != REGION_PINNED;
}

static void on_transfer(void *checker, const void *event)
{
    const struct transfer *transfer = event;
    bool to_device = is_on_device(transfer->to), from_device = is_on_device(transfer->from);
    if (!to_device && !from_device)
        return;
    enum activity activity = !transfer->from && !transfer->host_source ? ACTIVITY_MEMSET
                             : !from_device                            ? ACTIVITY_COPY_TO_DEVICE
                             : !to_device                              ? ACTIVITY_COPY_TO_HOST
                                                                       : ACTIVITY_COPY_ON_DEVICE;
    count_call(checker, activity, transfer->place, transfer->bytes);
}

static void on_allocation(void *checker, const void *event)
{
    const struct region *region = event;
    if (region->label->allocated_at && region->label->kind != REGION_HEAP)
        count_call(checker, ACTIVITY_ALLOCATION, region->label->allocated_at, region->size);
}

static void on_finish(void *checker, const void *event)
{
    (void)event;
    const struct profiler *profiler = checker;
    for (uint32_t i = 0; i < profiler->rows.count; i++)
        channel_send(RECORD_PROFILE, &profiler->rows.items[i]->record,
                     sizeof(struct profile_record));
}

void profile_checker_start(struct reporter *reporter)
{
    struct events *events = reporter->events;
    struct profiler *profiler = allocate(1, sizeof *profiler);
    profiler->reporter = reporter;
    profiler->overlap = overlap_start(events);
    events_listen(events, EVENT_BLOCK_BEGIN, on_block_begin, profiler);
    events_listen(events, EVENT_ACCESS, on_access, profiler);
    events_listen(events, EVENT_SHARED_ACCESS, on_access, profiler);
    events_listen(events, EVENT_MATRIX_PRODUCT, on_matrix_product, profiler);
    events_listen(events, EVENT_LAUNCH_BEGIN, on_launch_begin, profiler);
    events_listen(events, EVENT_LAUNCH_END, on_launch_end, profiler);
    events_listen(events, EVENT_OPERATION_BEGIN, on_operation_begin, profiler);
    events_listen(events, EVENT_TRANSFER, on_transfer, profiler);
    events_listen(events, EVENT_ALLOCATION, on_allocation, profiler);
    events_listen(events, EVENT_FINISH, on_finish, profiler);
    if (reporter->job->profile)
        events_listen(events, EVENT_BRANCH, on_branch, profiler);
}
