// Finds where the lanes of a load, store or atomic point, and whether they may.
//
// Nearly always they all lie within one region, which a few vectorised loops confirm. Otherwise the
// lanes are taken a region at a time, and those that fault one at a time.
#include "simulator/execute/warp.h"
#include "simulator/speculation/speculation.h"

static struct region *find_shared(const struct warp *warp, uint32_t address)
{
    uint32_t slot = warp->machine->shared_slots[address >> SHARED_WINDOW_BITS];
    return slot ? &warp->block->shared[slot] : NULL;
}

static inline struct region *find_region(const struct warp *warp, uint64_t address)
{
    if (address >> 32 == SHARED_BASE >> 32)
        return find_shared(warp, (uint32_t)address);
    return address_space_find(warp->machine->program->memory, address);
}

struct region *warp_find_region(const struct warp *warp, uint64_t address)
{
    return find_region(warp, address);
}

static uint64_t generic_address(const struct memory_operation *memory, const struct value *base,
                                unsigned lane)
{
    if (memory->space == SPACE_SHARED)
        return SHARED_BASE + (uint32_t)(base->narrow[lane] + memory->offset);
    if (memory->space == SPACE_LOCAL)
        return LOCAL_BASE + (uint32_t)(base->narrow[lane] + memory->offset);
    return base->wide[lane] + (uint64_t)memory->offset;
}

// Of a widened load, only the bytes that the program asked for need to be in bounds.
static uint32_t bytes_needed(const struct access *access)
{
    uint32_t used = access->used_bytes;
    return used ? (uint32_t)smaller(access->bytes, 32 - __builtin_clz(used)) : access->bytes;
}

SPECIALISED void classify(struct access *access, bool is_contiguous, bool is_uniform,
                          uint32_t bytes)
{
    const uint32_t *offsets = access->offsets;
    uint32_t step = is_contiguous ? OCTET_LANES * bytes : 0;
    bool is_whole = (is_contiguous || is_uniform) && offsets[8] == offsets[0] + step &&
                    offsets[16] == offsets[8] + step && offsets[24] == offsets[16] + step;
    access->pattern = !is_whole ? PATTERN_SCATTERED : step ? PATTERN_CONTIGUOUS : PATTERN_UNIFORM;
    access->octets = is_contiguous ? OCTETS_CONTIGUOUS
                     : is_uniform  ? OCTETS_UNIFORM
                                   : OCTETS_SCATTERED;
}

// Sets the offsets and the patterns. Returns the lanes, of those in `access`, that fit the region.
// `address` is the first lane's.
SPECIALISED uint32_t locate(struct access *restrict access, const struct value *restrict base,
                            uint64_t address, bool is_narrow, uint32_t lanes, uint32_t bytes,
                            uint32_t needed)
{
    const struct region *region = access->region;
    if (!region || region->freed || region->size < needed)
        return 0;
    uint64_t shift = (uint64_t)access->site.instruction->memory.offset - region->address;
    uint32_t last = (uint32_t)region->size - needed, skew = (uint32_t)region->address;
    octet offsets[OCTETS_PER_WARP], misfits[OCTETS_PER_WARP], any = {0};
    FOR_EACH_OCTET(o)
    {
        const quartet *wide = (const quartet *)base->wide + 2 * o;
        octet high = {0};
        if (is_narrow)
            offsets[o] = ((const octet *)base->narrow)[o] + (uint32_t)shift;
        else
            octet_split(wide[0] + shift, wide[1] + shift, &offsets[o], &high);
        misfits[o] = high | (octet)(offsets[o] > last) | ((offsets[o] + skew) & (bytes - 1));
        any |= misfits[o];
    }

    if (lanes == ALL_LANES && octet_is_zero(any)) {
        octet not_uniform = {0}, not_contiguous = {0};
        FOR_EACH_OCTET(o)
        {
            octet steps = offsets[o] - offsets[o][0];
            not_uniform |= steps;
            not_contiguous |= steps ^ OCTET_NUMBERS * bytes;
            ((octet *)access->offsets)[o] = offsets[o];
        }
        classify(access, octet_is_zero(not_contiguous), octet_is_zero(not_uniform), bytes);
        if (!is_narrow && access->pattern == PATTERN_CONTIGUOUS)
            prefetch_ahead(region->bytes + access->offsets[0]);
        else if (!is_narrow && access->octets == OCTETS_CONTIGUOUS)
            prefetch_rows(region->bytes + access->offsets[0], region->bytes + access->offsets[16]);
        return ALL_LANES;
    }

    uint32_t first = (uint32_t)(address - region->address), fitting = 0;
    octet not_uniform = {0};
    FOR_EACH_OCTET(o)
    {
        octet fits = (octet)(misfits[o] == 0) & octet_mask(lanes >> o * OCTET_LANES);
        octet difference = (offsets[o] ^ first) & fits;
        fitting |= octet_lanes(fits) << o * OCTET_LANES;
        not_uniform |= difference;
        ((octet *)access->offsets)[o] = difference ^ first;
    }
    access->pattern = octet_is_zero(not_uniform) ? PATTERN_UNIFORM : PATTERN_SCATTERED;
    access->octets = OCTETS_SCATTERED;
    return fitting;
}

