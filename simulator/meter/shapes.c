#include "simulator/meter/shapes.h"

#include <stdlib.h>

#include "simulator/meter/plan.h"

enum { BANKS = 32, BANK_BYTES = 4, WIDEST_ACCESS = 16 };

// A float has no atomic addition in shared memory, and takes turns of a compare-and-swap loop.
enum { CYCLES_PER_SWAP = 8 };

// Sorts by counting, for each lane, the lanes below it. Scattered accesses come here every time, so
// these functions avoid branches that depend on the addresses.
static void find_places(struct shape *shape)
{
    typedef int32_t signed_octet __attribute__((vector_size(32), may_alias));
    const int32_t *distances = (const int32_t *)shape->distances;
    signed_octet ranks[OCTETS_PER_WARP] = {0};
    for (unsigned other = 0; other < WARP_SIZE; other++) {
        FOR_EACH_OCTET(o)
        ranks[o] -= ((const signed_octet *)distances)[o] > distances[other];
    }
    int32_t sorted[WARP_SIZE];
    uint32_t taken = 0, count = 0, absent = WARP_SIZE - lane_count(shape->lanes);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        int32_t rank = ranks[lane / OCTET_LANES][lane % OCTET_LANES];
        sorted[rank] = distances[lane];
        taken |= 1U << rank;
    }
    FOR_EACH_LANE(rank, taken)
    {
        uint32_t next =
            (uint32_t)__builtin_ctzll((rank_rest & (rank_rest - 1)) | 1ULL << WARP_SIZE);
        shape->places[count].distance = sorted[rank];
        shape->places[count++].lanes = next - rank - absent * (sorted[rank] == 0);
    }
    shape->place_count = count;
}

static void find_runs(struct shape *shape, uint32_t bytes)
{
    uint32_t index = 0, length = 0, sectors = 0, nearest = UINT32_MAX;
    uint32_t end = (uint32_t)shape->places[0].distance;
    for (uint32_t i = 0; i < shape->place_count; i++) {
        uint32_t gap = (uint32_t)shape->places[i].distance - end;
        index += gap != 0;
        length &= 0 - (uint32_t)(gap == 0);
        sectors += length % SECTOR_BYTES == 0;
        nearest = gap - 1 < nearest ? gap - 1 : nearest;
        end += gap + bytes;
        shape->runs[index].bytes = length += bytes;
        shape->runs[index].distance = (int32_t)(end - length);
    }
    shape->run_count = index + 1;
    shape->aligned_sectors = sectors;
    shape->runs_are_apart = nearest >= LINE_BYTES;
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

void shape_take(struct shape *shape, const struct access *access, const struct step *step)
{
    uint32_t first = access->offsets[first_lane(access->site.lanes)];
    FOR_EACH_OCTET(o)
    ((octet *)shape->distances)[o] = ((const octet *)access->offsets)[o] - first;
    shape->lanes = access->site.lanes;
    shape->lane_bytes = access->bytes;
    shape->phase_mask = (step->merged_bytes ? WIDEST_ACCESS : BANK_BYTES) - 1;
    shape->phase = (first + (uint32_t)access->region->address) & shape->phase_mask;
    find_places(shape);
    find_runs(shape, access->bytes);
    find_stride(shape);
    count_passes(shape, access, step);
}

// An aligned access never straddles two sectors.
unsigned shape_lines(const struct shape *shape, uint64_t address, struct line_use *uses)
{
    uint64_t latest = (address + (uint64_t)(int64_t)shape->places[0].distance) / LINE_BYTES;
    unsigned index = 0, sectors = 0, bytes = 0;
    if (shape->run_count == 1) {
        uint64_t start = address + (uint64_t)(int64_t)shape->runs[0].distance;
        for (uint64_t end = start + shape->bytes, stop; start < end; start = stop, latest++) {
            stop = smaller(end, (latest + 1) * LINE_BYTES);
            sectors = (2U << (stop - 1) % LINE_BYTES / SECTOR_BYTES) -
                      (1U << start % LINE_BYTES / SECTOR_BYTES);
            uses[index++] = (struct line_use){latest, (uint8_t)sectors, (uint8_t)(stop - start)};
        }
        return index;
    }
    for (uint32_t i = 0; i < shape->place_count; i++) {
        uint64_t start = address + (uint64_t)(int64_t)shape->places[i].distance;
        unsigned same = 0 - (unsigned)(start / LINE_BYTES == latest);
        index += same + 1;
        latest = start / LINE_BYTES;
        sectors = (sectors & same) | 1U << start % LINE_BYTES / SECTOR_BYTES;
        bytes = (bytes & same) + shape->lane_bytes;
        uses[index] = (struct line_use){latest, (uint8_t)sectors, (uint8_t)bytes};
    }
    return index + 1;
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
    unsigned all = (unsigned)smaller(count * larger(access->bytes / BANK_BYTES, 1), MAX_LINE_USES);
    for (unsigned at = count; at < all; at++) {
        uses[at] = uses[at - count];
        uses[at].line++;
    }
    return all;
}
