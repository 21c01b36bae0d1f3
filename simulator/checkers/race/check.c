// Checks each access against the epochs in the shadow, and leaves its own there.
#include "simulator/checkers/race/cells.h"

// The byte that `lane` stores at `offset` in the region.
static uint8_t stored_byte(const struct access *access, unsigned lane, size_t offset)
{
    unsigned size = access->site.instruction->memory.element_bytes;
    size_t within = offset - access->offsets[lane];
    return (uint8_t)(stored_element(access, within / size, lane) >> 8 * (within % size));
}

// Whether a store puts in a cell what it holds already, or what another lane is storing there now.
static bool changes_nothing(const struct check *check, size_t cell, unsigned lane)
{
    const struct access *access = check->access;
    if (!access || access->kind != ACCESS_WRITE)
        return check->copies_same_bytes;
    epoch old = check->shadow->rows[ROW_WRITE][cell];
    unsigned shift = check->shadow->shift;
    for (size_t offset = cell << shift; offset < (cell + 1) << shift; offset++) {
        uint8_t before = old >= check->own ? stored_byte(access, old & LANE_MASK, offset)
                                           : check->region->bytes[offset];
        if (stored_byte(access, lane, offset) != before)
            return false;
    }
    return true;
}

// Keeps the latest access, and one that the new one does not come after.
SPECIALISED void remember(const struct plain_order *order, epoch *latest, epoch *older, epoch own,
                          int32_t lane)
{
    int32_t moves =
        is_plainly_ordered(order, *older, lane) & !is_plainly_ordered(order, *latest, lane);
    *older = moves ? *latest : *older;
    *latest = own + lane;
}

// A volatile store is a flag's, to whatever only waits for it.
static bool is_strong_beside(const struct access_record *access, const struct access_record *other)
{
    return access->is_atomic || (access->is_volatile && access->writes &&
                                 (!other->writes || other->idiom == IDIOM_WAITS));
}

// Two strong accesses do not race, if the scope of each takes in the other's thread.
static bool are_morally_strong(const struct race_checker *checker, const struct access_record *own,
                               epoch old)
{
    const struct access_record *other = history_record(checker, old);
    return is_strong_beside(own, other) && is_strong_beside(other, own) &&
           (!(own->is_block_scope || other->is_block_scope) ||
            (own->block == other->block && old >= checker->operation_start));
}

static void check_pair(const struct check *check, const struct access_record *own, epoch old,
                       size_t cell, unsigned lane)
{
    struct race_checker *checker = check->checker;
    const struct access_record *other = history_record(checker, old);
    if (are_morally_strong(checker, own, old) || read_is_harmless(own, other, old & LANE_MASK) ||
        read_is_harmless(other, own, lane))
        return;
    enum order order = happens_before(checker, old, lane);
    if (order == ORDERED && !(check->access && checker->warp->section.taken))
        return;
    struct conflict conflict = {old,
                                check->own + (epoch)lane,
                                check->region,
                                (uint32_t)(cell << check->shadow->shift),
                                check->access ? check->access->site.instruction : NULL,
                                check->shadow->stored == STORED_ONE_VALUE,
                                .flaw = order == LACKS_ACQUIRE ? FLAW_NO_ACQUIRE : FLAW_UNKNOWN};
    if (order == ORDERED) {
        locks_check_pair(checker, conflict);
        return;
    }
    if (check->access &&
        (own->block == other->block || !(own->is_block_scope || other->is_block_scope)) &&
        has_observed(checker, check->region->address + check->access->offsets[lane], old, own))
        return;
    events_report(checker->reporter->events, EVENT_CONFLICT, NULL);
    report_race(checker, &conflict);
}

// One of a block's scope can race with other atomics, so those do not push it out.
static void remember_atomic(const struct check *check, size_t cell, unsigned lane)
{
    epoch *latest = &check->shadow->rows[ROW_ATOMIC][cell];
    epoch *older = &check->shadow->rows[ROW_OLDER_ATOMIC][cell];
    const struct access_record *kept = history_record(check->checker, *older);
    if (*older >= check->order.floor && kept->is_block_scope) {
        *latest = check->own + (epoch)lane;
        return;
    }
    if (*latest >= check->order.floor && history_record(check->checker, *latest)->is_block_scope)
        *older = *latest;
    remember(&check->order, latest, older, check->own, (int32_t)lane);
}

