// The simulator is linked into every program and brings no library along, so it reads the little
// DWARF that it needs by itself.
#include "simulator/ptx/debug_variables.h"

#include <stdlib.h>
#include <string.h>

#include "simulator/ptx/parser.h"

// From the DWARF standard, version 2.
enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_MEMBER = 0x0D,
    TAG_POINTER = 0x0F,
    TAG_REFERENCE = 0x10,
    TAG_STRUCTURE = 0x13,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1C,
    TAG_SUBRANGE = 0x21
};
enum {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0B,
    AT_UPPER_BOUND = 0x2F,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_TYPE = 0x49
};
enum {
    FORM_ADDRESS = 1,
    FORM_BLOCK2 = 3,
    FORM_BLOCK4,
    FORM_DATA2,
    FORM_DATA4,
    FORM_DATA8,
    FORM_STRING,
    FORM_BLOCK,
    FORM_BLOCK1,
    FORM_DATA1,
    FORM_FLAG,
    FORM_SIGNED,
    FORM_STRING_POINTER,
    FORM_UNSIGNED,
    FORM_FAR_REFERENCE,
    FORM_REFERENCE4 = 0x13
};
enum { OP_ADDRESS = 0x03, OP_PLUS_CONSTANT = 0x23 };
enum { HEADER_BYTES = 11, DEEPEST_TYPE = 32 };

struct section {
    ARRAY(uint8_t) bytes;
    uint64_t at;
};

struct entry {
    uint64_t tag, type, origin; // the last two are the offsets of other entries, or 0
    uint64_t bytes, count;
    const char *name;
    uint64_t depot; // see name_value(); 0 if it lies in none
    uint32_t offset;
    struct entry *parent, *first_child, *next;
};

struct reader {
    struct section abbreviations, information;
    struct table shapes;  // by code: where each abbreviation goes on
    struct table entries; // by offset
    ARRAY(struct entry *) located;
    struct arena arena;
};

// What stands in for the address of a name.
static uint64_t name_value(const char *name, size_t length)
{
    return hash_bytes(0, name, length);
}

static struct section assemble(struct ptx_text text, struct arena *arena)
{
    struct section section = {0};
    struct parser parser;
    parser_start(&parser, text.start, text.end, arena);
    for (unsigned width = 1; parser.token.kind != TOKEN_END;) {
        struct token token = parser.token;
        if (token.kind == TOKEN_DIRECTIVE && token.start[1] == 'b') {
            width = (unsigned)smaller(strtoul(token.start + 2, NULL, 10) / 8, sizeof(uint64_t));
        } else if (token.kind != TOKEN_PUNCTUATION) {
            uint64_t value = token.kind == TOKEN_NUMBER ? strtoull(token.start, NULL, 0)
                                                        : name_value(token.start, token.length);
            for (unsigned i = 0; i < width; i++)
                ARRAY_PUSH(section.bytes, (uint8_t)(value >> 8 * i));
        } else if (!is_at(&parser, ",")) { // an offset from a name
            next_token(&parser);
        }
        next_token(&parser);
    }
    return section;
}

// Zeros lie past the end, and they end every list.
static uint64_t read_fixed(struct section *section, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes && section->at < section->bytes.count; i++)
        value |= (uint64_t)section->bytes.items[section->at++] << 8 * i;
    return value;
}

static uint64_t read_leb128(struct section *section)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7)
        value |= ((byte = read_fixed(section, 1)) & 0x7F) << shift;
    return value;
}

static void read_abbreviations(struct reader *reader)
{
    struct section *section = &reader->abbreviations;
    for (uint64_t code; (code = read_leb128(section));) {
        table_set(&reader->shapes, code, NULL, 0, (void *)(uintptr_t)section->at);
        read_leb128(section);
        read_fixed(section, 1);
        while (read_leb128(section))
            read_leb128(section);
        read_leb128(section);
    }
}

static void read_block(struct section *section, uint64_t bytes, struct entry *located)
{
    uint64_t end = smaller(section->at + (uint32_t)bytes, section->bytes.count);
    if (located && read_fixed(section, 1) == OP_ADDRESS) {
        uint64_t depot = read_fixed(section, 8);
        if (section->at < end && read_fixed(section, 1) == OP_PLUS_CONSTANT)
            located->offset = (uint32_t)read_leb128(section);
        located->depot = section->at == end ? depot : 0;
    }
    section->at = end;
}

// Returns false for a form that is not known.
static bool read_attribute(struct reader *reader, struct entry *entry, uint64_t attribute,
                           uint64_t form)
{
    static const uint8_t widths[] = {
        [FORM_ADDRESS] = 8,        [FORM_BLOCK2] = 2,        [FORM_BLOCK4] = 4,
        [FORM_DATA2] = 2,          [FORM_DATA4] = 4,         [FORM_DATA8] = 8,
        [FORM_BLOCK1] = 1,         [FORM_DATA1] = 1,         [FORM_FLAG] = 1,
        [FORM_STRING_POINTER] = 4, [FORM_FAR_REFERENCE] = 8, [FORM_REFERENCE4] = 4};
    struct section *section = &reader->information;
    uint64_t value = 0, start = section->at;
    if (form == FORM_STRING) {
        while (read_fixed(section, 1))
            continue;
        if (attribute == AT_NAME)
            entry->name =
                arena_copy(&reader->arena, section->bytes.items + start, section->at - start);
    } else if (form == FORM_BLOCK || form == FORM_SIGNED || form == FORM_UNSIGNED) {
        value = read_leb128(section);
    } else if (form < COUNT_OF(widths) && widths[form]) {
        value = read_fixed(section, widths[form]);
    } else {
        return false;
    }

    if (form == FORM_BLOCK || form == FORM_BLOCK1 || form == FORM_BLOCK2 || form == FORM_BLOCK4)
        read_block(section, value, attribute == AT_LOCATION ? entry : NULL);
    else if (attribute == AT_TYPE)
        entry->type = value;
    else if (attribute == AT_ABSTRACT_ORIGIN)
        entry->origin = value;
    else if (attribute == AT_BYTE_SIZE)
        entry->bytes = value;
    else if (attribute == AT_COUNT || attribute == AT_UPPER_BOUND)
        entry->count = value + (attribute == AT_UPPER_BOUND);
    return true;
}

