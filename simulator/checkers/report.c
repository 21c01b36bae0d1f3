// Names threads, lines and buffers as the student knows them.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/checkers/checkers.h"

bool is_new_cause(struct reporter *reporter, enum finding_kind kind, uint64_t a, uint64_t b)
{
    uint64_t key[] = {a, b};
    if (table_get(&reporter->causes, kind, key, sizeof key))
        return false;
    table_set(&reporter->causes, kind, key, sizeof key, reporter);
    return true;
}

struct words words(const char *format, ...)
{
    struct words result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

static struct words index_words(uint64_t index, const uint32_t size[3])
{
    uint32_t x = coordinate(index, size, 0), y = coordinate(index, size, 1);
    if (size[2] > 1)
        return words("(%u, %u, %u)", x, y, coordinate(index, size, 2));
    return size[1] > 1 ? words("(%u, %u)", x, y) : words("%u", x);
}

struct words thread_words(const uint32_t grid[3], const uint32_t block[3], uint64_t block_index,
                          uint32_t thread)
{
    return words("thread %s of block %s", index_words(thread, block).text,
                 index_words(block_index, grid).text);
}

struct words site_thread(const struct site *site)
{
    const struct block_id *block = site->warp->block;
    return thread_words(block->launch->grid, block->launch->block, block->index,
                        site->warp->index * WARP_SIZE + first_lane(site->lanes));
}

struct words block_words(const struct block_id *block)
{
    return words("block %s", index_words(block->index, block->launch->grid).text);
}

// A variable inside a function is mangled as `kernel(float*)::tile`.
static struct words variable_name(const char *symbol)
{
    char *whole = strdup(symbol), *split = strstr(whole, SPLIT_MARK);
    if (split)
        *split = '\0';
    char *full = symbol_demangle(whole);
    free(whole);
    const char *colon = strrchr(full, ':');
    struct words name = words("%s", colon ? colon + 1 : full);
    free(full);
    return name;
}

static struct words describe(struct finding_record *finding, const struct label *label,
                             const char *index)
{
    static const char *const prefixes[REGION_ABSENT_LANE + 1] = {[REGION_SHARED] = "shared ",
                                                                 [REGION_DYNAMIC_SHARED] =
                                                                     "shared ",
                                                                 [REGION_CONSTANT] = "constant "};
    const char *prefix = prefixes[label->kind] ? prefixes[label->kind] : "";
    finding->is_about_local = label->kind == REGION_LOCAL;
    if (label->is_argument) {
        SET_TEXT(finding->buffer, "argument %u", label->argument);
        return words("`{argument:%u}%s`", label->argument, index);
    }
    if (label->symbol) {
        SET_TEXT(finding->buffer, "%s", label->symbol);
        return words("%s`%s%s`", prefix, variable_name(label->symbol).text,
                     strstr(label->symbol, SPLIT_MARK) ? "" : index);
    }
    if (label->allocated_at && finding->place_count < MAX_PLACES) {
        unsigned place = finding_add_place(finding, label->allocated_at, "%s", "");
        SET_TEXT(finding->buffer, "{buffer:%u} from {line:%u}", place, place);
        return words("`{buffer:%u}%s`", place, index);
    }

    const char *what = "a buffer";
    if (label->kind == REGION_LOCAL)
        what = "a local array";
    else if (label->kind == REGION_HEAP)
        what = "memory from malloc";
    else if (label->kind == REGION_PARAMETERS)
        what = "the kernel's parameters";
    return *index ? words("element %s of %s", index, what) : words("%s", what);
}

struct words buffer_words(struct finding_record *finding, const struct label *label)
{
    return describe(finding, label, "");
}

struct words element_words(struct finding_record *finding, const struct label *label, int64_t index)
{
    if (label->is_array)
        return words("texel %s of %s", index_words((uint64_t)index, label->array_size).text,
                     buffer_words(finding, label).text);
    return describe(finding, label, words("[%" PRId64 "]", index).text);
}

struct words element_at_words(struct finding_record *finding, const struct label *label,
                              int64_t offset, uint32_t element_bytes)
{
    if (label->symbol && label->kind != REGION_DYNAMIC_SHARED) {
        finding->element_offset = offset;
        finding->element_bytes = element_bytes;
    }
    return element_words(finding, label,
                         (offset < 0 ? offset - element_bytes + 1 : offset) / element_bytes);
}

// What the index of an origin counts, or 0 if the reads in its line differ in that.
static uint32_t origin_element_bytes(const struct program *program, struct origin origin)
{
    if (!origin.line || origin.is_copied)
        return 0;
    enum space space = origin.label->kind == REGION_SHARED     ? SPACE_SHARED
                       : origin.label->kind == REGION_CONSTANT ? SPACE_CONSTANT
                                                               : SPACE_GLOBAL;
    uint32_t sizes = 0;
    for (uint32_t f = 0; f < program->functions.count; f++) {
        const struct function *function = program->functions.items[f];
        for (uint32_t i = 0; i < function->instruction_count; i++) {
            const struct instruction *read = &function->code[i];
            if ((read->operation == OP_LOAD || read->operation == OP_ATOMIC) &&
                read->line == origin.line &&
                (read->memory.space == space || read->memory.space == SPACE_GENERIC))
                sizes |= element_size(origin.label, read);
        }
    }
    return sizes & (sizes - 1) ? 0 : sizes;
}

struct words origin_words(const struct reporter *reporter, struct finding_record *finding,
                          struct origin origin)
{
    uint32_t bytes = origin.label->symbol ? origin_element_bytes(reporter->program, origin) : 0;
    return bytes ? element_at_words(finding, origin.label, (int64_t)origin.index * bytes, bytes)
                 : element_words(finding, origin.label, origin.index);
}

const char REFUSED_ALLOCATION_HINT[] =
    "an allocation has failed, and left a null pointer: check what it returns, and ask for less.";

const char *freed_hint(const struct region *region)
{
    return region->has_seen_reset
               ? "cudaDeviceReset frees all the device's memory, so it belongs at the very end: "
                 "after the last use, the last cudaFree, and the destructors that call it."
               : "free a buffer after its last use.";
}

const char *unsupported_hint(const struct reporter *reporter)
{
    return is_program(reporter)
               ? "this is not a mistake of yours. Run it on a GPU, or write this line another way."
               : "this is not a mistake of yours. Grade on a GPU, or write this line another way.";
}

const char *access_verb(enum access_kind kind)
{
    static const char *const verbs[] = {
        [ACCESS_READ] = "reads", [ACCESS_WRITE] = "writes", [ACCESS_ATOMIC] = "updates"};
    return verbs[kind];
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
