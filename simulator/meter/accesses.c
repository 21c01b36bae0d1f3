// Counts the accesses of the blocks that one core runs, and keeps a sample of them for the caches.
#include <stdlib.h>

#include "simulator/meter/tallies.h"

enum { TAGS_PER_CYCLE = 4, CYCLES_PER_CONSTANT = 2, STACK_LINES = 1 << 17, RECENT_ACCESSES = 16 };

// The one that is shown is the costliest, and of those the first of the first block.
static inline void offer_sample(struct access_sums *sums, const struct access *access,
                                uint64_t cost)
{
    const struct warp_id *warp = access->site.warp;
    struct warp_sample *sample = &sums->sample;
    if (cost < sums->sample_cost ||
        (cost == sums->sample_cost &&
         (warp->block->index > sample->block ||
          (warp->block->index == sample->block && warp->index >= sample->warp))))
        return;
    sums->sample_cost = cost;
    *sample = (struct warp_sample){warp->block->index,
                                   warp->index,
                                   access->site.lanes,
                                   access->bytes,
                                   (uint32_t)access->region->address % LINE_BYTES,
                                   .cost = (uint32_t)cost};
    memcpy(sample->offsets, access->offsets, sizeof sample->offsets);
}

// An access, with all that it is counted in.
struct visit {
    struct recorder *recorder;
    const struct access *access;
    const struct step *step;
    struct access_tally *tally;
    struct block_tally *block;
    struct warp_tally *warp;
};

SPECIALISED struct visit begin_visit(struct recorder *recorder, const struct access *access,
                                     bool is_shared)
{
    const struct site *site = &access->site;
    const struct function *function = site_function(site);
    struct function_tally *tally = tally_of(recorder, function);
    uint32_t index = (uint32_t)(site->instruction - function->code);
    struct block_tally *block = recorder->resident.items[site->warp->block->slot];
    return (struct visit){recorder,
                          access,
                          &tally->plan->steps[index],
                          access_tally(tally, index, is_shared),
                          block,
                          &block->warps[site->warp->index]};
}

SPECIALISED void count_shape(const struct visit *visit)
{
    struct access_sums *sums = &visit->tally->sums;
    const struct shape *shape = &visit->tally->shape;
    shape_update(&visit->tally->shape, visit->access, visit->step);
    sums->counts.times++;
    sums->counts.threads += lane_count(shape->lanes);
    if (shape->has_stride)
        vote(&sums->counts.stride, &sums->stride_votes, shape->stride, 1);
}

