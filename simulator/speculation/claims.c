// Each word of global memory that a launch may write has a tag, which says who has used it. That is
// enough to prove that no two accesses race, though not to say that two do: the order from warp
// syncs, fences and atomics is not followed, and a conflict only sends the launch to the race
// checker.
#include <sched.h>
#include <stdlib.h>

#include "simulator/speculation/core.h"

// A phase is the time between two of a block's barriers.
enum state {
    WRITTEN,         // by this thread, in this phase
    REREAD_BY_ONE,   // written in an earlier phase, and read in this one by this thread alone
    REREAD_BY_BLOCK, // or by several
    UPDATED,         // by atomics of any blocks, and by nothing else
    READ_BY_ONE = NEVER_WRITTEN, // as above, in memory that the launch has not written
    READ_BY_BLOCK,
    READ_BY_GRID,
    CONFLICT,
};

// How the thread of a tag stands to the one that comes now.
enum relation { SAME_THREAD, SAME_PHASE, EARLIER_PHASE, OTHER_BLOCK, RELATION_COUNT };

#define NEVER                                  \
    {                                          \
        CONFLICT, CONFLICT, CONFLICT, CONFLICT \
    }
static const uint8_t FIRST_STATES[] = {
    [ACCESS_READ] = READ_BY_ONE, [ACCESS_WRITE] = WRITTEN, [ACCESS_ATOMIC] = UPDATED};
static const uint8_t NEXT_STATES[][CONFLICT][RELATION_COUNT] =
    {
        [ACCESS_READ] =
            {
                [WRITTEN] = {WRITTEN, CONFLICT, REREAD_BY_ONE, CONFLICT},
                [REREAD_BY_ONE] = {REREAD_BY_ONE, REREAD_BY_BLOCK, REREAD_BY_ONE, CONFLICT},
                [REREAD_BY_BLOCK] = {REREAD_BY_BLOCK, REREAD_BY_BLOCK, REREAD_BY_ONE, CONFLICT},
                [UPDATED] = NEVER,
                [READ_BY_ONE] = {READ_BY_ONE, READ_BY_BLOCK, READ_BY_ONE, READ_BY_GRID},
                [READ_BY_BLOCK] = {READ_BY_BLOCK, READ_BY_BLOCK, READ_BY_ONE, READ_BY_GRID},
                [READ_BY_GRID] = {READ_BY_GRID, READ_BY_GRID, READ_BY_GRID, READ_BY_GRID},
            },
        [ACCESS_WRITE] =
            {
                [WRITTEN] = {WRITTEN, CONFLICT, WRITTEN, CONFLICT},
                [REREAD_BY_ONE] = {WRITTEN, CONFLICT, WRITTEN, CONFLICT},
                [REREAD_BY_BLOCK] = {CONFLICT, CONFLICT, WRITTEN, CONFLICT},
                [UPDATED] = NEVER,
                [READ_BY_ONE] = {WRITTEN, CONFLICT, WRITTEN, CONFLICT},
                [READ_BY_BLOCK] = {CONFLICT, CONFLICT, WRITTEN, CONFLICT},
                [READ_BY_GRID] = NEVER,
            },
        [ACCESS_ATOMIC] =
            {NEVER, NEVER, NEVER, {UPDATED, UPDATED, UPDATED, UPDATED}, NEVER, NEVER, NEVER},
};

enum { STATE_MASK = (1 << STATE_BITS) - 1, SPINS_BEFORE_YIELD = 1000 };

static void release_claims(void *note)
{
    struct claims *claims = note;
    free(claims->tags);
    free(claims->pages);
    free(claims);
}

static struct claims *prepare_claims(const struct speculation *speculation, struct region *region)
{
    uint64_t bytes = region->size + REGION_PADDING;
    struct claims *claims = region->notes[NOTE_CLAIMS];
    if (!claims) {
        claims = region->notes[NOTE_CLAIMS] = allocate(1, sizeof *claims);
        region->release_note[NOTE_CLAIMS] = release_claims;
        claims->pages = allocate(bytes / PAGE_BYTES + 1, sizeof *claims->pages);
    }
    if (claims->launch == speculation->launch->serial)
        return claims;
    unsigned shift =
        region_is_host_visible(region) ? speculation->host_shift : speculation->device_shift;
    claims->region = region;
    claims->launch = speculation->launch->serial;
    claims->is_only_read = !launch_may_write(speculation->launch, region);
    // Old tags are below the floor, wherever they lie.
    if (claims->generation != speculation->generation || claims->capacity <= bytes >> shift) {
        free(claims->tags);
        claims->capacity = (bytes >> shift) + 1;
        claims->tags = allocate(claims->capacity, sizeof *claims->tags);
        claims->generation = speculation->generation;
    }
    claims->shift = shift;
    return claims;
}

