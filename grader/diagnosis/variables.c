// nvcc gives each assignment a register of its own, and lists for each variable the label at which
// each register begins to hold it. Those lists go by the order of the text, which says nothing
// after a jump: so what counts is the label that the thread passed last. Now and then a label
// stands too late, so the register that was written last must hold the same value.
#include "grader/diagnosis/variables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

// Each table gives the last word of a snapshot's line by the word before it.
struct frame {
    struct debug_info *info;
    GHashTable *values, *labels, *statements, *writes;
};

struct memory {
    uint64_t address;
    const char *digits;
};

static bool look_up(GHashTable *table, const char *name, uint64_t *number)
{
    const char *digits = name ? g_hash_table_lookup(table, name) : NULL;
    *number = digits ? strtoull(digits, NULL, 16) : 0;
    return digits;
}

// The name with the latest time among those that start with `prefix`, or NULL.
static const char *latest(GHashTable *times, const char *prefix, uint64_t *time)
{
    const char *found = NULL;
    GHashTableIter next;
    *time = 0;
    g_hash_table_iter_init(&next, times);
    for (void *name, *digits; g_hash_table_iter_next(&next, &name, &digits);) {
        if (g_str_has_prefix(name, prefix) && strtoull(digits, NULL, 16) > *time) {
            *time = strtoull(digits, NULL, 16);
            found = name;
        }
    }
    return found;
}

// Appends the function and the blocks within `outer` that hold an address.
static bool find_scopes(Dwarf_Die *outer, Dwarf_Addr address, GArray *scopes, unsigned depth)
{
    FOR_EACH_CHILD(child, outer)
    {
        bool holds = dwarf_haspc(&child, address) > 0;
        if (holds)
            g_array_append_val(scopes, child);
        bool may_hold = holds || !dwarf_hasattr(&child, DW_AT_low_pc);
        if ((may_hold && depth < MAX_DEPTH && find_scopes(&child, address, scopes, depth + 1)) ||
            holds)
            return true;
    }
    return false;
}

static void add_activations(struct snapshot *snapshot, const struct frame *frame)
{
    uint64_t time;
    const char *label = latest(frame->labels, "", &time);
    const char *statement = latest(frame->statements, "", &time);
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    if (!frame->info || !label || !statement)
        return;
    find_scopes(&frame->info->unit, debug_info_address(frame->info, label), scopes, 0);
    char *rest;
    Dwarf_Word file = strtoul(statement, &rest, 10), line = strtoul(rest + (*rest != 0), NULL, 10);
    for (unsigned i = scopes->len; i-- > 0;) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        if (dwarf_tag(scope) == DW_TAG_lexical_block)
            continue;
        struct activation activation = {snapshot, frame, debug_info_file(frame->info, file),
                                        (unsigned)line,
                                        .scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die))};
        g_autofree char *prefix = g_strdup_printf("%" PRIu64 ":%" PRIu64 ":", file, line);
        latest(frame->statements, prefix, &activation.time);
        g_array_append_vals(activation.scopes, scope, scopes->len - i);
        g_array_append_val(snapshot->activations, activation);
        file = die_number(scope, DW_AT_call_file, 0);
        line = die_number(scope, DW_AT_call_line, 0);
        g_array_set_size(scopes, i);
    }
}

static void frame_free(void *data)
{
    struct frame *frame = data;
    g_hash_table_unref(frame->values);
    g_hash_table_unref(frame->labels);
    g_hash_table_unref(frame->statements);
    g_hash_table_unref(frame->writes);
    g_free(frame);
}

