// Counts the accesses of the blocks that one core runs, and keeps a sample of them for the caches.
#include <stdlib.h>

#include "simulator/meter/tallies.h"

enum { TAGS_PER_CYCLE = 4, CYCLES_PER_CONSTANT = 2, STACK_LINES = 1 << 17, RECENT_ACCESSES = 16 };

__attribute__((noinline)) static void take_sample(struct access_tally *tally,
                                                  const struct access *access, uint32_t cost)
{
    const struct warp_id *warp = access->site.warp;
    struct warp_sample *sample = &tally->sums.sample;
    *sample = (struct warp_sample){warp->block->index,
                                   warp->index,
                                   access->site.lanes,
                                   access->bytes,
                                   (uint32_t)access->region->address % LINE_BYTES,
                                   .cost = cost};
    memcpy(sample->offsets, access->offsets, sizeof sample->offsets);
    tally->sample_rank = sample_rank(cost, warp->block->index, warp->index);
}

static inline void offer_sample(struct access_tally *tally, const struct access *access,
                                uint32_t cost)
{
    if (sample_rank(cost, access->site.warp->block->index, access->site.warp->index) >
        tally->sample_rank)
        take_sample(tally, access, cost);
}

struct extent {
    uint32_t lines, sectors;
};

// An access, with all that it is counted in.
struct visit {
    struct recorder *recorder;
    const struct access *access;
    const struct step *step;
    struct access_tally *tally;
    struct block_tally *block;
    struct warp_tally *warp;
};

static inline bool is_resting(const struct recorder *recorder)
{
    return recorder->is_resting;
}

SPECIALISED struct visit begin_visit(struct recorder *recorder, const struct access *access,
                                     bool is_shared)
{
    const struct site *site = &access->site;
    struct function_tally *tally = tally_at(recorder, site);
    uint32_t index = (uint32_t)(site->instruction - tally->code);
    struct block_tally *block = recorder->resident.items[site->warp->block->slot];
    return (struct visit){recorder,
                          access,
                          &tally->plan->steps[index],
                          access_tally(tally, index, is_shared),
                          block,
                          &block->warps[site->warp->index]};
}

void settle_repeats(struct access_tally *tally, bool is_shared)
{
    const struct shape *shape = &tally->shape;
    struct access_sums *sums = &tally->sums;
    struct profile_counts *counts = &sums->counts;
    uint64_t times = tally->repeats, threads = times * lane_count(shape->lanes);
    tally->repeats = 0;
    counts->times += times;
    counts->threads += threads;
    if (shape->has_stride)
        vote(&counts->stride, &sums->stride_votes, shape->stride, times);
    sums->needed_cycles += times * (is_shared ? shape->needed_cycles : shape->needed_passes);
    if (is_shared) {
        counts->passes += times * shape->passes;
        counts->needed_passes += times * shape->needed_passes;
        sums->cycles += times * shape->cycles;
    } else {
        counts->bytes += times * shape->bytes;
        counts->thread_bytes += threads * shape->lane_bytes;
        counts->needed_sectors += times * ((shape->bytes + SECTOR_BYTES - 1) / SECTOR_BYTES);
    }
}

SPECIALISED void count_shape(const struct visit *visit, bool is_shared)
{
    struct access_tally *tally = visit->tally;
    if (!shape_fits(&tally->shape, visit->access)) {
        settle_repeats(tally, is_shared);
        shape_take(&tally->shape, visit->access, visit->step);
    }
    tally->repeats++;
}

static void on_shared_access(void *state, const void *event)
{
    const struct access *access = event;
    if (is_resting(state) || access->site.instruction->memory.call == CALL_MBARRIER)
        return;
    struct visit visit = begin_visit(state, access, true);
    const struct shape *shape = &visit.tally->shape;
    count_shape(&visit, true);
    visit.block->work += SCHEDULERS_PER_MULTIPROCESSOR * (uint64_t)shape->cycles;
    visit.warp->accesses++;
    visit.warp->passes += shape->passes;
    offer_sample(visit.tally, access, shape->passes);
}

static bool is_news_to_l2(struct block_tally *block, struct line_use use, enum access_kind kind,
                          uint32_t time)
{
    struct recent_line *recent = &block->recent[use.line * UINT64_C(0x2545F4914F6CDD1D) >> 58];
    if (recent->line != use.line || recent->kind != kind ||
        abs((int32_t)(time - recent->time)) > RECENT_ACCESSES)
        *recent = (struct recent_line){use.line, time, 0, (uint8_t)kind};
    bool is_news = kind == ACCESS_WRITE || use.sectors & ~recent->sectors;
    recent->sectors |= use.sectors;
    return is_news;
}

