// Which lane holds which element. PTX gives this for mma. For wmma it is left open, and programs
// count on it all the same: this is what a card of compute capability 9.0 does.
//
// A fragment is made of tiles of eight lines. Four neighbouring lanes share a line, and each holds
// a run of it. A line is a row of A or of the accumulator, and a column of B.
#include <stdlib.h>

#include "simulator/alu/matrix.h"

enum { TILE_LINES = 8, LANES_PER_LINE = 4 };

const char *const MATRIX_TYPE_NAMES[] = {"f16", "bf16", "tf32", "f32", "f64", "s32",
                                         "s8",  "u8",   "s4",   "u4",  "b1",  NULL};

unsigned matrix_type_bits(enum matrix_type type)
{
    static const uint8_t bits[] = {16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 1};
    return bits[type];
}

static bool is_power_of_two(unsigned number)
{
    return number && !(number & (number - 1));
}

static void make_places(struct fragment *fragment)
{
    fragment->places = calloc((size_t)fragment->registers * elements_per_register(fragment),
                              WARP_SIZE * sizeof *fragment->places);
    if (!fragment->places)
        abort();
}

struct tiling {
    unsigned lines, length; // of the whole matrix
    unsigned run;
    bool lines_are_columns;
    bool pairs_tiles; // the tile of the next eight lines comes before that of the next runs
};

static unsigned place_of(const struct tiling *tiling, unsigned element, unsigned lane)
{
    unsigned tile = element / tiling->run, tile_length = LANES_PER_LINE * tiling->run;
    unsigned pair = tiling->pairs_tiles ? 2 : 1, across = tiling->length / tile_length;
    unsigned line = (tile / pair / across * pair + tile % pair) * TILE_LINES % tiling->lines +
                    lane / LANES_PER_LINE;
    unsigned along = tile / pair % across * tile_length + lane % LANES_PER_LINE * tiling->run +
                     element % tiling->run;
    return tiling->lines_are_columns ? along * tiling->lines + line : line * tiling->length + along;
}

bool fragment_lay_out(struct fragment *fragment, struct matrix_shape shape, enum matrix_role role,
                      enum matrix_type type, bool is_wmma)
{
    if (!is_power_of_two(shape.m) || !is_power_of_two(shape.n) || !is_power_of_two(shape.k) ||
        shape.m > MAX_MATRIX_SIDE || shape.n > MAX_MATRIX_SIDE || shape.k > MAX_MATRIX_ELEMENTS)
        return false;
    *fragment = (struct fragment){type, role == MATRIX_B ? shape.k : shape.m,
                                  .columns = role == MATRIX_A ? shape.k : shape.n};
    // The card computes a product of 8 x 32 as its transpose.
    bool is_wide = shape.n == MAX_MATRIX_SIDE, is_sum = role == MATRIX_ACCUMULATOR;
    struct tiling tiling = {.run = is_sum ? 2 : elements_per_register(fragment),
                            .lines_are_columns = role == MATRIX_B || (is_sum && is_wide)};
    tiling.lines = tiling.lines_are_columns ? fragment->columns : fragment->rows;
    tiling.length = tiling.lines_are_columns ? fragment->rows : fragment->columns;
    tiling.pairs_tiles = tiling.lines > TILE_LINES && (role != MATRIX_B || is_wide);

    unsigned each = elements_per_register(fragment), elements = tiling.lines * tiling.length;
    fragment->registers = fragment->distinct_registers = elements / WARP_SIZE / each;
    if (tiling.lines < TILE_LINES || tiling.length < LANES_PER_LINE * tiling.run ||
        elements > MAX_MATRIX_ELEMENTS || !fragment->registers ||
        fragment->registers > MAX_FRAGMENT_REGISTERS)
        return false;
    if (is_wmma && type == MATRIX_F16 && !is_sum)
        fragment->registers = MAX_FRAGMENT_REGISTERS;

    make_places(fragment);
    for (unsigned i = 0; i < fragment->registers * each * WARP_SIZE; i++)
        fragment->places[i] = (uint16_t)place_of(&tiling, i / WARP_SIZE, i % WARP_SIZE);
    return true;
}

static unsigned place_in_quad(const struct fragment *fragment, enum matrix_role role,
                              bool is_row_major, unsigned element, unsigned lane)
{
    unsigned first = lane / 4 % 4 * TILE_LINES, half = first + lane / 16 * 4, within = lane % 4;
    if (role == MATRIX_ACCUMULATOR && fragment->type == MATRIX_F16)
        return (half + within) * fragment->columns + first + element;
    if (role == MATRIX_ACCUMULATOR)
        return (half + (lane & 1) + (element & 2)) * fragment->columns + first + (element & 5) +
               (lane & 2);
    bool runs_along_k = is_row_major == (role == MATRIX_A);
    unsigned line = half + (runs_along_k ? within : element), k = runs_along_k ? element : within;
    return role == MATRIX_A ? line * fragment->columns + k : k * fragment->columns + line;
}

void fragment_lay_out_quads(struct fragment *fragment, enum matrix_role role, enum matrix_type type,
                            bool is_row_major)
{
    const unsigned k = 4, elements = role == MATRIX_ACCUMULATOR ? 8 : 4;
    *fragment = (struct fragment){type, role == MATRIX_B ? k : MAX_MATRIX_SIDE,
                                  .columns = role == MATRIX_A ? k : MAX_MATRIX_SIDE};
    fragment->registers = fragment->distinct_registers = elements / elements_per_register(fragment);
    make_places(fragment);
    for (unsigned i = 0; i < elements * WARP_SIZE; i++)
        fragment->places[i] =
            (uint16_t)place_in_quad(fragment, role, is_row_major, i / WARP_SIZE, i % WARP_SIZE);
}
