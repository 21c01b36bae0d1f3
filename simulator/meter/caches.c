// Replays a sample of a launch's accesses in the order that a GPU would make them: a wave of blocks
// at a time, whose warps keep step. L1 gets all accesses of one multiprocessor's blocks. L2 gets
// those of all blocks to a share of the lines, and is that much smaller.
//
// Both drop the line that was used longest ago. L2 keeps its lines from launch to launch, and knows
// which of them an emptied cache would lack.
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "simulator/meter/tallies.h"

enum {
    WAYS = 8,
    FEWEST_SAMPLED_LINES = 2048,
    LARGEST_SHIFT = 6,
    L1_BYTES_IN_FLIGHT = 16 << 10, // which hold nothing for later
    LEAST_L1_BYTES = 4 << 10,
    FIRST_PAIR = 3, // DRAM gives two sectors at a time
    SECOND_PAIR = 12,
};

struct cached_line {
    uint64_t line, launch;
    struct line_state {
        uint32_t filled_at;
        uint8_t held, fetched, dirty; // a bit for each sector
        uint8_t unwritten;            // the bytes that dirty sectors still need from DRAM
    } states[CACHE_STATES];
};

struct cache_set {
    struct cached_line lines[WAYS]; // the latest first
};

static void cache_resize(struct cache *cache, double bytes)
{
    cache->set_count = (uint32_t)fmax(bytes / LINE_BYTES / WAYS, 1);
    if (cache->set_count <= cache->capacity)
        return;
    free(cache->sets);
    cache->sets = allocate(cache->capacity = cache->set_count, sizeof *cache->sets);
}

