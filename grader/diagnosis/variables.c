// nvcc gives each assignment a register of its own, and lists for each variable the label at which
// each register begins to hold it. Those lists go by the order of the text, which says nothing
// after a jump: so what counts is the label that the thread passed last. Now and then a label
// stands too late, so the register that was written last must hold the same value.
#include "grader/diagnosis/variables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "grader/support/text.h"

// A variable, or a part of one.
struct object {
    Dwarf_Die type;
    bool is_in_memory;
    uint64_t bits; // its address if so, and otherwise its value
};

static bool load(const struct snapshot *snapshot, struct object *object)
{
    Dwarf_Word bytes;
    if (dwarf_aggregate_size(&object->type, &bytes) != 0 || bytes > sizeof object->bits)
        return false;
    for (unsigned i = 0; i < snapshot->memory->len && object->is_in_memory; i++) {
        const struct memory *memory = &g_array_index(snapshot->memory, struct memory, i);
        uint64_t offset = object->bits - memory->address, size = strlen(memory->digits) / 2;
        if (offset >= size || offset + bytes > size ||
            memchr(memory->digits + 2 * offset, '?', 2 * bytes))
            continue;
        *object = (struct object){.type = object->type};
        for (const char *at = memory->digits + 2 * (offset + bytes); bytes--; at -= 2)
            object->bits = object->bits << 8 | (uint8_t)(g_ascii_xdigit_value(at[-2]) * 16 +
                                                         g_ascii_xdigit_value(at[-1]));
    }
    return !object->is_in_memory;
}

static bool dereference(const struct snapshot *snapshot, struct object *object)
{
    return load(snapshot, object) &&
           (object->is_in_memory = die_type(&object->type, &object->type));
}

static bool follow_reference(const struct snapshot *snapshot, struct object *object)
{
    int tag = dwarf_tag(&object->type);
    return (tag != DW_TAG_reference_type && tag != DW_TAG_rvalue_reference_type) ||
           dereference(snapshot, object);
}

static bool select_member(const struct snapshot *snapshot, struct object *object, const char *name)
{
    if (dwarf_tag(&object->type) == DW_TAG_pointer_type && !dereference(snapshot, object))
        return false;
    Dwarf_Die type = object->type;
    FOR_EACH_CHILD(member, &type)
    {
        Dwarf_Word offset;
        if (g_strcmp0(dwarf_diename(&member), name) != 0 || !object->is_in_memory ||
            dwarf_hasattr(&member, DW_AT_bit_size) || !die_member_offset(&member, &offset))
            continue;
        object->bits += offset;
        return die_type(&member, &object->type) && follow_reference(snapshot, object);
    }
    return false;
}

// What DWARF's expression for a place says.
struct expression {
    Dwarf_Op *steps;
    size_t count;
    uint64_t time; // since which the variable has been there
};

// `table` is one of a frame's.
static bool look_up_register(GHashTable *table, struct expression place, uint64_t *number)
{
    char name[REGISTER_NAME_BYTES];
    return location_register(place.steps, place.count, name) &&
           snapshot_look_up(table, name, number);
}

static bool evaluate(const struct frame *frame, struct expression place, struct object *object)
{
    if (look_up_register(frame->values, place, &object->bits))
        return true;
    const Dwarf_Op *steps = place.steps;
    size_t count = place.count;
    bool has_offset = count == 2 && steps[1].atom == DW_OP_plus_uconst;
    if ((count != 1 && !has_offset) || steps->atom != DW_OP_addr ||
        !snapshot_look_up(frame->values, debug_info_name(frame->info, steps->number),
                          &object->bits))
        return false;
    object->bits += has_offset ? steps[1].number : 0;
    return object->is_in_memory = true;
}

static bool locate(const struct activation *activation, Dwarf_Die *die, struct object *object,
                   struct variable *variable)
{
    const struct frame *frame = activation->frame;
    Dwarf_Attribute attribute;
    variable->is_set_once = true;
    if (!die_type(die, &object->type))
        return false;
    if (dwarf_attr(die, DW_AT_const_value, &attribute))
        return dwarf_formudata(&attribute, &object->bits) == 0;
    if (!dwarf_attr(die, DW_AT_location, &attribute))
        return false;

