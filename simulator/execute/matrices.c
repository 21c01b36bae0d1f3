// Instructions that all 32 lanes make together on a matrix.
//
// They have more operands than an instruction holds, so each lane first leaves its sources with the
// warp, and fetches its results afterwards. The last lanes to arrive do the work for all.
#include "simulator/execute/warp.h"

// In warp instructions: about what a product takes to simulate.
enum { MULTIPLY_ADDS_PER_INSTRUCTION = 32 };

struct matrix_operands {
    struct value sources[MAX_MATRIX_SOURCES], results[MAX_FRAGMENT_REGISTERS];
};

static inline void copy_value(struct value *to, const struct value *from, enum width width,
                              uint32_t lanes)
{
    if (lanes != ALL_LANES || from->undefined || width != WIDTH_32) {
        value_assign(to, from, width, lanes);
        return;
    }
    to->undefined = 0;
    copy_octets(to->narrow, from->narrow, OCTETS_PER_WARP);
}

void execute_matrix_input(struct warp *warp, const struct instruction *instruction)
{
    if (!warp->matrix_operands)
        warp->matrix_operands = allocate_aligned(sizeof *warp->matrix_operands);
    for (unsigned i = 0; i < instruction->source_count; i++)
        copy_value(&warp->matrix_operands->sources[instruction->matrix.first + i],
                   warp_value(warp, instruction->sources[i]), instruction->sources[i].width,
                   warp->running.lanes);
}

void execute_matrix_output(struct warp *warp, const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->result_count; i++)
        copy_value(warp_value(warp, instruction->results[i]),
                   &warp->matrix_operands->results[instruction->matrix.first + i],
                   instruction->results[i].width, warp->running.lanes);
}

static bool has_undefined(const struct value *values, unsigned count)
{
    uint32_t lanes = 0;
    for (unsigned i = 0; i < count; i++)
        lanes |= values[i].undefined;
    return lanes;
}

static void add_undefined(struct value *value, unsigned lane, uint64_t bits, struct origin origin)
{
    value_set_undefined(value, lane, value_undefined_bits(value, lane) | bits, origin);
}

SPECIALISED void move_units(struct matrix_operands *operands, const struct rearrangement *moves,
                            unsigned unit)
{
    const uint16_t *position = moves->positions;
    for (unsigned r = 0; r < moves->result_count; r++) {
        operands->results[r].undefined = 0;
        uint8_t *to = (uint8_t *)operands->results[r].wide;
        for (uint8_t *end = to + WARP_SIZE * moves->register_bytes; to < end;
             to += unit, position++)
            memcpy(to,
                   (const uint8_t *)operands->sources[*position / POSITIONS_PER_REGISTER].wide +
                       *position % POSITIONS_PER_REGISTER,
                   unit);
    }
}

static void move_undefined(struct matrix_operands *operands, const struct rearrangement *moves,
                           source_line line)
{
    unsigned each = moves->register_bytes, unit = moves->unit_bytes;
    for (unsigned at = 0; at < moves->result_count * WARP_SIZE * each; at += unit) {
        unsigned position = moves->positions[at / unit], byte = position % POSITIONS_PER_REGISTER;
        const struct value *from = &operands->sources[position / POSITIONS_PER_REGISTER];
        uint64_t bits =
            value_undefined_bits(from, byte / each) >> 8 * (byte % each) & low_bits(8 * unit);
        if (bits)
            add_undefined(&operands->results[at / each / WARP_SIZE], at / each % WARP_SIZE,
                          bits << 8 * (at % each), value_origin(from, byte / each, line));
    }
}

static void rearrange(struct matrix_operands *operands, const struct rearrangement *moves,
                      source_line line)
{
    if (moves->unit_bytes == 4)
        move_units(operands, moves, 4);
    else if (moves->unit_bytes == 2)
        move_units(operands, moves, 2);
    else
        move_units(operands, moves, 1);
    if (has_undefined(operands->sources, moves->source_count))
        move_undefined(operands, moves, line);
}

// Notes the origin of each undefined element at `origins[place / divisor % count]`.
static void find_undefined(const struct fragment *fragment, const struct value *registers,
                           struct origin *origins, unsigned divisor, unsigned count,
                           source_line line)
{
    unsigned each = elements_per_register(fragment), bits = matrix_type_bits(fragment->type);
    for (unsigned element = 0; element < fragment->distinct_registers * each; element++) {
        const struct value *value = &registers[element / each];
        FOR_EACH_LANE(lane, value->undefined)
        if (value->detail->bits[lane] >> element % each * bits & low_bits(bits))
            origins[fragment->places[element * WARP_SIZE + lane] / divisor % count] =
                value_origin(value, lane, line);
    }
}

// Garbage in A spoils a row, and in B a column. So a tile may hang over the edge of what was
// loaded, as long as those results are dropped.
static void spoil_product(struct matrix_operands *operands, const struct matrix_product *product,
                          source_line line)
{
    const struct fragment *a = &product->a, *b = &product->b, *d = &product->d;
    struct origin rows[MAX_MATRIX_SIDE] = {0}, columns[MAX_MATRIX_SIDE] = {0};
    struct origin sums[MAX_MATRIX_SIDE * MAX_MATRIX_SIDE];
    memset(sums, 0, d->rows * d->columns * sizeof *sums);
    find_undefined(a, operands->sources, rows, a->columns, a->rows, line);
    find_undefined(b, operands->sources + a->registers, columns, 1, b->columns, line);
    find_undefined(&product->c, operands->sources + a->registers + b->registers, sums, 1,
                   d->rows * d->columns, line);

    unsigned each = elements_per_register(d), bits = matrix_type_bits(d->type);
    for (unsigned i = 0; i < d->registers * each * WARP_SIZE; i++) {
        unsigned place = d->places[i], element = i / WARP_SIZE;
        struct origin origin = sums[place].label                ? sums[place]
                               : rows[place / d->columns].label ? rows[place / d->columns]
                                                                : columns[place % d->columns];
        origin.is_computed = true;
        if (origin.label)
            add_undefined(&operands->results[element / each], i % WARP_SIZE,
                          low_bits(bits) << element % each * bits, origin);
    }
}

