// Decides where the stub is to stop and take notes, as struct mark describes.
//
// nvcc gives each assignment a register of its own. For a variable that is assigned once, DWARF
// names that register. For any other it lists the label at which each register begins to hold it.
// Those lists go by the order of the text, which says nothing after a jump. So each variable gets a
// slot, which a thread fills as it passes those places.
#include <string.h>

#include "grader/debugger/symbols/symbols.h"
#include "simulator/ptx/syntax.h"

struct planner {
    struct symbols *symbols;
    struct debug_module *module;
    GHashTable *files; // the user's, by their number

    // The function at hand.
    struct device_function function;
    uint32_t slot_count;
    // Each gives an array of struct mark.
    GHashTable *at_label;    // by its offset
    GHashTable *after_write; // by the name of a register
    GHashTable *at_line;     // by the line of a declaration, until that has been reached
    GHashTable *loop_heads;  // labels
};

static void remember(GHashTable *table, const void *key, struct mark mark)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, g_array_new(FALSE, FALSE, sizeof mark));
    g_array_append_val(g_hash_table_lookup(table, key), mark);
}

static bool read_place(const Dwarf_Op *steps, size_t count, struct mark *mark)
{
    mark->kind = MARK_REGISTER;
    if (location_register(steps, count, mark->name))
        return true;
    mark->kind = MARK_CONSTANT;
    mark->constant = count ? steps->number : 0;
    return count && (steps->atom == DW_OP_constu || steps->atom == DW_OP_consts);
}

static void plan_variable(struct planner *planner, Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(variable, DW_AT_location, &attribute))
        return;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Addr base, start, end;
    bool needs_slot = false;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &steps, &count)) > 0;) {
        struct mark mark = {.slot = planner->slot_count};
        if (!read_place(steps, count, &mark))
            continue;
        needs_slot = true;
        if (start) {
            remember(planner->at_label, GSIZE_TO_POINTER(start), mark);
            continue;
        }
        remember(planner->after_write, g_intern_string(mark.name), mark);
        if (dwarf_tag(variable) == DW_TAG_variable)
            remember(planner->at_line, GSIZE_TO_POINTER(die_number(variable, DW_AT_decl_line, 0)),
                     mark);
    }
    if (needs_slot)
        g_hash_table_insert(planner->module->slots, variable->addr,
                            GUINT_TO_POINTER(++planner->slot_count));
}

static void plan_scope(struct planner *planner, Dwarf_Die *scope)
{
    FOR_EACH_CHILD(child, scope)
    {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            plan_variable(planner, &child);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            plan_scope(planner, &child);
    }
}

static void place_marks(const struct planner *planner, const GArray *marks, uint32_t offset)
{
    for (unsigned i = 0; marks && i < marks->len; i++) {
        struct mark mark = g_array_index(marks, struct mark, i);
        mark.offset = offset;
        g_array_append_val(planner->module->marks, mark);
    }
}

static void mark_writes(const struct planner *planner, const struct ptx_operand *result,
                        uint32_t offset)
{
    const char *name = result->kind == OPERAND_NAME ? g_intern_string(result->name) : NULL;
    place_marks(planner, g_hash_table_lookup(planner->after_write, name), offset + 1);
    for (uint32_t i = 0; result->kind != OPERAND_ADDRESS && i < result->part_count; i++)
        mark_writes(planner, &result->parts[i], offset);
}

static bool is_written_later(const struct planner *planner, const struct mark *variable)
{
    const GArray *marks = planner->module->marks;
    for (unsigned i = marks->len; i-- > 0;) {
        const struct mark *mark = &g_array_index(marks, struct mark, i);
        if (mark->offset < planner->function.start)
            break;
        if (mark->kind == MARK_REGISTER && mark->slot == variable->slot)
            return false;
    }
    return true;
}

// In a loop, a declaration makes a new variable, which has not the value of the last round's.
static void mark_declarations(const struct planner *planner, unsigned line, uint32_t offset)
{
    GArray *declared = g_hash_table_lookup(planner->at_line, GUINT_TO_POINTER(line));
    for (unsigned i = 0; declared && i < declared->len; i++) {
        struct mark mark = {MARK_FORGET, offset,
                            .slot = g_array_index(declared, struct mark, i).slot};
        if (is_written_later(planner, &mark))
            g_array_append_val(planner->module->marks, mark);
    }
    g_hash_table_remove(planner->at_line, GUINT_TO_POINTER(line));
}

static void mark_statement(struct planner *planner, struct line_entry at, bool begins_loop)
{
    struct statement statement = {planner->module->address + at.offset, at.file, at.line,
                                  planner->function.die, begins_loop};
    struct mark mark = {MARK_STATEMENT, at.offset,
                        .line = symbols_line_key(planner->symbols, at.file, at.line)};
    g_autoptr(GArray) scopes = die_scopes(&planner->function.die, at.offset);
    for (unsigned i = 0; i < scopes->len; i++) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        if (dwarf_tag(scope) == DW_TAG_inlined_subroutine) {
            statement.function = *scope;
            mark.depth = MIN(mark.depth + 1, DEPTH_OF_CALL - 1);
        }
    }
    mark_declarations(planner, at.line, at.offset);
    g_array_append_val(planner->module->marks, mark);
    g_array_append_val(planner->symbols->statements, statement);
}

