// Decodes what moves fragments: wmma.load, wmma.store, ldmatrix, stmatrix and movmatrix.
//
// Each lane loads or stores a piece of a row with an ordinary access, which the checkers know, and
// a step of the whole warp deals the bytes out, or collects them. The lanes meet on both sides of
// the access.
#include <string.h>

#include "simulator/decode/matrices.h"

enum { PIECE_BYTES = 16, TILE_ROWS = 8 };

// How a matrix is cut into pieces. Lane i has the pieces i and 32 + i.
struct cut {
    unsigned rows, row_bytes; // as it lies in memory, so a column-major one has columns for rows
    unsigned piece_bytes;
    // The order is that in which a card meets the banks: so many pieces of a row, so many rows of
    // those, the rest of these rows, and then the next rows.
    unsigned pieces_together, rows_together;
    unsigned register_bytes;
};

static unsigned piece_count(const struct cut *cut)
{
    return cut->rows * cut->row_bytes / cut->piece_bytes;
}

static unsigned access_count(const struct cut *cut)
{
    return (piece_count(cut) + WARP_SIZE - 1) / WARP_SIZE;
}

// The position of a byte of the matrix among the registers that hold its pieces.
static unsigned position_in_pieces(const struct cut *cut, unsigned row, unsigned byte)
{
    unsigned across = byte / cut->piece_bytes, together = cut->pieces_together;
    unsigned groups = cut->row_bytes / cut->piece_bytes / together;
    unsigned piece = ((row / cut->rows_together * groups + across / together) * cut->rows_together +
                      row % cut->rows_together) *
                         together +
                     across % together;
    unsigned within = piece / WARP_SIZE * cut->piece_bytes + byte % cut->piece_bytes;
    return matrix_position(within / cut->register_bytes,
                           piece % WARP_SIZE * cut->register_bytes + within % cut->register_bytes);
}

// Keeps only the first byte of each run that moves as one.
static void find_units(struct rearrangement *moves)
{
    unsigned total = moves->result_count * WARP_SIZE * moves->register_bytes;
    moves->unit_bytes = sizeof(uint32_t);
    for (unsigned i = 0; i < total; i++)
        while (moves->positions[i] !=
               moves->positions[i - i % moves->unit_bytes] + i % moves->unit_bytes)
            moves->unit_bytes /= 2;
    for (unsigned i = 0; i * moves->unit_bytes < total; i++)
        moves->positions[i] = moves->positions[i * moves->unit_bytes];
}

static void plan_moves(struct rearrangement *moves, const struct fragment *fragment,
                       const struct cut *cut, bool is_row_major, bool stores)
{
    unsigned bits = matrix_type_bits(fragment->type), each = cut->register_bytes;
    unsigned piece_registers = access_count(cut) * cut->piece_bytes / each;
    *moves = (struct rearrangement){stores ? fragment->registers : piece_registers,
                                    stores ? piece_registers : fragment->registers,
                                    .register_bytes = each};
    unsigned register_size = WARP_SIZE * each;
    moves->positions = allocate(moves->result_count * register_size, sizeof *moves->positions);
    for (unsigned i = 0; i < moves->result_count * register_size; i++)
        moves->positions[i] = (uint16_t)(i % each); // for lanes that store nothing

    for (unsigned i = 0; i < fragment->registers * register_size; i++) {
        unsigned number = i / register_size, bit = (number * each + i % each) * 8;
        unsigned place = fragment->places[bit / bits * WARP_SIZE + i % register_size / each];
        unsigned row = place / fragment->columns, column = place % fragment->columns;
        unsigned position =
            position_in_pieces(cut, is_row_major ? row : column,
                               ((is_row_major ? column : row) * bits + bit % bits) / 8);
        if (stores)
            moves->positions[position / POSITIONS_PER_REGISTER * register_size +
                             position % POSITIONS_PER_REGISTER] =
                (uint16_t)matrix_position(number, i % register_size);
        else
            moves->positions[i] = (uint16_t)position;
    }
    find_units(moves);
}

static struct registers new_registers(struct decoder *decoder, unsigned count, enum width width)
{
    struct registers list = {.count = count};
    for (unsigned i = 0; i < count; i++)
        list.items[i] = new_register(decoder, width);
    return list;
}

// An access with its space and its address.
static struct instruction begin_pieces(struct decoder *decoder, const struct cut *cut, bool stores,
                                       enum access_call call, unsigned element_bits)
{
    struct instruction access = {stores ? OP_STORE : OP_LOAD, .source_count = 1};
    access.memory = (struct memory_operation){
        .space = take_space(decoder),
        .element_bytes = (uint8_t)cut->register_bytes,
        .element_count = (uint8_t)(cut->piece_bytes / cut->register_bytes),
        .call = call,
        .index_bytes = (uint8_t)larger(element_bits / 8, 1),
        .lane_limit = piece_count(cut) % WARP_SIZE,
    };
    take_address(decoder, &access, stores ? 0 : 1);
    return access;
}