__attribute__((noinline)) static struct claims *find_claims(struct core *core,
                                                            struct region *region)
{
    struct speculation *speculation = core->speculation;
    // What the host may touch next is watched, so there even reads are noted.
    bool is_watched = region_is_host_visible(region);
    if (region->label->kind >= REGION_CONSTANT ||
        !(is_watched || launch_may_write(speculation->launch, region)))
        return NULL;
    if (region->address % (MAX_RESULTS * sizeof(uint32_t))) // an access could lie across two tags
        core_give_up(core);
    pthread_mutex_lock(&speculation->lock);
    struct claims *claims = prepare_claims(speculation, region);
    pthread_mutex_unlock(&speculation->lock);
    return claims;
}

void claims_begin_block(struct core *core)
{
    core->block_start = core->spare.start;
    core->phase = 0;
    core->earlier.count = 0;
}

static void begin_phase(struct core *core)
{
    uint32_t threads =
        (uint32_t)round_up(launch_block_threads(core->speculation->launch), WARP_SIZE);
    if (core->spare.end - core->spare.start < threads) {
        ARRAY_PUSH(core->earlier, (struct number_range){core->block_start, core->spare.start});
        core->block_start = atomic_fetch_add(&core->speculation->next_number, RANGE_NUMBERS);
        core->spare = (struct number_range){core->block_start, core->block_start + RANGE_NUMBERS};
        if (core->block_start > LAST_NUMBER)
            core_give_up(core);
    }
    core->phase = core->spare.start;
    core->spare.start += threads;
}

static inline enum relation relation_of(const struct core *core, uint32_t number, uint32_t own)
{
    if (number - core->block_start < core->spare.start - core->block_start)
        return number == own ? SAME_THREAD : number >= core->phase ? SAME_PHASE : EARLIER_PHASE;
    for (uint32_t i = 0; i < core->earlier.count; i++)
        if (number >= core->earlier.items[i].start && number < core->earlier.items[i].end)
            return EARLIER_PHASE;
    return OTHER_BLOCK;
}

// Its tags may be changed until another page is entered.
static inline void enter_page(struct core *core, struct claims *claims, uint32_t offset,
                              bool writes)
{
    struct page *page = &claims->pages[offset >> PAGE_BITS];
    if (page != core->locked &&
        atomic_load_explicit(&core->speculation->started, memory_order_relaxed) > 1) {
        core_unlock(core);
        while (atomic_exchange_explicit(&page->is_locked, true, memory_order_acquire))
            for (unsigned spins = 1; atomic_load_explicit(&page->is_locked, memory_order_relaxed);
                 spins++)
                if (spins % SPINS_BEFORE_YIELD == 0)
                    sched_yield();
        core->locked = page;
    }
    if (atomic_load_explicit(&page->state, memory_order_relaxed) <
        (writes ? PAGE_SAVED : PAGE_READ))
        journal_note_page(core, claims, offset >> PAGE_BITS, writes);
}

struct claim {
    struct core *core;
    struct claims *claims;
    enum access_kind kind;
    uint32_t floor;
    uint32_t number;  // of lane 0
    uint32_t first;   // for a tag of an earlier launch
    uint32_t lasting; // a state that this kind of access leaves as it is, so that it needs no lock
};

static inline void claim_cell(const struct claim *claim, uint32_t offset, unsigned lane)
{
    uint32_t *tag = &claim->claims->tags[offset >> claim->claims->shift],
             own = claim->number + lane;
    uint32_t old = __atomic_load_n(tag, __ATOMIC_RELAXED);
    if (old >= claim->floor && (old & STATE_MASK) == claim->lasting)
        return;
    enter_page(claim->core, claim->claims, offset, claim->kind != ACCESS_READ);
    old = *tag;
    enum state next = old < claim->floor
                          ? claim->first
                          : NEXT_STATES[claim->kind][old & STATE_MASK]
                                       [relation_of(claim->core, old >> STATE_BITS, own)];
    if (next == CONFLICT)
        core_give_up(claim->core);
    __atomic_store_n(tag, own << STATE_BITS | next, __ATOMIC_RELAXED);
}

