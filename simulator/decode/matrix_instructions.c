// Decodes what all 32 lanes do to a matrix together: mma and wmma.mma here, and the loads and
// stores of fragments in fragment_instructions.c.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/matrices.h"

void take_whole_warp(struct decoder *decoder)
{
    decoder->failed |= !take_modifier(decoder, "sync");
    take_modifier(decoder, "aligned");
}

struct matrix_shape take_shape(struct decoder *decoder)
{
    for (unsigned i = 0; i < decoder->opcode.modifier_count; i++) {
        char *word = decoder->opcode.mnemonic + decoder->opcode.modifiers[i], *rest = word;
        unsigned sides[3] = {0};
        for (unsigned side = 0; side < 3 && *rest == "mnk"[side]; side++)
            sides[side] = (unsigned)strtoul(rest + 1, &rest, 10);
        if (sides[2] && !*rest && take_modifier(decoder, word))
            return (struct matrix_shape){sides[0], sides[1], sides[2]};
    }
    decoder->failed = true;
    return (struct matrix_shape){0};
}

int take_earliest_of(struct decoder *decoder, const char *const *names)
{
    for (unsigned i = 0; i < decoder->opcode.modifier_count; i++)
        for (int n = 0; names[n]; n++)
            if (strcmp(decoder->opcode.mnemonic + decoder->opcode.modifiers[i], names[n]) == 0)
                return take_modifier(decoder, names[n]) ? n : -1;
    return -1;
}

bool take_row_major(struct decoder *decoder)
{
    int layout = take_earliest_of(decoder, (const char *const[]){"row", "col", NULL});
    decoder->failed |= layout < 0;
    return layout == 0;
}

struct matrix_operation *known_matrix_operation(struct decoder *decoder, const char *call)
{
    struct table *known = &decoder->function->module->program->matrix_operations;
    const char *opcode = decoder->statement->name;
    struct matrix_operation *operation = table_get(known, 0, opcode, strlen(opcode));
    if (!operation) {
        operation = allocate(1, sizeof *operation);
        operation->call = call;
        table_set(known, 0, opcode, strlen(opcode), operation);
    }
    return operation;
}

void add_sources(struct decoder *decoder, struct registers *list, const struct ptx_operand *vector,
                 unsigned count, struct ptx_type type)
{
    for (unsigned i = 0; i < count; i++)
        list->items[list->count++] =
            source(decoder, vector_element(decoder, vector, count, i), type);
}

struct registers take_destinations(struct decoder *decoder, unsigned count, enum width width)
{
    struct registers list = {.count = count};
    for (unsigned i = 0; i < count; i++) {
        list.items[i] =
            destination(decoder, vector_element(decoder, operand_at(decoder, 0), count, i), width);
        decoder->failed |= list.items[i].width != width;
    }
    return list;
}

void emit_matrix_step(struct decoder *decoder, const struct matrix_operation *operation,
                      enum matrix_step step, const struct registers *sources,
                      const struct registers *results)
{
    for (unsigned first = 0; sources && first < sources->count; first += MAX_SOURCES) {
        struct instruction input = {OP_MATRIX_INPUT, .matrix.first = first,
                                    .source_count = smaller(sources->count - first, MAX_SOURCES)};
        memcpy(input.sources, sources->items + first, input.source_count * sizeof *input.sources);
        emit(decoder, input);
    }
    emit(decoder, (struct instruction){OP_MATRIX, .matrix = {operation, .step = step}});
    for (unsigned first = 0; results && first < results->count; first += MAX_RESULTS) {
        struct instruction output = {OP_MATRIX_OUTPUT, .matrix.first = first,
                                     .result_count = smaller(results->count - first, MAX_RESULTS)};
        memcpy(output.results, results->items + first,
               output.result_count * sizeof *output.results);
        emit(decoder, output);
    }
}

struct product_form {
    struct matrix_shape shape;
    int d, a, b, c; // enum matrix_type, or -1
    bool a_is_row_major, b_is_row_major, is_wmma;
    int rounding;
};

static const char *const ROUNDINGS[] = {"rn", "rz", "rm", "rp", NULL};

static struct product_form take_form(struct decoder *decoder, bool is_wmma)
{
    struct product_form form = {take_shape(decoder), .is_wmma = is_wmma};
    form.a_is_row_major = take_row_major(decoder);
    form.b_is_row_major = take_row_major(decoder);
    form.rounding = take_one_of(decoder, ROUNDINGS);
    form.d = take_earliest_of(decoder, MATRIX_TYPE_NAMES);
    form.a = take_earliest_of(decoder, MATRIX_TYPE_NAMES);
    form.b = take_earliest_of(decoder, MATRIX_TYPE_NAMES);
    form.c = take_earliest_of(decoder, MATRIX_TYPE_NAMES);
    if (is_wmma && form.b < 0) { // it does not name halves as factors
        form.c = form.a;
        form.a = form.b = MATRIX_F16;
    }
    return form;
}