static struct cached_line *cache_use(struct cache *cache, uint64_t line, uint64_t launch)
{
    uint64_t mixed = line * UINT64_C(0xD6E8FEB86659FD93);
    mixed = (mixed ^ mixed >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    struct cached_line *lines = cache->sets[(mixed >> 32) * cache->set_count >> 32].lines;
    unsigned way = 0;
    while (way + 1 < WAYS && lines[way].line != line)
        way++;
    struct cached_line found =
        lines[way].line == line ? lines[way] : (struct cached_line){line, 0, {{0}}};
    for (; way > 0; way--)
        lines[way] = lines[way - 1];
    if (found.launch != launch) {
        found.launch = launch;
        found.states[COLD] = (struct line_state){0};
        found.states[WARM].filled_at = 0;
    }
    *lines = found;
    return lines;
}

void caches_fit_memory(struct meter *meter)
{
    uint64_t lines = meter->program->memory->bytes_in_use[0] / LINE_BYTES;
    unsigned shift = meter->l2_shift;
    while (shift < LARGEST_SHIFT && lines >> (shift + 1) >= FEWEST_SAMPLED_LINES)
        shift++;
    if (meter->l2.sets && shift == meter->l2_shift)
        return;
    meter->l2_shift = shift;
    meter->l2.capacity = 0;
    cache_resize(&meter->l2, meter->card->l2_mebibytes * (1 << 20 >> shift));
}

static void pass_through_l2(struct meter *meter, const struct region *region, uint64_t offset,
                            uint64_t bytes, uint8_t sectors)
{
    uint64_t end = (region->address + offset + bytes) / LINE_BYTES;
    uint64_t lines = smaller(bytes, (uint64_t)(2 * meter->card->l2_mebibytes) << 20) / LINE_BYTES;
    for (uint64_t line = end - lines; line < end; line++)
        if (is_in_l2_sample(meter, line))
            cache_use(&meter->l2, line, 0)->states[WARM] = (struct line_state){.held = sectors};
}

// What comes from the host does not stay in L2.
void caches_note_transfer(struct meter *meter, const struct transfer *transfer)
{
    const struct region *to = transfer->to, *from = transfer->from;
    if (!to || to->label->kind == REGION_PINNED)
        return;
    caches_fit_memory(meter);
    bool is_from_host = transfer->host_source || (from && from->label->kind == REGION_PINNED);
    if (from && !is_from_host)
        pass_through_l2(meter, from, transfer->from_offset, transfer->bytes,
                        FIRST_PAIR | SECOND_PAIR);
    pass_through_l2(meter, to, transfer->to_offset, transfer->bytes,
                    is_from_host ? 0 : FIRST_PAIR | SECOND_PAIR);
}

// A radix sort, which keeps the order of equals.
static void sort_by_time(touches *all, touches *spare)
{
    while (spare->capacity < all->count)
        spare->items =
            array_grow(spare->items, spare->capacity, &spare->capacity, sizeof(struct touch));
    for (unsigned part = 0; part < WHEN_PARTS; part++) {
        uint32_t bits = 0, descents = 0;
        for (uint32_t i = 1; i < all->count; i++) {
            bits |= all->items[i].when[part] ^ all->items[i - 1].when[part];
            descents += all->items[i].when[part] < all->items[i - 1].when[part];
        }
        for (unsigned shift = 0; descents && shift < 32 && bits >> shift; shift += CHAR_BIT) {
            uint32_t starts[UINT8_MAX + 2] = {0};
            for (uint32_t i = 0; i < all->count; i++)
                starts[(uint8_t)(all->items[i].when[part] >> shift) + 1]++;
            for (unsigned digit = 0; digit <= UINT8_MAX; digit++)
                starts[digit + 1] += starts[digit];
            for (uint32_t i = 0; i < all->count; i++)
                spare->items[starts[(uint8_t)(all->items[i].when[part] >> shift)]++] =
                    all->items[i];
            touches sorted = {spare->items, all->count, spare->capacity};
            *spare = *all;
            *all = sorted;
        }
    }
}

// A warp also waits for a line that another has asked for at the same time.
static bool has_to_wait(struct line_state *state, const struct touch *touch, bool misses)
{
    uint32_t now = (touch->when[WHEN_WAVE] << 20) + touch->when[WHEN_TIME] + 1;
    if (misses)
        state->filled_at = now;
    return state->filled_at == now;
}

static unsigned whole_pairs(unsigned sectors)
{
    return (sectors & FIRST_PAIR ? FIRST_PAIR : 0) | (sectors & SECOND_PAIR ? SECOND_PAIR : 0);
}

static double sectors_from_l2(const struct card_model *card, unsigned missing)
{
    return missing ? fmax(lane_count(missing), card->l2_least_sectors) : 0;
}

// It passes for another launch, so that it finds nothing of the first replay.
static void replay_crowded_l1(struct meter *meter, const touches *all)
{
    for (const struct touch *touch = all->items; touch < all->items + all->count; touch++) {
        unsigned missing = touch->use.sectors;
        if (!touch->bypasses_l1) {
            struct line_state *state =
                cache_use(&meter->l1, touch->use.line, ~meter->launch->serial)->states;
            missing &= ~state->held;
            state->held |= missing;
        }
        touch->tally->sum->sums.outcomes.crowded_l2_sectors +=
            sectors_from_l2(meter->card, missing);
    }
}

static void replay_l1(struct meter *meter, const touches *all)
{
    bool waits = false, waits_for_fresh = false;
    for (const struct touch *touch = all->items; touch < all->items + all->count; touch++) {
        struct outcomes *outcomes = &touch->tally->sum->sums.outcomes;
        struct line_state bypassed[2] = {0};
        // L1 has no use for a second state, which here keeps track of the pairs.
        struct line_state *sectors =
            touch->bypasses_l1
                ? bypassed
                : cache_use(&meter->l1, touch->use.line, meter->launch->serial)->states;
        unsigned missing = touch->use.sectors & ~sectors->held;
        bool is_fresh = missing & ~whole_pairs(sectors->held);
        sectors->held |= missing;
        if (touch->kind != ACCESS_WRITE) {
            waits |= has_to_wait(&sectors[0], touch, missing);
            bool is_awaited = has_to_wait(&sectors[1], touch, is_fresh);
            waits_for_fresh |= is_awaited;
            outcomes->fresh_lines += is_awaited;
        }
        outcomes->l1_lines++;
        outcomes->l2_sectors += sectors_from_l2(meter->card, missing);
        if (!touch->ends_access)
            continue;
        outcomes->l1_accesses++;
        outcomes->l1_waits += waits;
        outcomes->fresh_waits += waits_for_fresh;
        waits = waits_for_fresh = false;
    }
}

// What DRAM takes, in bytes, to move more sectors of a line. It has to open a row for the first.
static double more_sectors(const struct card_model *card, uint8_t *moved, unsigned sectors)
{
    double before = *moved ? fmax(card->dram_least_bytes, lane_count(*moved) * SECTOR_BYTES) : 0;
    *moved |= sectors;
    return fmax(card->dram_least_bytes, lane_count(*moved) * SECTOR_BYTES) - before;
}

// A line that is written in part has to be read too, unless the rest is written in time.
static double write_in_part(struct line_state *state, struct line_use use)
{
    bool was_partial = state->unwritten;
    unsigned lacking = state->unwritten + lane_count(use.sectors & ~state->held) * SECTOR_BYTES;
    state->unwritten = (uint8_t)(lacking - smaller(lacking, use.bytes));
    state->held |= use.sectors;
    return ((state->unwritten > 0) - was_partial) * LINE_BYTES;
}

static void replay_l2(struct meter *meter, const touches *all)
{
    for (const struct touch *touch = all->items; touch < all->items + all->count; touch++) {
        struct outcomes *outcomes = &touch->tally->sum->sums.outcomes;
        struct cached_line *line = cache_use(&meter->l2, touch->use.line, meter->launch->serial);
        outcomes->l2_lines++;
        for (int which = 0; which < CACHE_STATES; which++) {
            struct line_state *state = &line->states[which];
            unsigned missing = touch->use.sectors & ~state->held;
            if (touch->kind == ACCESS_WRITE) {
                outcomes->read_bytes[which] += write_in_part(state, touch->use);
            } else if (missing) {
                missing = whole_pairs(missing);
                outcomes->read_bytes[which] += more_sectors(meter->card, &state->fetched, missing);
                state->held |= missing;
            }
            if (touch->kind != ACCESS_WRITE)
                outcomes->l2_waits[which] += has_to_wait(state, touch, missing);
            if (touch->kind != ACCESS_READ)
                outcomes->written_bytes[which] +=
                    more_sectors(meter->card, &state->dirty, touch->use.sectors);
        }
    }
}

void caches_replay(struct meter *meter, struct recorder *sum)
{
    const struct launch_model *model = &meter->model;
    double shared = model->division.resident_blocks * model->shared_bytes;
    double bytes = meter->card->l1_kibibytes * 1024 - shared - L1_BYTES_IN_FLIGHT;
    double filled = ceil(model->division.blocks / meter->card->multiprocessors) /
                    model->division.resident_blocks;
    cache_resize(&meter->l1, fmax(bytes, LEAST_L1_BYTES));
    sort_by_time(&sum->l1, &sum->spare);
    sort_by_time(&sum->l2, &sum->spare);
    replay_l1(meter, &sum->l1);
    replay_l2(meter, &sum->l2);
    if (filled < 1) {
        cache_resize(&meter->l1, fmax(bytes * filled, LEAST_L1_BYTES));
        replay_crowded_l1(meter, &sum->l1);
    }
}