static void keep_touch(const struct visit *visit, touches *list, struct line_use use, bool is_last)
{
    const struct memory_operation *memory = &visit->access->site.instruction->memory;
    ARRAY_PUSH(*list, (struct touch){{(uint32_t)visit->block->index, visit->warp->time,
                                      (uint32_t)visit->block->wave},
                                     (uint8_t)visit->access->kind,
                                     memory->bypasses_l1 || memory->order != ORDER_PLAIN,
                                     is_last,
                                     use,
                                     visit->tally});
}

// Keeps what caches.c will replay.
static struct extent touch_lines(const struct visit *visit, const struct line_use *uses,
                                 unsigned count)
{
    struct recorder *recorder = visit->recorder;
    const struct meter *meter = recorder->meter;
    struct access_sums *sums = &visit->tally->sums;
    struct block_tally *block = visit->block;
    enum access_kind kind = visit->access->kind;
    if (block->is_sampled && (visit->warp->l1_touches += count) <= meter->l1_touches)
        for (unsigned i = 0; i < count; i++)
            keep_touch(visit, &recorder->l1, uses[i], i + 1 == count);
    // L2 takes longer over sectors that are written in part, and as long over one as over two.
    for (unsigned i = 0; kind == ACCESS_WRITE && i < count; i++) {
        unsigned sectors = lane_count(uses[i].sectors);
        sums->written_quarters +=
            larger(8, sectors * (4ULL + (uses[i].bytes < sectors * SECTOR_BYTES)));
    }
    struct extent extent = {.lines = count};
    for (unsigned i = 0; i < count; i++) {
        extent.sectors += lane_count(uses[i].sectors);
        if (!is_in_l2_sample(meter, uses[i].line) ||
            !is_news_to_l2(block, uses[i], kind, visit->warp->time))
            continue;
        sums->l2_lines++;
        if (block->l2_touches++ < meter->l2_touches)
            keep_touch(visit, &recorder->l2, uses[i], false);
    }
    return extent;
}

// Most loads are of no interest to either cache. Returns false if this one may be.
SPECIALISED bool measure_quickly(const struct visit *visit, uint64_t address, struct extent *extent)
{
    const struct shape *shape = &visit->tally->shape;
    bool is_wanted =
        visit->block->is_sampled || visit->access->kind != ACCESS_READ || !shape->runs_are_apart;
    for (uint32_t i = 0; i < shape->run_count && !is_wanted; i++) {
        uint64_t first = address + (uint64_t)(int64_t)shape->runs[i].distance;
        uint64_t last = first + shape->runs[i].bytes - 1;
        extent->sectors += last / SECTOR_BYTES - first / SECTOR_BYTES + 1;
        extent->lines += last / LINE_BYTES - first / LINE_BYTES + 1;
        for (uint64_t line = first / LINE_BYTES; line <= last / LINE_BYTES; line++)
            is_wanted |= is_in_l2_sample(visit->recorder->meter, line);
    }
    return !is_wanted;
}

static void count_extent(const struct visit *visit, struct extent extent)
{
    visit->tally->sums.lines += extent.lines;
    visit->block->work += 2 * (uint64_t)extent.sectors;
    visit->warp->time++;
}

// The lanes of a sector take one turn together, if their words differ.
static void count_atomic_turns(const struct visit *visit, uint64_t address)
{
    struct recorder *recorder = visit->recorder;
    const struct shape *shape = &visit->tally->shape;
    const struct memory_operation *memory = &visit->access->site.instruction->memory;
    // ptxas combines a warp's integers first, where it can see that they go to one word.
    bool is_combined = visit->step->is_uniform && !memory->float_add &&
                       memory->atomic != ATOMIC_COMPARE_AND_SWAP &&
                       memory->atomic != ATOMIC_EXCHANGE;
    uint64_t latest = 0, turns = 0;
    recorder->has_atomics = true;
    for (uint32_t i = 0; i < shape->place_count; i++) {
        uint64_t sector = (address + (uint64_t)(int64_t)shape->places[i].distance) / SECTOR_BYTES;
        turns = sector == latest ? turns : 0;
        uint64_t more = larger(is_combined ? 1 : shape->places[i].lanes, turns) - turns;
        recorder->atomic_turns[sector % ATOMIC_SECTORS] += more;
        recorder->float_turns[sector % ATOMIC_SECTORS] += memory->float_add ? more : 0;
        visit->tally->sums.atomic_turns += more;
        turns += more;
        latest = sector;
    }
    if (recorder->meter->events->listeners[EVENT_COST].count) {
        if (!visit->tally->words)
            visit->tally->words = words_of_line(recorder, visit->access->site.instruction->line);
        words_count(visit->tally->words, visit->access);
    }
}