static void multiply(struct warp *warp, const struct site *site)
{
    const struct matrix_operation *operation = site->instruction->matrix.operation;
    const struct matrix_product *product = &operation->product;
    struct matrix_operands *operands = warp->matrix_operands;
    const void *sources[MAX_MATRIX_SOURCES];
    void *results[MAX_FRAGMENT_REGISTERS];
    for (unsigned i = 0; i < MAX_MATRIX_SOURCES; i++)
        sources[i] = operands->sources[i].wide;
    for (unsigned i = 0; i < MAX_FRAGMENT_REGISTERS; i++) {
        results[i] = operands->results[i].wide;
        operands->results[i].undefined = 0;
    }
    matrix_multiply(product, sources, results);
    if (has_undefined(operands->sources,
                      product->a.registers + product->b.registers + product->c.registers))
        spoil_product(operands, product, site->line);
    machine_charge(warp->machine, operation->multiply_adds / MULTIPLY_ADDS_PER_INSTRUCTION);
    events_report(warp->machine->events, EVENT_MATRIX_PRODUCT, site);
}

// Undefined ones are reported by the access.
static void compare_arguments(const struct warp *warp, struct site site)
{
    const struct value *start = &warp->matrix_operands->sources[0], *stride = start + 1;
    if (start->undefined | stride->undefined)
        return;
    struct fragment_address address = {site, ~(lanes_that_hold(start->narrow, start->narrow[0]) &
                                               lanes_that_hold(stride->narrow, stride->narrow[0]))};
    bool is_wide = site.instruction->matrix.operation->row_bytes >= FRAGMENT_ALIGNMENT;
    if (address.other_lanes ||
        (is_wide && start->narrow[0] % FRAGMENT_ALIGNMENT == FRAGMENT_ALIGNMENT / 2))
        events_report(warp->machine->events, EVENT_ODD_FRAGMENT, &address);
}

static const struct group *waiting_group(const struct warp *warp)
{
    for (uint32_t i = 0; i < warp->group_count; i++)
        if (warp->groups[i].state == GROUP_AT_MATRIX)
            return &warp->groups[i];
    return NULL;
}

// Where functions are not inlined, one instruction can serve several calls in the source.
static bool have_same_callers(const struct frame *a, const struct frame *b)
{
    for (; a != b; a = a->caller, b = b->caller)
        if (!a || !b || a->call != b->call)
            return false;
    return true;
}

_Noreturn static void report_divergence(struct warp *warp, struct site site, struct site other)
{
    struct sync_error error = {SYNC_PART_OF_WARP, site, .other = other};
    events_report(warp->machine->events, EVENT_SYNC_ERROR, &error);
    machine_stop(warp->machine);
}

void warp_abandon_matrix(struct warp *warp)
{
    const struct group *waiter = waiting_group(warp);
    if (!waiter)
        return;
    struct site site = group_site(warp, waiter, waiter->next), other = {0};
    for (uint32_t i = 0; warp->id.live == ALL_LANES && i < warp->group_count; i++)
        if (warp->groups[i].state != GROUP_AT_MATRIX)
            other = group_site(warp, &warp->groups[i], warp->groups[i].next);
    report_divergence(warp, site, other);
}

// Returns whether the running lanes are the last, and then sends the others on.
static bool gather_lanes(struct warp *warp, const struct site *site)
{
    const struct group *waiter = waiting_group(warp);
    if (warp->id.live != ALL_LANES)
        report_divergence(warp, *site, (struct site){0});
    if (waiter && (waiter->next != site->instruction ||
                   !have_same_callers(waiter->frame, warp->running.frame)))
        report_divergence(warp, group_site(warp, waiter, waiter->next), *site);
    for (uint32_t i = 0; i < warp->group_count; i++)
        if (warp->groups[i].state != GROUP_AT_MATRIX)
            return false;
    for (uint32_t i = 0; i < warp->group_count; i++) {
        warp->groups[i].next++;
        warp->groups[i].state = GROUP_READY;
    }
    return true;
}

bool execute_matrix(struct warp *warp, const struct instruction *instruction)
{
    struct site site = running_site(warp, instruction);
    if (site.lanes != ALL_LANES && !gather_lanes(warp, &site))
        return false;
    site.lanes = ALL_LANES;
    if (instruction->matrix.step == MATRIX_MULTIPLY)
        multiply(warp, &site);
    else if (instruction->matrix.step == MATRIX_REARRANGE)
        rearrange(warp->matrix_operands, &instruction->matrix.operation->moves, site.line);
    else if (instruction->matrix.step == MATRIX_COMPARE_ARGUMENTS)
        compare_arguments(warp, site);
    events_report(warp->machine->events, EVENT_WARP_SYNC, &site);
    return true;
}
