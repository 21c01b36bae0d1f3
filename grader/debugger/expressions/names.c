// A name is a variable of the frame, a member of its `this`, one of CUDA's own, or a global.
#include <stdlib.h>
#include <string.h>

#include "grader/debugger/expressions/expression.h"
#include "grader/support/text.h"

static bool find_symbol(const struct debug_module *module, const char *symbol, struct step *step)
{
    const char *place = symbol ? strstr(module->text, symbol) : NULL;
    step->kind = STEP_SYMBOL;
    step->bytes = place ? (uint32_t)strlen(symbol) : 0;
    step->operand = place ? module->address + (uint64_t)(place - module->text) : 0;
    return place;
}

static bool refuse_lost(struct context *context, const char *name)
{
    return context_fail(
        context, "nvcc has kept no record of `%s` here. Print what it is made of instead.", name);
}

static bool term_of_declaration(struct context *context, struct declaration_site *site,
                                struct term *term)
{
    Dwarf_Die *die = &site->die;
    bool is_enumerator = dwarf_tag(die) == DW_TAG_enumerator;
    struct types *types = &context->symbols->types;
    const struct type *type =
        is_enumerator ? type_from_die(types, &site->parent) : type_of(types, die);
    *term = term_of_constant(type, die_number(die, DW_AT_const_value, 0));
    struct step *step = term->code.steps;
    step->frame = context->frame ? (uint16_t)context->frame->real_call : 0;
    unsigned slot = GPOINTER_TO_UINT(g_hash_table_lookup(site->module->slots, die->addr));
    struct step from_slot = {STEP_SLOT, .frame = step->frame, .operand = slot - 1};
    bool is_in_slot = slot && !is_kernel_parameter(die);
    if (is_in_slot)
        *step = from_slot;
    if (is_in_slot || (dwarf_hasattr(die, DW_AT_const_value) && type_is_scalar(type)))
        return term_take_bits(context, term) && term_follow_reference(context, term);

    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(die, DW_AT_location, &attribute) ||
        dwarf_getlocation(&attribute, &steps, &count) != 0 || count < 1 ||
        steps->atom != DW_OP_addr ||
        !find_symbol(site->module, debug_info_name(site->module->info, steps->number), step))
        return refuse_lost(context, dwarf_diename(die));
    term->is_in_memory = true;
    if (slot) {
        term_add_step(context, term, from_slot);
        term_add_step(context, term, (struct step){.kind = STEP_ADD});
    }
    if (count > 1 && steps[1].atom == DW_OP_plus_uconst && steps[1].number) {
        term_add_step(context, term, (struct step){STEP_CONSTANT, .operand = steps[1].number});
        term_add_step(context, term, (struct step){.kind = STEP_ADD});
    }
    return term_follow_reference(context, term);
}

// Whether the name is a member of `this`, as a lambda's captures are too.
static bool is_own_member(struct context *context, const char *name, struct declaration_site *this)
{
    if (!context->frame || !symbols_look_up(context->symbols, context->frame, "this", false, this))
        return false;
    const struct type *type = type_of(&context->symbols->types, &this->die);
    return type->target && type_has_member(type->target, name);
}

static bool is_local(struct declaration_site *site)
{
    return dwarf_tag(&site->parent) != DW_TAG_compile_unit;
}

static bool term_of_index(struct context *context, const char *name, struct term *term)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    const struct type *type = type_named(&context->symbols->types, "uint3");
    for (size_t i = 0; context->frame && i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i])) {
            *term = term_of_constant(type, INDICES_ADDRESS + i * type->bytes);
            return term->is_in_memory = true;
        }
    }
    return false;
}

// DWARF often has no constants from outside a function. If the source gives a name only one
// meaning, that is it.
static char *source_constant(const struct source *source, const char *name)
{
    g_autofree char *pattern =
        g_strconcat("^(?:(?:static|const)[^\\n{}]*; *)?(?:static +)?const(?:expr)? +([\\w ]+?) +",
                    "(?:\\w+ *=[^;{}]*?,\\s*)?", name, " *= *([^;,]+)[;,]", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, TEXT_BYTES | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *found = NULL;
    for (unsigned i = 0; regex && i < source->files->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, ((struct source_file *)source->files->pdata[i])->code, 0, &match);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_auto(GStrv) parts = g_match_info_fetch_all(match);
            g_autofree char *text = g_str_equal(parts[1], "auto")
                                        ? g_strdup(parts[2])
                                        : g_strdup_printf("(%s)(%s)", parts[1], parts[2]);
            if (found && !g_str_equal(found, text))
                return NULL;
            g_free(found);
            found = g_steal_pointer(&text);
        }
    }
    return g_steal_pointer(&found);
}