static void note_region(struct access_tally *tally, const struct access *access)
{
    const struct region *region = access->region;
    const struct instruction *instruction = access->site.instruction;
    struct profile_counts *counts = &tally->sums.counts;
    tally->region_address = region->address;
    tally->region_kind = region->label->kind;
    tally->sums.is_unlisted = region->label->is_array || instruction->operation == OP_TEXTURE ||
                              tally->region_kind == REGION_CONSTANT ||
                              tally->region_kind == REGION_PARAMETERS;
    counts->buffer_bytes = larger(counts->buffer_bytes, region->size);
    if (!region->label->is_argument)
        counts->scratch_bytes = larger(counts->scratch_bytes, region->size);
}

static void on_access(void *state, const void *event)
{
    const struct access *access = event;
    bool is_texture = access->site.instruction->operation == OP_TEXTURE;
    if (is_resting(state) ||
        (!is_texture && access->site.instruction->memory.call == CALL_MBARRIER))
        return;
    struct visit visit = begin_visit(state, access, false);
    struct access_tally *tally = visit.tally;
    struct access_sums *sums = &tally->sums;
    const struct shape *shape = &tally->shape;
    count_shape(&visit, false);
    if (tally->region_address != access->region->address)
        note_region(tally, access);
    if (tally->region_kind == REGION_CONSTANT || tally->region_kind == REGION_PARAMETERS) {
        sums->cycles += shape->place_count > 1 ? CYCLES_PER_CONSTANT * shape->place_count : 0;
        return;
    }

    uint64_t address = access->region->address + access->offsets[first_lane(shape->lanes)];
    struct extent extent = {0};
    if (!measure_quickly(&visit, address, &extent)) {
        struct line_use uses[MAX_LINE_USES];
        extent = touch_lines(&visit, uses, shape_lines(shape, address, uses));
    }
    count_extent(&visit, extent);
    if (access->kind == ACCESS_ATOMIC)
        count_atomic_turns(&visit, address);
    if (!is_texture)
        sums->cycles +=
            access->kind == ACCESS_READ
                ? larger(shape->passes, (extent.lines + TAGS_PER_CYCLE - 1) / TAGS_PER_CYCLE)
                : larger(extent.lines, shape->needed_passes);
    if (tally->region_kind == REGION_PINNED)
        sums->host_sectors += extent.sectors;
    sums->counts.sectors += extent.sectors;
    sums->counts.aligned_sectors += smaller(extent.sectors, shape->aligned_sectors);
    visit.warp->accesses += !sums->is_unlisted;
    offer_sample(tally, access, extent.sectors);
}

// The blocks of a later wave get the same local memory.
static void on_local_access(void *state, const void *event)
{
    const struct access *access = event;
    if (is_resting(state) || access->site.instruction->memory.is_call_argument)
        return;
    struct visit visit = begin_visit(state, access, false);
    if (visit.step->is_in_register)
        return;
    struct access_sums *sums = &visit.tally->sums;
    uint64_t warp = visit.block->index % visit.recorder->meter->wave_blocks * MAX_BLOCK_WARPS +
                    access->site.warp->index;
    struct line_use uses[MAX_LINE_USES];
    unsigned count = local_lines(access, (warp + 1) * STACK_LINES, uses);
    count_extent(&visit, touch_lines(&visit, uses, count));
    sums->is_local = sums->is_unlisted = true;
    sums->counts.times++;
    sums->cycles += access->kind == ACCESS_READ
                        ? larger(access->bytes / sizeof(uint32_t), count / TAGS_PER_CYCLE + 1)
                        : count;
}

void recorder_listen_to_accesses(struct recorder *recorder, struct events *events)
{
    events_listen(events, EVENT_SHARED_ACCESS, on_shared_access, recorder);
    events_listen(events, EVENT_LOCAL_ACCESS, on_local_access, recorder);
    events_listen_if_serial(events, EVENT_ACCESS, on_access, recorder);
}
