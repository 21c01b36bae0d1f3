#include "simulator/checkers/overlap.h"

#include "simulator/support/containers.h"

enum { REMEMBERED = 1024, ALL_STAGES = (2 << STAGE_COPY_OUT) - 1 };

struct noted_operation {
    struct stream_operation operation;
    enum stage stage;
    unsigned stages; // a bit for its own, and for those of the operations that it may run beside
    uint64_t bytes, *credit;
};

struct overlap {
    struct stream_operation operation; // under way
    struct vector_clock after;
    struct noted_operation latest[REMEMBERED];
    uint64_t count;
};

static void on_operation_begin(void *state, const void *event)
{
    struct overlap *overlap = state;
    overlap->operation = *(const struct stream_operation *)event;
    overlap->after = *overlap->operation.after;
}

static void meet(struct noted_operation *noted, enum stage other)
{
    noted->stages |= 1U << other;
    if (noted->stages == ALL_STAGES && noted->credit) {
        *noted->credit += noted->bytes;
        noted->credit = NULL;
    }
}

void overlap_note(struct overlap *overlap, enum stage stage, uint64_t bytes, uint64_t *credit)
{
    if (!overlap->operation.may_be_concurrent)
        return;
    // A copy of several rows comes as several transfers.
    struct noted_operation *last = &overlap->latest[(overlap->count - 1) % REMEMBERED];
    if (overlap->count && last->operation.serial == overlap->operation.serial) {
        if (credit)
            *(last->credit ? &last->bytes : credit) += bytes;
        return;
    }

    struct noted_operation noted = {overlap->operation, stage, 1U << stage, bytes, credit};
    for (uint64_t i = 0; i < smaller(overlap->count, REMEMBERED); i++) {
        struct noted_operation *earlier = &overlap->latest[i];
        if (!is_complete_at(&earlier->operation, &overlap->after)) {
            meet(earlier, stage);
            meet(&noted, earlier->stage);
        }
    }
    overlap->latest[overlap->count++ % REMEMBERED] = noted;
}

struct overlap *overlap_start(struct events *events)
{
    struct overlap *overlap = allocate(1, sizeof *overlap);
    events_listen(events, EVENT_OPERATION_BEGIN, on_operation_begin, overlap);
    return overlap;
}