    struct expression place, by_label = {0}, by_write = {0};
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&attribute, next, &base, &start, &end,
                                                        &place.steps, &place.count)) > 0;) {
        if (!start) // it has one place throughout
            return evaluate(frame, place, object);
        variable->is_set_once = false;
        snapshot_look_up(frame->labels, debug_info_name(frame->info, start), &place.time);
        if (place.time > by_label.time && place.time <= activation->time)
            by_label = place;
        if (look_up_register(frame->writes, place, &place.time) && place.time > by_write.time &&
            place.time <= activation->time)
            by_write = place;
    }
    // A register that it only shared with another variable may have been written again since.
    uint64_t written;
    if (look_up_register(frame->writes, by_label, &written) && written > by_label.time)
        return false;
    struct object witness = *object;
    return by_write.time && evaluate(frame, by_write, object) &&
           (!by_label.time || (evaluate(frame, by_label, &witness) && !witness.is_in_memory &&
                               witness.bits == object->bits));
}

static bool find_variable(const struct activation *activation, const char *name, unsigned line,
                          Dwarf_Die *found)
{
    for (unsigned i = activation->scopes->len; i-- > 0;) {
        FOR_EACH_CHILD(child, &g_array_index(activation->scopes, Dwarf_Die, i))
        {
            int tag = dwarf_tag(&child);
            if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
                g_strcmp0(dwarf_diename(&child), name) == 0 &&
                die_number(&child, DW_AT_decl_line, 0) <= line) {
                *found = child;
                return true;
            }
        }
    }
    return false;
}

// With as few digits as tell it from its neighbours.
static void print_real(struct variable *variable, double number, bool is_single)
{
    for (int digits = 6; digits <= 17; digits++) {
        g_snprintf(variable->text, sizeof variable->text, "%.*g", digits, number);
        if ((is_single ? strtof(variable->text, NULL) : strtod(variable->text, NULL)) == number)
            return;
    }
}

static void print_number(struct variable *variable, struct object *object)
{
    int bytes = dwarf_bytesize(&object->type);
    if (dwarf_tag(&object->type) != DW_TAG_base_type || bytes < 1)
        return;
    int spare = 64 - 8 * bytes;
    union {
        uint64_t bits;
        float single;
        double wide;
    } number = {object->bits << spare >> spare};
    Dwarf_Word encoding = die_number(&object->type, DW_AT_encoding, 0);
    if (encoding == DW_ATE_float && bytes >= 4)
        print_real(variable, bytes == 4 ? number.single : number.wide, bytes == 4);
    else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
        g_snprintf(variable->text, sizeof variable->text, "%" PRId64,
                   (int64_t)(number.bits << spare) >> spare);
    else if (encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char)
        g_snprintf(variable->text, sizeof variable->text, "%" PRIu64, number.bits);
}

bool activation_read(const struct activation *activation, const char *path, unsigned line,
                     struct variable *variable)
{
    const struct snapshot *snapshot = activation->snapshot;
    *variable = (struct variable){0};
    uint64_t special;
    if (snapshot_look_up(snapshot->specials, path, &special))
        return g_snprintf(variable->text, sizeof variable->text, "%" PRIu64, special);

    g_auto(GStrv) parts = g_regex_split_simple("\\.|->", path, TEXT_BYTES, 0);
    char **part = parts;
    Dwarf_Die die;
    struct object object = {0};
    // A member needs no `this->`, and a lambda's captures are members too.
    if (find_variable(activation, *part, line, &die))
        part++;
    else if (!find_variable(activation, "this", line, &die))
        return false;
    variable->line = (unsigned)die_number(&die, DW_AT_decl_line, 0);
    bool is_known =
        locate(activation, &die, &object, variable) && follow_reference(snapshot, &object);
    for (; is_known && *part; part++)
        is_known = select_member(snapshot, &object, *part);
    if (!is_known || !load(snapshot, &object))
        return false;
    variable->is_pointer = dwarf_tag(&object.type) == DW_TAG_pointer_type;
    variable->address = object.bits;
    Dwarf_Die target;
    if (variable->is_pointer && die_type(&object.type, &target) &&
        dwarf_tag(&target) != DW_TAG_base_type)
        variable->structure_bytes = die_number(&target, DW_AT_byte_size, 0);
    print_number(variable, &object);
    return true;
}