static bool read_entries(struct reader *reader)
{
    struct section *section = &reader->information, *shape = &reader->abbreviations;
    section->at = HEADER_BYTES;
    for (struct entry *parent = NULL; section->at < section->bytes.count;) {
        uint64_t offset = section->at, code = read_leb128(section);
        if (!code) {
            parent = parent ? parent->parent : NULL;
            continue;
        }
        if (!(shape->at = (uintptr_t)table_get(&reader->shapes, code, NULL, 0)))
            return false;
        struct entry *entry = arena_allocate(&reader->arena, sizeof *entry);
        *entry = (struct entry){read_leb128(shape), .parent = parent};
        table_set(&reader->entries, offset, NULL, 0, entry);
        if (parent) {
            entry->next = parent->first_child;
            parent->first_child = entry;
        }
        if (read_fixed(shape, 1))
            parent = entry;
        for (uint64_t attribute; (attribute = read_leb128(shape));)
            if (!read_attribute(reader, entry, attribute, read_leb128(shape)))
                return false;
        if (entry->depot)
            ARRAY_PUSH(reader->located, entry);
    }
    return true;
}

// The size is 0 if it is not known, and so is that of a structure's elements.
static struct debug_variable measure(const struct reader *reader, uint64_t type, unsigned depth)
{
    const struct entry *entry = table_get(&reader->entries, type, NULL, 0);
    if (!entry || depth > DEEPEST_TYPE)
        return (struct debug_variable){0};
    if (entry->tag == TAG_POINTER || entry->tag == TAG_REFERENCE)
        return (struct debug_variable){.bytes = sizeof(uint64_t), sizeof(uint64_t)};
    struct debug_variable size = {.bytes = (uint32_t)entry->bytes, (uint32_t)entry->bytes};
    if (entry->tag == TAG_STRUCTURE || entry->tag == TAG_CLASS || entry->tag == TAG_UNION) {
        size.element_bytes = 0;
        for (const struct entry *part = entry->first_child; part && !size.has_array;
             part = part->next)
            size.has_array = (part->tag == TAG_MEMBER || part->tag == TAG_INHERITANCE) &&
                             measure(reader, part->type, depth + 4).has_array;
    } else if (entry->type) {
        size = measure(reader, entry->type, depth + 1);
    }
    if (entry->tag == TAG_ARRAY) {
        size.has_array = true;
        size.element_bytes = size.element_bytes ? size.element_bytes : size.bytes;
        for (const struct entry *part = entry->first_child; part; part = part->next)
            size.bytes *= part->tag == TAG_SUBRANGE ? (uint32_t)part->count : 1;
    }
    return size;
}

static void add_variable(struct table *variables, const struct reader *reader,
                         const struct entry *entry)
{
    const struct entry *origin = table_get(&reader->entries, entry->origin, NULL, 0);
    const struct entry *declared = origin ? origin : entry;
    struct debug_variable variable = measure(reader, declared->type, 0);
    if (declared->name && variable.element_bytes)
        variable.name = arena_copy(&variables->keys, declared->name, strlen(declared->name));
    // The members of a union start at one place, and a size that is not known may be the largest.
    const struct debug_variable *other =
        table_get(variables, entry->depot, &entry->offset, sizeof entry->offset);
    if (!other || !variable.bytes || (other->bytes && other->bytes < variable.bytes))
        table_set(variables, entry->depot, &entry->offset, sizeof entry->offset,
                  arena_copy(&variables->keys, &variable, sizeof variable));
}

void read_debug_variables(struct table *variables, const struct ptx_module *module)
{
    if (!module->debug_abbreviations.start || !module->debug_information.start)
        return;
    struct reader reader = {0};
    reader.abbreviations = assemble(module->debug_abbreviations, &reader.arena);
    reader.information = assemble(module->debug_information, &reader.arena);
    read_abbreviations(&reader);
    if (read_entries(&reader))
        for (uint32_t i = 0; i < reader.located.count; i++)
            add_variable(variables, &reader, reader.located.items[i]);
    free(reader.abbreviations.bytes.items);
    free(reader.information.bytes.items);
    free((void *)reader.located.items);
    table_release(&reader.shapes);
    table_release(&reader.entries);
    arena_release(&reader.arena);
}

const struct debug_variable *find_debug_variable(const struct table *variables, const char *depot,
                                                 uint32_t offset)
{
    return table_get(variables, name_value(depot, strlen(depot)), &offset, sizeof offset);
}
