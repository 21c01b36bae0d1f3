// Gives each access of a kernel its epoch and its record, and has it checked, now or later.
#include <stdlib.h>

#include "simulator/checkers/race/cells.h"

// They pass, since nothing had been written.
void shadow_replay_log(struct race_checker *checker, const struct region *region)
{
    struct shadow *shadow = region->notes[NOTE_RACES];
    if (shadow->log_floor != checker->block->barrier)
        shadow->logged_count = 0;
    for (uint32_t i = 0; i < shadow->logged_count; i++) {
        const struct logged_read *read = &shadow->log[i];
        struct check check = {checker, &read->access, region,
                              shadow,  read->order,   .own = read->own};
        check_access(&check, false, false);
    }
    shadow->logged_count = 0;
}

// Returns false if the access has to be checked now.
SPECIALISED bool put_off(const struct check *check, bool writes)
{
    struct shadow *shadow = check->shadow;
    if (shadow->log_floor != check->order.floor) {
        shadow->log_floor = check->order.floor;
        shadow->logged_count = 0;
    }
    if (shadow->logged_count && (writes || shadow->logged_count == MAX_LOGGED_READS))
        shadow_replay_log(check->checker, check->region);
    if (writes)
        shadow->last_write = check->own;
    if (shadow->last_write >= check->order.floor)
        return false;
    if (!shadow->log)
        shadow->log =
            aligned_alloc(alignof(struct logged_read), MAX_LOGGED_READS * sizeof *shadow->log);
    if (!shadow->log)
        return false;
    struct logged_read *read = &shadow->log[shadow->logged_count++];
    const struct access *access = check->access;
    FOR_EACH_OCTET(o)
    ((octet *)read->access.offsets)[o] = ((const octet *)access->offsets)[o];
    read->access.site.lanes = access->site.lanes;
    read->access.site.instruction = access->site.instruction;
    read->access.kind = ACCESS_READ;
    read->access.pattern = access->pattern;
    read->access.octets = access->octets;
    read->access.bytes = access->bytes;
    read->access.used_bytes = access->used_bytes;
    read->order = check->order;
    read->own = check->own;
    return true;
}

// A widened load may use only a part of a word.
static bool needs_byte_cells(const struct access *access)
{
    uint32_t used = access->used_bytes;
    return access->bytes < 4 || (used & 0x11111111) * 0xF != used;
}

// Volatile is how flags were read before there were atomic loads. In shared memory it more often
// marks code that counts on a warp's lanes running in step, so there only a loop that waits counts.
static bool counts_as_atomic(const struct memory_operation *memory, bool is_shared, bool writes)
{
    if (memory->order >= ORDER_RELAXED || (memory->is_in_cub && !is_shared))
        return true;
    return !writes && memory->role >= (is_shared ? READ_POLLED : READ_TESTED);
}

__attribute__((noinline)) static void check_strong_access(struct check *check, bool is_atomic)
{
    struct race_checker *checker = check->checker;
    const struct access *access = check->access;
    const struct memory_operation *memory = &access->site.instruction->memory;
    struct access_record *record = history_record(checker, check->own);
    bool is_shared = region_is_shared(access->region);
    record->is_atomic = is_atomic;
    record->is_volatile = memory->order == ORDER_VOLATILE;
    record->is_block_scope = memory->block_scope && !is_shared;
    if (is_waiting_atomic(access))
        record->idiom = IDIOM_WAITS;
    check->shadow->has_block_atomics |= record->is_block_scope;
    checker->has_global_atomic |= !is_shared;
    check_access(check, record->writes, is_atomic);
    if (memory->atomic != ATOMIC_MBARRIER)
        note_strong_access(checker, access, check->own);
}