// Eight lanes on eight tags in a row. Returns false if they must be taken one at a time.
static inline bool claim_octet(const struct claim *claim, uint32_t offset, unsigned first_lane)
{
    unsigned shift = claim->claims->shift;
    octet *tags = (octet *)&claim->claims->tags[offset >> shift];
    if (octet_is_zero((octet)(*tags < claim->floor) | ((*tags & STATE_MASK) ^ claim->lasting)))
        return true;
    if ((offset & (PAGE_BYTES - 1)) > PAGE_BYTES - ((uint32_t)OCTET_LANES << shift))
        return false;
    enter_page(claim->core, claim->claims, offset, claim->kind != ACCESS_READ);
    octet own = (OCTET_NUMBERS + claim->number + first_lane) << STATE_BITS, old = *tags;
    if (octet_is_zero((octet)(old >= claim->floor)))
        *tags = own | claim->first;
    else if (claim->kind == ACCESS_WRITE && octet_is_zero(old ^ (own | READ_BY_ONE)))
        *tags = own | WRITTEN;
    else if (claim->claims->is_only_read)
        *tags = own | READ_BY_GRID;
    else
        return claim->kind != ACCESS_ATOMIC && octet_is_zero(old ^ (own | WRITTEN));
    return true;
}

static void claim_lanes(struct core *core, struct claims *claims, const struct access *access)
{
    if (!core->phase)
        begin_phase(core);
    static const enum state lasting[] = {
        [ACCESS_READ] = READ_BY_GRID, [ACCESS_WRITE] = CONFLICT, [ACCESS_ATOMIC] = UPDATED};
    const struct claim claim = {
        core,
        claims,
        access->kind,
        core->speculation->floor,
        .number = core->phase + access->site.warp->index * WARP_SIZE,
        .first = claims->is_only_read ? READ_BY_GRID : FIRST_STATES[access->kind],
        .lasting = lasting[access->kind],
    };
    uint32_t lanes = access->site.lanes, cell_bytes = 1U << claims->shift;
    if (access->octets == OCTETS_CONTIGUOUS && access->bytes == cell_bytes) {
        const uint32_t *row = &claims->tags[access->offsets[0] >> claims->shift];
        if (access->pattern == PATTERN_CONTIGUOUS)
            prefetch_ahead(row);
        else
            prefetch_rows(row, &claims->tags[access->offsets[16] >> claims->shift]);
        FOR_EACH_OCTET(o)
        if (claim_octet(&claim, access->offsets[o * OCTET_LANES], o * OCTET_LANES))
            lanes &= ~(0xFFU << o * OCTET_LANES);
    } else if (access->kind != ACCESS_WRITE && access->octets == OCTETS_UNIFORM) {
        lanes = 0x81818181; // two of each octet stand for the rest
    }
    for (uint32_t done = 0; done < access->bytes; done += cell_bytes)
        FOR_EACH_LANE(lane, lanes)
    claim_cell(&claim, access->offsets[lane] + done, lane);
}

static bool is_plain(const struct claims *claims, const struct access *access)
{
    const struct instruction *instruction = access->site.instruction;
    const struct memory_operation *memory = &instruction->memory;
    if (access->kind == ACCESS_ATOMIC
            ? !memory->result_is_unused || memory->order != ORDER_RELAXED ||
                  memory->atomic == ATOMIC_COMPARE_AND_SWAP || memory->system_scope ||
                  memory->block_scope
            : memory->order != ORDER_PLAIN)
        return false;
    // Where garbage lies would have to be rolled back too.
    for (unsigned i = 1; i < instruction->source_count; i++)
        if (access->stored[i - 1]->undefined & access->site.lanes)
            return false;
    // The host's race check needs the very bytes.
    return !region_is_host_visible(claims->region) ||
           (!access->used_bytes && access->bytes >> claims->shift);
}

bool core_claim(struct core *core, const struct access *access)
{
    size_t slot = (uintptr_t)access->region / sizeof(struct region) % KNOWN_REGIONS;
    if (core->known[slot].region != access->region) {
        core->known[slot].claims = find_claims(core, access->region);
        core->known[slot].region = access->region;
    }
    struct claims *claims = core->known[slot].claims;
    if (!claims && access->kind == ACCESS_READ &&
        access->site.instruction->memory.order == ORDER_PLAIN)
        return true;
    if (!claims || (claims->is_only_read && access->kind != ACCESS_READ) ||
        !is_plain(claims, access))
        core_give_up(core);

    claim_lanes(core, claims, access);
    core_unlock(core);
    if (access->kind == ACCESS_ATOMIC)
        defer_atomic(core, access);
    return access->kind != ACCESS_ATOMIC;
}
