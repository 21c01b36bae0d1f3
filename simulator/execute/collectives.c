// What the lanes of a warp do together: __syncwarp(), shuffles, votes, matches and reductions.
//
// A call completes when every live lane of its mask has come to a call of the same kind with the
// same mask. That need not be the same instruction.
#include "simulator/execute/warp.h"

enum { MAX_OPERANDS = 3 };

static const struct label ABSENT_LANE = {.kind = REGION_ABSENT_LANE};

struct exchange {
    struct site site; // with all the lanes that take part
    const struct value *operands[MAX_OPERANDS];
    struct value *result, *flag;
};

// Returns whether the lane to read from lies within the reader's segment.
static bool shuffle_source(enum collective kind, uint32_t lane, uint32_t b, uint32_t c,
                           uint32_t *source)
{
    int32_t segment = (int32_t)(c >> 8 & 31), start = (int32_t)lane & segment;
    int32_t bound = start | ((int32_t)(c & 31) & ~segment), amount = (int32_t)(b & 31), from;
    if (kind == COLLECTIVE_SHUFFLE_UP)
        from = (int32_t)lane - amount;
    else if (kind == COLLECTIVE_SHUFFLE_DOWN)
        from = (int32_t)lane + amount;
    else if (kind == COLLECTIVE_SHUFFLE_XOR)
        from = (int32_t)lane ^ amount;
    else
        from = start | (amount & ~segment);
    bool is_valid = kind == COLLECTIVE_SHUFFLE_UP ? from >= bound : from <= bound;
    *source = is_valid ? (uint32_t)from : lane;
    return is_valid;
}

static void shuffle(struct machine *machine, const struct exchange *exchange, enum collective kind)
{
    const struct value *data = exchange->operands[0], *selector = exchange->operands[1];
    struct value *result = exchange->result;
    uint32_t lanes = exchange->site.lanes, usable = lanes & ~data->undefined, valid = 0;
    FOR_EACH_LANE(lane, lanes)
    {
        uint32_t from;
        valid |= (uint32_t)shuffle_source(kind, lane, selector->narrow[lane],
                                          exchange->operands[2]->narrow[lane], &from)
                 << lane;
        result->narrow[lane] = data->narrow[from];
        if (usable >> from & 1)
            continue;
        if (lanes >> from & 1) {
            value_set_undefined(result, lane, data->detail->bits[from],
                                data->detail->origins[from]);
            result->detail->identities[lane] = value_identity(machine, data, from);
        } else {
            result->narrow[lane] = 0;
            value_set_undefined(result, lane, UINT64_MAX,
                                (struct origin){&ABSENT_LANE, exchange->site.line, .index = from});
        }
    }
    FOR_EACH_LANE(lane, selector->undefined & lanes)
    if (selector->detail->bits[lane] & 31)
        value_set_undefined(result, lane, UINT64_MAX, selector->detail->origins[lane]);
    exchange->flag->predicate = valid;
}

static void spoil(struct value *result, const struct exchange *exchange, uint64_t bits)
{
    const struct value *operand = exchange->operands[0];
    struct origin origin =
        operand->detail->origins[first_lane(operand->undefined & exchange->site.lanes)];
    FOR_EACH_LANE(lane, exchange->site.lanes)
    value_set_undefined(result, lane, bits, origin);
}

static void vote(const struct exchange *exchange, enum collective kind)
{
    uint32_t lanes = exchange->site.lanes, undefined = exchange->operands[0]->undefined & lanes;
    uint32_t yes = exchange->operands[0]->predicate & lanes, no = lanes & ~yes;
    if (kind == COLLECTIVE_BALLOT) {
        value_fill(exchange->result, yes, WIDTH_32, ALL_LANES);
        if (undefined)
            spoil(exchange->result, exchange, undefined);
        return;
    }
    bool sure_yes = yes & ~undefined, sure_no = no & ~undefined;
    bool outcome = !yes || !no, is_decided = sure_yes && sure_no;
    if (kind != COLLECTIVE_UNIFORM) {
        outcome = kind == COLLECTIVE_ALL ? !no : yes != 0;
        is_decided = kind == COLLECTIVE_ALL ? sure_no : sure_yes;
    }
    value_fill(exchange->result, outcome, WIDTH_PREDICATE, ALL_LANES);
    if (undefined && !is_decided)
        spoil(exchange->result, exchange, 1);
}

