// Gives each numbered register a slot, and lets registers that are never live together share one.
//
// PTX has a register for every result: thousands in CUB's sort. Most live within one basic block,
// and those go to the pool that all warps share, where they stay in the processor's cache.
#include <stdlib.h>
#include <string.h>

#include "simulator/decode/decoder.h"

struct lifetime {
    uint32_t first, last; // drafts
    uint32_t block;       // where it first appears
    bool is_used, in_frame, is_read;
    uint32_t bit; // among the frame's registers
    uint32_t offset;
    uint32_t next_starting, next_ending; // the registers that start or end at one draft, plus 1
};

static void extend(struct lifetime *life, uint32_t draft)
{
    life->first = (uint32_t)smaller(life->first, draft);
    life->last = (uint32_t)larger(life->last, draft);
}

static void note_use(struct lifetime *lives, struct operand operand, uint32_t block, uint32_t draft,
                     bool reads, bool needs_frame)
{
    if (operand.storage != STORAGE_VIRTUAL)
        return;
    struct lifetime *life = &lives[operand.offset];
    if (!life->is_used)
        *life = (struct lifetime){draft, draft, block, true, .in_frame = reads};
    life->is_read |= reads;
    life->in_frame |= needs_frame || life->block != block;
    extend(life, draft);
}

static void find_uses(const struct decoder *decoder, struct lifetime *lives)
{
    for (uint32_t b = 0; b < decoder->blocks.count; b++) {
        for (uint32_t d = decoder->blocks.items[b].first; d < decoder->blocks.items[b].end; d++) {
            const struct instruction *instruction = &decoder->drafts.items[d].instruction;
            // Lanes can wait at these while others run.
            bool waits =
                instruction->operation == OP_BARRIER || instruction->operation == OP_COLLECTIVE;
            // What only the debugger reads is still unused.
            if (instruction->operation == OP_MARK && instruction->source_count)
                note_use(lives, *instruction->sources, b, d, false,
                         !lives[instruction->sources->offset].is_used);
            for (unsigned i = 0; instruction->operation != OP_MARK && i < instruction->source_count;
                 i++)
                note_use(lives, instruction->sources[i], b, d, true, waits);
            for (unsigned i = 0; i < instruction->result_count; i++)
                note_use(lives, instruction->results[i], b, d, false, waits);
        }
    }
}

// Which of the frame's registers are live where, as a row of bits for each block.
struct liveness {
    uint32_t words;
    uint64_t *at_entry, *at_exit;
};

static void set_live(uint64_t *row, const struct lifetime *lives, struct operand operand, bool live)
{
    if (operand.storage != STORAGE_VIRTUAL || !lives[operand.offset].in_frame)
        return;
    uint32_t bit = lives[operand.offset].bit;
    row[bit / 64] = (row[bit / 64] & ~(UINT64_C(1) << bit % 64)) | (uint64_t)live << bit % 64;
}

// Returns whether the block's entry changed.
static bool update_block(const struct decoder *decoder, const struct lifetime *lives,
                         struct liveness *liveness, uint32_t b, uint64_t *row)
{
    const struct basic_block *block = &decoder->blocks.items[b];
    size_t words = liveness->words;
    uint64_t *at_entry = liveness->at_entry + b * words, *at_exit = liveness->at_exit + b * words;
    for (uint32_t s = 0; s < block->successor_count; s++)
        for (size_t w = 0; w < words; w++)
            at_exit[w] |= liveness->at_entry[block->successors[s] * words + w];

    memcpy(row, at_exit, words * sizeof *row);
    for (uint32_t d = block->end; d-- > block->first;) {
        const struct instruction *instruction = &decoder->drafts.items[d].instruction;
        for (unsigned i = 0; i < instruction->result_count; i++)
            set_live(row, lives, instruction->results[i], false);
        for (unsigned i = 0; i < instruction->source_count; i++)
            set_live(row, lives, instruction->sources[i], true);
    }
    bool changed = memcmp(row, at_entry, words * sizeof *row) != 0;
    memcpy(at_entry, row, words * sizeof *row);
    return changed;
}

static void extend_row(struct lifetime *lives, const uint32_t *register_of_bit, const uint64_t *row,
                       uint32_t words, uint32_t draft)
{
    for (uint32_t w = 0; w < words; w++)
        for (uint64_t bits = row[w]; bits; bits &= bits - 1)
            extend(&lives[register_of_bit[w * 64 + __builtin_ctzll(bits)]], draft);
}