static bool types_agree(const struct product_form *form)
{
    if (form->a >= MATRIX_S8)
        return form->b >= MATRIX_S8 && form->c == MATRIX_S32 && form->d == MATRIX_S32;
    if (form->a != form->b)
        return false;
    if (form->a == MATRIX_F16)
        return (form->c == MATRIX_F16 || form->c == MATRIX_F32) &&
               (form->d == MATRIX_F16 || form->d == MATRIX_F32);
    int sum = form->a == MATRIX_F64 ? MATRIX_F64 : MATRIX_F32;
    return (form->a == MATRIX_BF16 || form->a == MATRIX_TF32 || form->a == MATRIX_F64) &&
           form->c == sum && form->d == sum;
}

static bool plan_product(struct matrix_product *product, const struct product_form *form)
{
    const unsigned deepest = 16, depth_of_wmma_tf32 = 4;
    struct matrix_shape shape = form->shape;
    if (!types_agree(form) || (form->a < MATRIX_S8 && shape.k > deepest))
        return false;
    if (form->a == MATRIX_F16 && shape.m == 8 && shape.n == 8 && shape.k == 4) {
        fragment_lay_out_quads(&product->a, MATRIX_A, form->a, form->a_is_row_major);
        fragment_lay_out_quads(&product->b, MATRIX_B, form->b, form->b_is_row_major);
        fragment_lay_out_quads(&product->c, MATRIX_ACCUMULATOR, form->c, true);
        fragment_lay_out_quads(&product->d, MATRIX_ACCUMULATOR, form->d, true);
        product->depth = form->d == MATRIX_F16 ? 2 : shape.k;
        return alu_find("fma.rn.f32", 3, &product->multiply_add);
    }
    product->depth = form->is_wmma && form->a == MATRIX_TF32
                         ? (unsigned)smaller(depth_of_wmma_tf32, shape.k)
                         : shape.k;
    char fused[16];
    snprintf(fused, sizeof fused, "fma.%s.f64", ROUNDINGS[form->rounding < 0 ? 0 : form->rounding]);
    return (form->a != MATRIX_F64 || alu_find(fused, 3, &product->multiply_add)) &&
           fragment_lay_out(&product->a, shape, MATRIX_A, form->a, form->is_wmma) &&
           fragment_lay_out(&product->b, shape, MATRIX_B, form->b, form->is_wmma) &&
           fragment_lay_out(&product->c, shape, MATRIX_ACCUMULATOR, form->c, form->is_wmma) &&
           fragment_lay_out(&product->d, shape, MATRIX_ACCUMULATOR, form->d, form->is_wmma);
}

// Literals are floats where a register holds one.
static struct ptx_type register_type(const struct fragment *fragment)
{
    return (struct ptx_type){(uint8_t)register_bits(fragment),
                             .is_float =
                                 fragment->type >= MATRIX_TF32 && fragment->type <= MATRIX_F64};
}

void decode_matrix_product(struct decoder *decoder)
{
    bool is_wmma = strcmp(decoder->opcode.mnemonic, "wmma") == 0;
    take_whole_warp(decoder);
    struct product_form form = take_form(decoder, is_wmma);
    struct matrix_operation *operation =
        known_matrix_operation(decoder, is_wmma ? "mma_sync" : "mma.sync");
    struct matrix_product *product = &operation->product;
    product->saturates = form.d == MATRIX_S32 && take_modifier(decoder, "satfinite");
    if (form.a == MATRIX_B1 && take_modifier(decoder, "popc"))
        product->is_xor = take_one_of(decoder, (const char *const[]){"and", "xor", NULL}) == 1;
    if (!operation->multiply_adds && !decoder->failed && plan_product(product, &form))
        operation->multiply_adds =
            product->d.registers * elements_per_register(&product->d) * WARP_SIZE * form.shape.k;
    if (!operation->multiply_adds) {
        decoder->failed = true;
        return;
    }

    struct registers sources = {0};
    const struct fragment *operands[] = {&product->a, &product->b, &product->c};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        add_sources(decoder, &sources, operand_at(decoder, i + 1), operands[i]->registers,
                    register_type(operands[i]));
    struct registers results =
        take_destinations(decoder, product->d.registers, width_of(register_bits(&product->d)));
    emit_matrix_step(decoder, operation, MATRIX_MULTIPLY, &sources, &results);
}
