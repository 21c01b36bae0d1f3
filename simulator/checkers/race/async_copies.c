// A copy to shared memory (cp.async) writes at some time between its start and a wait for it.
//
// At its start it is checked as a store. Its words are then in flight, and any use of them is a
// race. When a wait covers it, it lands: it takes a new epoch, so that other threads need an order
// after the wait, and not only after the start.
#include <stdlib.h>

#include "simulator/checkers/race/cells.h"

enum { REMEMBERED_GROUPS = 64, WORD_BYTES = 4 };

struct async_copy {
    uint32_t offsets[WARP_SIZE];
    struct region *region;
    uint32_t lanes; // that are still in flight
    uint32_t words;
    epoch start;
    struct access_record record;
};

struct warp_copies {
    epoch block_start; // of the block that they belong to
    uint32_t generation;
    ARRAY(struct async_copy) in_flight;
    uint32_t group_counts[WARP_SIZE];
    epoch commits[REMEMBERED_GROUPS][WARP_SIZE]; // a ring for each lane
};

static struct warp_copies *copies_of(const struct race_checker *checker, uint32_t warp)
{
    struct warp_copies **copies = &checker->block->copies[warp];
    if (!*copies)
        *copies = allocate(1, sizeof **copies);
    if ((*copies)->block_start != checker->block->start ||
        (*copies)->generation != checker->generation) {
        (*copies)->block_start = checker->block->start;
        (*copies)->generation = checker->generation;
        (*copies)->in_flight.count = 0;
        memset((*copies)->group_counts, 0, sizeof(*copies)->group_counts);
    }
    return *copies;
}

void copies_note_start(struct race_checker *checker, const struct access *access,
                       struct shadow *shadow, epoch own)
{
    if (!shadow->in_flight)
        shadow->in_flight = allocate((access->region->size + REGION_PADDING) / WORD_BYTES + 1,
                                     sizeof *shadow->in_flight);
    checker->has_async_copies = true;
    struct async_copy copy = {.region = access->region,
                              .lanes = access->site.lanes,
                              .words = access->bytes / WORD_BYTES,
                              .start = own,
                              .record = *history_record(checker, own)};
    memcpy(copy.offsets, access->offsets, sizeof copy.offsets);
    FOR_EACH_LANE(lane, copy.lanes)
    for (uint32_t at = copy.offsets[lane]; at < copy.offsets[lane] + access->bytes;
         at += WORD_BYTES)
        // Otherwise another thread has stored the same there, and may rightly count on it.
        if (shadow->rows[ROW_WRITE][at >> shadow->shift] == own + (epoch)lane)
            shadow->in_flight[at / WORD_BYTES] = own + (epoch)lane;
    struct warp_copies *copies = copies_of(checker, access->site.warp->index);
    ARRAY_PUSH(copies->in_flight, copy);
}

static void report_early_use(struct race_checker *checker, const struct access *access,
                             unsigned lane, uint32_t word, epoch copy)
{
    epoch own = history_next(checker);
    *history_record(checker, own) = (struct access_record){.block = checker->block->index,
                                                           .line = access->site.line,
                                                           .warp = access->site.warp->index,
                                                           .writes = access->kind != ACCESS_READ};
    events_report(checker->reporter->events, EVENT_CONFLICT, NULL);
    report_race(checker,
                &(struct conflict){copy, own + (epoch)lane, access->region, word * WORD_BYTES,
                                   access->site.instruction, .flaw = FLAW_NOT_AWAITED});
}