// What stands between the first < and its >, split at the commas that lie in no other brackets.
static char **split_template(const char *text)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *start = text ? strchr(text, '<') : NULL;
    int depth = 0;
    for (const char *at = start; at && *at && (at == start || depth > 0); at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 || (depth == 1 && *at == ',')) {
            g_autofree char *part = g_strndup(start + 1, (size_t)(at - start - 1));
            g_strv_builder_add(parts, part);
            start = at;
        }
    }
    return g_strv_builder_end(parts);
}

// Nor has it a template's parameters. The source has their names, and the symbol their values.
static char *template_argument(const struct call_frame *frame, const char *name)
{
    enum { LINES_OF_HEAD = 4 };
    Dwarf_Word line = frame ? die_number(frame_function(frame), DW_AT_decl_line, 0) : 0;
    if (line < 1 || line > frame->file->line_count)
        return NULL;
    g_autoptr(GString) head = g_string_new(NULL);
    for (Dwarf_Word i = line - MIN(line, LINES_OF_HEAD); i < line; i++)
        g_string_append_printf(head, "%s ", frame->file->lines[i]);
    g_autofree char *function = function_name(frame_function(frame));
    g_autofree char *pattern = g_strconcat("\\b", name, "\\s*(=|$)", NULL);
    g_auto(GStrv) parameters = split_template(g_strrstr(head->str, "template")),
                  arguments = split_template(function);
    for (unsigned i = 0; parameters[i] && arguments[i]; i++)
        if (text_matches(pattern, parameters[i]))
            return g_strstrip(g_strdup(arguments[i]));
    return NULL;
}

static bool refuse_name(struct context *context, const char *name)
{
    const struct call_frame *frame = context->frame;
    if (!frame)
        return context_fail(context,
                            "there is no `%s`: no thread has the focus, so only __device__ "
                            "and __constant__ variables are in scope.",
                            name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    static const int tags[] = {DW_TAG_formal_parameter, DW_TAG_variable};
    for (size_t t = 0; t < G_N_ELEMENTS(tags); t++) {
        g_autoptr(GArray) variables = frame_variables(frame, tags[t]);
        for (unsigned i = 0; i < variables->len; i++)
            g_ptr_array_add(names, (void *)dwarf_diename(&g_array_index(variables, Dwarf_Die, i)));
    }
    g_autofree char *word = g_strconcat("\\b", name, "\\b", NULL);
    g_autofree char *advice = names->len ? text_suggest(name, names) : g_strdup("");
    return context_fail(context, "there is no `%s` at line %u%s. %s", name, frame->line,
                        source_mentions(context->symbols->source, word)
                            ? ": it is not in scope, or nvcc has kept no record of it"
                            : "",
                        advice);
}

static bool term_of_history(struct context *context, const char *name, struct term *term)
{
    uint64_t number = name[1] ? strtoull(name + 1, NULL, 10) : context->history->len;
    if (number < 1 || number > context->history->len)
        return context_fail(context, "nothing has been printed as %s.", name);
    const struct printed_value *old =
        &g_array_index(context->history, struct printed_value, number - 1);
    if (!type_is_scalar(old->type) || old->value.state != VALUE_KNOWN)
        return context_fail(context, "only numbers and pointers are remembered, and %s is none.",
                            name);
    *term = term_of_constant(old->type, old->value.bits);
    return true;
}

bool term_of_name(struct context *context, const char *name, struct term *term)
{
    if (*name == '$')
        return term_of_history(context, name, term);
    if (term_of_index(context, name, term))
        return true;
    struct declaration_site site, this;
    bool is_declared = symbols_look_up(context->symbols, context->frame, name, false, &site);
    if (!(is_declared && is_local(&site)) && is_own_member(context, name, &this))
        return term_of_declaration(context, &this, term) && term_member(context, term, name);
    if (is_declared && site.is_ambiguous)
        return context_fail(
            context, "several variables are called `%s`. Name its namespace, or stop in its file.",
            name);
    if (is_declared)
        return term_of_declaration(context, &site, term);

    static const char *const built_in[][2] = {{"warpSize", "32"},
                                              {"true", "!0"},
                                              {"false", "!1"},
                                              {"NULL", "(void *)0"},
                                              {"nullptr", "NULL"}};
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        if (g_str_equal(name, built_in[i][0]))
            return expression_compile(context, built_in[i][1], term);
    g_autofree char *argument = template_argument(context->frame, name);
    if (argument)
        return expression_compile(context, argument, term);
    const char *last = strrchr(name, ':');
    g_autofree char *constant = source_constant(context->symbols->source, last ? last + 1 : name);
    return constant ? expression_compile(context, constant, term) : refuse_name(context, name);
}

const struct type *type_of_name(struct context *context, const char *name)
{
    g_autofree char *argument = template_argument(context->frame, name);
    name = argument ? argument : name;
    const struct type *type = type_named(&context->symbols->types, name);
    struct declaration_site site;
    if (type || symbols_look_up(context->symbols, context->frame, name, false, &site) ||
        !symbols_look_up(context->symbols, context->frame, name, true, &site))
        return type;
    return type_from_die(&context->symbols->types, &site.die);
}
