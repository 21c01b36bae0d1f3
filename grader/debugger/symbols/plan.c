// Decides where the stub can stop, as struct mark describes.
#include <string.h>

#include "grader/debugger/symbols/planner.h"

struct planner {
    struct symbols *symbols;
    struct debug_module *module;
    GHashTable *files; // the user's, by their number

    // The function at hand.
    struct device_function function;
    struct slots slots;
};

// The caller frees its scopes.
static struct call_frame frame_at(struct planner *planner, struct line_entry at)
{
    GArray *scopes = die_scopes(&planner->function.die, at.offset);
    g_array_prepend_val(scopes, planner->function.die);
    struct call_frame frame = {planner->module, .file = at.file, .line = at.line, .scopes = scopes};
    for (unsigned i = 1; i < scopes->len; i++) {
        if (dwarf_tag(&g_array_index(scopes, Dwarf_Die, i)) == DW_TAG_inlined_subroutine) {
            g_array_remove_range(scopes, 0, i);
            frame.depth++;
            i = 0;
        }
    }
    return frame;
}

static void mark_statement(struct planner *planner, struct line_entry at, bool begins_loop)
{
    struct call_frame frame = frame_at(planner, at);
    slots_begin_statement(&planner->slots, &frame, at.offset);
    struct mark mark = {MARK_STATEMENT, at.offset,
                        .line = symbols_line_key(planner->symbols, at.file, at.line),
                        .depth = frame.depth};
    struct statement statement = {planner->module->address + at.offset, at.file, at.line,
                                  *frame_function(&frame), begins_loop};
    g_array_append_val(planner->module->marks, mark);
    g_array_append_val(planner->symbols->statements, statement);
    g_array_unref(frame.scopes);
}

static void pass_jump(struct planner *planner, const struct ptx_statement *jump,
                      struct line_entry at)
{
    // Other jumps are the second half of a branch, or enter an inlined call.
    if (!at.file || !has_opcode(jump, "bra.uni") || has_opcode(jump - 1, "bra") ||
        !g_str_has_prefix(jump->operands->name, "$L__BB"))
        return;
    struct call_frame frame = frame_at(planner, at);
    dropped_at_end_of_block(&planner->slots, &frame, at.offset);
    g_array_unref(frame.scopes);
}

// The names of the labels that a jump goes back to.
static GHashTable *find_loop_heads(const struct ptx_body *body)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *heads = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct ptx_statement *one = body->statements.items;
         one < body->statements.items + body->statements.count; one++) {
        const char *target =
            has_opcode(one, "bra") && one->operand_count ? one->operands->name : NULL;
        if (one->kind == STATEMENT_LABEL)
            g_hash_table_add(passed, (void *)one->name);
        else if (target && g_hash_table_contains(passed, target))
            g_hash_table_add(heads, (void *)target);
    }
    return heads;
}

const struct source_file *planner_file(GHashTable *files, const struct ptx_location *location)
{
    const struct source_file *file =
        location ? g_hash_table_lookup(files, GUINT_TO_POINTER(location->file)) : NULL;
    return file && location->line >= 1 && location->line <= file->line_count ? file : NULL;
}

// A statement begins at each .loc but the function's own, after a call, and at the head of a loop.
// It follows any phis.
static void plan_statements(struct planner *planner, const struct ptx_body *body)
{
    g_autoptr(GHashTable) loop_heads = find_loop_heads(body);
    const struct ptx_location *latest = NULL;
    bool is_due = false, begins_loop = false;
    for (const struct ptx_statement *one = body->statements.items;
         one < body->statements.items + body->statements.count; one++) {
        uint32_t offset = (uint32_t)(one->start - planner->module->text);
        if (one->kind == STATEMENT_LABEL) {
            slots_pass_label(&planner->slots, offset);
            if (g_str_has_prefix(one->name, "$L__BB"))
                planner->slots.block_start = offset;
            begins_loop |= g_hash_table_contains(loop_heads, one->name);
        }
        if (one->kind != STATEMENT_INSTRUCTION)
            continue;
        struct line_entry entry = {offset, planner_file(planner->files, one->location),
                                   one->location ? one->location->line : 0};
        if (one->location != latest && entry.line) {
            g_array_append_val(planner->function.lines, entry);
            is_due = one->location->column > 0;
        }
        latest = one->location;
        if (!slots_is_phi(&planner->slots, one)) {
            if ((is_due || begins_loop) && entry.file)
                mark_statement(planner, entry, begins_loop);
            begins_loop = false;
            is_due = has_opcode(one, "call");
        }
        pass_jump(planner, one, entry);
        slots_pass_instruction(&planner->slots, one);
    }
}

static bool has_users_line(const struct planner *planner, const struct ptx_body *body)
{
    for (uint32_t i = 0; i < body->statements.count; i++)
        if (planner_file(planner->files, body->statements.items[i].location))
            return true;
    return false;
}

// DWARF has a function begin at its first label.
static Dwarf_Addr first_label(const struct debug_module *module, const struct ptx_body *body)
{
    for (uint32_t i = 0; i < body->statements.count; i++)
        if (body->statements.items[i].kind == STATEMENT_LABEL)
            return (Dwarf_Addr)(body->statements.items[i].start - module->text);
    return 0;
}

static void plan_function(struct planner *planner, const struct ptx_function *syntax,
                          const struct ptx_body *body)
{
    struct debug_module *module = planner->module;
    g_autoptr(GArray) scopes = die_scopes(&module->info->unit, first_label(module, body));
    if (scopes->len == 0)
        return;
    planner->function = (struct device_function){
        module, (uint32_t)(syntax->body - module->text),
        (uint32_t)(syntax->body_end - module->text), g_array_index(scopes, Dwarf_Die, 0),
        g_array_new(FALSE, FALSE, sizeof(struct line_entry))};
    planner->slots = slots_begin(module, &planner->function, body, planner->files);
    plan_statements(planner, body);
    slots_end(&planner->slots);
    g_array_append_val(module->functions, planner->function);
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
            plan_function(&planner, function, &body);
        ptx_release_body(&body);
    }
    ptx_release_module(&syntax);
}