static void match(const struct exchange *exchange, enum collective kind)
{
    const struct value *operand = exchange->operands[0];
    enum width width = exchange->site.instruction->sources[1].width;
    uint32_t lanes = exchange->site.lanes, undefined = operand->undefined & lanes;
    for (uint32_t rest = lanes, equal; rest; rest &= ~equal) {
        uint64_t wanted = value_lane(operand, width, first_lane(rest));
        equal = 0;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            equal |= (width == WIDTH_64 ? operand->wide[lane] : operand->narrow[lane]) == wanted
                         ? LANE_BITS[lane]
                         : 0;
        equal &= rest;
        bool counts = kind == COLLECTIVE_MATCH_ANY || equal == lanes;
        value_fill(exchange->result, counts ? equal : 0, WIDTH_32, equal);
        exchange->flag->predicate = equal == lanes ? ALL_LANES : 0;
    }
    if (!undefined)
        return;
    spoil(exchange->result, exchange, kind == COLLECTIVE_MATCH_ANY ? undefined : UINT64_MAX);
    spoil(exchange->flag, exchange, 1);
}

static void reduce(const struct exchange *exchange)
{
    uint32_t lanes = exchange->site.lanes, first = first_lane(lanes);
    const uint32_t *values = exchange->operands[0]->narrow;
    struct memory_operation how = {.atomic = (uint8_t)exchange->operands[1]->narrow[first],
                                   .is_signed = exchange->operands[2]->narrow[first],
                                   .element_bytes = sizeof *values};
    uint64_t total = values[first];
    FOR_EACH_LANE(lane, lanes & (lanes - 1))
    total = atomic_combine(&how, total, values[lane], 0);
    value_fill(exchange->result, total, WIDTH_32, ALL_LANES);
    if (exchange->operands[0]->undefined & lanes)
        spoil(exchange->result, exchange, UINT32_MAX);
}

static void elect(const struct exchange *exchange)
{
    unsigned leader = first_lane(exchange->site.lanes);
    value_fill(exchange->result, leader, WIDTH_32, ALL_LANES);
    exchange->flag->predicate = 1U << leader;
}

static void run_exchange(struct warp *warp, struct exchange *exchange)
{
    enum collective kind = exchange->site.instruction->collective;
    exchange->result = &warp->machine->scratch[0];
    exchange->flag = &warp->machine->scratch[1];
    exchange->result->undefined = exchange->flag->undefined = 0;
    if (kind == COLLECTIVE_ELECT)
        elect(exchange);
    else if (kind == COLLECTIVE_REDUCE)
        reduce(exchange);
    else if (kind >= COLLECTIVE_MATCH_ANY)
        match(exchange, kind);
    else if (kind >= COLLECTIVE_ALL)
        vote(exchange, kind);
    else if (kind != COLLECTIVE_SYNC)
        shuffle(warp->machine, exchange, kind);
    events_report(warp->machine->events, EVENT_WARP_SYNC, &exchange->site);
}

static void deliver(const struct exchange *exchange, const struct frame *frame,
                    const struct instruction *instruction, uint32_t lanes)
{
    for (unsigned i = 0; i < instruction->result_count; i++)
        value_assign(frame_value(frame, instruction->results[i]),
                     i ? exchange->flag : exchange->result, instruction->results[i].width, lanes);
}