static void on_shared_access(void *state, const void *event)
{
    const struct access *access = event;
    if (access->site.instruction->memory.call == CALL_MBARRIER)
        return;
    struct visit visit = begin_visit(state, access, true);
    struct access_sums *sums = &visit.tally->sums;
    const struct shape *shape = &visit.tally->shape;
    count_shape(&visit);
    sums->counts.passes += shape->passes;
    sums->counts.needed_passes += shape->needed_passes;
    sums->counts.widest = access->bytes;
    sums->cycles += shape->cycles;
    sums->needed_cycles += shape->needed_cycles;
    visit.block->work += SCHEDULERS_PER_MULTIPROCESSOR * shape->cycles;
    visit.warp->accesses++;
    visit.warp->passes += shape->passes;
    offer_sample(sums, access, shape->passes);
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

// Keeps what caches.c will replay. Returns the sectors.
static uint64_t touch_lines(const struct visit *visit, const struct line_use *uses, unsigned count)
{
    const struct meter *meter = visit->recorder->meter;
    const struct memory_operation *memory = &visit->access->site.instruction->memory;
    struct access_sums *sums = &visit->tally->sums;
    struct block_tally *block = visit->block;
    enum access_kind kind = visit->access->kind;
    struct touch touch = {block->wave << 32 | visit->warp->time++, .tally = visit->tally,
                          .kind = (uint8_t)kind,
                          .bypasses_l1 = memory->bypasses_l1 || memory->order != ORDER_PLAIN};
    bool is_for_l1 = block->is_sampled && (visit->warp->l1_touches += count) <= meter->l1_touches;
    uint64_t all = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned sectors = lane_count(uses[i].sectors);
        all += sectors;
        // L2 takes longer over sectors that are written in part, and as long over one as over two.
        if (kind == ACCESS_WRITE)
            sums->written_quarters +=
                larger(8, sectors * (uses[i].bytes < sectors * SECTOR_BYTES ? 5 : 4));
        bool is_for_l2 = is_in_l2_sample(meter, uses[i].line) &&
                         is_news_to_l2(block, uses[i], kind, visit->warp->time);
        if (!is_for_l1 && !is_for_l2)
            continue;
        touch.order = block->index << 32 | block->touches++;
        touch.use = uses[i];
        touch.ends_access = i + 1 == count;
        sums->l2_lines += is_for_l2;
        if (is_for_l1)
            ARRAY_PUSH(visit->recorder->l1, touch);
        if (is_for_l2 && block->l2_touches++ < meter->l2_touches)
            ARRAY_PUSH(visit->recorder->l2, touch);
    }
    sums->lines += count;
    block->work += 2 * all;
    return all;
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

static void on_access(void *state, const void *event)
{
    const struct access *access = event;
    const struct region *region = access->region;
    const struct instruction *instruction = access->site.instruction;
    if (instruction->operation != OP_TEXTURE && instruction->memory.call == CALL_MBARRIER)
        return;
    struct visit visit = begin_visit(state, access, false);
    struct access_sums *sums = &visit.tally->sums;
    const struct shape *shape = &visit.tally->shape;
    count_shape(&visit);
    if (region->label->kind == REGION_CONSTANT || region->label->kind == REGION_PARAMETERS) {
        sums->is_unlisted = true;
        sums->cycles += shape->place_count > 1 ? CYCLES_PER_CONSTANT * shape->place_count : 0;
        return;
    }

    struct line_use uses[MAX_LINE_USES];
    uint64_t address = region->address + access->offsets[first_lane(shape->lanes)];
    unsigned count = shape_lines(shape, address, uses);
    uint64_t sectors = touch_lines(&visit, uses, count);
    sums->is_unlisted = region->label->is_array || instruction->operation == OP_TEXTURE;
    sums->host_sectors += region->label->kind == REGION_PINNED ? sectors : 0;
    if (access->kind == ACCESS_ATOMIC)
        count_atomic_turns(&visit, address);
    if (instruction->operation != OP_TEXTURE) {
        sums->cycles += access->kind == ACCESS_READ
                            ? larger(shape->passes, (count + TAGS_PER_CYCLE - 1) / TAGS_PER_CYCLE)
                            : larger(count, shape->needed_passes);
        sums->needed_cycles += shape->needed_passes;
    }

    struct profile_counts *counts = &sums->counts;
    counts->sectors += sectors;
    counts->bytes += shape->bytes;
    counts->thread_bytes += (uint64_t)access->bytes * lane_count(shape->lanes);
    counts->needed_sectors += (shape->bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
    counts->aligned_sectors += smaller(sectors, shape->aligned_sectors);
    counts->widest = instruction->memory.element_bytes;
    counts->buffer_bytes = larger(counts->buffer_bytes, region->size);
    if (!region->label->is_argument)
        counts->scratch_bytes = larger(counts->scratch_bytes, region->size);
    visit.warp->accesses += !sums->is_unlisted;
    offer_sample(sums, access, sectors);
}

// The blocks of a later wave get the same local memory.
static void on_local_access(void *state, const void *event)
{
    const struct access *access = event;
    if (access->site.instruction->memory.is_call_argument)
        return;
    struct visit visit = begin_visit(state, access, false);
    if (visit.step->is_in_register)
        return;
    struct access_sums *sums = &visit.tally->sums;
    uint64_t warp = visit.block->index % visit.recorder->meter->wave_blocks * MAX_BLOCK_WARPS +
                    access->site.warp->index;
    struct line_use uses[MAX_LINE_USES];
    unsigned count = local_lines(access, (warp + 1) * STACK_LINES, uses);
    touch_lines(&visit, uses, count);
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