void check_cell_fully(struct check *check, size_t cell, unsigned lane)
{
    struct race_checker *checker = check->checker;
    epoch *const *rows = check->shadow->rows;
    struct access_record record = *history_record(checker, check->own);
    bool is_silent = changes_nothing(check, cell, lane), repeats = false;

    for (int row = 0; row < check->shadow->row_count; row++) {
        bool is_read_row = row == ROW_READ || row == ROW_OLDER_READ;
        epoch old = rows[row][cell];
        if ((is_read_row && !record.writes) ||
            is_plainly_ordered(&check->order, old, (int32_t)lane))
            continue;
        if (!is_silent)
            check_pair(check, &record, old, cell, lane);
        else if (row == ROW_WRITE)
            repeats = happens_before(checker, old, lane) == UNORDERED;
    }

    if (!record.writes) {
        remember(&check->order, &rows[ROW_READ][cell], &rows[ROW_OLDER_READ][cell], check->own,
                 (int32_t)lane);
    } else if (record.is_atomic) {
        remember_atomic(check, cell, lane);
    } else {
        if (repeats && !check->repeat) {
            check->repeat = history_next(checker);
            record.idiom = record.idiom == IDIOM_CLAMP ? IDIOM_CLAMP : IDIOM_SAME_VALUE;
            *history_record(checker, check->repeat) = record;
        }
        rows[ROW_WRITE][cell] = (repeats ? check->repeat : check->own) + (epoch)lane;
    }
}

SPECIALISED int32_t is_plainly_safe(const struct plain_order *order, struct cells cells, size_t i,
                                    int32_t lane, enum check_kind kind, bool has_atomics)
{
    int32_t safe = is_plainly_ordered(order, cells.write[i], lane);
    if (kind != CHECK_READ)
        safe &= is_plainly_ordered(order, cells.read[i], lane) &
                is_plainly_ordered(order, cells.older_read[i], lane);
    if (has_atomics && kind != CHECK_ATOMIC_WRITE)
        safe &= is_plainly_ordered(order, cells.atomic[i], lane) &
                is_plainly_ordered(order, cells.older_atomic[i], lane);
    return safe;
}

SPECIALISED void update_shadow(const struct plain_order *order, struct cells cells, size_t i,
                               int32_t lane, epoch own, enum check_kind kind)
{
    if (kind == CHECK_READ)
        remember(order, &cells.read[i], &cells.older_read[i], own, lane);
    else if (kind == CHECK_WRITE)
        cells.write[i] = own + lane;
    else
        remember(order, &cells.atomic[i], &cells.older_atomic[i], own, lane);
}

typedef epoch epochs __attribute__((vector_size(32), aligned(1), may_alias));

// As is_plainly_ordered(), for eight lanes: all ones where it is so.
SPECIALISED epochs are_plainly_ordered(const struct plain_order *order, epochs old, epochs lanes)
{
    return (old < order->floor) | ((old >= order->block_from) & (old < order->block_until)) |
           ((old >= order->warp_from) & ((old < order->warp_until) | ((old & LANE_MASK) == lanes)));
}

// Eight lanes on eight cells in a row. Returns false if they must be taken one at a time.
SPECIALISED bool check_octet(const struct plain_order *order, struct cells cells, epoch own,
                             epochs lanes, enum check_kind kind, bool has_atomics)
{
    epochs write = *(epochs *)cells.write, read = *(epochs *)cells.read;
    epochs atomic = has_atomics ? *(epochs *)cells.atomic : write;
    epochs *latest = (epochs *)latest_row(cells, kind);
    if (octet_is_zero(
            (octet)((write >= order->floor) | (read >= order->floor) | (atomic >= order->floor)))) {
        *latest = own + lanes;
        return true;
    }

    epochs safe = are_plainly_ordered(order, write, lanes);
    if (kind != CHECK_READ)
        safe &= are_plainly_ordered(order, read, lanes) &
                are_plainly_ordered(order, *(epochs *)cells.older_read, lanes);
    if (has_atomics && kind != CHECK_ATOMIC_WRITE)
        safe &= are_plainly_ordered(order, atomic, lanes) &
                are_plainly_ordered(order, *(epochs *)cells.older_atomic, lanes);
    if (!octet_is_zero((octet)~safe))
        return false;
    if (kind != CHECK_WRITE) { // as remember() does
        epochs *older = (epochs *)(kind == CHECK_READ ? cells.older_read : cells.older_atomic);
        epochs moves =
            are_plainly_ordered(order, *older, lanes) & ~are_plainly_ordered(order, *latest, lanes);
        if (!octet_is_zero((octet)moves))
            *older ^= (*older ^ *latest) & moves;
    }
    *latest = own + lanes;
    return true;
}

