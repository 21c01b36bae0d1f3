// Follows the variables that live in registers.
//
// nvcc gives each assignment a register of its own. For a variable that is assigned once, DWARF
// names that register. For any other it lists the label at which each register begins to hold it.
// Those lists go by the order of the text, which says nothing after a jump. So each variable gets a
// slot, which a thread fills as it passes those places.
//
// Where two ways meet, each moves a variable's value into one register, and a move from there (a
// phi) begins the block. A phi's label and line are often those of a later statement.
#include "grader/debugger/symbols/planner.h"
#include "grader/support/text.h"

static void remember(GHashTable *table, const void *key, struct mark mark)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, g_array_new(FALSE, FALSE, sizeof mark));
    g_array_append_val(g_hash_table_lookup(table, key), mark);
}

void slots_place(const struct slots *slots, struct mark mark, uint32_t offset)
{
    mark.offset = offset;
    g_array_append_val(slots->module->marks, mark);
}

static bool read_location(const struct slots *slots, const Dwarf_Op *steps, size_t count,
                          struct mark *mark)
{
    if (location_register(steps, count, mark->name)) {
        bool is_used = g_hash_table_contains(slots->writers, mark->name) ||
                       g_hash_table_contains(slots->read, mark->name);
        mark->kind = is_used ? MARK_REGISTER : MARK_LOSE;
        return true;
    }
    mark->kind = MARK_CONSTANT;
    mark->constant = count ? steps->number : 0;
    return count && (steps->atom == DW_OP_constu || steps->atom == DW_OP_consts);
}

// A bool is computed as a predicate. DWARF has only the number made of that where it is next used.
static void fill_truth_early(struct slots *slots, Dwarf_Die *variable, struct mark mark)
{
    Dwarf_Die type;
    const struct ptx_statement *select = g_hash_table_lookup(slots->writers, mark.name);
    if (!select || !has_opcode(select, "selp") || select->operand_count != 4 ||
        !select->operands[3].name || !die_type(variable, &type) ||
        g_strcmp0(dwarf_diename(&type), "bool") != 0)
        return;
    const struct ptx_statement *test =
        g_hash_table_lookup(slots->writers, select->operands[3].name);
    const struct source_file *file = test ? planner_file(slots->files, test->location) : NULL;
    g_autoptr(GPtrArray) names = file ? assigned_names(file, test->location->line) : NULL;
    if (!names ||
        !g_ptr_array_find_with_equal_func(names, dwarf_diename(variable), g_str_equal, NULL))
        return;
    if (test->location != select->location)
        g_strlcpy(mark.name, select->operands[3].name, sizeof mark.name);
    remember(slots->after_write, g_intern_string(mark.name), mark);
}

static bool is_ever_assigned(const struct slots *slots, const char *name)
{
    const struct source_file *file = slots->file;
    for (unsigned line = slots->first_line; file && name && line <= slots->last_line; line++) {
        g_autoptr(GPtrArray) names = assigned_names(file, line);
        if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            return true;
    }
    return false;
}

static void plan_variable(struct slots *slots, Dwarf_Die *variable, uint32_t entry)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(variable, DW_AT_location, &attribute))
        return;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr base, start, end;
    bool needs_slot = false, is_parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &steps, &count)) > 0;) {
        struct mark mark = {.slot = slots->count};
        if (!read_location(slots, steps, count, &mark))
            continue;
        needs_slot = true;
        if (start && mark.kind == MARK_REGISTER)
            fill_truth_early(slots, variable, mark);
        // A parameter's list begins before it has been loaded.
        const struct ptx_statement *writer = g_hash_table_lookup(slots->writers, mark.name);
        if (start && !(writer && writer->start > slots->module->text + start))
            remember(slots->at_label, GSIZE_TO_POINTER(start), mark);
        else
            remember(slots->after_write, g_intern_string(mark.name), mark);
        if (!start && !is_parameter)
            remember(slots->at_line, GSIZE_TO_POINTER(die_number(variable, DW_AT_decl_line, 0)),
                     mark);
    }
    if (is_kernel_parameter(variable) && is_ever_assigned(slots, dwarf_diename(variable))) {
        slots_place(slots, (struct mark){MARK_CONSTANT, .slot = slots->count}, entry);
        needs_slot = true;
    } else if (needs_slot && is_parameter)
        slots_place(slots, (struct mark){MARK_LOSE, .slot = slots->count}, entry);
    if (needs_slot)
        g_hash_table_insert(slots->module->slots, variable->addr, GUINT_TO_POINTER(++slots->count));
}

static void plan_scope(struct slots *slots, Dwarf_Die *scope, uint32_t entry)
{
    FOR_EACH_CHILD(child, scope)
    {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            plan_variable(slots, &child, entry);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            plan_scope(slots, &child, entry);
    }
}

static void note_registers(const struct slots *slots, const struct ptx_statement *user,
                           const struct ptx_operand *operand, bool is_result)
{
    void *name = (void *)operand->name;
    if (name && is_result && operand->kind == OPERAND_NAME)
        g_hash_table_insert(slots->writers, name,
                            g_hash_table_contains(slots->writers, name) ? NULL : (void *)user);
    else if (name)
        g_hash_table_add(slots->read, name);
    for (uint32_t i = 0; i < operand->part_count; i++)
        note_registers(slots, user, &operand->parts[i],
                       is_result && operand->kind != OPERAND_ADDRESS);
}

static GHashTable *mark_table_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

