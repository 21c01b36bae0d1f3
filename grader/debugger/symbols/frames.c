// From a thread's addresses to the user's functions, and from a name to its declaration.
#include <stdlib.h>
#include <string.h>

#include "grader/debugger/symbols/symbols.h"
#include "grader/protocol/channel.h"
#include "grader/support/text.h"

static struct device_function *function_at(const struct symbols *symbols, code_address address)
{
    uint64_t number = address >> 32;
    const struct debug_module *module =
        number >= 1 && number <= symbols->modules->len ? symbols->modules->pdata[number - 1] : NULL;
    for (unsigned i = 0; module && i < module->functions->len; i++) {
        struct device_function *function =
            &g_array_index(module->functions, struct device_function, i);
        if (function->start <= (uint32_t)address && (uint32_t)address <= function->end)
            return function;
    }
    return NULL;
}

static struct line_entry line_at(const struct device_function *function, uint32_t offset)
{
    unsigned i = 0;
    while (i + 1 < function->lines->len &&
           g_array_index(function->lines, struct line_entry, i + 1).offset <= offset)
        i++;
    return g_array_index(function->lines, struct line_entry, i);
}

static void add_frames(const struct symbols *symbols, GArray *frames, code_address address,
                       struct call_frame frame)
{
    struct device_function *function = function_at(symbols, address);
    if (!function)
        return;
    g_autoptr(GArray) scopes = die_scopes(&function->die, (uint32_t)address);
    g_array_prepend_val(scopes, function->die);
    for (unsigned i = 0; i < scopes->len; i++)
        frame.depth += dwarf_tag(&g_array_index(scopes, Dwarf_Die, i)) == DW_TAG_inlined_subroutine;
    struct line_entry entry = line_at(function, (uint32_t)address);
    frame.module = function->module;
    frame.file = entry.file;
    frame.line = entry.line;
    for (unsigned i = scopes->len; i-- > 0;) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        if (dwarf_tag(scope) == DW_TAG_lexical_block)
            continue;
        if (frame.file && frame.line >= 1 && frame.line <= frame.file->line_count) {
            frame.scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
            g_array_append_vals(frame.scopes, scope, scopes->len - i);
            g_array_append_val(frames, frame);
        }
        const char *path =
            debug_info_file(frame.module->info, die_number(scope, DW_AT_call_file, 0));
        frame.file = path ? source_find(symbols->source, path) : NULL;
        frame.line = (unsigned)die_number(scope, DW_AT_call_line, 0);
        frame.depth--;
        g_array_set_size(scopes, i);
    }
}

static void frame_clear(void *frame)
{
    g_array_unref(((struct call_frame *)frame)->scopes);
}

GArray *frames_of(const struct symbols *symbols, const struct thread_state *thread)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct call_frame));
    g_array_set_clear_func(frames, frame_clear);
    for (unsigned i = 0; i < MIN(thread->frame_count, MAX_FRAMES); i++)
        add_frames(
            symbols, frames, thread->frames[i],
            (struct call_frame){.real_call = i, .depth = (thread->depth - i) * DEPTH_OF_CALL});
    return frames;
}

Dwarf_Die *frame_function(const struct call_frame *frame)
{
    return &g_array_index(frame->scopes, Dwarf_Die, 0);
}

char *function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_diename(function);
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
    char *full = symbol_short_name(symbol ? symbol : "");
    // The symbol adds the class and the namespace, but not in a way that suits every function.
    g_autofree char *plain =
        text_capture("^(?:_INTERNAL_\\w+::)?((?:\\w+::)*\\w+(?:<[^{]*>)?)$", full);
    free(full);
    bool is_plain = plain && name && !g_str_has_prefix(name, "operator");
    return text_printable(is_plain ? plain : name ? name : "?");
}

static bool is_visible(const struct call_frame *frame, Dwarf_Die *die)
{
    return dwarf_diename(die) && (dwarf_tag(die) == DW_TAG_formal_parameter ||
                                  die_number(die, DW_AT_decl_line, 0) <= frame->line);
}

static int by_line(const void *a, const void *b)
{
    return (int)die_number((Dwarf_Die *)a, DW_AT_decl_line, 0) -
           (int)die_number((Dwarf_Die *)b, DW_AT_decl_line, 0);
}

