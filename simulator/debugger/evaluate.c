// Runs the steps of an expression for all the lanes of a group at once, since a breakpoint's
// condition is tested for every warp that comes by.
#include <math.h>

#include "simulator/debugger/stub.h"

#define EACH_LANE for (int lane = 0; lane < WARP_SIZE; lane++)

static double real_of(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static uint64_t bits_of(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static void fill(struct lane_values *values, uint64_t bits)
{
    EACH_LANE values->bits[lane] = bits;
}

static const struct frame *frame_at(struct viewpoint viewpoint, unsigned number)
{
    const struct frame *frame = viewpoint.group ? viewpoint.group->frame : NULL;
    while (frame && number-- > 0)
        frame = frame->caller;
    return frame;
}

// Until a call has passed its first mark, its slots hold what an earlier one left.
static void push_slot(struct lane_values *values, const struct step *step,
                      struct viewpoint viewpoint)
{
    const struct frame *frame = frame_at(viewpoint, step->frame);
    values->undefined = ALL_LANES;
    if (!frame || step->operand >= frame->function->marked->slot_count ||
        viewpoint.group->next == frame->function->code)
        return;
    const struct slot *slot = &frame_slots(frame)[step->operand];
    memcpy(values->bits, slot->bits, sizeof values->bits);
    values->undefined = ~slot->known;
    values->lost = slot->lost;
}

static uint64_t symbol_address(const struct stub *stub, const struct step *step,
                               const struct frame *frame)
{
    code_address wanted = step->operand & ~(uint64_t)UINT32_MAX;
    const struct module *module = frame ? frame->function->module : NULL;
    for (uint32_t i = 0; i < stub->modules.count && !(module && module->plan.address == wanted);
         i++)
        module = stub->modules.items[i];
    if (!module || module->plan.address != wanted)
        return 0;
    const char *name = module->plan.text + (uint32_t)step->operand;
    const struct known_symbol *own =
        frame ? table_get(&frame->function->marked->symbols, 0, name, step->bytes) : NULL;
    if (own)
        return own->address + (own->is_in_frame ? frame->stack_offset : 0);
    const struct module_symbol *symbol = table_get(&module->symbols, 0, name, step->bytes);
    return symbol ? module_symbol_address(symbol) : 0;
}

static void load(const struct stub *stub, struct lane_values *values, const struct step *step,
                 struct viewpoint viewpoint)
{
    uint32_t lanes = viewpoint.lanes & ~(values->undefined | values->unreadable);
    uint64_t address = lanes ? values->bits[first_lane(lanes)] : 0, differences = 0;
    EACH_LANE differences |= values->bits[lane] ^ address;
    uint64_t axis = (address - INDICES_ADDRESS) / sizeof(uint32_t);
    if (!differences && viewpoint.warp && axis < 3 && step->bytes == sizeof(uint32_t)) {
        const struct warp *warp = viewpoint.warp;
        EACH_LANE values->bits[lane] = warp->machine->thread_indices[warp->id.index][axis][lane];
        return;
    }
    bool is_uniform = !differences && address >> 32 != LOCAL_BASE >> 32 && axis >= 3;
    FOR_EACH_LANE(lane, is_uniform ? lanes & -lanes : lanes)
    {
        uint64_t bits = 0, defined = UINT64_MAX;
        uint32_t served = is_uniform ? lanes : 1U << lane;
        if (memory_read(stub, viewpoint.warp, lane, values->bits[lane], step->bytes,
                        (uint8_t *)&bits, (uint8_t *)&defined) < step->bytes) {
            values->unreadable |= served;
            values->wanted_bytes = step->bytes;
            continue;
        }
        values->undefined |= ~defined & step->operand ? served : 0;
        values->bits[lane] = bits;
        if (is_uniform)
            fill(values, bits);
    }
}

static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31
                      ? (fraction ? NAN : INFINITY)
                      : ldexp(fraction + (exponent ? 1024 : 0), (int)larger(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

// A GPU saturates where C has no answer.
static uint64_t to_integer(double real, int bits, bool is_signed)
{
    uint64_t largest = low_bits((unsigned)(bits - is_signed));
    double limit = ldexp(1, bits - is_signed);
    if (real >= limit)
        return largest;
    if (real > 0)
        return (uint64_t)real;
    if (!is_signed || isnan(real))
        return 0;
    return real <= -limit ? ~largest : (uint64_t)(int64_t)real;
}

static uint64_t convert(const struct step *step, uint64_t bits)
{
    float single;
    memcpy(&single, &bits, sizeof single);
    switch (step->kind) {
    case STEP_FROM_SINGLE:
        return bits_of(single);
    case STEP_FROM_HALF:
        return bits_of(half_value((uint16_t)bits));
    case STEP_ROUND_TO_SINGLE:
        return bits_of((float)real_of(bits));
    case STEP_TO_REAL:
        return bits_of(step->domain == DOMAIN_SIGNED ? (double)(int64_t)bits : (double)bits);
    default:
        return to_integer(real_of(bits), (int)step->operand, step->domain == DOMAIN_SIGNED);
    }
}

static void narrow(struct lane_values *values, const struct step *step)
{
    uint64_t mask = low_bits((unsigned)step->operand);
    uint64_t sign = step->domain == DOMAIN_SIGNED ? (mask >> 1) + 1 : 0;
    EACH_LANE values->bits[lane] = ((values->bits[lane] & mask) ^ sign) - sign;
}

#define CASE(kind, result)               \
    case kind:                           \
        EACH_LANE                        \
        {                                \
            __auto_type a = TAKE(left);  \
            __auto_type b = TAKE(right); \
            left->bits[lane] = (result); \
        }                                \
        break
#define COMPARISONS                   \
    CASE(STEP_EQUAL, a == b);         \
    CASE(STEP_NOT_EQUAL, a != b);     \
    CASE(STEP_LESS, a < b);           \
    CASE(STEP_LESS_OR_EQUAL, a <= b); \
    CASE(STEP_GREATER, a > b);        \
    CASE(STEP_GREATER_OR_EQUAL, a >= b)

static void combine_reals(enum step_kind kind, struct lane_values *restrict left,
                          const struct lane_values *restrict right)
{
#define TAKE(values) real_of((values)->bits[lane])
    switch (kind) {
        CASE(STEP_ADD, bits_of(a + b));
        CASE(STEP_SUBTRACT, bits_of(a - b));
        CASE(STEP_MULTIPLY, bits_of(a * b));
        CASE(STEP_DIVIDE, bits_of(a / b));
        COMPARISONS;
    default:
        break;
    }
#undef TAKE
}

static void combine_unsigned(enum step_kind kind, struct lane_values *restrict left,
                             const struct lane_values *restrict right)
{
#define TAKE(values) (values)->bits[lane]
    switch (kind) {
        CASE(STEP_ADD, a + b);
        CASE(STEP_SUBTRACT, a - b);
        CASE(STEP_MULTIPLY, a * b);
        CASE(STEP_DIVIDE, b ? a / b : 0);
        CASE(STEP_REMAINDER, b ? a % b : 0);
        CASE(STEP_SHIFT_LEFT, b < 64 ? a << b : 0);
        CASE(STEP_SHIFT_RIGHT, b < 64 ? a >> b : 0);
        CASE(STEP_AND, a & b);
        CASE(STEP_OR, a | b);
        CASE(STEP_XOR, a ^ b);
        COMPARISONS;
    default:
        break;
    }
#undef TAKE
}

static void combine_signed(enum step_kind kind, struct lane_values *restrict left,
                           const struct lane_values *restrict right)
{
#define TAKE(values) (int64_t)(values)->bits[lane]
    switch (kind) {
        CASE(STEP_DIVIDE, b == -1 ? 0 - (uint64_t)a : b ? (uint64_t)(a / b) : 0);
        CASE(STEP_REMAINDER, b && b != -1 ? (uint64_t)(a % b) : 0);
        CASE(STEP_SHIFT_RIGHT, (uint64_t)(a >> smaller((uint64_t)b, 63)));
        COMPARISONS;
    default:
        combine_unsigned(kind, left, right);
    }
#undef TAKE
}

// An unreadable lane keeps its address in place of a value.
static void take_flaws(struct lane_values *to, const struct lane_values *from, uint32_t lanes)
{
    if (!(from->undefined | from->unreadable | from->divided_by_zero))
        return;
    FOR_EACH_LANE(lane, lanes & from->unreadable & ~to->unreadable)
    to->bits[lane] = from->bits[lane];
    to->wanted_bytes = to->unreadable ? to->wanted_bytes : from->wanted_bytes;
    to->undefined |= lanes & from->undefined;
    to->lost |= lanes & from->lost;
    to->unreadable |= lanes & from->unreadable;
    to->divided_by_zero |= lanes & from->divided_by_zero;
}

static void combine(const struct step *step, struct lane_values *left,
                    const struct lane_values *right)
{
    if (step->domain == DOMAIN_REAL)
        combine_reals(step->kind, left, right);
    else if (step->domain == DOMAIN_SIGNED)
        combine_signed(step->kind, left, right);
    else
        combine_unsigned(step->kind, left, right);
    if (step->domain != DOMAIN_REAL && (step->kind == STEP_DIVIDE || step->kind == STEP_REMAINDER))
        EACH_LANE left->divided_by_zero |= right->bits[lane] ? 0 : LANE_BITS[lane];
    take_flaws(left, right, ALL_LANES);
}

static void choose(struct lane_values *condition, const struct lane_values *yes,
                   const struct lane_values *no)
{
    uint32_t chosen = true_lanes(condition),
             sound = ~(condition->undefined | condition->unreadable);
    EACH_LANE condition->bits[lane] = condition->bits[lane] ? yes->bits[lane] : no->bits[lane];
    take_flaws(condition, yes, sound & chosen);
    take_flaws(condition, no, sound & ~chosen);
}

static const struct step *end_of_choice(const struct step *step)
{
    for (int depth = 1; depth > 0;
         depth += (step->kind == STEP_ALTERNATIVES) - (step->kind == STEP_CHOOSE))
        step++;
    return step;
}

static void push(const struct stub *stub, const struct step *step, struct lane_values *top,
                 struct viewpoint viewpoint)
{
    top->undefined = top->lost = top->unreadable = top->divided_by_zero = 0;
    if (step->kind == STEP_SLOT)
        push_slot(top, step, viewpoint);
    else if (step->kind == STEP_SYMBOL)
        fill(top, symbol_address(stub, step, frame_at(viewpoint, step->frame)));
    else
        fill(top, step->operand);
}

static const struct lane_values *run_steps(const struct stub *stub, const struct step *steps,
                                           uint32_t count, struct viewpoint viewpoint)
{
    static struct lane_values stack[MAX_STEPS + 1];
    struct lane_values *top = stack;
    for (const struct step *step = steps; step < steps + count; step++) {
        if (step->kind <= STEP_SYMBOL) {
            push(stub, step, ++top, viewpoint);
            continue;
        }
        if (step->kind == STEP_ALTERNATIVES) {
            step =
                step->operand && !(true_lanes(top) & viewpoint.lanes) ? end_of_choice(step) : step;
            continue;
        }
        top -= step->kind == STEP_CHOOSE ? 2 : step->kind >= STEP_ADD;
        uint32_t unreadable = top->unreadable & viewpoint.lanes;
        uint64_t address = unreadable ? top->bits[first_lane(unreadable)] : 0;
        if (step->kind == STEP_CHOOSE)
            choose(top, top + 1, top + 2);
        else if (step->kind >= STEP_ADD)
            combine(step, top, top + 1);
        else if (step->kind == STEP_LOAD)
            load(stub, top, step, viewpoint);
        else if (step->kind == STEP_NARROW)
            narrow(top, step);
        else
            EACH_LANE top->bits[lane] = convert(step, top->bits[lane]);
        if (unreadable)
            top->bits[first_lane(unreadable)] = address;
    }
    return top;
}

const struct lane_values *evaluate(const struct stub *stub, const struct code *code,
                                   struct viewpoint viewpoint)
{
    return run_steps(stub, code->steps, code->count, viewpoint);
}

void fold_constants(struct code *code)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < code->count; i++) {
        enum step_kind kind = code->steps[i].kind;
        uint32_t operands = kind <= STEP_LOAD    ? 0
                            : kind < STEP_ADD    ? 1
                            : kind < STEP_CHOOSE ? 2
                                                 : 3;
        code->steps[kept++] = code->steps[i];
        bool is_constant = operands > 0 && operands < kept;
        for (uint32_t o = 1; is_constant && o <= operands; o++)
            is_constant = code->steps[kept - 1 - o].kind == STEP_CONSTANT;
        const struct step *first = &code->steps[kept - 1 - (is_constant ? operands : 0)];
        const struct lane_values *result =
            is_constant ? run_steps(NULL, first, operands + 1, (struct viewpoint){.lanes = 1})
                        : NULL;
        if (result && !result->divided_by_zero) {
            kept -= operands;
            code->steps[kept - 1] = (struct step){STEP_CONSTANT, .operand = result->bits[0]};
        }
    }
    code->count = kept;
}
