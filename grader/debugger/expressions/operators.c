#include <string.h>

#include "grader/debugger/expressions/expression.h"
#include "grader/support/error.h"
#include "grader/support/text.h"

bool context_fail(struct context *context, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    return fail(context->error, EXIT_USAGE, "%s", message);
}

static const struct type *named(struct context *context, const char *name)
{
    return type_named(&context->symbols->types, name);
}

struct term term_of_constant(const struct type *type, uint64_t bits)
{
    return (struct term){type, .code = {1, {{STEP_CONSTANT, .operand = bits}}}};
}

bool term_add_step(struct context *context, struct term *term, struct step step)
{
    if (term->code.count == MAX_STEPS)
        return context_fail(context, "the expression is too long.");
    term->code.steps[term->code.count++] = step;
    return true;
}

static bool add(struct context *context, struct term *term, enum step_kind kind)
{
    return term_add_step(context, term, (struct step){.kind = kind});
}

static bool add_constant(struct context *context, struct term *term, enum step_kind kind,
                         enum domain domain, uint64_t number)
{
    return term_add_step(context, term, (struct step){STEP_CONSTANT, .operand = number}) &&
           term_add_step(context, term, (struct step){kind, .domain = domain});
}

static bool append(struct context *context, struct term *term, const struct term *more)
{
    for (uint32_t i = 0; i < more->code.count; i++)
        if (!term_add_step(context, term, more->code.steps[i]))
            return false;
    return true;
}

static enum domain domain_of(const struct type *type)
{
    return type->kind == KIND_REAL ? DOMAIN_REAL
           : type->is_signed       ? DOMAIN_SIGNED
                                   : DOMAIN_UNSIGNED;
}

static bool narrow(struct context *context, struct term *term, uint64_t bits)
{
    return bits >= 64 ||
           term_add_step(context, term,
                         (struct step){STEP_NARROW, domain_of(term->type), .operand = bits});
}

bool term_take_bits(struct context *context, struct term *term)
{
    const struct type *type = term->type;
    if (type->kind != KIND_REAL)
        return narrow(context, term, 8 * type->bytes);
    if (type->real == ELEMENT_BF16 &&
        !add_constant(context, term, STEP_SHIFT_LEFT, DOMAIN_UNSIGNED, 16))
        return false;
    return type->real == ELEMENT_F64 ||
           add(context, term, type->real == ELEMENT_F16 ? STEP_FROM_HALF : STEP_FROM_SINGLE);
}

static bool load_bits(struct context *context, struct term *term, uint64_t needed)
{
    bool is_loaded = !term->is_in_memory ||
                     term_add_step(context, term,
                                   (struct step){STEP_LOAD, .bytes = (uint32_t)term->type->bytes,
                                                 .operand = needed});
    term->is_in_memory = false;
    return is_loaded;
}

bool term_load(struct context *context, struct term *term)
{
    if (term->type->kind == KIND_ARRAY) {
        term->type = type_pointer_to(&context->symbols->types, term->type->target);
        term->is_in_memory = false;
    }
    if (!type_is_scalar(term->type))
        return context_fail(context, "a %s is neither a number nor a pointer.", term->type->name);
    bool is_ready = domain_of(term->type) == DOMAIN_UNSIGNED;
    return !term->is_in_memory ||
           (load_bits(context, term, UINT64_MAX) && (is_ready || term_take_bits(context, term)));
}

bool term_follow_reference(struct context *context, struct term *term)
{
    if (term->type->kind != KIND_REFERENCE)
        return true;
    if (!load_bits(context, term, UINT64_MAX))
        return false;
    term->type = term->type->target;
    term->is_in_memory = true;
    return true;
}

static bool make_truth(struct context *context, struct term *term, enum step_kind comparison)
{
    if (!term_load(context, term))
        return false;
    if ((comparison == STEP_EQUAL || !term->type->is_bool) &&
        !add_constant(context, term, comparison, domain_of(term->type), 0))
        return false;
    term->type = named(context, "bool");
    return true;
}