GArray *frame_variables(const struct call_frame *frame, int tag)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = frame->scopes->len; i-- > 0;) {
        FOR_EACH_CHILD(child, &g_array_index(frame->scopes, Dwarf_Die, i))
        if (dwarf_tag(&child) == tag && is_visible(frame, &child) &&
            g_hash_table_add(names, (void *)dwarf_diename(&child)))
            g_array_append_val(variables, child);
    }
    // An `extern __shared__` array counts as global, wherever it is declared.
    Dwarf_Die *function = frame_function(frame);
    FOR_EACH_CHILD(child, &frame->module->info->unit)
    if (dwarf_tag(&child) == tag && is_visible(frame, &child) &&
        die_number(&child, DW_AT_decl_line, 0) > die_number(function, DW_AT_decl_line, 0) &&
        die_number(&child, DW_AT_decl_file, 0) == die_number(function, DW_AT_decl_file, 0) &&
        g_hash_table_add(names, (void *)dwarf_diename(&child)))
        g_array_append_val(variables, child);
    g_array_sort(variables, by_line);
    return variables;
}

static bool is_wanted(Dwarf_Die *die, bool wants_type)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_variable:
    case DW_TAG_formal_parameter:
    case DW_TAG_enumerator:
    case DW_TAG_template_value_parameter:
        return !wants_type;
    case DW_TAG_typedef:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return wants_type;
    default:
        return false;
    }
}

static bool find_within(Dwarf_Die *scope, const struct call_frame *frame, const char *name,
                        bool wants_type, struct declaration_site *found)
{
    FOR_EACH_CHILD(child, scope)
    {
        if (is_wanted(&child, wants_type) && g_strcmp0(dwarf_diename(&child), name) == 0 &&
            is_visible(frame, &child)) {
            *found = (struct declaration_site){frame->module, child, *scope, false};
            return true;
        }
        if (dwarf_tag(&child) == DW_TAG_enumeration_type &&
            find_within(&child, frame, name, wants_type, found))
            return true;
    }
    return false;
}

bool frame_look_up(const struct call_frame *frame, const char *name, bool wants_type,
                   struct declaration_site *found)
{
    for (unsigned i = frame->scopes->len; i-- > 0;)
        if (find_within(&g_array_index(frame->scopes, Dwarf_Die, i), frame, name, wants_type,
                        found))
            return true;
    return false;
}

struct global_search {
    const char *name;
    bool wants_type;
    const struct debug_module *module, *own_module;
    const char *function; // in which the name is used
    size_t best_fit;
    struct declaration_site *found;
};

// As in C++, the innermost namespace around the function counts first. One that only a `using`
// could have opened counts last. 0 if it is another name.
static size_t fit_of(const struct global_search *search, const char *full)
{
    if (g_str_has_prefix(search->name, "::"))
        return g_str_equal(full, search->name + 2) ? 2 : 0;
    if (!g_str_has_suffix(full, search->name))
        return 0;
    size_t prefix = strlen(full) - strlen(search->name);
    if (prefix > 0 && full[prefix - 1] != ':')
        return 0;
    return strncmp(full, search->function, prefix) == 0 ? 2 + prefix : 1;
}

static void search_globals(struct global_search *search, Dwarf_Die *scope)
{
    FOR_EACH_CHILD(child, scope)
    {
        if (dwarf_tag(&child) == DW_TAG_enumeration_type)
            search_globals(search, &child);
        const char *full = is_wanted(&child, search->wants_type) ? die_full_name(&child) : NULL;
        size_t fit = full ? 2 * fit_of(search, full) : 0;
        fit += fit && search->module == search->own_module;
        struct declaration_site *found = search->found;
        if (fit > search->best_fit)
            *found = (struct declaration_site){search->module, child, *scope, false};
        else if (fit && fit == search->best_fit)
            found->is_ambiguous |=
                !g_str_equal(full, die_full_name(&found->die)) ||
                (dwarf_tag(&child) == DW_TAG_variable && search->module != found->module);
        search->best_fit = MAX(fit, search->best_fit);
    }
}

bool symbols_look_up(const struct symbols *symbols, const struct call_frame *frame,
                     const char *name, bool wants_type, struct declaration_site *found)
{
    if (frame && frame_look_up(frame, name, wants_type, found))
        return true;
    g_autofree char *function = frame ? function_name(frame_function(frame)) : g_strdup("");
    struct global_search search = {name, wants_type, .own_module = frame ? frame->module : NULL,
                                   .function = function, .found = found};
    for (unsigned i = 0; i < symbols->modules->len; i++) {
        search.module = symbols->modules->pdata[i];
        if (search.module->info)
            search_globals(&search, &search.module->info->unit);
    }
    return search.best_fit > 0;
}