static void read_line(struct snapshot *snapshot, char *line, const GPtrArray *modules)
{
    const char *kind = strsep(&line, " ");
    char *name = strsep(&line, " ");
    if (!name)
        return;
    uint64_t number = strtoull(name, NULL, 16);
    struct frame *frame =
        snapshot->frames->len ? snapshot->frames->pdata[snapshot->frames->len - 1] : NULL;
    if (g_str_equal(kind, "probe"))
        snapshot->probe = (unsigned)number;
    if (!line)
        return;
    if (g_str_equal(kind, "buffer")) {
        snapshot->buffer_start = number;
        snapshot->buffer_bytes = strtoull(line, NULL, 16);
    } else if (g_str_equal(kind, "special")) {
        g_hash_table_insert(snapshot->specials, name, line);
    } else if (g_str_equal(kind, "memory")) {
        g_array_append_val(snapshot->memory, ((struct memory){number, line}));
    } else if (g_str_equal(kind, "frame")) {
        frame = g_new(struct frame, 1);
        *frame = (struct frame){
            number < modules->len ? modules->pdata[number] : NULL,
            g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal),
            g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal)};
        g_ptr_array_add(snapshot->frames, frame);
    } else if (frame && g_str_equal(kind, "value")) {
        g_hash_table_insert(frame->values, name, line);
    } else if (frame) {
        GHashTable *times = g_str_equal(kind, "label")   ? frame->labels
                            : g_str_equal(kind, "write") ? frame->writes
                                                         : frame->statements;
        look_up(times, name, &number);
        if (strtoull(line, NULL, 16) > number)
            g_hash_table_insert(times, name, line);
    }
}

struct snapshot *snapshot_read(const char *text, const GPtrArray *modules)
{
    struct snapshot *snapshot = g_new(struct snapshot, 1);
    *snapshot = (struct snapshot){
        .activations = g_array_new(FALSE, FALSE, sizeof(struct activation)),
        .specials = g_hash_table_new(g_str_hash, g_str_equal),
        .memory = g_array_new(FALSE, FALSE, sizeof(struct memory)),
        .frames = g_ptr_array_new_with_free_func(frame_free),
        .lines = g_strsplit(text, "\n", -1),
    };
    for (char **line = snapshot->lines; *line; line++)
        read_line(snapshot, *line, modules);
    for (unsigned i = 0; i < snapshot->frames->len; i++)
        add_activations(snapshot, snapshot->frames->pdata[i]);
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (unsigned i = 0; i < snapshot->activations->len; i++)
        g_array_unref(g_array_index(snapshot->activations, struct activation, i).scopes);
    g_array_unref(snapshot->activations);
    g_hash_table_unref(snapshot->specials);
    g_array_unref(snapshot->memory);
    g_ptr_array_unref(snapshot->frames);
    g_strfreev(snapshot->lines);
    g_free(snapshot);
}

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
            !die_member_offset(&member, &offset))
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

// The bytes of a register's number spell its name. `table` is one of a frame's.
static bool look_up_register(GHashTable *table, struct expression place, uint64_t *number)
{
    char name[sizeof place.steps->number + 1] = "";
    if (place.count != 1 || place.steps->atom != DW_OP_regx)
        return false;
    for (size_t i = 0; i < sizeof place.steps->number; i++)
        name[i] = (char)(place.steps->number >> 8 * i);
    return look_up(table, g_strreverse(name), number);
}

static bool evaluate(const struct frame *frame, struct expression place, struct object *object)
{
    if (look_up_register(frame->values, place, &object->bits))
        return true;
    const Dwarf_Op *steps = place.steps;
    size_t count = place.count;
    bool has_offset = count == 2 && steps[1].atom == DW_OP_plus_uconst;
    if ((count != 1 && !has_offset) || steps->atom != DW_OP_addr ||
        !look_up(frame->values, debug_info_name(frame->info, steps->number), &object->bits))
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
        look_up(frame->labels, debug_info_name(frame->info, start), &place.time);
        if (place.time > by_label.time && place.time <= activation->time)
            by_label = place;
        if (look_up_register(frame->writes, place, &place.time) && place.time > by_write.time &&
            place.time <= activation->time)
            by_write = place;
    }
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
    if (look_up(snapshot->specials, path, &special))
        return g_snprintf(variable->text, sizeof variable->text, "%" PRIu64, special);

    g_auto(GStrv) parts = g_regex_split_simple("\\.|->", path, G_REGEX_RAW, 0);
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