// With an address for each of the cut's accesses.
static void emit_transfer(struct decoder *decoder, const struct matrix_operation *operation,
                          struct instruction access, const struct registers *addresses)
{
    const struct rearrangement *moves = &operation->moves;
    enum width width = width_of(8 * moves->register_bytes);
    bool stores = access.operation == OP_STORE;
    unsigned each = access.memory.element_count;
    struct registers pieces = new_registers(decoder, addresses->count * each, width), held = {0};
    if (stores) {
        add_sources(decoder, &held, operand_at(decoder, 1), moves->source_count,
                    (struct ptx_type){.bits = (uint8_t)(8 * moves->register_bytes)});
        emit_matrix_step(decoder, operation, MATRIX_REARRANGE, &held, &pieces);
    }
    access.source_count = (uint8_t)(stores ? 1 + each : 1);
    access.result_count = (uint8_t)(stores ? 0 : each);
    for (unsigned i = 0; i < addresses->count; i++) {
        access.sources[0] = addresses->items[i];
        memcpy(stores ? access.sources + 1 : access.results, pieces.items + i * each,
               each * sizeof *pieces.items);
        emit(decoder, access);
    }
    if (!stores)
        held = take_destinations(decoder, moves->result_count, width);
    emit_matrix_step(decoder, operation, stores ? MATRIX_MEET : MATRIX_REARRANGE,
                     stores ? NULL : &pieces, stores ? NULL : &held);
}

static struct operand combine(struct decoder *decoder, const char *opcode, struct operand value,
                              unsigned number)
{
    struct operand sources[] = {value, constant(decoder, number, WIDTH_32)};
    return computed(decoder, opcode, WIDTH_32, 2, sources);
}

// piece / divisor % count * factor + sum, where the first two are powers of two
static struct operand add_digit(struct decoder *decoder, struct operand piece, unsigned divisor,
                                unsigned count, struct operand factor, struct operand sum)
{
    if (count == 1)
        return sum;
    struct operand digit = combine(decoder, "shr.u32", piece, (unsigned)__builtin_ctz(divisor));
    struct operand sources[] = {combine(decoder, "and.b32", digit, count - 1), factor, sum};
    return computed(decoder, sum.width == WIDTH_64 ? "mad.wide.u32" : "mad.lo.u32", sum.width, 3,
                    sources);
}

static struct operand address_of_piece(struct decoder *decoder, const struct cut *cut,
                                       struct operand piece, struct operand address,
                                       struct operand stride_bytes)
{
    unsigned together = cut->pieces_together, group = together * cut->rows_together;
    unsigned groups = cut->row_bytes / cut->piece_bytes / together;
    address = add_digit(decoder, piece, 1, together, constant(decoder, cut->piece_bytes, WIDTH_32),
                        address);
    address = add_digit(decoder, piece, together, cut->rows_together, stride_bytes, address);
    address = add_digit(decoder, piece, group, groups,
                        constant(decoder, together * cut->piece_bytes, WIDTH_32), address);
    return add_digit(decoder, piece, group * groups, cut->rows / cut->rows_together,
                     combine(decoder, "mul.lo.u32", stride_bytes, cut->rows_together), address);
}

static struct cut cut_of(const struct fragment *fragment, enum matrix_role role, bool is_row_major)
{
    unsigned bits = matrix_type_bits(fragment->type);
    struct cut cut = {is_row_major ? fragment->rows : fragment->columns,
                      (is_row_major ? fragment->columns : fragment->rows) * bits / 8,
                      .register_bytes = register_bits(fragment) / 8};
    cut.piece_bytes = (unsigned)smaller(cut.row_bytes, PIECE_BYTES);
    cut.pieces_together = role == MATRIX_ACCUMULATOR && bits >= 32 ? 2 : 1;
    cut.rows_together = (unsigned)smaller(cut.rows, TILE_ROWS / cut.pieces_together);
    return cut;
}

