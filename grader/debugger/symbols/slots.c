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

static void place(const struct slots *slots, struct mark mark, uint32_t offset)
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
    if (needs_slot && is_parameter)
        place(slots, (struct mark){MARK_LOSE, .slot = slots->count}, entry);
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
                         const struct ptx_body *body)
{
    struct slots slots = {module,
                          0,
                          module->marks->len,
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          mark_table_new(),
                          mark_table_new(),
                          mark_table_new()};
    for (const struct ptx_statement *one = body->statements.items;
         one < body->statements.items + body->statements.count; one++)
        for (uint32_t i = 0; i < one->operand_count; i++)
            note_registers(&slots, one, &one->operands[i], i == 0 && one->operand_count > 1);
    plan_scope(&slots, &function->die, function->start);
    return slots;
}

void slots_end(struct slots *slots)
{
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

static bool is_from_phi(const struct slots *slots, const struct mark *mark)
{
    return slots_is_phi(slots, g_hash_table_lookup(slots->writers, mark->name));
}

// The latest mark that fills a slot, or NULL.
static const struct mark *latest_filling(const struct slots *slots, uint32_t slot)
{
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;) {
        const struct mark *mark = &g_array_index(slots->module->marks, struct mark, i);
        if ((mark->kind == MARK_REGISTER || mark->kind == MARK_CONSTANT) && mark->slot == slot)
            return mark;
    }
    return NULL;
}

static bool is_outdated(const struct slots *slots, const struct mark *mark)
{
    const struct ptx_statement *phi = g_hash_table_lookup(slots->writers, mark->name);
    const struct mark *latest = slots_is_phi(slots, phi) ? latest_filling(slots, mark->slot) : NULL;
    return latest && slots->module->text + latest->offset > phi->start &&
           !is_from_phi(slots, latest);
}

void slots_pass_label(const struct slots *slots, uint32_t offset)
{
    const GArray *marks = g_hash_table_lookup(slots->at_label, GUINT_TO_POINTER(offset));
    for (unsigned i = 0; marks && i < marks->len; i++)
        if (!is_outdated(slots, &g_array_index(marks, struct mark, i)))
            place(slots, g_array_index(marks, struct mark, i), offset + 1);
}

static void pass_result(const struct slots *slots, const struct ptx_operand *result,
                        uint32_t offset)
{
    const GArray *marks =
        result->kind == OPERAND_NAME
            ? g_hash_table_lookup(slots->after_write, g_intern_string(result->name))
            : NULL;
    for (unsigned i = 0; marks && i < marks->len; i++)
        place(slots, g_array_index(marks, struct mark, i), offset + 1);
    for (uint32_t i = 0; result->kind != OPERAND_ADDRESS && i < result->part_count; i++)
        pass_result(slots, &result->parts[i], offset);
}

void slots_pass_instruction(const struct slots *slots, const struct ptx_statement *instruction)
{
    if (instruction->operand_count > 1)
        pass_result(slots, instruction->operands,
                    (uint32_t)(instruction->start - slots->module->text));
}

// Where the code of a line begins, if it is that of the latest statements; otherwise 0.
static uint32_t start_of_line(const struct slots *slots, unsigned line, uint32_t depth)
{
    uint32_t start = 0;
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;) {
        const struct mark *mark = &g_array_index(slots->module->marks, struct mark, i);
        if (mark->kind != MARK_STATEMENT || mark->depth > depth)
            continue;
        if (mark->depth < depth || key_line(mark->line) < line)
            break;
        start = mark->offset;
    }
    return start;
}

static uint32_t latest_statement(const struct slots *slots)
{
    for (unsigned i = slots->module->marks->len; i-- > slots->first_mark;)
        if (g_array_index(slots->module->marks, struct mark, i).kind == MARK_STATEMENT)
            return g_array_index(slots->module->marks, struct mark, i).offset;
    return 0;
}

static bool ends_statement(const struct source_file *file, unsigned line)
{
    while (line > 0 && text_matches("^\\s*(//.*)?$", file->lines[line - 1]))
        line--;
    return line == 0 || text_matches("[;{}]\\s*(//.*)?$", file->lines[line - 1]);
}

// The variable that a line begins by assigning, or NULL.
static char *assigned_name(const struct source_file *file, unsigned line)
{
    char *name = text_capture("^\\s*(?:\\w[\\w:<> ]*[ *]\\s*)?(\\w+)\\s*"
                              "(?:(?:[-+*/%&|^]|<<|>>)?=[^=]|(?:\\+\\+|--);)",
                              file->lines[line - 1]);
    if (name && !ends_statement(file, line - 1))
        g_clear_pointer(&name, g_free);
    return name;
}

static bool is_straight(const struct source_file *file, unsigned line)
{
    return line > 0 &&
           !text_matches(
               "[{}#]|\\*/|\\b(if|else|for|while|do|case|default|return|break|continue|goto)\\b",
               file->lines[line - 1]);
}

// Even with -G, an assignment whose value is never used may be left out. The source shows those
// that stand straight before this statement, and their variables must not seem to keep their old
// values. A cast that takes no instruction has no code either, but does fill its slot.
static void lose_dropped(const struct slots *slots, const struct call_frame *frame, uint32_t offset)
{
    unsigned first = frame->line - 1;
    while (is_straight(frame->file, first) && !start_of_line(slots, first, frame->depth))
        first--;
    uint32_t since = start_of_line(slots, first, frame->depth);
    g_autofree char *kept =
        is_straight(frame->file, first) ? assigned_name(frame->file, first) : NULL;
    for (unsigned line = kept ? first : first + 1; line < frame->line; line++) {
        g_autofree char *name = assigned_name(frame->file, line);
        struct declaration_site site;
        uint32_t slot =
            name && frame_look_up(frame, name, false, &site)
                ? GPOINTER_TO_UINT(g_hash_table_lookup(slots->module->slots, site.die.addr))
                : 0;
        Dwarf_Die type;
        if (!slot || (die_type(&site.die, &type) && dwarf_tag(&type) == DW_TAG_reference_type))
            continue;
        const struct mark *latest = latest_filling(slots, slot - 1);
        bool is_cast =
            latest && latest->offset >= latest_statement(slots) && g_strcmp0(name, kept) != 0 &&
            g_hash_table_lookup(slots->writers, latest->name) && !is_from_phi(slots, latest);
        bool is_filled = latest && (is_cast || die_number(&site.die, DW_AT_decl_line, 0) == line ||
                                    (line == first && latest->offset >= since));
        if (!is_filled)
            place(slots, (struct mark){MARK_LOSE, .slot = slot - 1}, offset);
    }
}

// In a loop, a declaration makes a new variable, which has not the value of the last round's.
static void forget_declared(const struct slots *slots, unsigned line, uint32_t offset)
{
    GArray *declared = g_hash_table_lookup(slots->at_line, GUINT_TO_POINTER(line));
    for (unsigned i = 0; declared && i < declared->len; i++) {
        uint32_t slot = g_array_index(declared, struct mark, i).slot;
        if (!latest_filling(slots, slot))
            place(slots, (struct mark){MARK_FORGET, .slot = slot}, offset);
    }
    g_hash_table_remove(slots->at_line, GUINT_TO_POINTER(line));
}

void slots_begin_statement(const struct slots *slots, const struct call_frame *frame,
                           uint32_t offset)
{
    if (!start_of_line(slots, frame->line, frame->depth))
        lose_dropped(slots, frame, offset);
    forget_declared(slots, frame->line, offset);
}
