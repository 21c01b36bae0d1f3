// Races that correct programs have on purpose, and how each shows in an access.
#include <string.h>

#include "simulator/checkers/race/cells.h"

// As in `d = min(d, other)`, where others read the elements that cannot get smaller.
uint32_t unchanged_lanes(const struct access *access)
{
    const uint8_t *bytes = access->region->bytes;
    const struct memory_operation *memory = &access->site.instruction->memory;
    uint32_t lanes = access->site.lanes, changed = 0;
    if (access->octets == OCTETS_CONTIGUOUS && memory->element_count == 1 && access->bytes == 4) {
        FOR_EACH_OCTET(o)
        {
            octet before = *(const octet *)(bytes + access->offsets[o * OCTET_LANES]);
            changed |= octet_lanes((octet)(before != ((const octet *)access->stored[0]->narrow)[o]))
                       << o * OCTET_LANES;
        }
        return lanes & ~changed;
    }
    for (unsigned i = 0; i < memory->element_count; i++) {
        FOR_EACH_LANE(lane, lanes)
        {
            const uint8_t *before =
                bytes + access->offsets[lane] + (size_t)i * memory->element_bytes;
            uint64_t value = stored_element(access, i, lane);
            if (*before != (uint8_t)value || memcmp(before, &value, memory->element_bytes) != 0)
                changed |= 1U << lane;
        }
    }
    return lanes & ~changed;
}

// A search marks all that it reaches with one level, and a sieve clears flags.
static void note_stored_values(const struct access *access, struct shadow *shadow)
{
    if (shadow->stored == STORED_NOTHING)
        shadow->stored_value = stored_element(access, 0, first_lane(access->site.lanes));
    shadow->stored = STORED_SEVERAL;
    if (access->site.instruction->memory.element_count > 1)
        return;
    FOR_EACH_LANE(lane, access->site.lanes)
    if (stored_element(access, 0, lane) != shadow->stored_value)
        return;
    shadow->stored = STORED_ONE_VALUE;
}

void idioms_note_store(const struct race_checker *checker, const struct access *access,
                       struct shadow *shadow, epoch floor, struct access_record *record)
{
    if (access->site.instruction->memory.clamps_counter && is_program(checker->reporter) &&
        shadow->row_count == ROW_COUNT &&
        shadow->rows[ROW_ATOMIC][access->offsets[0] >> shadow->shift] >= floor)
        record->idiom = IDIOM_CLAMP;
    // To compare every store would be slow, so only those to a place that has just been read.
    if (shadow->rows[ROW_READ][access->offsets[0] >> shadow->shift] >= floor)
        record->unchanged_lanes = unchanged_lanes(access) & ~access->stored[0]->undefined;
    if (shadow->stored != STORED_SEVERAL && !region_is_shared(access->region))
        note_stored_values(access, shadow);
}

bool read_is_harmless(const struct access_record *read, const struct access_record *write,
                      unsigned writing_lane)
{
    if (read->writes)
        return false;
    return write->idiom == IDIOM_SAME_VALUE || write->unchanged_lanes >> writing_lane & 1 ||
           (read->idiom == IDIOM_CORRECTED && write->is_atomic);
}