static bool holds(const struct stack_place *place, uint32_t bytes)
{
    return place->bytes >= bytes && (uint64_t)place->offset <= place->bytes - bytes;
}

__attribute__((noinline)) static uint32_t locate_on_stack(struct warp *warp, struct access *access,
                                                          const struct value *base)
{
    const struct memory_operation *memory = &access->site.instruction->memory;
    uint32_t fitting = 0, needed = bytes_needed(access);
    access->region = &warp->stack;
    access->local_start = warp->running.frame->stack_offset;
    access->pattern = PATTERN_SCATTERED;
    access->octets = OCTETS_SCATTERED;
    memset(access->offsets, 0, sizeof access->offsets);
    // Most lanes use the same variable as the one before.
    struct stack_place place = {0};
    uint64_t variable = 0;
    FOR_EACH_LANE(lane, access->site.lanes)
    {
        uint64_t address = generic_address(memory, base, lane);
        uint32_t position = (uint32_t)address - STACK_START;
        if (!memory->is_call_argument) {
            place.offset = (int64_t)(address - variable);
            if (!holds(&place, needed)) {
                if (address >> 32 != LOCAL_BASE >> 32)
                    continue;
                place = find_on_stack(warp, (uint32_t)address);
                variable = address - (uint64_t)place.offset;
            }
            position = place.start + (uint32_t)place.offset;
            if (!holds(&place, needed) || position & (access->bytes - 1))
                continue;
            access->local_start = place.start;
        }
        access->offsets[lane] = lane * warp->stack_stride + position;
        fitting |= LANE_BITS[lane];
    }
    return fitting;
}

// Returns false if it is not to be performed now.
SPECIALISED bool announce(struct machine *machine, const struct access *access, bool is_shared)
{
    events_report(machine->events, is_shared ? EVENT_SHARED_ACCESS : EVENT_ACCESS, access);
    return is_shared || !machine->core || core_claim(machine->core, access);
}

static void perform(struct warp *warp, const struct access *access)
{
    if (access->kind == ACCESS_READ)
        perform_load(warp, access);
    else if (access->kind == ACCESS_WRITE)
        perform_store(warp, access);
    else if (access->site.instruction->memory.atomic == ATOMIC_MBARRIER)
        perform_mbarrier(warp, access);
    else
        perform_atomic(warp, access);
}

__attribute__((cold)) static void skip_lane(struct warp *warp, const struct access *access,
                                            const struct value *base, unsigned lane,
                                            uint64_t address)
{
    const struct instruction *instruction = access->site.instruction;
    // An undefined address has been reported as that; where it happens to point is no further news.
    bool is_news = !(base->undefined >> lane & 1);
    if (is_news && access->region == &warp->stack)
        report_stack_fault(warp, access, (uint32_t)address);
    else if (is_news)
        report_fault(warp, access, address);
    for (unsigned i = 0; i < instruction->result_count; i++) {
        struct operand result = instruction->results[i];
        value_fill(warp_value(warp, result), 0, result.width, 1U << lane);
    }
}

SPECIALISED void describe(struct access *access, const struct warp *warp,
                          const struct instruction *instruction)
{
    access->site = running_site(warp, instruction);
    access->kind = (enum access_kind)(instruction->operation - OP_LOAD);
    access->bytes = (uint32_t)instruction->memory.element_bytes * instruction->memory.element_count;
    access->used_bytes = instruction->memory.used_bytes;
    for (unsigned i = 1; i < instruction->source_count; i++)
        access->stored[i - 1] = warp_value(warp, instruction->sources[i]);
}

// A uniform access stays so, since that decides which of its lanes a finding names.
static void forget_patterns(struct access *access)
{
    if (access->pattern == PATTERN_CONTIGUOUS)
        access->pattern = PATTERN_SCATTERED;
    access->octets = OCTETS_SCATTERED;
}

__attribute__((noinline)) static void access_anything(struct warp *warp,
                                                      const struct instruction *instruction,
                                                      uint32_t lanes, uint32_t used_bytes)
{
    const struct memory_operation *memory = &instruction->memory;
    const struct value *base = warp_value(warp, instruction->sources[0]);
    struct access access;
    describe(&access, warp, instruction);
    access.used_bytes = used_bytes;
    access.site.lanes =
        base->undefined & lanes ? lanes & access_at_undefined(warp, instruction, base) : lanes;

    for (uint32_t rest = access.site.lanes; rest; rest &= ~access.site.lanes) {
        unsigned lane = first_lane(rest);
        uint64_t address = generic_address(memory, base, lane);
        access.site.lanes = rest;
        if (address >> 32 == LOCAL_BASE >> 32) {
            access.site.lanes = locate_on_stack(warp, &access, base);
        } else {
            access.region = find_region(warp, address);
            access.site.lanes = locate(&access, base, address, memory->space == SPACE_SHARED, rest,
                                       access.bytes, bytes_needed(&access));
        }
        if (access.site.lanes >> lane & 1) {
            if (warp->machine->takes_plain_paths)
                forget_patterns(&access);
            if (access.region == &warp->stack)
                events_report(warp->machine->events, EVENT_LOCAL_ACCESS, &access);
            if (access.region == &warp->stack ||
                announce(warp->machine, &access, region_is_shared(access.region)))
                perform(warp, &access);
        } else {
            access.site.lanes = 1U << lane;
            skip_lane(warp, &access, base, lane, address);
        }
    }
}