struct slots slots_begin(struct debug_module *module, struct device_function *function,
                         const struct ptx_body *body, GHashTable *files)
{
    struct slots slots = {module,
                          files,
                          .lines_with_code = g_hash_table_new(NULL, NULL),
                          .first_mark = module->marks->len,
                          .writers = g_hash_table_new(g_str_hash, g_str_equal),
                          .read = g_hash_table_new(g_str_hash, g_str_equal),
                          .at_label = mark_table_new(),
                          .after_write = mark_table_new(),
                          .at_line = mark_table_new()};
    for (const struct ptx_statement *one = body->statements.items;
         one < body->statements.items + body->statements.count; one++) {
        if (planner_file(files, one->location))
            g_hash_table_add(slots.lines_with_code, GUINT_TO_POINTER(one->location->line));
        for (uint32_t i = 0; i < one->operand_count; i++)
            note_registers(&slots, one, &one->operands[i], i == 0 && one->operand_count > 1);
    }
    const struct ptx_statement *last = body->statements.items + body->statements.count - 1;
    slots.file = planner_file(files, last->location);
    slots.first_line = (unsigned)die_number(&function->die, DW_AT_decl_line, 1);
    slots.last_line = slots.file ? last->location->line : 0;
    plan_scope(&slots, &function->die, function->start);
    return slots;
}

void slots_end(struct slots *slots)
{
    g_hash_table_unref(slots->lines_with_code);
    g_hash_table_unref(slots->writers);
    g_hash_table_unref(slots->read);
    g_hash_table_unref(slots->at_label);
    g_hash_table_unref(slots->after_write);
    g_hash_table_unref(slots->at_line);
}

bool slots_is_phi(const struct slots *slots, const struct ptx_statement *statement)
{
    void *writer;
    return statement && has_opcode(statement, "mov") && statement->operand_count == 2 &&
           statement->operands[1].name &&
           g_hash_table_lookup_extended(slots->writers, statement->operands[1].name, NULL,
                                        &writer) &&
           !writer;
}

bool slots_is_from_phi(const struct slots *slots, const struct mark *mark)
{
    return slots_is_phi(slots, g_hash_table_lookup(slots->writers, mark->name));
}

static bool fills(const struct mark *mark, uint32_t slot)
{
    return (mark->kind == MARK_REGISTER || mark->kind == MARK_CONSTANT) && mark->slot == slot;
}

const struct mark *slots_latest_filling(const struct slots *slots, uint32_t slot)
{
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;) {
        const struct mark *mark = &g_array_index(slots->module->marks, struct mark, i);
        if (fills(mark, slot))
            return mark;
    }
    return NULL;
}

unsigned slots_count_fillings(const struct slots *slots, uint32_t slot, uint32_t since)
{
    unsigned count = 0;
    const struct mark *later = NULL;
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;) {
        const struct mark *mark = &g_array_index(slots->module->marks, struct mark, i);
        if (!fills(mark, slot) || mark->offset < since)
            continue;
        count += !later || !g_str_equal(later->name, mark->name);
        later = mark;
    }
    return count;
}

static bool is_outdated(const struct slots *slots, const struct mark *mark)
{
    const struct ptx_statement *phi = g_hash_table_lookup(slots->writers, mark->name);
    const struct mark *latest =
        slots_is_phi(slots, phi) ? slots_latest_filling(slots, mark->slot) : NULL;
    return latest && slots->module->text + latest->offset > phi->start &&
           !slots_is_from_phi(slots, latest);
}

void slots_pass_label(const struct slots *slots, uint32_t offset)
{
    const GArray *marks = g_hash_table_lookup(slots->at_label, GUINT_TO_POINTER(offset));
    for (unsigned i = 0; marks && i < marks->len; i++)
        if (!is_outdated(slots, &g_array_index(marks, struct mark, i)))
            slots_place(slots, g_array_index(marks, struct mark, i), offset + 1);
}

static void pass_result(const struct slots *slots, const struct ptx_operand *result,
                        uint32_t offset)
{
    const GArray *marks =
        result->kind == OPERAND_NAME
            ? g_hash_table_lookup(slots->after_write, g_intern_string(result->name))
            : NULL;
    for (unsigned i = 0; marks && i < marks->len; i++)
        slots_place(slots, g_array_index(marks, struct mark, i), offset + 1);
    for (uint32_t i = 0; result->kind != OPERAND_ADDRESS && i < result->part_count; i++)
        pass_result(slots, &result->parts[i], offset);
}

void slots_pass_instruction(const struct slots *slots, const struct ptx_statement *instruction)
{
    if (instruction->operand_count > 1)
        pass_result(slots, instruction->operands,
                    (uint32_t)(instruction->start - slots->module->text));
}

// In a loop, a declaration makes a new variable, which has not the value of the last round's.
static void forget_declared(const struct slots *slots, unsigned line, uint32_t offset)
{
    GArray *declared = g_hash_table_lookup(slots->at_line, GUINT_TO_POINTER(line));
    for (unsigned i = 0; declared && i < declared->len; i++) {
        uint32_t slot = g_array_index(declared, struct mark, i).slot;
        if (!slots_latest_filling(slots, slot))
            slots_place(slots, (struct mark){MARK_FORGET, .slot = slot}, offset);
    }
    g_hash_table_remove(slots->at_line, GUINT_TO_POINTER(line));
}

void slots_begin_statement(const struct slots *slots, const struct call_frame *frame,
                           uint32_t offset)
{
    if (!slots_start_of_line(slots, frame->line, frame->depth))
        dropped_before(slots, frame, offset);
    forget_declared(slots, frame->line, offset);
}
