// A race as its finding tells it, which the files that put it into words share.
#pragma once

#include "simulator/checkers/race/race.h"

struct racing_access {
    const struct access_record *record;
    const struct past_operation *operation;
    unsigned lane;
};

enum distance { SAME_WARP, SAME_BLOCK, NEXT_ROUND, OTHER_BLOCK, OTHER_GRID, OTHER_STREAM };

struct race {
    const struct conflict *conflict;
    struct racing_access earlier, later;
    struct racing_access writer, other; // the same two
    enum distance distance;
    bool is_scalar;  // the buffer has one element
    bool tests_flag; // one only tests what the other sets, and all set the same
    enum severity severity;
};

struct explanation {
    const char *reason, *hint;
    source_line line; // of a wait, a signal or a fence that `note` is about, or 0
    const char *note;
    bool is_proven; // a flag or a lock was there to order the two, so the read is no mere glance
};

// Had either thread read the place first, as += does, that read would have been reported instead.
static inline bool is_collision(const struct race *race)
{
    return race->writer.record->line == race->other.record->line && race->other.record->writes;
}

// hints.c. Writes the finding's hint, and returns the words that say why there is no order.
const char *explain_race(const struct race_checker *checker, const struct race *race,
                         struct finding_record *finding);

// handoff_hints.c. Has no hint unless the two threads have tried to order themselves.
struct explanation explain_handoff(const struct race_checker *checker,
                                   const struct conflict *conflict);
// For a conflict that lacks an acquire: whether a real GPU can get it wrong.
bool is_acquire_needed(const struct race_checker *checker, const struct conflict *conflict);

static inline struct thread_id thread_of(struct racing_access access)
{
    return (struct thread_id){access.operation->launch, access.record->block,
                              access.record->warp * WARP_SIZE + access.lane};
}