static void decode_fragment_access(struct decoder *decoder, bool stores)
{
    int use = take_one_of(decoder, (const char *const[]){"a", "b", stores ? "d" : "c", NULL});
    take_whole_warp(decoder);
    bool is_row_major = take_row_major(decoder);
    struct matrix_shape shape = take_shape(decoder);
    int type = take_earliest_of(decoder, MATRIX_TYPE_NAMES);
    struct matrix_operation *operation =
        known_matrix_operation(decoder, stores ? "store_matrix_sync" : "load_matrix_sync");
    struct fragment *fragment = &operation->fragment;
    decoder->failed |= use < 0 || type < 0 || (stores && use != MATRIX_ACCUMULATOR) ||
                       (type >= MATRIX_S4 && is_row_major != (use == MATRIX_A));
    if (decoder->failed ||
        (!fragment->places && !fragment_lay_out(fragment, shape, use, type, true))) {
        decoder->failed = true;
        return;
    }
    struct cut cut = cut_of(fragment, use, is_row_major);
    operation->row_bytes = cut.row_bytes;
    if (!operation->moves.positions)
        plan_moves(&operation->moves, fragment, &cut, is_row_major, stores);

    unsigned bits = matrix_type_bits(type);
    struct instruction access = begin_pieces(decoder, &cut, stores, CALL_WMMA, bits);
    enum width width = access.sources[0].width;
    struct operand parts[] = {access.sources[0],
                              constant(decoder, (uint64_t)access.memory.offset, width)};
    struct operand start =
        computed(decoder, width == WIDTH_64 ? "add.u64" : "add.u32", width, 2, parts);
    access.memory.offset = 0;
    struct operand stride = constant(decoder, cut.row_bytes, WIDTH_32);
    if (decoder->statement->operand_count > 2) {
        stride = source(decoder, operand_at(decoder, 2), TYPE_32);
        stride = bits < 8 ? combine(decoder, "div.u32", stride, 8 / bits)
                          : combine(decoder, "mul.lo.u32", stride, bits / 8);
    }
    struct registers arguments = {2, {start, stride}}, addresses = {.count = access_count(&cut)};
    if (width == WIDTH_64)
        arguments.items[0] = computed(decoder, "cvt.u32.u64", WIDTH_32, 1, &start);
    emit_matrix_step(decoder, operation, MATRIX_COMPARE_ARGUMENTS, &arguments, NULL);

    struct operand piece = new_register(decoder, WIDTH_32);
    emit_special(decoder, "%laneid", piece);
    for (unsigned i = 0; i < addresses.count; i++)
        addresses.items[i] = address_of_piece(
            decoder, &cut, i ? combine(decoder, "add.u32", piece, i * WARP_SIZE) : piece, start,
            stride);
    emit_transfer(decoder, operation, access, &addresses);
}

void decode_wmma(struct decoder *decoder)
{
    int action = take_one_of(decoder, (const char *const[]){"load", "store", "mma", NULL});
    if (action == 2)
        decode_matrix_product(decoder);
    else if (action >= 0)
        decode_fragment_access(decoder, action == 1);
}

// Matrices of 8 x 8 halves, one below the other. Each takes a register.
static struct fragment lay_out_tiles(unsigned count, bool transposes)
{
    struct fragment tiles = {MATRIX_F16, count * TILE_ROWS,
                             TILE_ROWS,  count,
                             count,      allocate(2 * count * WARP_SIZE, sizeof *tiles.places)};
    for (unsigned i = 0; i < 2 * count * WARP_SIZE; i++) {
        unsigned lane = i % WARP_SIZE, element = i / WARP_SIZE;
        unsigned line = lane / 4, along = lane % 4 * 2 + element % 2;
        unsigned row = element / 2 * TILE_ROWS + (transposes ? along : line);
        tiles.places[i] = (uint16_t)(row * TILE_ROWS + (transposes ? line : along));
    }
    return tiles;
}

static void take_tile_form(struct decoder *decoder)
{
    take_whole_warp(decoder);
    decoder->failed |= !take_modifier(decoder, "m8n8") || !take_modifier(decoder, "b16");
}

// Each lane gives the address of one row.
void decode_matrix_rows(struct decoder *decoder)
{
    bool stores = decoder->opcode.mnemonic[0] == 's', transposes = take_modifier(decoder, "trans");
    take_tile_form(decoder);
    int size = take_one_of(decoder, (const char *const[]){"x1", "x2", "x4", NULL});
    if (size < 0)
        return;
    struct cut cut = {TILE_ROWS << size, PIECE_BYTES, PIECE_BYTES, 1, TILE_ROWS, sizeof(uint32_t)};
    struct matrix_operation *operation =
        known_matrix_operation(decoder, stores ? "stmatrix" : "ldmatrix");
    if (!operation->moves.positions) {
        operation->fragment = lay_out_tiles(1U << size, transposes);
        plan_moves(&operation->moves, &operation->fragment, &cut, true, stores);
    }
    if (!stores)
        emit_matrix_step(decoder, operation, MATRIX_MEET, NULL, NULL);
    struct instruction access = begin_pieces(decoder, &cut, stores, CALL_MATRIX_ROWS, 16);
    emit_transfer(decoder, operation, access, &(struct registers){1, {access.sources[0]}});
}

void decode_matrix_transpose(struct decoder *decoder)
{
    take_tile_form(decoder);
    decoder->failed |= !take_modifier(decoder, "trans");
    struct matrix_operation *operation = known_matrix_operation(decoder, "movmatrix");
    if (!operation->moves.positions) {
        // Of one tile that is not transposed, each element lies at the position of its place.
        const uint16_t *places = (operation->fragment = lay_out_tiles(1, true)).places;
        operation->moves = (struct rearrangement){1, 1, sizeof(uint32_t), sizeof(uint16_t),
                                                  allocate(2 * WARP_SIZE, sizeof(uint16_t))};
        for (unsigned i = 0; i < 2 * WARP_SIZE; i++)
            operation->moves.positions[i] = (uint16_t)(2 * places[i % 2 * WARP_SIZE + i / 2]);
    }
    struct registers sources = {0}, results = take_destinations(decoder, 1, WIDTH_32);
    add_sources(decoder, &sources, operand_at(decoder, 1), 1, TYPE_32);
    emit_matrix_step(decoder, operation, MATRIX_REARRANGE, &sources, &results);
}