static inline uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

SPECIALISED void load_words(struct value *result, const struct access *access)
{
    const uint8_t *bytes = access->region->bytes;
    result->undefined = 0;
    if (access->octets == OCTETS_CONTIGUOUS) {
        FOR_EACH_OCTET(o)
        ((octet *)result->narrow)[o] = *(const octet *)(bytes + access->offsets[o * OCTET_LANES]);
    } else if (access->octets == OCTETS_UNIFORM) {
        FOR_EACH_OCTET(o)
        ((octet *)result->narrow)[o] = octet_of(word_at(bytes + access->offsets[o * OCTET_LANES]));
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            result->narrow[i] = word_at(bytes + access->offsets[i]);
    }
}

// As access_anything(), for a word in each of the 32 lanes, all in one region. Returns false if it
// is not so.
SPECIALISED bool access_words(struct warp *warp, const struct instruction *instruction,
                              bool is_shared)
{
    const struct value *base = warp_value(warp, instruction->sources[0]);
    uint64_t offset = (uint64_t)instruction->memory.offset;
    struct access access;
    describe(&access, warp, instruction);
    access.region =
        is_shared ? find_shared(warp, base->narrow[0] + (uint32_t)offset)
                  : address_space_find(warp->machine->program->memory, base->wide[0] + offset);
    if (base->undefined || locate(&access, base, 0, is_shared, ALL_LANES, 4, 4) != ALL_LANES)
        return false;
    if (!announce(warp->machine, &access, is_shared))
        return true;
    if (instruction->operation == OP_LOAD && instruction->result_count == 1 &&
        instruction->results[0].width == WIDTH_32 &&
        (!access.region->undefined_count || is_all_defined(&access)))
        load_words(warp_value(warp, instruction->results[0]), &access);
    else
        perform(warp, &access);
    return true;
}

static void clear_bytes_from(struct warp *warp, const struct instruction *load, uint32_t lanes,
                             uint32_t first)
{
    for (uint32_t i = first / sizeof(uint32_t); i < load->result_count; i++) {
        struct value *result = warp_value(warp, load->results[i]);
        uint32_t kept = i == first / sizeof(uint32_t) ? (uint32_t)low_bits(first % 4 * 8) : 0;
        FOR_EACH_LANE(lane, lanes)
        {
            result->narrow[lane] &= kept;
            if (result->undefined >> lane & 1 && !(result->detail->bits[lane] &= kept))
                result->undefined &= ~LANE_BITS[lane];
        }
    }
}

// Each lane says how many bytes it reads. With none, its address does not matter.
static void load_some_bytes(struct warp *warp, const struct instruction *load)
{
    const struct value *counts = warp_value(warp, load->sources[1]);
    if (counts->undefined & warp->running.lanes)
        report_undefined_use(warp, load, USE_ADDRESS, counts);
    for (uint32_t rest = warp->running.lanes, lanes; rest; rest &= ~lanes) {
        uint32_t count = counts->narrow[first_lane(rest)];
        bool is_whole = count >= load->result_count * sizeof(uint32_t);
        lanes = rest & lanes_that_hold(counts->narrow, count);
        if (count)
            access_anything(warp, load, lanes, is_whole ? 0 : (uint32_t)low_bits(count));
        clear_bytes_from(warp, load, lanes, count);
    }
}

static void access_for_call(struct warp *warp, const struct instruction *instruction)
{
    uint32_t limit = instruction->memory.lane_limit;
    if (instruction->operation == OP_LOAD && instruction->source_count > 1)
        load_some_bytes(warp, instruction);
    else
        access_anything(warp, instruction,
                        warp->running.lanes & (uint32_t)low_bits(limit ? limit : WARP_SIZE), 0);
}

void execute_access(struct warp *warp, const struct instruction *instruction)
{
    const struct memory_operation *memory = &instruction->memory;
    if (memory->call) {
        access_for_call(warp, instruction);
        return;
    }
    bool is_words = warp->running.lanes == ALL_LANES &&
                    memory->element_bytes * memory->element_count == 4 && !memory->used_bytes &&
                    !warp->machine->takes_plain_paths;
    if (!is_words || !(memory->space == SPACE_SHARED   ? access_words(warp, instruction, true)
                       : memory->space == SPACE_GLOBAL ? access_words(warp, instruction, false)
                                                       : false))
        access_anything(warp, instruction, warp->running.lanes, memory->used_bytes);
}
