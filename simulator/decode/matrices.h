// What the decoders of matrix instructions share.
#pragma once

#include "simulator/decode/decoder.h"

struct registers {
    unsigned count;
    struct operand items[MAX_MATRIX_SOURCES];
};

void take_whole_warp(struct decoder *decoder); // .sync.aligned
struct matrix_shape take_shape(struct decoder *decoder);
// As take_one_of(), for modifiers whose order matters.
int take_earliest_of(struct decoder *decoder, const char *const *names);
bool take_row_major(struct decoder *decoder);

// The one that all statements with this opcode share. At first it holds only the call's name.
struct matrix_operation *known_matrix_operation(struct decoder *decoder, const char *call);

void add_sources(struct decoder *decoder, struct registers *list, const struct ptx_operand *vector,
                 unsigned count, struct ptx_type type);
struct registers take_destinations(struct decoder *decoder, unsigned count, enum width width);

// Either list may be NULL.
void emit_matrix_step(struct decoder *decoder, const struct matrix_operation *operation,
                      enum matrix_step step, const struct registers *sources,
                      const struct registers *results);