void copies_check_access(struct race_checker *checker, const struct access *access)
{
    const struct shadow *shadow = access->region->notes[NOTE_RACES];
    if (!shadow || !shadow->in_flight || shadow->generation != checker->generation)
        return;
    history_use_warp(checker, access->site.warp);
    // Older ones are those of a block that ended with copies in flight, or have lost their records.
    epoch oldest = checker->now - (REMEMBERED_ACCESSES - 2) * EPOCH_STEP, latest = 0;
    oldest = oldest > checker->block->start ? oldest : checker->block->start;
    uint32_t words = (access->bytes + WORD_BYTES - 1) / WORD_BYTES;
    for (uint32_t part = 0; part < words; part++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            epoch copy = shadow->in_flight[access->offsets[lane] / WORD_BYTES + part];
            latest = copy > latest ? copy : latest;
        }
    if (latest < oldest)
        return;

    uint32_t harmless = access->kind == ACCESS_WRITE ? unchanged_lanes(access) : 0;
    FOR_EACH_LANE(lane, access->site.lanes & ~harmless)
    for (uint32_t part = 0; part < words; part++) {
        uint32_t word = access->offsets[lane] / WORD_BYTES + part;
        if (shadow->in_flight[word] >= oldest &&
            (!access->used_bytes || access->used_bytes >> part * WORD_BYTES & 0xF)) {
            report_early_use(checker, access, lane, word, shadow->in_flight[word]);
            return;
        }
    }
}

static epoch landing_epoch(struct race_checker *checker, const struct async_copy *copy,
                           enum benign_idiom idiom)
{
    epoch landing = history_next(checker);
    struct access_record *record = history_record(checker, landing);
    *record = copy->record;
    record->is_landing = true;
    record->idiom = idiom;
    return landing;
}

static void land(struct race_checker *checker, const struct async_copy *copy, uint32_t lanes)
{
    struct shadow *shadow = copy->region->notes[NOTE_RACES];
    shadow_replay_log(checker, copy->region);
    epoch own = shadow->last_write = landing_epoch(checker, copy, IDIOM_NONE), repeat = 0;
    FOR_EACH_LANE(lane, lanes)
    for (uint32_t part = 0; part < copy->words; part++) {
        uint32_t word = copy->offsets[lane] / WORD_BYTES + part;
        bool is_repeat = shadow->in_flight[word] != copy->start + (epoch)lane;
        if (is_repeat && !repeat)
            repeat = landing_epoch(checker, copy, IDIOM_SAME_VALUE);
        shadow->in_flight[word] = 0;
        for (uint32_t cell = word * WORD_BYTES >> shadow->shift;
             cell < (word + 1) * WORD_BYTES >> shadow->shift; cell++)
            shadow->rows[ROW_WRITE][cell] = (is_repeat ? repeat : own) + (epoch)lane;
    }
}

void copies_land(struct race_checker *checker, uint32_t warp, const epoch *started_before)
{
    struct warp_copies *copies = copies_of(checker, warp);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < copies->in_flight.count; i++) {
        struct async_copy *copy = &copies->in_flight.items[i];
        uint32_t lanes = 0;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            lanes |= (uint32_t)(copy->start < started_before[lane]) << lane;
        // With no room left, the next access starts the history again.
        if (lanes & copy->lanes && checker->now <= LAST_EPOCH)
            land(checker, copy, lanes & copy->lanes);
        copy->lanes &= ~lanes;
        if (copy->lanes)
            copies->in_flight.items[kept++] = *copy;
    }
    copies->in_flight.count = kept;
}

static void on_commit(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct site *site = event;
    history_use_warp(checker, site->warp);
    struct warp_copies *copies = copies_of(checker, site->warp->index);
    FOR_EACH_LANE(lane, site->lanes)
    copies->commits[copies->group_counts[lane]++ % REMEMBERED_GROUPS][lane] = checker->now;
}

static void on_wait(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct site *site = event;
    history_use_warp(checker, site->warp);
    const struct warp_copies *copies = copies_of(checker, site->warp->index);
    uint32_t left = (uint32_t)smaller(site->instruction->groups_left, REMEMBERED_GROUPS - 1);
    epoch committed[WARP_SIZE] = {0}, first_landing = checker->now;
    FOR_EACH_LANE(lane, site->lanes)
    if (copies->group_counts[lane] > left)
        committed[lane] =
            copies->commits[(copies->group_counts[lane] - 1 - left) % REMEMBERED_GROUPS][lane];
    copies_land(checker, site->warp->index, committed);
    mbarriers_note_landings(checker, first_landing);
}

void copies_listen(struct race_checker *checker)
{
    events_listen(checker->reporter->events, EVENT_COPIES_COMMITTED, on_commit, checker);
    events_listen(checker->reporter->events, EVENT_COPIES_AWAITED, on_wait, checker);
}