// Extends each lifetime over the blocks that it is live through, and notes the registers that are
// live on entry: the uninitialised variables.
static void follow_control_flow(struct decoder *decoder, struct lifetime *lives)
{
    uint32_t *register_of_bit = allocate(decoder->register_widths.count, sizeof *register_of_bit);
    uint32_t bits = 0;
    for (uint32_t r = 0; r < decoder->register_widths.count; r++) {
        if (lives[r].in_frame) {
            lives[r].bit = bits;
            register_of_bit[bits++] = r;
        }
    }
    size_t words = bits / 64 + 1;
    struct liveness liveness = {(uint32_t)words, allocate(decoder->blocks.count, words * 8),
                                allocate(decoder->blocks.count, words * 8)};
    uint64_t *row = allocate(words, sizeof *row);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = decoder->blocks.count; b-- > 0;)
            changed |= update_block(decoder, lives, &liveness, b, row);
    }

    for (uint32_t b = 0; b < decoder->blocks.count; b++) {
        const struct basic_block *block = &decoder->blocks.items[b];
        extend_row(lives, register_of_bit, liveness.at_entry + b * words, liveness.words,
                   block->first);
        extend_row(lives, register_of_bit, liveness.at_exit + b * words, liveness.words,
                   block->end - 1);
    }
    for (uint32_t bit = 0; bit < bits; bit++) {
        uint32_t r = register_of_bit[bit];
        if (liveness.at_entry[bit / 64] >> bit % 64 & 1)
            ARRAY_PUSH(decoder->function->unset_registers,
                       (struct operand){r, STORAGE_VIRTUAL, decoder->register_widths.items[r]});
    }
    free(row);
    free(liveness.at_entry);
    free(liveness.at_exit);
    free(register_of_bit);
}

// A slot is taken before those of the same instruction are given back, so a result never shares one
// with a source unless it is the same register.
static void choose_slots(struct decoder *decoder, struct lifetime *lives)
{
    uint32_t *starting = allocate(decoder->drafts.count, sizeof *starting);
    uint32_t *ending = allocate(decoder->drafts.count, sizeof *ending);
    for (uint32_t r = 0; r < decoder->register_widths.count; r++) {
        if (!lives[r].is_used)
            continue;
        lives[r].next_starting = starting[lives[r].first];
        lives[r].next_ending = ending[lives[r].last];
        starting[lives[r].first] = ending[lives[r].last] = r + 1;
    }

    uint32_t *sizes[] = {&decoder->pool_bytes, &decoder->function->register_bytes};
    ARRAY(uint32_t) spare[2][WIDTH_64 + 1] = {0};
    for (uint32_t d = 0; d < decoder->drafts.count; d++) {
        for (uint32_t r = starting[d]; r; r = lives[r - 1].next_starting) {
            struct lifetime *life = &lives[r - 1];
            enum width width = decoder->register_widths.items[r - 1];
            if (spare[life->in_frame][width].count) {
                life->offset =
                    spare[life->in_frame][width].items[--spare[life->in_frame][width].count];
            } else {
                life->offset = *sizes[life->in_frame];
                *sizes[life->in_frame] += value_bytes(width);
            }
        }
        for (uint32_t r = ending[d]; r; r = lives[r - 1].next_ending)
            ARRAY_PUSH(spare[lives[r - 1].in_frame][decoder->register_widths.items[r - 1]],
                       lives[r - 1].offset);
    }
    for (int in_frame = 0; in_frame < 2; in_frame++)
        for (int width = 0; width <= WIDTH_64; width++)
            free(spare[in_frame][width].items);
    free(starting);
    free(ending);
}

static void place(struct operand *operand, const struct lifetime *lives)
{
    if (operand->storage != STORAGE_VIRTUAL)
        return;
    const struct lifetime *life = &lives[operand->offset];
    operand->storage = life->in_frame ? STORAGE_FRAME : STORAGE_POOL;
    operand->offset = life->offset;
}

void assign_registers(struct decoder *decoder)
{
    struct lifetime *lives = allocate(decoder->register_widths.count, sizeof *lives);
    find_uses(decoder, lives);
    follow_control_flow(decoder, lives);
    for (uint32_t r = 0; decoder->function->kept.count && r < decoder->register_widths.count; r++) {
        lives[r].in_frame = true;
        lives[r].last = decoder->drafts.count - 1;
        lives[r].first = 0;
    }
    choose_slots(decoder, lives);

    for (uint32_t d = 0; d < decoder->drafts.count; d++) {
        struct instruction *instruction = &decoder->drafts.items[d].instruction;
        for (unsigned i = 0; i < instruction->source_count; i++) {
            struct operand *operand = &instruction->sources[i];
            if (instruction->operation == OP_COMPUTE && operand->storage == STORAGE_VIRTUAL &&
                operand->offset == instruction->results[0].offset)
                instruction->compute.reads_own_result = true;
            place(operand, lives);
        }
        if (instruction->operation == OP_ATOMIC)
            instruction->memory.result_is_unused =
                !instruction->result_count || (instruction->results[0].storage == STORAGE_VIRTUAL &&
                                               !lives[instruction->results[0].offset].is_read);
        for (unsigned i = 0; i < instruction->result_count; i++)
            place(&instruction->results[i], lives);
    }
    for (uint32_t i = 0; i < decoder->function->unset_registers.count; i++)
        place(&decoder->function->unset_registers.items[i], lives);
    for (uint32_t i = 0; i < decoder->function->kept.count; i++) {
        struct operand *operand = &decoder->function->kept.items[i].operand;
        if (lives[operand->offset].is_used)
            place(operand, lives);
    }
    free(lives);
}