static bool has_opcode(const struct ptx_statement *statement, const char *prefix)
{
    return statement->kind == STATEMENT_INSTRUCTION && g_str_has_prefix(statement->name, prefix);
}

static void find_loop_heads(const struct planner *planner, const struct ptx_body *body)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct ptx_statement *one = body->statements.items;
         one < body->statements.items + body->statements.count; one++) {
        const char *target =
            has_opcode(one, "bra") && one->operand_count ? one->operands->name : NULL;
        if (one->kind == STATEMENT_LABEL)
            g_hash_table_add(passed, (void *)one->name);
        else if (target && g_hash_table_contains(passed, target))
            g_hash_table_add(planner->loop_heads, (void *)target);
    }
}

static const struct source_file *file_of(const struct planner *planner,
                                         const struct ptx_location *location)
{
    const struct source_file *file =
        location ? g_hash_table_lookup(planner->files, GUINT_TO_POINTER(location->file)) : NULL;
    return file && location->line >= 1 && location->line <= file->line_count ? file : NULL;
}

// A statement begins at each .loc but the function's own, after a call, and at the head of a loop.
// There, it follows the moves that bring the variables from the last round.
static void plan_statements(struct planner *planner, const struct ptx_body *body)
{
    const struct ptx_location *latest = NULL;
    bool is_due = false, begins_loop = false;
    for (const struct ptx_statement *one = body->statements.items;
         one < body->statements.items + body->statements.count; one++) {
        uint32_t offset = (uint32_t)(one->start - planner->module->text);
        if (one->kind == STATEMENT_LABEL) {
            place_marks(planner, g_hash_table_lookup(planner->at_label, GUINT_TO_POINTER(offset)),
                        offset + 1);
            begins_loop |= g_hash_table_contains(planner->loop_heads, one->name);
        }
        if (one->kind != STATEMENT_INSTRUCTION)
            continue;
        struct line_entry entry = {offset, file_of(planner, one->location),
                                   one->location ? one->location->line : 0};
        if (one->location != latest && entry.line) {
            g_array_append_val(planner->function.lines, entry);
            is_due = one->location->column > 0;
        }
        latest = one->location;
        if (is_due || (begins_loop && !has_opcode(one, "mov"))) {
            if (entry.file)
                mark_statement(planner, entry, begins_loop);
            begins_loop = false;
        }
        is_due = has_opcode(one, "call");
        if (one->operand_count > 1)
            mark_writes(planner, one->operands, offset);
    }
}

static bool has_users_line(const struct planner *planner, const struct ptx_body *body)
{
    for (uint32_t i = 0; i < body->statements.count; i++)
        if (file_of(planner, body->statements.items[i].location))
            return true;
    return false;
}

static GHashTable *mark_table_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static void plan_function(struct planner planner, const struct ptx_function *syntax,
                          const struct ptx_body *body)
{
    struct debug_module *module = planner.module;
    struct device_function *function = &planner.function;
    *function = (struct device_function){module, (uint32_t)(syntax->body - module->text),
                                         .end = (uint32_t)(syntax->body_end - module->text)};
    uint32_t first = 0;
    while (first < body->statements.count && body->statements.items[first].kind != STATEMENT_LABEL)
        first++;
    g_autoptr(GArray) scopes = die_scopes(
        &module->info->unit, first < body->statements.count
                                 ? (Dwarf_Addr)(body->statements.items[first].start - module->text)
                                 : 0);
    if (scopes->len == 0)
        return;
    function->die = g_array_index(scopes, Dwarf_Die, 0);
    function->lines = g_array_new(FALSE, FALSE, sizeof(struct line_entry));
    g_autoptr(GHashTable) at_label = planner.at_label = mark_table_new();
    g_autoptr(GHashTable) after_write = planner.after_write = mark_table_new();
    g_autoptr(GHashTable) at_line = planner.at_line = mark_table_new();
    g_autoptr(GHashTable) loop_heads = planner.loop_heads =
        g_hash_table_new(g_str_hash, g_str_equal);
    plan_scope(&planner, &function->die);
    find_loop_heads(&planner, body);
    plan_statements(&planner, body);
    g_array_append_val(module->functions, *function);
}

void module_plan(struct symbols *symbols, struct debug_module *module)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    struct planner planner = {symbols, module, .files = files};
    struct ptx_module syntax = {0};
    bool is_read = ptx_parse_module(&syntax, module->text, strlen(module->text));
    for (uint32_t i = 0; i < syntax.files.count; i++)
        g_hash_table_insert(files, GUINT_TO_POINTER(syntax.files.items[i].number),
                            (void *)source_find(symbols->source, syntax.files.items[i].path));
    for (uint32_t i = 0; is_read && i < syntax.functions.count; i++) {
        const struct ptx_function *function = &syntax.functions.items[i];
        struct ptx_body body = {0};
        if (function->body && ptx_parse_body(&body, function) && has_users_line(&planner, &body))
            plan_function(planner, function, &body);
        ptx_release_body(&body);
    }
    ptx_release_module(&syntax);
}