bool term_cast(struct context *context, struct term *term, const struct type *type)
{
    if (!type_is_scalar(type))
        return context_fail(context, "nothing can be cast to a %s. Cast a pointer to it instead.",
                            type->name);
    if (type->is_bool)
        return make_truth(context, term, STEP_NOT_EQUAL);
    if (!term_load(context, term))
        return false;
    const struct type *from = term->type;
    term->type = type;
    if (type->kind == KIND_REAL)
        return (from->kind == KIND_REAL ||
                term_add_step(context, term,
                              (struct step){STEP_TO_REAL, .domain = domain_of(from)})) &&
               (type->bytes == sizeof(double) ||
                (from->kind == KIND_REAL && from->bytes <= type->bytes) ||
                add(context, term, STEP_ROUND_TO_SINGLE));
    if (from->kind == KIND_REAL)
        return term_add_step(context, term,
                             (struct step){STEP_TO_INTEGER, domain_of(type),
                                           .operand = 8 * MAX(type->bytes, sizeof(int))}) &&
               narrow(context, term, 8 * type->bytes);
    bool fits = from->is_signed == type->is_signed ? from->bytes <= type->bytes
                                                   : type->is_signed && from->bytes < type->bytes;
    return fits || narrow(context, term, 8 * type->bytes);
}

// C's usual arithmetic conversions. Pointers are compared as numbers.
static const struct type *common_type(struct context *context, const struct type *a,
                                      const struct type *b)
{
    if (a->kind == KIND_REAL || b->kind == KIND_REAL) {
        bool is_double = (a->kind == KIND_REAL && a->bytes == sizeof(double)) ||
                         (b->kind == KIND_REAL && b->bytes == sizeof(double));
        return named(context, is_double ? "double" : "float");
    }
    uint64_t bytes = MAX(MAX(a->bytes, b->bytes), sizeof(int));
    bool is_unsigned = (a->bytes == bytes && !a->is_signed) || (b->bytes == bytes && !b->is_signed);
    if (bytes == sizeof(int))
        return named(context, is_unsigned ? "unsigned int" : "int");
    return named(context, is_unsigned ? "unsigned long" : "long");
}

static bool dereference(struct context *context, struct term *term)
{
    if (!term_load(context, term))
        return false;
    if (term->type->kind != KIND_POINTER || term->type->target->kind == KIND_VOID)
        return context_fail(context, "a %s does not point to anything that has a type.",
                            term->type->name);
    term->type = term->type->target;
    term->is_in_memory = true;
    return true;
}

bool term_unary(struct context *context, char sign, struct term *term)
{
    if (sign == '*')
        return dereference(context, term);
    if (sign == '!')
        return make_truth(context, term, STEP_EQUAL);
    if (sign == '&') {
        if (!term->is_in_memory)
            return context_fail(context, "that is not in memory, so it has no address.");
        term->type = type_pointer_to(&context->symbols->types, term->type);
        term->is_in_memory = false;
        return true;
    }
    struct term other = term_of_constant(named(context, "int"), sign == '+' ? 1 : UINT64_MAX);
    return term_binary(context, sign == '~' ? "^" : "*", term, &other);
}

static bool move_pointer(struct context *context, enum step_kind kind, struct term *pointer,
                         struct term *other)
{
    uint64_t unit = MAX(pointer->type->target->bytes, 1);
    if (other->type->kind == KIND_INTEGER)
        return add_constant(context, other, STEP_MULTIPLY, DOMAIN_UNSIGNED, unit) &&
               append(context, pointer, other) && add(context, pointer, kind);
    if (other->type->kind != KIND_POINTER || kind != STEP_SUBTRACT)
        return context_fail(context, "an index must be an integer, not a %s.", other->type->name);
    pointer->type = named(context, "long");
    return append(context, pointer, other) && add(context, pointer, kind) &&
           add_constant(context, pointer, STEP_DIVIDE, DOMAIN_SIGNED, unit);
}

static bool combine_logically(struct context *context, bool is_and, struct term *left,
                              struct term *right)
{
    struct term decided = term_of_constant(named(context, "bool"), !is_and);
    return make_truth(context, left, STEP_NOT_EQUAL) &&
           make_truth(context, right, STEP_NOT_EQUAL) &&
           term_add_step(context, left, (struct step){STEP_ALTERNATIVES, .operand = is_and}) &&
           append(context, left, is_and ? right : &decided) &&
           append(context, left, is_and ? &decided : right) && add(context, left, STEP_CHOOSE);
}

static enum step_kind step_of(const char *sign)
{
    static const char *const signs[] = {"+", "-", "*",  "/",  "%", "<<", ">>", "&",
                                        "|", "^", "==", "!=", "<", "<=", ">",  ">="};
    unsigned i = 0;
    while (!g_str_equal(signs[i], sign))
        i++;
    return STEP_ADD + i;
}