SPECIALISED void check_each_lane(struct check *check, uint32_t lanes, enum check_kind kind,
                                 bool has_atomics)
{
    const struct access *access = check->access;
    const unsigned shift = check->shadow->shift, cells_each = access->bytes >> shift;
    const uint32_t used = access->used_bytes;
    const struct plain_order order = check->order;
    const epoch own = check->own;
    struct cells cells = cells_at(check->shadow, 0, has_atomics);
    epoch *latest = latest_row(cells, kind);
    for (unsigned part = 0; part < cells_each; part++) {
        if (used && !(used >> (part << shift) & ((1U << (1U << shift)) - 1)))
            continue;
        FOR_EACH_LANE(lane, lanes)
        {
            size_t cell = (access->offsets[lane] >> shift) + part;
            if (latest_epoch(cells, cell, has_atomics) < order.floor)
                latest[cell] = own + (epoch)lane;
            else if (is_plainly_safe(&order, cells, cell, (int32_t)lane, kind, has_atomics))
                update_shadow(&order, cells, cell, (int32_t)lane, own, kind);
            else
                check_cell_fully(check, cell, lane);
        }
    }
}

SPECIALISED void check_lanes(struct check *check, enum check_kind kind, bool has_atomics)
{
    const struct access *access = check->access;
    const unsigned shift = check->shadow->shift;
    uint32_t lanes = access->site.lanes;
    if (access->octets == OCTETS_CONTIGUOUS && access->bytes >> shift == 1 && !access->used_bytes) {
        const struct plain_order order = check->order;
        if (!region_is_shared(check->region)) {
            prefetch_ahead(check->shadow->rows[ROW_WRITE] + (access->offsets[0] >> shift));
            prefetch_ahead(check->shadow->rows[ROW_READ] + (access->offsets[0] >> shift));
        }
        for (unsigned first = 0; first < WARP_SIZE; first += OCTET_LANES) {
            if (!check_octet(&order,
                             cells_at(check->shadow, access->offsets[first] >> shift, has_atomics),
                             check->own, (epochs)(OCTET_NUMBERS + first), kind, has_atomics))
                break;
            lanes &= ~(0xFFU << first);
        }
    }
    // Where all lanes do the same, two stand for the rest.
    if (access->pattern == PATTERN_UNIFORM && kind != CHECK_WRITE)
        lanes = 1U << first_lane(lanes) | 1U << (31 - __builtin_clz(lanes));
    if (lanes)
        check_each_lane(check, lanes, kind, has_atomics);
}

// The faster ways take it that atomics never race with each other.
static void check_scoped_atomics(struct check *check)
{
    const struct access *access = check->access;
    const unsigned shift = check->shadow->shift;
    FOR_EACH_LANE(lane, access->site.lanes)
    for (unsigned part = 0; part < access->bytes >> shift; part++)
        check_cell_fully(check, (access->offsets[lane] >> shift) + part, lane);
}

void check_access(struct check *check, bool writes, bool is_atomic)
{
    bool has_atomics = check->shadow->row_count == ROW_COUNT;
    if (writes && is_atomic && check->shadow->has_block_atomics)
        check_scoped_atomics(check);
    else if (writes && is_atomic)
        check_lanes(check, CHECK_ATOMIC_WRITE, true);
    else if (has_atomics && writes)
        check_lanes(check, CHECK_WRITE, true);
    else if (has_atomics)
        check_lanes(check, CHECK_READ, true);
    else if (writes)
        check_lanes(check, CHECK_WRITE, false);
    else
        check_lanes(check, CHECK_READ, false);
}
