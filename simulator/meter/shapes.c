#include "simulator/meter/shapes.h"

#include <stdlib.h>

#include "simulator/meter/plan.h"

enum { BANKS = 32, BANK_BYTES = 4, WIDEST_ACCESS = 16 };

// A float has no atomic addition in shared memory, and takes turns of a compare-and-swap loop.
enum { CYCLES_PER_SWAP = 8 };

// Sorts by counting, for each lane, the lanes below it: that takes no branch.
static void find_places(struct shape *shape)
{
    const int32_t *distances = (const int32_t *)shape->distances;
    alignas(32) int32_t ranks[WARP_SIZE] = {0};
    for (unsigned other = 0; other < WARP_SIZE; other++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            ranks[lane] += distances[other] < distances[lane];
    int32_t sorted[WARP_SIZE];
    uint32_t taken = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        sorted[ranks[lane]] = distances[lane];
        taken |= 1U << ranks[lane];
    }
    shape->place_count = 0;
    FOR_EACH_LANE(rank, taken)
    {
        uint32_t later = rank_rest & (rank_rest - 1);
        uint32_t absent = sorted[rank] ? 0 : WARP_SIZE - lane_count(shape->lanes);
        shape->places[shape->place_count].distance = sorted[rank];
        shape->places[shape->place_count++].lanes =
            (later ? first_lane(later) : WARP_SIZE) - rank - absent;
    }
}

static void find_runs(struct shape *shape, uint32_t bytes)
{
    shape->run_count = shape->aligned_sectors = 0;
    for (uint32_t i = 0; i < shape->place_count; i++) {
        int32_t distance = shape->places[i].distance;
        if (i == 0 || (uint32_t)distance - (uint32_t)shape->places[i - 1].distance > bytes) {
            shape->runs[shape->run_count].distance = distance;
            shape->runs[shape->run_count++].bytes = 0;
        }
        shape->runs[shape->run_count - 1].bytes += bytes;
    }
    for (uint32_t i = 0; i < shape->run_count; i++)
        shape->aligned_sectors += (shape->runs[i].bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
    shape->bytes = shape->place_count * bytes;
}

// The distance between the first two lanes; 0 if the last two disagree.
static void find_stride(struct shape *shape)
{
    uint32_t pairs = shape->lanes & shape->lanes >> 1;
    if (!(shape->has_stride = pairs))
        return;
    unsigned first = first_lane(pairs), last = WARP_SIZE - 1 - (unsigned)__builtin_clz(pairs);
    int32_t step = (int32_t)(shape->distances[first + 1] - shape->distances[first]);
    int32_t last_step = (int32_t)(shape->distances[last + 1] - shape->distances[last]);
    shape->stride = step == last_step ? (uint32_t)llabs(step) : 0;
}

// A pass serves one word from each bank, to however many lanes want it, unless they take turns.
static uint32_t narrow_passes(const struct shape *shape, bool takes_turns)
{
    uint8_t demand[BANKS] = {0};
    uint32_t passes = 0, latest = 0;
    for (uint32_t i = 0; i < shape->place_count; i++) {
        uint32_t word = ((uint32_t)shape->places[i].distance + shape->phase) / BANK_BYTES;
        demand[word % BANKS] += takes_turns ? shape->places[i].lanes : i == 0 || word != latest;
        passes = (uint32_t)larger(passes, demand[word % BANKS]);
        latest = word;
    }
    return passes;
}

static bool lanes_pair_up(const struct shape *shape, unsigned partner)
{
    FOR_EACH_LANE(lane, shape->lanes)
    {
        if (shape->lanes >> (lane ^ partner) & 1 &&
            shape->distances[lane] != shape->distances[lane ^ partner])
            return false;
    }
    return true;
}

// Wide accesses are served half a warp or a quarter at a time. A load from shared memory serves
// twice as many lanes if they want the same in pairs.
static void count_wide_passes(const struct shape *shape, const struct access *access,
                              unsigned bytes, uint32_t *passes, uint32_t *needed)
{
    unsigned group = WARP_SIZE * BANK_BYTES / bytes;
    if (access->kind == ACCESS_READ && region_is_shared(access->region) &&
        !access->site.instruction->memory.call &&
        (lanes_pair_up(shape, 1) || lanes_pair_up(shape, 2)))
        group *= 2;
    *passes = *needed = 0;
    for (unsigned first = 0; first < WARP_SIZE; first += group) {
        uint32_t lanes = shape->lanes & ALL_LANES >> (WARP_SIZE - group) << first, most = 0;
        uint8_t demand[BANKS] = {0};
        FOR_EACH_LANE(lane, lanes)
        {
            unsigned same = first_lane(lanes);
            while (!(lanes >> same & 1) || shape->distances[same] != shape->distances[lane])
                same++;
            if (same == lane || access->kind == ACCESS_ATOMIC)
                most =
                    (uint32_t)larger(most, ++demand[shape->distances[lane] / BANK_BYTES % BANKS]);
        }
        *passes += most;
        *needed += lanes != 0;
    }
}

static bool is_merged(const struct shape *shape, const struct step *step)
{
    uint32_t misfits = shape->phase - step->merged_at;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        misfits |= shape->distances[lane];
    return step->merged_bytes && misfits % step->merged_bytes == 0;
}

static void count_atomic_cycles(struct shape *shape, const struct access *access,
                                const struct step *step)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    if (memory->atomic == ATOMIC_ADD && (memory->float_add || access->bytes > BANK_BYTES)) {
        shape->cycles *= CYCLES_PER_SWAP;
        shape->needed_cycles *= CYCLES_PER_SWAP;
    } else if (step->is_uniform || step->counts_lanes) {
        shape->cycles = narrow_passes(shape, false);
    }
}