bool term_binary(struct context *context, const char *sign, struct term *left, struct term *right)
{
    if (g_str_equal(sign, "&&") || g_str_equal(sign, "||"))
        return combine_logically(context, *sign == '&', left, right);
    if (!term_load(context, left) || !term_load(context, right))
        return false;
    enum step_kind kind = step_of(sign);
    if (kind == STEP_ADD && left->type->kind == KIND_INTEGER && right->type->kind == KIND_POINTER) {
        struct term index = *left;
        *left = *right;
        return move_pointer(context, kind, left, &index);
    }
    if (kind <= STEP_SUBTRACT && left->type->kind == KIND_POINTER)
        return move_pointer(context, kind, left, right);

    bool is_shift = kind == STEP_SHIFT_LEFT || kind == STEP_SHIFT_RIGHT;
    const struct type *type = common_type(context, left->type, is_shift ? left->type : right->type);
    if (kind >= STEP_REMAINDER && kind <= STEP_XOR &&
        (type->kind == KIND_REAL || right->type->kind == KIND_REAL))
        return context_fail(context, "%s takes integers.", sign);
    if (!term_cast(context, left, type) || (!is_shift && !term_cast(context, right, type)) ||
        !append(context, left, right) ||
        !term_add_step(context, left, (struct step){kind, .domain = domain_of(type)}))
        return false;
    if (kind >= STEP_EQUAL) {
        left->type = named(context, "bool");
        return true;
    }
    if (type->kind == KIND_REAL)
        return type->bytes == sizeof(double) || add(context, left, STEP_ROUND_TO_SINGLE);
    return narrow(context, left, 8 * type->bytes);
}

bool term_choose(struct context *context, struct term *condition, struct term *yes, struct term *no)
{
    if (!make_truth(context, condition, STEP_NOT_EQUAL) || !term_load(context, yes) ||
        !term_load(context, no))
        return false;
    condition->type = yes->type->kind == KIND_POINTER || (yes->type->is_bool && no->type->is_bool)
                          ? yes->type
                          : common_type(context, yes->type, no->type);
    return term_cast(context, yes, condition->type) && term_cast(context, no, condition->type) &&
           add(context, condition, STEP_ALTERNATIVES) && append(context, condition, yes) &&
           append(context, condition, no) && add(context, condition, STEP_CHOOSE);
}

// Also in base classes and anonymous unions. Its offset is from the start of `type`.
static bool find_member(const struct type *type, const char *name, struct member *found)
{
    for (unsigned i = 0; type->members && i < type->members->len; i++) {
        const struct member *member = &g_array_index(type->members, struct member, i);
        if (g_strcmp0(member->name, name) == 0) {
            *found = *member;
            return true;
        }
        if (!member->name && find_member(member->type, name, found)) {
            found->offset += member->offset;
            return true;
        }
    }
    return false;
}

bool type_has_member(const struct type *type, const char *name)
{
    return find_member(type, name, &(struct member){0});
}

static bool refuse_member(struct context *context, const struct type *type, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; type->members && i < type->members->len; i++)
        if (g_array_index(type->members, struct member, i).name)
            g_ptr_array_add(names, (void *)g_array_index(type->members, struct member, i).name);
    g_autofree char *advice = names->len ? text_suggest(name, names) : g_strdup("");
    return context_fail(context, "a %s has no member '%s'. %s", type->name, name, advice);
}

bool term_member(struct context *context, struct term *term, const char *name)
{
    if (term->type->kind == KIND_POINTER && !dereference(context, term))
        return false;
    struct member member;
    if (!find_member(term->type, name, &member))
        return refuse_member(context, term->type, name);
    term->type = member.type;
    if (!term->is_in_memory)
        return add_constant(context, term, STEP_SHIFT_RIGHT, DOMAIN_UNSIGNED, 8 * member.offset) &&
               term_take_bits(context, term);
    struct step *last = &term->code.steps[term->code.count - 1];
    if (last->kind == STEP_CONSTANT)
        last->operand += member.offset;
    else if (member.offset &&
             !add_constant(context, term, STEP_ADD, DOMAIN_UNSIGNED, member.offset))
        return false;
    if (!member.bit_count)
        return term_follow_reference(context, term);
    return load_bits(context, term, UINT64_MAX >> (64 - member.bit_count) << member.first_bit) &&
           add_constant(context, term, STEP_SHIFT_RIGHT, DOMAIN_UNSIGNED, member.first_bit) &&
           narrow(context, term, member.bit_count);
}