uint32_t execute_collective(struct warp *warp, const struct instruction *instruction)
{
    const struct value *masks = warp_value(warp, instruction->sources[0]);
    struct exchange exchange = {.site = running_site(warp, instruction)};
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        exchange.operands[i] = warp_value(warp, instruction->sources[i + 1]);

    uint32_t waiting = 0;
    for (uint32_t rest = warp->running.lanes; rest; rest &= ~exchange.site.lanes) {
        uint32_t mask = masks->narrow[first_lane(rest)];
        uint32_t callers = exchange.site.lanes = lanes_that_hold(masks->narrow, mask) & rest;
        if (callers & ~mask) {
            struct sync_error error = {SYNC_NOT_IN_MASK, exchange.site, .mask = mask};
            error.site.lanes &= ~mask;
            events_report(warp->machine->events, EVENT_SYNC_ERROR, &error);
        } else if (mask & warp->id.live & ~callers) {
            waiting |= callers;
            continue;
        }
        run_exchange(warp, &exchange);
        deliver(&exchange, warp->running.frame, instruction, callers);
    }
    return waiting;
}

// The lanes of `group` that wait at a call like `call` with this mask.
static uint32_t partners_in(const struct group *group, const struct instruction *call,
                            uint32_t mask)
{
    if (group->state != GROUP_AT_COLLECTIVE || group->next->collective != call->collective ||
        group->next->sources[1].width != call->sources[1].width)
        return 0;
    return group->lanes &
           lanes_that_hold(frame_value(group->frame, group->next->sources[0])->narrow, mask);
}

static bool try_to_complete(struct warp *warp, const struct group *waiter, uint32_t mask)
{
    const struct instruction *call = waiter->next;
    struct exchange exchange = {.site = group_site(warp, waiter, call)};
    exchange.site.lanes = 0;
    for (uint32_t i = 0; i < warp->group_count; i++)
        exchange.site.lanes |= partners_in(&warp->groups[i], call, mask);
    if (mask & warp->id.live & ~exchange.site.lanes)
        return false;

    struct group partners[WARP_SIZE];
    uint32_t count = 0;
    for (uint32_t i = warp->group_count; i-- > 0;) {
        struct group *group = &warp->groups[i];
        partners[count] = *group;
        partners[count].lanes = partners_in(group, call, mask);
        group->lanes &= ~partners[count].lanes;
        count += partners[count].lanes != 0;
        if (!group->lanes)
            *group = warp->groups[--warp->group_count];
    }
    for (unsigned o = 0; o < MAX_OPERANDS; o++) {
        struct value *gathered = &warp->machine->scratch[2 + o];
        exchange.operands[o] = gathered;
        gathered->undefined = 0;
        for (uint32_t i = 0; i < count; i++) {
            struct operand source = partners[i].next->sources[o + 1];
            value_assign(gathered, frame_value(partners[i].frame, source), source.width,
                         partners[i].lanes);
        }
    }
    run_exchange(warp, &exchange);
    for (uint32_t i = 0; i < count; i++) {
        const struct group *partner = &partners[i];
        deliver(&exchange, partner->frame, partner->next, partner->lanes);
        warp_add_group(warp, (struct group){partner->frame, partner->next + 1, partner->lanes,
                                            .state = GROUP_READY});
    }
    return true;
}

static bool complete_one(struct warp *warp)
{
    for (uint32_t i = 0; i < warp->group_count; i++) {
        const struct group *group = &warp->groups[i];
        if (group->state != GROUP_AT_COLLECTIVE)
            continue;
        const struct value *masks = frame_value(group->frame, group->next->sources[0]);
        for (uint32_t rest = group->lanes; rest;) {
            uint32_t mask = masks->narrow[first_lane(rest)];
            if (try_to_complete(warp, group, mask))
                return true;
            rest &= ~lanes_that_hold(masks->narrow, mask);
        }
    }
    return false;
}

void warp_complete_collectives(struct warp *warp)
{
    while (complete_one(warp))
        continue;
}
