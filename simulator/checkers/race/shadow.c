// The epochs that each word of memory keeps.
//
// A word keeps its last plain write, two reads and two atomic writes. Of each two, one is the
// latest, and the other an earlier one by some other thread, so that a thread's own access cannot
// hide everyone else's.
#include <stdlib.h>

#include "simulator/checkers/race/race.h"

static void release_shadow(void *note)
{
    struct shadow *shadow = note;
    for (int row = 0; row < ROW_COUNT; row++)
        free(shadow->rows[row]);
    free(shadow->log);
    free(shadow->in_flight);
    free(shadow);
}

struct shadow *shadow_of(struct region *region)
{
    if (!region->notes[NOTE_RACES]) {
        struct shadow *shadow = allocate(1, sizeof *shadow);
        shadow->shift = 2;
        shadow->cells = (region->size + REGION_PADDING) / 4 + 1;
        region->notes[NOTE_RACES] = shadow;
        region->release_note[NOTE_RACES] = release_shadow;
    }
    return region->notes[NOTE_RACES];
}

static void split_into_bytes(struct shadow *shadow)
{
    for (int row = 0; row < ROW_COUNT; row++) {
        epoch *words = shadow->rows[row];
        if (!words)
            continue;
        shadow->rows[row] = allocate(4 * shadow->cells, sizeof(epoch));
        for (size_t cell = 0; cell < 4 * shadow->cells; cell++)
            if (words[cell / 4])
                shadow->rows[row][cell] = words[cell / 4];
        free(words);
    }
    shadow->cells *= 4;
    shadow->shift = 0;
}

void shadow_prepare(const struct race_checker *checker, struct shadow *shadow, bool needs_bytes,
                    bool needs_atomics)
{
    if (shadow->generation != checker->generation) {
        for (int row = 0; row < ROW_COUNT; row++) {
            free(shadow->rows[row]);
            shadow->rows[row] = NULL;
        }
        free(shadow->in_flight);
        shadow->in_flight = NULL;
        shadow->row_count = 0;
        shadow->last_write = 0;
        shadow->logged_count = 0;
        shadow->generation = checker->generation;
    }
    if (needs_bytes && shadow->shift)
        split_into_bytes(shadow);
    while (shadow->row_count < (needs_atomics ? ROW_COUNT : ROW_ATOMIC))
        shadow->rows[shadow->row_count++] = allocate(shadow->cells, sizeof(epoch));
}