SPECIALISED void note_access(struct race_checker *checker, const struct access *access,
                             bool is_shared, bool writes)
{
    struct region *region = access->region;
    struct shadow *shadow =
        region->notes[NOTE_RACES] ? region->notes[NOTE_RACES] : shadow_of(region);
    if (!is_shared && shadow->launch != checker->launch->serial) {
        shadow->launch = checker->launch->serial;
        shadow->stored = STORED_NOTHING;
        shadow->is_only_read =
            !checker->may_be_concurrent && !launch_may_write(checker->launch, region);
    }
    if (!is_shared && shadow->is_only_read)
        return;

    history_make_room(checker);
    history_use_warp(checker, access->site.warp);
    const struct memory_operation *memory = &access->site.instruction->memory;
    bool is_strong = memory->order != ORDER_PLAIN;
    bool is_atomic = is_strong && counts_as_atomic(memory, is_shared, writes);
    bool needs_atomics = writes && is_atomic,
         needs_bytes = shadow->shift && needs_byte_cells(access);
    if (shadow->generation != checker->generation || needs_bytes ||
        (needs_atomics && shadow->row_count < ROW_COUNT))
        shadow_prepare(checker, shadow, needs_bytes, needs_atomics);

    struct check check = {
        checker,
        access,
        region,
        shadow,
        .order = {is_shared ? checker->block->barrier : checker->ordered_below, checker->block_run,
                  checker->block->barrier, checker->warp_run, checker->warp->synced},
        .own = history_next(checker),
    };
    // In shared memory the floor says all that the block's range would, so this takes its place.
    if (is_shared) {
        check.order.block_from = checker->warp->landed.from;
        check.order.block_until = checker->warp->landed.until;
    }
    struct access_record *record = history_record(checker, check.own);
    *record = (struct access_record){.block = checker->block->index,
                                     .line = access->site.line,
                                     .warp = (uint8_t)access->site.warp->index,
                                     .writes = writes,
                                     .idiom = writes ? IDIOM_NONE : idiom_of_read(checker, memory)};
    // A strong read is never put off, since what it sees orders the accesses after it.
    bool is_put_off =
        is_shared && checker->logs_reads && (writes || !is_strong) && put_off(&check, writes);
    if (access->kind == ACCESS_WRITE)
        idioms_note_store(checker, access, shadow, check.order.floor, record);
    if (is_strong)
        check_strong_access(&check, is_atomic);
    else if (!is_put_off)
        check_access(&check, writes, false);
    if (is_shared && writes && memory->call == CALL_ASYNC_COPY)
        copies_note_start(checker, access, shadow, check.own);
}

static void on_access(void *checker, const void *event)
{
    const struct access *access = event;
    if (!access->region->read_only && access->region->label->kind < REGION_CONSTANT)
        note_access(checker, access, false, access->kind != ACCESS_READ);
}

__attribute__((noinline)) static void note_shared_access(struct race_checker *checker,
                                                         const struct access *access)
{
    if (access->kind == ACCESS_READ)
        note_access(checker, access, true, false);
    else
        note_access(checker, access, true, true);
}

static void on_shared_access(void *state, const void *event)
{
    struct race_checker *checker = state;
    const struct access *access = event;
    if (checker->has_async_copies)
        copies_check_access(checker, access);
    if (!access->site.instruction->memory.is_quiet || !checker->trusts_phases)
        note_shared_access(checker, access);
}

void *race_checker_start(struct reporter *reporter)
{
    struct race_checker *checker = allocate(1, sizeof *checker);
    checker->reporter = reporter;
    checker->records = allocate(REMEMBERED_ACCESSES, sizeof *checker->records);
    history_forget(checker);
    history_listen(checker);
    copies_listen(checker);
    mbarriers_listen(checker);
    events_listen_if_serial(reporter->events, EVENT_ACCESS, on_access, checker);
    events_listen(reporter->events, EVENT_SHARED_ACCESS, on_shared_access, checker);
    events_listen(reporter->events, EVENT_TRANSFER, check_transfer, checker);
    return checker;
}