static void count_passes(struct shape *shape, const struct access *access, const struct step *step)
{
    shape->needed_passes = 1;
    if (access->bytes > BANK_BYTES)
        count_wide_passes(shape, access, access->bytes, &shape->passes, &shape->needed_passes);
    else
        shape->passes = narrow_passes(shape, access->kind == ACCESS_ATOMIC);
    shape->cycles = shape->passes;
    shape->needed_cycles = shape->needed_passes;
    if (access->kind == ACCESS_ATOMIC)
        count_atomic_cycles(shape, access, step);
    else if (step->merged_at && is_merged(shape, step))
        shape->cycles = shape->needed_cycles = 0;
    else if (step->merged_bytes && is_merged(shape, step))
        count_wide_passes(shape, access, step->merged_bytes, &shape->cycles, &shape->needed_cycles);
}

void shape_update(struct shape *shape, const struct access *access, const struct step *step)
{
    uint32_t lanes = access->site.lanes, first = access->offsets[first_lane(lanes)];
    uint32_t phase = (first + (uint32_t)access->region->address) &
                     ((step->merged_bytes ? WIDEST_ACCESS : BANK_BYTES) - 1);
    octet changes = {0};
    FOR_EACH_OCTET(o)
    changes |= (((const octet *)access->offsets)[o] - first) ^ ((const octet *)shape->distances)[o];
    if (octet_is_zero(changes) && lanes == shape->lanes && phase == shape->phase)
        return;

    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        shape->distances[lane] = access->offsets[lane] - first;
    shape->lanes = lanes;
    shape->phase = phase;
    find_places(shape);
    find_runs(shape, access->bytes);
    find_stride(shape);
    count_passes(shape, access, step);
}

unsigned shape_lines(const struct shape *shape, uint64_t address, struct line_use *uses)
{
    struct line_use *last = NULL;
    for (uint32_t i = 0; i < shape->run_count; i++) {
        uint64_t start = address + (uint64_t)(int64_t)shape->runs[i].distance;
        for (uint64_t end = start + shape->runs[i].bytes, stop; start < end; start = stop) {
            uint64_t line = start / LINE_BYTES;
            stop = smaller(end, (line + 1) * LINE_BYTES);
            if (!last || last->line != line)
                *(last = last ? last + 1 : uses) = (struct line_use){.line = line};
            last->sectors |= (2U << (stop - 1) % LINE_BYTES / SECTOR_BYTES) -
                             (1U << start % LINE_BYTES / SECTOR_BYTES);
            last->bytes += stop - start;
        }
    }
    return last ? (unsigned)(last - uses) + 1 : 0;
}

unsigned local_lines(const struct access *access, uint64_t stack, struct line_use *uses)
{
    uint32_t stride = (uint32_t)(access->region->size / WARP_SIZE);
    unsigned count = 0;
    FOR_EACH_LANE(lane, access->site.lanes)
    {
        uint64_t line = stack + (access->offsets[lane] - lane * stride) / BANK_BYTES;
        unsigned at = 0;
        while (at < count && uses[at].line != line)
            at++;
        if (at == count)
            uses[count++] = (struct line_use){.line = line};
        uses[at].sectors |= 1U << lane * BANK_BYTES / SECTOR_BYTES;
        uses[at].bytes += BANK_BYTES;
    }
    unsigned all = count * (unsigned)larger(access->bytes / BANK_BYTES, 1);
    for (unsigned at = count; at < all; at++) {
        uses[at] = uses[at - count];
        uses[at].line++;
    }
    return all;
}
